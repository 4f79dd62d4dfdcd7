/* How the analysis's range was spent on each GPU engine and each thread. */
#pragma once

#include "analysis/analysis.h"

/* One process's jobs that begin in the range on one engine, each counted whole. */
struct engine_usage {
    uint32_t track, process; /* the process is 0 if unknown */
    uint64_t count;
    int64_t total;
};

typedef ARRAY(struct engine_usage) engine_usages;

engine_usages engine_usages_find(const struct analysis *analysis);

/* Each is cut at the range's edges. */
struct thread_usage {
    int64_t running, blocked, ready;
    int64_t waiting;   /* in timed waits and sleeps, running or not */
    bool is_estimated; /* `running` is from CPU samples */
};

struct thread_usage thread_usage_find(const struct analysis *analysis, uint32_t thread);
