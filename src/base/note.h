/* Something that a user should know, as data. Only src/render makes a sentence of it, so only that decides what of a
 * path may be shown. Each layer has one table of its kinds of note. */
#pragma once

#include "base/array.h"

#define NOTE_FIELD_LIMIT 8
#define NOTE_LIMIT 1000 /* in one list. Further ones are dropped */

enum severity {
    SEVERITY_NOTE,
    SEVERITY_WARNING, /* it may be harmless, or it may weaken the result */
    SEVERITY_ERROR,   /* the result is not what was asked for */
};

/* In `text`, {} stands for the next field. {s} is a plural's s, and {is|are} the one or the other, by the last count.
 */
struct note_kind {
    const char *id;
    enum severity severity;
    const char *text;
};

enum field_type {
    NOTE_NONE,
    NOTE_TEXT,
    NOTE_PATH,
    NOTE_COUNT, /* 3,211,264 */
    NOTE_ID,    /* 3211264 */
    NOTE_BYTES, /* 3.06 MiB */
    NOTE_NUMBER,
    NOTE_NESTED, /* another note's sentence */
};

struct field {
    enum field_type type;
    int decimals; /* of a number */
    union {
        const char *text;
        uint64_t whole;
        double number;
        const struct note *note;
    };
};

#define field_text(value) ((struct field){NOTE_TEXT, .text = (value)})
#define field_path(value) ((struct field){NOTE_PATH, .text = (value)})
#define field_count(value) ((struct field){NOTE_COUNT, .whole = (value)})
#define field_id(value) ((struct field){NOTE_ID, .whole = (value)})
#define field_bytes(value) ((struct field){NOTE_BYTES, .whole = (value)})
#define field_number(value, places) ((struct field){NOTE_NUMBER, (places), .number = (value)})
#define field_note(value) ((struct field){NOTE_NESTED, .note = (value)})

struct note {
    const struct note_kind *kind;
    struct field fields[NOTE_FIELD_LIMIT];
};

/* A note that lasts to the end of its block, and borrows its fields' texts: NOTE(&kind, field_count(3)). */
#define NOTE(...) NOTE_WITH_END(__VA_ARGS__, {NOTE_NONE})
#define NOTE_WITH_END(kind, ...) (&(const struct note){(kind), {__VA_ARGS__}})

/* The same for a kind that is an index in `table`. */
#define NOTE_FROM(table, ...) NOTE_FROM_WITH_END(table, __VA_ARGS__, {NOTE_NONE})
#define NOTE_FROM_WITH_END(table, index, ...) NOTE_WITH_END(&(table)[index], __VA_ARGS__)

/* It owns its notes. A zeroed one is empty. */
struct notes {
    struct note *items;
    size_t count, capacity;
};

/* Appends a copy, unless the list has an equal note. */
void notes_add(struct notes *notes, const struct note *note);
void notes_add_all(struct notes *notes, const struct notes *more);
bool notes_contain(const struct notes *notes, const struct note *note);
void notes_free(struct notes *notes);

/* "note", "warning" or "error". */
const char *severity_name(enum severity severity);
