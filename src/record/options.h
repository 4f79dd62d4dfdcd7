/* The settings of a recording, read alike from the command line and inside the game. */
#pragma once

#include "record/etw_choice.h"
#include "record/label.h"

enum gpu_times {
    GPU_TIMES_OFF,
    GPU_TIMES_LISTS,
    GPU_TIMES_PASSES,
    GPU_TIMES_INFERRED, /* passes, but without the program's events */
};

#define HOTKEY_KEY_LIMIT 4

/* A zeroed `keys` entry ends the list. */
struct record_options {
    enum gpu_times gpu_times;
    uint64_t delay_ns, duration_ns; /* 0 for none */
    uint8_t keys[HOTKEY_KEY_LIMIT]; /* Windows' virtual keys, which make the hotkey when all are down */
    bool paused, per_pipeline;
    struct etw_choice etw;
    uint64_t last_ns; /* of a ring; 0 to record straight to a file */
    bool on_hitch;
    uint64_t min_hitch_ms, hitch_files;
    char label[LABEL_SIZE_LIMIT + 1];
};

#define RECORD_OPTIONS_DEFAULT \
    ((struct record_options){.gpu_times = GPU_TIMES_PASSES, .min_hitch_ms = 50, .hitch_files = 10})
#define RECORD_ON_HITCH_LAST_S 10 /* if `last` is not given */

/* Those of dxparity.ini, apart from `record` itself. Ends with NULL. */
extern const char *const record_option_keys[];

/* `key` is one of those. An empty value changes nothing, and nor does a failure. */
bool record_options_set(struct record_options *options, const char *key, const char *value, struct error *err);

const char *gpu_times_name(enum gpu_times detail);
