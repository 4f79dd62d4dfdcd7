/* The command line, and the scenes that it chooses from. */
#pragma once

#include "slow_calls.h"

#include <stdbool.h>

enum pass {
    PASS_SHADOWS,
    PASS_GBUFFER,
    PASS_LIGHTING,
    PASS_HIGHLIGHTS, /* inside PASS_LIGHTING */
    PASS_POST,
    PASS_COUNT,
};

extern const char *const pass_names[PASS_COUNT];

/* How the render thread learns that the GPU has finished a frame. */
enum frame_wait {
    WAIT_BY_EVENT,
    WAIT_BY_POLLING,
    WAIT_IN_PRESENT, /* it runs ahead until Present holds it back */
};

struct scene {
    const char *name, *summary;
    unsigned repeats[PASS_COUNT]; /* how often each pass does its work. That never changes a pixel */
    double simulate_ms, stream_ms;
    unsigned compile_interval; /* in frames, or 0 */
    enum frame_wait wait;
};

struct options {
    struct scene scene;
    unsigned frames, draws, descriptors, buffers, sleep_ms;
    unsigned call_microseconds[CALL_COUNT];
    bool checksum, markers, passes, own_timestamps, queues_wait;
    const char *picture, *truth;
};

/* Exits after --help or a mistake. */
struct options options_parse(int count, char **words);
