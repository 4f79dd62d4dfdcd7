/* Reads one trace into a timeline. A trace is recognised by its content. */
#pragma once

#include "decode/etw/etw.h"
#include "timeline/timeline.h"

/* From a trace of this size on, only what is asked for is kept. A smaller one is read whole. */
#define LARGE_TRACE_SIZE (128 * MIB)
#define LARGE_COMPACT_RECORDING_SIZE (16 * MIB) /* which holds about as much */

/* What will be analysed of a trace. A zeroed one is all of it. */
struct import_selection {
    int64_t from, to; /* from the first record. 0 is no bound */
    bool (*wants_process)(const void *user, uint64_t pid, const char *name);
    const void *user;
};

struct import_options {
    struct etw_schemas *schemas;  /* from manifests. A trace adds its own */
    const char *const *providers; /* the names or GUIDs of those whose markers are kept, up to a NULL; none keeps all */
    struct import_selection selection;
    struct intern *hidden_texts; /* as `hidden` in struct etw_text */
};

/* Tells a copy too. Traces that agree in their size and at both ends are one, since times are all over them. */
struct trace_identity {
    uint64_t size, digest;
    bool is_recording;
};

/* Fills an initialised timeline, which then needs timeline_finish(). */
bool import_trace(struct timeline *timeline, const char *path, const struct import_options *options,
                  struct trace_identity *identity, struct error *err);

/* Whether the file looks like a trace. One that cannot be opened does, so that importing it says why. */
bool import_recognises(const char *path);
