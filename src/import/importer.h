/* What the reader of each format is given, and offers. */
#pragma once

#include "base/limits.h"
#include "import/import.h"
#include "os/text_file.h"
#include "os/window.h"

struct import {
    struct timeline *timeline;
    struct input input;
    struct window window;
    struct etw_schemas *schemas;
    const char *const *providers;      /* as in import_options */
    struct intern *hidden_texts;       /* likewise */
    struct import_selection selection; /* zeroed unless the file is large */
    struct error *err;
};

/* It has one of the two ways to recognise a file by its first few KiB. */
struct importer {
    bool (*recognises_bytes)(struct cursor start);
    bool (*recognises_text)(const char *start);
    bool (*read)(struct import *import);
    bool (*is_large)(struct import *import); /* NULL goes by LARGE_TRACE_SIZE */
};

extern const struct importer dxp_importer, etl_importer, ftrace_dat_importer, ftrace_text_importer;
extern const struct importer queue_profile_importer, presentmon_importer, mangohud_summary_importer, mangohud_importer;
extern const struct importer afterburner_importer, capframex_importer;

bool import_require_at_most(struct import *import, uint64_t count, uint64_t limit, const char *things);

/* For a reader to ask after each record, since a few bytes can name a new track. */
bool import_is_within_limits(struct import *import);

/* Whether activity at this time is too far from the selection to bear on it. Ask after timeline_count_event(). */
bool import_skips(const struct import *import, int64_t time);

/* The next whole lines of a text, for free(). NULL at its end, or with the error set. */
char *import_lines(struct import *import, struct text_file *file);

/* Valid until the next call. */
static inline bool import_bytes(struct import *import, uint64_t offset, size_t size, struct cursor *bytes)
{
    return window_bytes(&import->window, &import->input, offset, size, bytes, import->err);
}
