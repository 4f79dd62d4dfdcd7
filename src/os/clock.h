/* Elapsed time. */
#pragma once

#include "base/util.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* Never goes back. Its zero means nothing. */
uint64_t clock_now_ns(void);

/* A signal may end it early. */
void clock_sleep_ns(uint64_t ns);
