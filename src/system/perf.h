/* CPU samples, context switches and mappings from perf_event_open(), without root. Linux only. */
#pragma once

#include "base/array.h"
#include "base/error.h"

enum perf_kind {
    PERF_SAMPLED,
    PERF_SWITCHED_IN,
    PERF_BLOCKED,
    PERF_PREEMPTED,
    PERF_MAPPED, /* or its protection changed. Nothing tells of unmapping */
    PERF_RENAMED,
    PERF_EXECUTED,
    PERF_FORKED,
    PERF_EXITED,
    PERF_RING_FULL, /* of no process: records may be missing from `time` until `end` */
    PERF_LOST,      /* of no process: how many were */
};

struct perf_record {
    int64_t time; /* by perf_now() */
    enum perf_kind kind;
    uint32_t pid, tid;
    uint32_t size; /* of `data` */
    char *data;    /* for free(), with a zero byte after it: the top of the stack, a path, or a thread's name */
    union {
        struct {
            uint64_t address, stack_pointer, frame_pointer;
            uint32_t word_size;
        } sampled;
        struct {
            uint64_t start, size, offset, inode;
            bool is_code;
        } mapped;
        uint32_t parent_tid;
        int64_t end;
        uint64_t lost;
    };
};

struct perf_records {
    struct perf_record *items;
    size_t count, capacity;
};

struct perf;

/* Watches the programs that the calling thread starts from now on, and theirs, in user mode only.
 * NULL, with what would allow it in `err`, if it cannot. */
struct perf *perf_open(uint32_t hz, struct error *err);

/* While disabled, the programs are not interrupted and nothing is recorded of them. */
void perf_enable(struct perf *perf, bool enabled);

/* Empties the rings, one CPU's after another, and appends the records of the `count` processes in `pids`.
 * Whatever led up to a record from before the call is among them, or was in an earlier call's. */
void perf_read(struct perf *perf, const uint32_t *pids, size_t count, struct perf_records *records);

/* Nanoseconds, at a rate that nothing adjusts. */
int64_t perf_now(void);

/* Does nothing to NULL. */
void perf_close(struct perf *perf);
