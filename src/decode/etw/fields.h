/* The layout of an event's payload, whichever kind of schema gave it, and the payload as text. */
#pragma once

#include "decode/etw/etw.h"

#define ETW_FIELD_LIMIT 256 /* twice what ETW allows */
#define ETW_DEPTH_LIMIT 16  /* of structs */

/* Numbered as in TraceLogging and in TRACE_EVENT_INFO. */
enum etw_type {
    ETW_TYPE_NOTHING,
    ETW_TYPE_WIDE_STRING,
    ETW_TYPE_STRING,
    ETW_TYPE_I8,
    ETW_TYPE_U8,
    ETW_TYPE_I16,
    ETW_TYPE_U16,
    ETW_TYPE_I32,
    ETW_TYPE_U32,
    ETW_TYPE_I64,
    ETW_TYPE_U64,
    ETW_TYPE_FLOAT,
    ETW_TYPE_DOUBLE,
    ETW_TYPE_BOOL,
    ETW_TYPE_BINARY,
    ETW_TYPE_GUID,
    ETW_TYPE_POINTER,
    ETW_TYPE_FILETIME,
    ETW_TYPE_SYSTEMTIME,
    ETW_TYPE_SID,
    ETW_TYPE_HEX32,
    ETW_TYPE_HEX64,
    ETW_TYPE_COUNTED_WIDE_STRING,
    ETW_TYPE_COUNTED_STRING,
    ETW_TYPE_STRUCT,
    ETW_TYPE_COUNTED_BINARY,
    ETW_TYPE_UNKNOWN,
};

/* How an integer is shown. */
enum etw_style {
    ETW_STYLE_PLAIN,
    ETW_STYLE_HEX,
    ETW_STYLE_BOOL,
    ETW_STYLE_CHARACTER,
};

/* An array's count, or a string's length in characters, or that of binary data in bytes. */
struct etw_extent {
    enum {
        ETW_EXTENT_NONE,
        ETW_EXTENT_FIXED,    /* `value` */
        ETW_EXTENT_FIELD,    /* what the field of index `value` held */
        ETW_EXTENT_PREFIXED, /* a u16 in the payload */
    } kind;
    uint16_t value;
};

struct etw_map_item {
    uint64_t value;
    const char *name;
};

/* Names for an integer's values, or for its bits. */
struct etw_map {
    bool of_bits;
    size_t count;
    struct etw_map_item items[]; /* sorted by value */
};

/* A struct's members follow it in the list of fields. */
struct etw_field {
    struct cursor name;
    enum etw_type type;
    enum etw_style style;
    struct etw_extent count, length;
    uint16_t inner; /* how many of the following fields are inside this one */
    const struct etw_map *map;
};

/* Where the value of each field outside a struct lies in the text. */
struct etw_values {
    size_t count;
    struct etw_value {
        size_t start, size;
    } items[ETW_FIELD_LIMIT];
};

/* Appends "a=1, b=text" to `text->fields`, and adds to its cost the work that the size of that does not show. */
void etw_fields_append(struct etw_text *text, const struct etw_field *fields, size_t count,
                       const struct etw_event *event, struct etw_values *values);

/* For the end of `part`, a buffer of `text`, which was copied from the payload. Does what `text->hidden` asks. */
void etw_text_hide(struct etw_text *text, struct buffer *part, size_t from);

bool etw_field_is_string(const struct etw_field *field);
