/* What the sampler writes for one process while one file is being recorded. */
#pragma once

#include "launch/sampler/sites.h"
#include "record/channel.h"

#define THREAD_NAME_SIZE 16

struct sampled_thread {
    uint32_t tid;
    char name[THREAD_NAME_SIZE], written_name[THREAD_NAME_SIZE];
    bool is_off_cpu, is_ready;
    int64_t off_time;
    uint64_t off_ticks;
};

/* Zeroed while nothing is recorded. */
struct session {
    struct channel_slot *slot;
    uint32_t pid, number, hz;
    int64_t start;         /* earlier records are not this file's */
    int64_t complete_from; /* context switches may be missing before this */
    bool has_setting;
    char name[THREAD_NAME_SIZE]; /* the process's */
    struct mappings mappings;
    ARRAY(struct sampled_thread) threads;
    struct map thread_numbers; /* by id: its index and 1 */
    struct map written_sites;
};

/* For one whose `slot`, `pid`, `number`, `hz` and `start` are set. */
void session_begin(struct session *session);

/* Records come in order of time, and `ticks` is this one's. False while a module is being read: give it again later. */
bool session_take(struct session *session, struct sites *sites, const struct perf_record *record, uint64_t ticks);

void session_end(struct session *session);
