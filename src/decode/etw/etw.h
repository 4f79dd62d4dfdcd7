/* ETW events as text: string events, TraceLogging, and those that a manifest describes. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/intern.h"

struct etw_event {
    uint8_t provider[16]; /* the GUID, as it is in memory */
    uint16_t id, task;
    uint8_t version, channel, level, opcode;
    uint64_t keyword;
    bool is_string;       /* from EventWriteString */
    uint8_t pointer_size; /* 4, or else 8 */

    /* Each kind of metadata starts with its u16 size, and is empty if the event has none. */
    struct cursor provider_metadata, event_metadata, payload;
};

enum etw_role {
    ETW_INSTANT,
    ETW_BEGIN,
    ETW_END,

    /* Only dxparity.h writes these. */
    ETW_COUNTER,
    ETW_FRAME,
    ETW_THREAD_NAME,
};

/* A zeroed one is ready for use. After etw_decode() each buffer holds UTF-8, with a zero byte after its count. */
struct etw_text {
    struct buffer provider; /* its name, else its GUID */
    struct buffer name;     /* what a person would call the marker */
    struct buffer fields;   /* "a=1, b=text" */
    enum etw_role role;
    double value;             /* of a counter */
    uint64_t cost;            /* the work of decoding, counted as bytes of text */
    bool has_unknown_version; /* only other versions of it have a schema, so its payload is left as bytes */

    /* If the caller sets this, no text or bytes of a payload are shown, as a name or as a field. Each such value is
     * numbered here and reads "(hidden 7)", so that equal ones are still equal. dxparity.h's names are not hidden. */
    struct intern *hidden;
    bool has_hidden;
};

/* A zeroed one is empty. A later schema for an event replaces an earlier one. */
struct etw_schemas {
    struct map providers; /* by GUID: a struct etw_provider */
    struct map events;    /* by provider, and id with version: a struct etw_schema */
    struct map maps;      /* by provider and kept name: a struct etw_map */
    const struct etw_provider *latest;
    struct intern texts;
    struct arena arena;
};

/* With or without braces. */
bool etw_parse_guid(const char *text, uint8_t guid[16]);

/* Reads an instrumentation manifest. After a failure some of its events may have been added. */
bool etw_schemas_load_manifest(struct etw_schemas *schemas, const char *path, struct error *err);

/* Adds the event that a TRACE_EVENT_INFO describes. False if that is damaged. */
bool etw_schemas_add_event_info(struct etw_schemas *schemas, struct cursor info);

/* Adds names for a field's values: a provider's GUID, then an EVENT_MAP_INFO. It serves the events added after it. */
bool etw_schemas_add_map_info(struct etw_schemas *schemas, struct cursor info);

void etw_schemas_free(struct etw_schemas *schemas);

/* Replaces what `text` held. Any bytes give some text: a field that the payload is too short for reads "?". */
void etw_decode(const struct etw_schemas *schemas, const struct etw_event *event, struct etw_text *text);

void etw_text_free(struct etw_text *text);
