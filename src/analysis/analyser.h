/* The state of analysis_run(), shared by the files that do its parts. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/coverage.h"
#include "analysis/graph/graph.h"

#define STEP_GROUPS (ROLES + 2) /* of a track, in `role_sums` */

struct analyser {
    struct analysis *analysis;
    const struct timeline *timeline;
    struct graph *graph;
    coverage *waits;        /* by track id: those of span_is_graphics_wait() */
    bool *renders;          /* by track id: a thread that presents or submits */
    uint32_t *summary_ids;  /* by process id: in `analysis->processes`, from 1 */
    span_ids displays;      /* track ids */
    struct map slow_firsts; /* the spans that are in some summary's `compiles` */
    bool has_log;
    struct budget *budget;
    path_steps steps;     /* these four are for short-lived use */
    time_list cause_sums; /* by cause: zeros */
    segment_list scratch;
    int64_t *role_sums; /* by track and role: zeros */
    int64_t *sums;      /* by name: zeros, for short-lived use */
};

static inline struct process_summary *analyser_summary(const struct analyser *analyser, uint32_t process)
{
    uint32_t id = analyser->summary_ids[process];
    return id ? &analyser->analysis->processes.items[id - 1] : NULL;
}

static inline bool analyser_in_range(const struct analyser *analyser, int64_t time)
{
    return time >= analyser->analysis->options.range.start && time <= analyser->analysis->options.range.end;
}

/* A span in which a thread waits for the graphics API or its driver. */
static inline bool span_is_graphics_wait(const struct span *span)
{
    return span->kind == SPAN_PRESENT || span->kind == SPAN_WAIT || span->kind == SPAN_LATENCY_WAIT;
}

/* How much of `within` the thread spent outside such waits. */
static inline int64_t analyser_own_time(const struct analyser *analyser, uint32_t thread, struct interval within)
{
    return interval_length(within) - coverage_within(&analyser->waits[thread], within);
}

/* marks.c: the marker or pass that accounts for most of some time, or NULL. Sets how much its top-level span covers. */
const struct span *marks_dominant(struct analyser *analyser, uint32_t track, struct interval within, int64_t *covered);

/* The two successive markers without length that have most of the time between them. False if there are none. */
bool marks_widest_gap(struct analyser *analyser, uint32_t thread, struct interval within, const struct span *ends[2]);

/* chain.c: fills in the stall's kind, reason, use and blocker from its span and time, and appends its links. */
void stall_explain(struct analyser *analyser, struct stall *stall);

/* What a step of the path through a wait counts as. `awaited` is the first track that the wait leads to. */
enum time_use step_use(const struct analyser *analyser, const struct path_step *step, const struct span *wait,
                       uint32_t awaited);
uint32_t path_first_crossing(const struct analyser *analyser); /* of its `steps`, past the runtime's own tracks */

/* stalls.c and stall_groups.c */
void stalls_find(struct analyser *analyser);
void stalls_group(struct analyser *analyser);

/* frames.c */
void frames_select(struct analyser *analyser, struct process_summary *summary);
void frames_measure_gpu(struct analyser *analyser);

/* pacing.c */
void pacing_find(struct analyser *analyser);

/* screen.c; and after it and the hitches, smoothness.c */
void screen_find(const struct analyser *analyser);
void smoothness_find(struct process_summary *summary);

/* The rate of a usual frame cap whose period is within `tolerance` of this one, or 0. */
double usual_cap_near(double period, double tolerance);

/* phases.c and hitches.c */
void phases_find(struct process_summary *summary);
void hitches_find(struct analyser *analyser, struct process_summary *summary);

/* log.c and counters.c, after hitches.c */
void log_count_warnings(const struct analyser *analyser, struct process_summary *summary);
void counters_find(const struct analyser *analyser);

/* bottleneck.c, and then layers.c */
void bottleneck_find(struct analyser *analyser, struct process_summary *summary);
void layers_find(struct analyser *analyser, struct process_summary *summary);

/* totals.c: passes, markers, gaps, calls and compiles. */
void totals_add_up(struct analyser *analyser);

/* translation.c */
void translation_count(const struct analyser *analyser, struct process_summary *summary);

/* A count of Vulkan's commands, which has no time. */
bool tally_is_count(const struct timeline *timeline, const struct tally *tally);

/* functions.c, after layers.c */
void functions_find(struct analyser *analyser, struct process_summary *summary);

/* Finds the function that has over half of some time. Samples of negative weight come first. */
struct site_votes {
    struct map counts;
    uint32_t site;
    int64_t most, period;
};

void site_votes_add(struct site_votes *votes, const struct graph *graph, uint32_t thread, struct interval time,
                    int64_t weight);
uint32_t site_votes_close(struct site_votes *votes, int64_t time);

/* warnings.c */
void warnings_find(struct analyser *analyser);
