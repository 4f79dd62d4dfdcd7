/* Where the time differs between two sides, each of one run or several. Times are nanoseconds a frame. */
#pragma once

#include "compare/gates.h"
#include "compare/images.h"
#include "compare/run.h"

#include <math.h>

#define DEFAULT_THRESHOLD 2.0
#define DEFAULT_RUN_NOISE 10.0
#define SIDES 2
#define RUN_LIMIT 200 /* a side */
#define LEAST_FRAMES 2

enum tristate {
    TRISTATE_AUTO,
    TRISTATE_YES,
    TRISTATE_NO,
};

struct side {
    const char *path; /* as the user gave it */
    ARRAY(struct run) runs;
    int64_t warm_up;                        /* frames; negative to find out */
    struct translation translation;         /* the mean of its runs' */
    struct pattern patterns[PATTERN_KINDS]; /* those that most of its runs have */
};

struct comparison_options {
    double threshold; /* percent */
    double run_noise; /* percent: the standard deviation between runs that a side of one run is taken to have */
    bool keeps_all_phases;
    bool is_in_rounds;  /* the runs are those of `ab`, in order: see rounds.h */
    bool images_differ; /* the caller has seen that the sides draw different images */

    /* The pass whose pipelines are ranked, and its change, as another comparison found them. NULL for the chief one. */
    const char *ranked_pass;
    double ranked_change;
    enum tristate pair, busy;
    struct gate_request gates;
};

#define DEFAULT_COMPARISON_OPTIONS                                                         \
    {                                                                                      \
        .threshold = DEFAULT_THRESHOLD, .run_noise = DEFAULT_RUN_NOISE, .gates.limit = NAN \
    }

/* With its 95% confidence interval. All three are NAN where it is not known. */
struct estimate {
    double value, low, high;
};

enum outcome {
    OUTCOME_UNCLEAR,
    OUTCOME_SAME, /* the interval lies within the threshold */
    OUTCOME_SLOWER,
    OUTCOME_FASTER,
};

struct figure {
    struct estimate a, b, delta;
    enum outcome verdict;
};

#define FUNCTIONS_LISTED 5

struct function_change {
    uint32_t module, function; /* texts of the causes */
    double delta;
};

#define PIPELINES_NAMED 16 /* that stand out, whose own shaders are named */

struct pipeline_change {
    char *name;
    struct figure own; /* its time within the pass; NAN unless both sides timed their pipelines */
    bool stands_out;
};

struct pipeline_list {
    ARRAY(struct pipeline_change) all;
    bool lacks_some; /* the pass has further ones, which are not known */
};

/* The pipelines of the pass that stands out. It borrows nothing, so that another comparison can take it over. */
struct pipeline_ranking {
    char *pass;                     /* its name; NULL if there is no ranking */
    struct pipeline_list pipelines; /* those that changed most in the pass's direction first */
    struct string_list shaders;     /* "ps HASH". Empty if no pipeline stands out */
    bool is_shared;                 /* several pipelines stand out, and these are what only they have in common */
    bool is_faster;
    bool is_from_further_runs;
    char *failure; /* why those gave no ranking, or NULL */
};

/* A cause, with those inside it that have no row of their own. */
struct row {
    uint32_t cause;
    struct figure own;      /* all of its time, whether or not the frame waits for it */
    struct estimate effect; /* its part of the difference */
    struct estimate excess; /* of a pass: how much more it changed than by the common factor */
    bool stands_out;
    uint32_t call, thread, module, function;            /* texts of the causes: what has most of the effect, or 0 */
    struct function_change functions[FUNCTIONS_LISTED]; /* those that clearly changed with it, the most first */
    size_t function_count;
    struct pipeline_list pipelines; /* of a pass */
};

typedef ARRAY(struct row) row_list;

struct setup_difference {
    const char *key, *values[SIDES]; /* NULL where it is not set */
    bool is_minor;                   /* only one side tells it, or it hardly bears on speed */
};

struct frame_pair {
    uint64_t number;
    double times[SIDES];
    uint32_t submission; /* the cause whose GPU time differs the most in that direction, or 0 */
    double submission_delta;
};

/* Means over the frames that are compared. */
struct sensor_change {
    const char *name, *unit;
    double means[SIDES];
    bool differs;
};

struct work_difference {
    enum work_kind kind;
    double values[SIDES]; /* a count a frame, failures a run, or how many of a set only that side has */
    uint32_t keys[SIDES]; /* of a set: the greatest that only that side has, or 0 */
    size_t frames;        /* of one capture: in how many it differs; else 0 */
};

/* What one gate judges. Its intervals allow for the other gates. */
struct gate_finding {
    enum figure_id figure_id; /* FIGURES for a pass */
    uint32_t pass;            /* its name: a text of the causes */
    struct figure figure;
};

#define FIGURE_BIT(id) (UINT32_C(1) << (id))

struct comparison {
    struct side sides[SIDES];
    struct causes causes;
    struct comparison_options options;

    enum measure measure;
    bool is_paired;
    bool is_one_capture;        /* all runs replay it */
    bool is_replay, is_sampled; /* some run is */
    bool is_coarse;             /* a side shows no waits, so there is no graph to walk */
    bool has_cpu_samples;       /* every run has */
    uint64_t paired_submissions;

    ARRAY(struct setup_difference) setup;
    struct string_list texts; /* what `setup` points to, where the runs do not hold it */
    struct notes notes;
    struct notes warnings; /* what weakens the verdict, and stands beside it */
    struct notes changes;  /* of a side in mid-run */
    struct memory_comparison memory;

    enum tristate same_work; /* TRISTATE_AUTO where the traces cannot show it */
    bool may_do_less;        /* B may owe its time to work that it left out, so it passes no gate */
    bool a_did_less;         /* of one capture, so B fails no gate */
    ARRAY(struct work_difference) work_differences;
    uint32_t compared_work; /* WORK_BIT() of each kind */
    bool has_indirect_work; /* of which only the calls are seen */
    size_t work_warnings;   /* how many of `warnings`, the first, say that the work differs */

    /* What the figures leave out could turn the verdict. */
    bool may_be_slower, may_be_faster;
    bool is_unsound; /* the figures say nothing of the sides, as when one crashed */

    enum outcome verdict;
    unsigned more_runs;      /* a side, that would probably settle `unclear`; 0 if none would */
    struct figure measured;  /* by `measure` */
    struct estimate percent; /* its delta, of A's */
    bool is_conclusive;      /* the noise between runs was measured, and nothing weakens the verdict */
    struct figure frame, median, p99, cpu_busy, gpu_busy;
    struct figure hitches, dropped; /* shares of frames */
    struct figure low_1, low_01, variation, displayed, displayed_variation, latency, display_latency;

    /* FIGURE_BIT() of each figure of pacing in which B clearly differs, by more than the mean explains. */
    uint32_t pacing_worse, pacing_better;
    ARRAY(struct gate_finding) gates; /* those of the options, or the mean's */

    row_list rows; /* by the size of their effect. With `unexplained` they add up to `measured.delta` */
    struct estimate unexplained;
    double layers[OWNERS]; /* the same sum, by owner */
    uint32_t *row_causes;  /* by cause: the `cause` of the row that holds it, or 0 */
    struct estimate common_factor;
    row_list pipelines, submissions; /* by the size of their own delta */
    struct pipeline_ranking ranking;
    const struct image_check *images; /* the caller's, or NULL */
    ARRAY(struct sensor_change) sensors;
    ARRAY(struct frame_pair) pairs; /* those that differ the most */
};

/* The caller then measures runs into `sides`, with `causes`. Each needs LEAST_FRAMES. */
void comparison_init(struct comparison *comparison);

bool comparison_make(struct comparison *comparison, struct error *err);
void comparison_free(struct comparison *comparison);

#define comparison_figure(comparison, id) ((struct figure *)((char *)(comparison) + figure_kinds[id].offset))

/* Whether B is shown to be worse by more than `limit` percent in some gate, or shown not to be in all. */
enum gate comparison_gate(const struct comparison *comparison, double limit);

/* The same for one of them. `*doubt` says why it is unclear. */
enum gate gate_judge(const struct comparison *comparison, const struct gate_finding *gate, double limit,
                     enum gate_doubt *doubt);

static inline double gate_slack(const struct gate_finding *gate)
{
    return gate->figure_id == FIGURES ? 0 : figure_kinds[gate->figure_id].slack;
}

static inline enum gate gate_join(enum gate a, enum gate b)
{
    return a == GATE_FAILED || b == GATE_PASSED ? a : b;
}

/* By the difference alone. No percentage of a count of none allows anything, and no run can show that a count is not
 * higher at all. So a count passes if B has none, or if it is shown to be higher by no more than `slack`. */
static inline enum gate limit_judge(double a, struct estimate delta, double limit, double slack)
{
    if (delta.low > a * limit / 100)
        return GATE_FAILED;
    return delta.high <= fmax(a * limit / 100, slack) || (slack > 0 && a + delta.value <= 0) ? GATE_PASSED
                                                                                             : GATE_UNCLEAR;
}

/* A difference in percent of `base`. All is NAN for a base of 0. */
static inline struct estimate estimate_percent(struct estimate delta, double base)
{
    if (!(base > 0))
        return (struct estimate){NAN, NAN, NAN};
    return (struct estimate){100 * delta.value / base, fmax(100 * delta.low / base, -100), 100 * delta.high / base};
}

/* They are all told by the longest frames. */
static inline bool figure_is_tail(enum figure_id id)
{
    return id == FIGURE_P99 || id == FIGURE_LOW_1 || id == FIGURE_LOW_01;
}

/* Those that are compared, in all of its runs. */
static inline size_t side_frames(const struct side *side)
{
    size_t frames = 0;

    ARRAY_EACH (run, &side->runs)
        frames += run->kept.count;
    return frames;
}

static inline bool outcome_is_change(enum outcome outcome)
{
    return outcome == OUTCOME_SLOWER || outcome == OUTCOME_FASTER;
}

/* The GPU's pass that is clearly the first cause, or NULL. */
const struct row *comparison_chief_pass(const struct comparison *comparison);

/* What finds the row's pass in another comparison. For free(). */
char *comparison_pass_key(const struct comparison *comparison, const struct row *row);

void ranking_free(struct pipeline_ranking *ranking);

/* Whether the interval leaves out 0. */
static inline bool estimate_is_clear(struct estimate estimate)
{
    return estimate.low > 0 || estimate.high < 0;
}

static inline bool row_is_clear(const struct row *row)
{
    return estimate_is_clear(row->effect) || estimate_is_clear(row->own.delta);
}

struct work_names {
    const char *id, *one, *many;
};

const struct work_names *work_names(enum work_kind kind);

/* Whether the sides' frames have clearly different numbers of it. */
bool command_differs(const struct comparison *comparison, enum command_kind command);

/* Whether a summary shows the row among the causes, and whether among the changes that the frame does not wait for. */
bool row_matters(const struct comparison *comparison, const struct row *row);
bool row_is_hidden(const struct comparison *comparison, const struct row *row);
