/* Binary records, decoded by the format descriptions that a trace.dat carries. */
#pragma once

#include "base/array.h"
#include "base/cursor.h"
#include "import/ftrace/events.h"

enum field_form {
    FORM_NUMBER,
    FORM_CHARS,    /* in place. With no size, to the record's end */
    FORM_DATA_LOC, /* a 16-bit offset and length */
    FORM_REL_LOC,  /* likewise, counted from the end of this field */
};

struct field_layout {
    uint32_t offset, size;
    enum field_form form;
    enum ftrace_field field;
};

struct event_layout {
    const struct ftrace_meaning *meaning;
    struct field_layout tid, flags;
    ARRAY(struct field_layout) fields;
};

/* A zeroed one is empty. */
struct ftrace_formats {
    uint32_t *layout_ids; /* by event id */
    ARRAY(struct event_layout) layouts;
    uint64_t undescribed; /* records whose id has no format */
};

/* Finds a field in a description. False if it has none of that name. */
bool ftrace_format_field(struct slice format, const char *name, struct field_layout *layout);

void ftrace_formats_add(struct ftrace_formats *formats, struct slice format);

/* Sets the event's fields, which point into `record`. NULL if the event has no meaning. */
const struct ftrace_meaning *ftrace_formats_decode(struct ftrace_formats *formats, struct cursor record,
                                                   struct ftrace_event *event);

void ftrace_formats_free(struct ftrace_formats *formats);
