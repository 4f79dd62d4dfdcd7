/* The state of comparison_make(), shared by the files that do its parts. */
#pragma once

#include "compare/comparison.h"
#include "compare/notes.h"

/* A side's means over its frames are a vector: a slot for each figure, and then two for each cause. */
static inline size_t slot_total(uint32_t cause)
{
    return FIGURES + 2 * (size_t)cause;
}

static inline size_t slot_critical(uint32_t cause)
{
    return slot_total(cause) + 1;
}

/* Both sides' vectors, moved by one independent piece of their noise. Whatever is computed from the first replicate,
 * which is not moved, gets its interval from how it changes in the others. */
struct replicate {
    const double *means[SIDES];
    size_t source; /* of the noise: replicates of one source share their degrees of freedom */
};

#define SOURCE_LIMIT 4

struct replicates {
    ARRAY(struct replicate) all;
    double freedom[SOURCE_LIMIT];
    size_t sources;
    double risk;             /* that an interval misses */
    ARRAY(double *) vectors; /* what `all` points to */
};

/* One number for each frame that a run keeps, by figure. */
struct series {
    double *values[FIGURES]; /* NULL for one that the run does not give */
    double levels[FIGURES];  /* of a figure that is no plain mean, whose values only show its noise; else NAN */
    double median_gap[2];    /* the times on both sides of the median, if hardly any frame lies between; else zeros */
    size_t count;
    ARRAY(size_t) phase_ends; /* in those frames */
    share_list shares;        /* `frame` counts the kept ones */
};

struct comparer {
    struct comparison *comparison;
    struct series *series[SIDES]; /* by run */
    ARRAY(uint32_t) folded;       /* by cause: the one that it counts as */
    size_t slots;
    bool has_left_out_runs;
    struct replicates replicates;
};

extern const struct figure unknown_figure;

/* measure.c: whether frame time or busy time is compared. It first sets what holds of the runs. */
bool measure_choose(struct comparison *comparison, struct error *err);

/* phases.c: sets each run's `kept` and `left_out`, from its `warm_up` on. */
void phases_choose(struct comparison *comparison);

/* pairing.c: decides on pairing, and sets each run's `warm_up` and `kept`. */
bool pairing_choose_frames(struct comparison *comparison, struct error *err);
void pairing_find_extremes(struct comparer *comparer);

/* The frame of that number among those after the warm-up, from 0; or `frames.count`. */
size_t pairing_find_frame(const struct run *run, int64_t number);

/* coarse.c: replaces each run's shares by what its frames' own figures tell. */
void coarse_divide(struct comparison *comparison);
bool coarse_tells_cpu_busy(const struct comparison *comparison);

/* fold.c: fills `folded`, and may add causes. */
void fold_to_common_detail(struct comparer *comparer);

/* series.c */
void series_build(struct series *series, const struct comparer *comparer, const struct run *run);
void series_free(struct series *series);

/* Sets the run's `figures`. */
void series_summarise(const struct series *series, struct run *run);

/* hitches.c: the median, the 99th percentile, the lows and hitches. */
void hitches_measure(struct series *series, const struct run *run, bool is_replay);

/* pacing_series.c: the variation, and the figures of the screen. */
void pacing_measure(struct series *series, const struct run *run, bool is_replay);

/* figures.c: all of them, for the comparison and for each run; and one, with intervals that miss with that chance. */
void figures_find(const struct comparer *comparer);
struct figure figure_measure(const struct comparer *comparer, enum figure_id id, double risk);

/* pacing.c, after that. */
void pacing_compare(const struct comparer *comparer);

/* gates.c: fills `gates`, which fails for a name that nothing has; and later their figures. */
bool gates_find(struct comparison *comparison, struct error *err);
void gates_measure(const struct comparer *comparer);

/* wild.c: takes a run that is far from all others out of its side. */
void wild_runs_leave_out(struct comparer *comparer);

/* verdict.c: what makes the sides unfit to judge, before any run is left out; and the verdict, after all else. */
void verdict_check_runs(struct comparison *comparison);
void verdict_give(struct comparison *comparison);

/* work.c: whether the sides did the same work. Where not, the first warnings say so. */
void work_compare(struct comparison *comparison);

/* work_differences.c: fills `work_differences` and `compared_work`. False if the frames hold no work that is counted.
 */
bool work_find_differences(struct comparison *comparison);

/* sensors.c: the sensors' means, and a side's change in mid-run. */
void sensors_compare(struct comparison *comparison);

/* replicates.c */
void replicates_build(struct comparer *comparer);
void replicates_free(struct replicates *replicates);

/* `values` has one for each replicate. */
struct estimate replicates_estimate(const struct replicates *replicates, const double *values);

/* `values` has A's for each replicate, and then B's. */
struct figure replicates_figure(const struct replicates *replicates, const double *values, double threshold);

/* Sets its verdict by its `delta`. */
void figure_judge(struct figure *figure, double threshold);

/* attribute.c: sets each cause's part of the difference in `effects`, by id. */
void attribute_difference(const struct causes *causes, const struct replicate *replicate, double *effects);
double attribute_total(const struct replicate *replicate, size_t side, uint32_t cause);

/* rank.c: the rows, and the common factor. */
void rank_causes(struct comparer *comparer);

/* A pipeline within a group of passes. */
struct grouped_pipeline {
    uint32_t group, name;
    double *times; /* A's for each replicate, and then B's; NULL unless both sides timed their pipelines */
};

typedef ARRAY(struct grouped_pipeline) grouped_pipelines;

/* pipelines.c. `groups` has a number for each pass's cause, or 0 to leave it out. */
grouped_pipelines pipelines_gather(const struct comparer *comparer, const uint32_t *groups);
void pipelines_add(struct pipeline_list *list, const struct comparer *comparer,
                   const struct grouped_pipeline *pipeline);
void pipelines_sort(struct pipeline_list *list, bool is_faster);
void pipelines_free(struct pipeline_list *list);
void pipelines_free_grouped(grouped_pipelines *pipelines);
void pipelines_give_rows(const struct comparer *comparer);

/* ranking.c */
void ranking_make(const struct comparer *comparer);

/* places.c: each row's thread, module and function. */
void places_find(struct comparison *comparison);

/* setup.c */
void setup_compare(struct comparison *comparison);

/* caveats.c: notes on what limits the comparison. */
void caveats_add(struct comparison *comparison);

/* Whether they take a frame's time at different points. */
bool sides_measure_apart(const struct comparison *comparison);
