/* The store that manifests and TRACE_EVENT_INFO fill, and that decoding reads. */
#pragma once

#include "base/string_list.h"
#include "decode/append.h"
#include "decode/etw/fields.h"

#define ETW_NAME_LIMIT (4 * KIB) /* of a marker's name, and of any text in a schema */

#define ETW_OPCODE_START 1
#define ETW_OPCODE_STOP 2

struct etw_provider {
    const char *name;
};

struct etw_layout {
    size_t count;
    struct etw_field fields[];
};

/* Text that is absent is "". */
struct etw_schema {
    uint16_t id;
    uint8_t version;
    const char *message; /* with %1 for the first field */
    const char *task, *opcode, *symbol;
    const struct etw_layout *layout; /* may be NULL */
};

/* A copy that lasts as long as the store, cut to ETW_NAME_LIMIT. NULL gives "". */
const char *etw_schemas_keep(struct etw_schemas *schemas, const char *text);
const struct etw_layout *etw_schemas_keep_layout(struct etw_schemas *schemas, const struct etw_field *fields,
                                                 size_t count);

const struct etw_provider *etw_schemas_add_provider(struct etw_schemas *schemas, const uint8_t guid[GUID_SIZE],
                                                    const char *name);
void etw_schemas_add(struct etw_schemas *schemas, const struct etw_provider *provider, struct etw_schema schema);

void etw_map_sort(struct etw_map *map);

/* Appends the GUID of each provider, as text. */
void etw_schemas_list_guids(const struct etw_schemas *schemas, struct string_list *guids);

/* NULL if it is unknown. */
const struct etw_provider *etw_schemas_provider(const struct etw_schemas *schemas, const uint8_t guid[GUID_SIZE]);

/* NULL unless this very version is known. */
const struct etw_schema *etw_schemas_find(const struct etw_schemas *schemas, const struct etw_provider *provider,
                                          uint16_t id, uint8_t version);

/* In any version. */
bool etw_schemas_has_event(const struct etw_schemas *schemas, const struct etw_provider *provider, uint16_t id);
