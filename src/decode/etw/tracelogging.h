/* The schema that a TraceLogging event carries. Names point into the metadata. */
#pragma once

#include "decode/etw/fields.h"

struct tracelogging {
    struct cursor name;
    size_t count;
    struct etw_field fields[ETW_FIELD_LIMIT];
};

/* Damaged metadata gives the fields before the damage. */
void tracelogging_parse(struct tracelogging *schema, struct cursor metadata);

/* Empty if there is none. */
struct cursor tracelogging_provider_name(struct cursor metadata);
