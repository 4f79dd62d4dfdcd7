/* What a comparison keeps of one trace, so that a side of many runs need not stay in memory whole. */
#pragma once

#include "analysis/analysis.h"
#include "compare/figures.h"
#include "compare/memory.h"

struct run_frame {
    struct interval time;
    int64_t number;   /* from 1, among all of the process's frames */
    int64_t gpu_busy; /* in `time`; or TIME_UNKNOWN */
    int64_t own, asleep, gpu_wait;
    uint32_t submissions;
    bool is_gpu_bound, is_hitch;
    float variation; /* these three as in frame_summary */
    struct frame_screen screen;
    struct screen_changes changes;
};

/* Nanoseconds that a frame spent on a cause: in all, and on the critical path. A frame may have several for one. */
struct share {
    uint32_t frame; /* in `frames`, from 0 */
    uint32_t cause;
    double total, critical;
};

typedef ARRAY(struct share) share_list;

/* A stretch of the critical path. */
struct step {
    struct interval time;
    uint32_t track, cause;
    uint32_t thread_name; /* a text of the causes, or 0 */
};

typedef ARRAY(struct step) step_list;

/* A CPU sample on the critical path. */
struct run_sample {
    uint32_t frame, cause;
    uint32_t module, function; /* texts of the causes */
    bool spins;
};

/* A pipeline that a pass used. */
struct run_pipeline {
    uint32_t pass; /* a cause */
    uint32_t name; /* a text of the causes; or 0 for pipelines that are not known */
};

struct run_setting {
    char *key, *value;
};

/* A counter with a unit, such as a load, a clock or a temperature. */
struct run_sensor {
    char *name, *unit;
    sample_list samples;
};

typedef ARRAY(struct run_sensor) run_sensors;

enum measure {
    MEASURE_FRAME, /* the frame's length */
    MEASURE_BUSY,  /* the CPU's or the GPU's busy time, whichever is longer */
    MEASURES,
};

struct run {
    struct string_list paths; /* the traces that were merged into it */
    uint64_t pid;
    char *process;
    uint32_t swap_chain, swap_chains; /* as in process_summary */
    size_t presenters;                /* processes with frames, this one included */
    int64_t origin;                   /* the time of the trace's first record */
    ARRAY(struct run_setting) settings;
    struct map setting_ids; /* in `settings`, from 1: by the key's hash, and a count of those with that hash */
    struct notes notes, warnings;

    enum pacing pacing;
    double paced_hz;
    enum time_use bottleneck;
    bool sampled, has_gpu, has_calls;
    bool shows_waits, gpu_from_load, has_no_rate;
    bool is_replay, is_unclosed;
    bool times_calls, times_driver;
    int64_t sample_period; /* 0 without CPU samples */
    struct translation translation;
    int64_t silent_for;
    uint64_t generated_frames;
    int64_t over_budget;
    double peak_memory, peak_budget;
    struct run_memory memory;

    ARRAY(struct run_frame) frames;
    struct frame_work *work; /* for each of them; NULL if the trace counts none */
    struct failures failures;
    ARRAY(struct phase) phases;
    struct pattern patterns[PATTERN_KINDS];
    run_sensors sensors;
    run_sensors counters; /* the program's own, which have no unit */

    /* Empty unless the trace shows waits. By MEASURE_FRAME the critical times add up to each frame's length. By
     * MEASURE_BUSY there are two paths, the CPU's and the GPU's, and work counts in the frame that submitted it. */
    share_list shares[MEASURES];
    step_list steps[MEASURES]; /* in order of time; by MEASURE_BUSY, the GPU's */
    share_list latency;        /* of a replay: what comes on top of its busy time */
    ARRAY(struct run_sample) cpu_samples;
    ARRAY(struct run_pipeline) pipelines;

    /* Set by the comparison */
    size_t warm_up;       /* how many frames are left out at the start */
    ARRAY(uint32_t) kept; /* the frames that are compared */
    ARRAY(struct phase) left_out;
    double *measured;        /* for each of those, the time that the verdict is on */
    double figures[FIGURES]; /* over the same frames. NAN for those that it does not give */
};

/* Fills all but `paths`. The summary must have frames. False for a trace beyond the limits in
 * docs/dev/untrusted-files.md. */
bool run_measure(struct run *run, const struct analysis *analysis, const struct process_summary *summary,
                 struct causes *causes, struct error *err);

/* NULL if it is not set. */
const char *run_setting(const struct run *run, const char *key);

void run_free(struct run *run);

/* The frame in which the time lies, from 0; or `frames.count`. */
static inline size_t run_frame_at(const struct run *run, int64_t time)
{
    size_t at = array_search(&run->frames, time.end, time + 1);

    return at < run->frames.count && run->frames.items[at].time.start <= time ? at : run->frames.count;
}

/* hitches.c: for each frame of `kept`. For free(). */
bool *run_find_hitches(const struct run *run, const double *measured, bool is_replay);

/* shares.c, for run_measure(): fills `shares` and `steps` from the graph. */
void shares_find(struct run *run, struct graph *graph, const struct process_summary *summary, struct causes *causes);
