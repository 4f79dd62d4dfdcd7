/* What the reader of each format is given, and offers. */
#pragma once

#include "os/window.h"
#include "decode/etw/etw.h"
#include "import/import.h"
#include "timeline/weight.h"

#define IMPORT_TRACK_LIMIT 300000

struct import {
    struct timeline *timeline;
    struct input input;
    struct window window;
    struct etw_schemas *schemas;
    const char *const *providers; /* as in import_options */
    struct error *err;
    uint64_t weight_limit;
    uint64_t weight; /* of what is held outside the timeline: earlier traces, and what the reader adds */
};

struct importer {
    /* `start` is the file's first few KiB. */
    bool (*recognises)(struct cursor start);
    bool (*read)(struct import *import);
};

extern const struct importer dxp_importer, etl_importer;
extern const struct importer ftrace_dat_importer, ftrace_text_importer, ftrace_utf16_importer;
extern const struct importer queue_profile_importer, presentmon_importer, mangohud_summary_importer, mangohud_importer;

bool import_refuse_excess(struct import *import, uint64_t limit, const char *things);
bool import_refuse_weight(struct import *import);

static inline bool import_require_at_most(struct import *import, uint64_t count, uint64_t limit, const char *things)
{
    return count <= limit || import_refuse_excess(import, limit, things);
}

/* `coming` is the weight of what is sure to be added. */
static inline bool import_require_room(struct import *import, uint64_t coming)
{
    return timeline_weight(import->timeline) + import->weight + coming <= import->weight_limit ||
           import_refuse_weight(import);
}

/* Real files expand about tenfold. What is far beyond that weighs as much as its bytes. */
static inline uint64_t import_excess_expansion(uint64_t expanded, uint64_t stored)
{
    const uint64_t usual = 16;

    return expanded / usual > stored ? expanded - stored * usual : 0;
}

/* For a reader to ask after each record, since a few bytes can name a new track. */
static inline bool import_is_within_limits(struct import *import)
{
    return import_require_at_most(import, import->timeline->tracks.count, IMPORT_TRACK_LIMIT,
                                  "threads, queues and counters") &&
           import_require_room(import, 0);
}

/* Valid until the next call. */
static inline bool import_bytes(struct import *import, uint64_t offset, size_t size, struct cursor *bytes)
{
    return window_bytes(&import->window, &import->input, offset, size, bytes, import->err);
}
