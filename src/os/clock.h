/* Elapsed time. */
#pragma once

#include "base/util.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Never goes back. Its zero means nothing. */
uint64_t clock_now_ns(void);

/* The CPU's time stamp counter, which a recording's times are counted by. Elsewhere than on x86, clock_now_ns(). */
static inline uint64_t clock_ticks(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return __builtin_ia32_rdtsc();
#else
    return clock_now_ns();
#endif
}

/* A signal may end it early. */
void clock_sleep_ns(uint64_t ns);
