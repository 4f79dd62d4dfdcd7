/* Shared memory through which the Vulkan layer and the sampler hand their records to whoever writes the file: the
 * recorder in the game or, for a game without one, the launcher. The launcher makes it, and names it in a variable.
 * A process has one slot, with any number of writers and one reader. Nobody waits for anybody. */
#pragma once

#include "record/writer.h"

#define CHANNEL_VARIABLE "DXPARITY_CHANNEL"
#define CHANNEL_MAGIC "DXPCHAN1"
#define CHANNEL_SLOTS 8
#define CHANNEL_RING_SIZE (2 * MIB)
#define CHANNEL_RECORD_LIMIT (4 * KIB) /* a tail is cut to fit */

enum channel_reader {
    CHANNEL_UNREAD,
    CHANNEL_RECORDER,
    CHANNEL_LAUNCHER,
    CHANNEL_WANTED, /* a recorder has started after all, and waits for the launcher to let go */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the reader has a cache line of its own */
struct channel_slot {
    _Atomic uint32_t linux_pid; /* 0 while it is free */
    _Atomic uint32_t reader;    /* enum channel_reader */

    /* 0 while nothing is recorded. When it changes a new file has begun, which needs all names and settings again. */
    _Atomic uint32_t session;

    _Atomic uint32_t presenter;       /* Windows' number for the process, once it has presented through the layer */
    char engine[64];                  /* and, set before that, the name and version of what presented */
    _Atomic uint32_t times_gpu;       /* set by the reader: whether the layer may add timestamps */
    _Atomic uint32_t reads_gpu_clock; /* set by the layer, which is more exact than what a recorder can measure */
    _Atomic uint32_t lost;            /* records that found no room */
    _Atomic uint64_t reserved;        /* bytes, ever */
    _Alignas(CACHE_LINE_SIZE) _Atomic uint64_t consumed;
    _Alignas(CACHE_LINE_SIZE) char ring[CHANNEL_RING_SIZE];
};

/* Starts zeroed, but for the magic. */
struct channel {
    char magic[8];
    uint64_t ticks_per_us; /* roughly */
    struct channel_slot slots[CHANNEL_SLOTS];
};

/* Finds or takes the process's slot. NULL if none is free. */
struct channel_slot *channel_claim(struct channel *channel, uint32_t linux_pid);

/* For the launcher, once the process has ended. */
void channel_release(struct channel_slot *slot);

/* Appends a record of `size` bytes and its tail, as thread `tid`'s, and sets the head's size. False if it was lost. */
bool channel_write(struct channel_slot *slot, uint32_t tid, struct dxp_head *record, size_t size, const void *tail,
                   size_t tail_size);

bool channel_write_setting(struct channel_slot *slot, uint64_t ticks, const char *key, const char *value);

/* For the reader: moves all whole records into the writer's streams. A session of 0 drops them.
 * True if it stopped for the number of threads: flush, and call it again. */
bool channel_drain(struct channel_slot *slot, struct writer *writer, uint32_t session);
