/* Samples that tie a queue's clock to the CPU's. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

struct clock_sample {
    uint64_t ticks, gpu_ticks, error_ticks;
};

/* False if the driver gives nothing, or zeros. */
bool clock_ask_driver(ID3D12CommandQueue *queue, struct clock_sample *sample);

/* Measures the clock of a device's adapter, by timing tiny submissions. They go to a second device where the runtime
 * gives one, so they neither wait behind the game's work nor hold it up. NULL if it cannot be set up. */
struct clock_probe *clock_probe_new(ID3D12Device *game_device, HMODULE runtime);
void clock_probe_free(struct clock_probe *probe); /* accepts NULL */

bool clock_probe_is_idle(const struct clock_probe *probe); /* accepts NULL */

/* It paces itself. While the GPU is busy a try is likely to be loose, so those are rarer. */
bool clock_probe_is_due(const struct clock_probe *probe, bool gpu_is_busy);

/* True if it gets a sample that says more than the earlier ones of this recording. */
bool clock_probe_measure(struct clock_probe *probe, struct clock_sample *sample);

/* The latest such sample. False if this recording has none. */
bool clock_probe_best(const struct clock_probe *probe, struct clock_sample *sample);

/* When the driver is worth asking again. */
uint64_t clock_next_due(const struct clock_sample *sample);
