/* Counts calls that are too frequent for a record each, and times a few of them. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

#define TALLY_PERIOD 61
#define TALLY_JITTER 8 /* either way, so that a loop of any length has all its calls timed in turn */

struct tally {
    uint32_t calls, sampled, countdown;
    uint64_t sampled_ticks;
};

static inline uint32_t tally_random(uint64_t ticks, uint32_t bound)
{
    return (ticks * HASH_MULTIPLIER >> 32) * bound >> 32;
}

/* Any call is as likely to be timed as any other, even in a list that is used only once. */
static inline struct tally tally_new(void)
{
    return (struct tally){.countdown = tally_random(recorder_ticks(), TALLY_PERIOD)};
}

/* Counts a call. Returns the time if this one is to be timed, else 0. */
static inline uint64_t tally_enter(struct tally *tally)
{
    tally->calls++;
    if (tally->countdown--)
        return 0;
    tally->countdown = TALLY_PERIOD - 1 - TALLY_JITTER + tally_random(recorder_ticks(), 2 * TALLY_JITTER + 1);
    return recorder_ticks();
}

static inline void tally_leave(struct tally *tally, uint64_t start)
{
    if (start) {
        tally->sampled_ticks += recorder_ticks() - start;
        tally->sampled++;
    }
}

/* The countdown goes on, or a list's first call, which is the dearest, would always be the sample. */
static inline void tally_clear(struct tally *tally)
{
    *tally = (struct tally){.countdown = tally->countdown};
}

static inline void tally_write(struct tally *tally, enum dxp_tally_kind kind)
{
    if (!tally->calls)
        return;
    struct dxp_tally record = {
        {DXP_TALLY, .arg = kind, .ticks = recorder_ticks()}, tally->calls, tally->sampled, tally->sampled_ticks};
    recorder_write(&record.head, sizeof(record), NULL, 0);
    tally_clear(tally);
}
