#include "base/note.h"

#include <string.h>

static bool has_text(const struct field *field)
{
    return field->type == NOTE_TEXT || field->type == NOTE_PATH;
}

static bool are_equal(const struct note *a, const struct note *b)
{
    bool equal = a->kind == b->kind;

    for (size_t i = 0; equal && i < NOTE_FIELD_LIMIT && a->fields[i].type != NOTE_NONE; i++) {
        const struct field *x = &a->fields[i], *y = &b->fields[i];
        if (x->type != y->type)
            equal = false;
        else if (has_text(x))
            equal = !strcmp(x->text, y->text);
        else if (x->type == NOTE_NESTED)
            equal = are_equal(x->note, y->note);
        else
            equal = x->whole == y->whole;
    }
    return equal;
}

static void copy_note(struct note *copy, const struct note *note)
{
    *copy = *note;
    for (struct field *field = copy->fields; field < copy->fields + NOTE_FIELD_LIMIT; field++) {
        if (has_text(field)) {
            field->text = xstrdup(field->text);
        } else if (field->type == NOTE_NESTED) {
            struct note *inner = xcalloc(1, sizeof(*inner));
            copy_note(inner, field->note);
            field->note = inner;
        }
    }
}

static void free_fields(const struct note *note)
{
    for (const struct field *field = note->fields; field < note->fields + NOTE_FIELD_LIMIT; field++) {
        if (has_text(field)) {
            free((char *)field->text);
        } else if (field->type == NOTE_NESTED) {
            free_fields(field->note);
            free((struct note *)field->note);
        }
    }
}

bool notes_contain(const struct notes *notes, const struct note *note)
{
    ARRAY_EACH (known, notes) {
        if (are_equal(known, note))
            return true;
    }
    return false;
}

void notes_add(struct notes *notes, const struct note *note)
{
    if (notes->count == NOTE_LIMIT || notes_contain(notes, note))
        return;
    array_reserve(notes, 1);
    copy_note(&notes->items[notes->count++], note);
}

void notes_add_all(struct notes *notes, const struct notes *more)
{
    ARRAY_EACH (note, more)
        notes_add(notes, note);
}

void notes_free(struct notes *notes)
{
    ARRAY_EACH (note, notes)
        free_fields(note);
    array_free(notes);
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}
