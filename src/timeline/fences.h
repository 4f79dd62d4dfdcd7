/* Finds the signal that a wait on a fence was waiting for. */
#pragma once

#include "base/array.h"

struct fence_signal {
    uint64_t fence, value;
    int64_t time; /* when it was asked for */
    uint32_t id;  /* the importer's own, not 0 */
};

typedef ARRAY(struct fence_signal) fence_signals;

void fences_sort(fence_signals *signals);

/* The id of the signal of the least value that is at least `value`, or 0. A fence can be wound back and reach a value
 * again: then it is the last one asked for by `time`. With `may_come_later`, one asked for after it is taken if nearer.
 */
uint32_t fences_find(const fence_signals *signals, uint64_t fence, uint64_t value, int64_t time, bool may_come_later);
