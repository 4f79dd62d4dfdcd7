/* What a timeline means: each process's frames, passes and bottleneck, and each stall's chain of causes. */
#pragma once

#include "analysis/graph/causes.h"
#include "analysis/smoothness.h"
#include "analysis/memory.h"
#include "analysis/statistics.h"
#include "base/buffer.h"
#include "timeline/query.h"

#define DEFAULT_MIN_STALL NS_PER_MS

struct analysis_options {
    int64_t min_stall;
    struct interval range; /* on the timeline's clock */
    uint32_t process;      /* 0 for all */
    uint32_t swap_chain;   /* numbered from 1 in order of appearance; 0 for the one with the most frames */
};

enum stall_kind {
    STALL_PRESENT,
    STALL_CPU_CPU,
    STALL_CPU_GPU, /* either way round */
    STALL_GPU_GPU,
};

enum stall_reason {
    REASON_FENCE,
    REASON_QUEUE,
    REASON_VSYNC,
    REASON_LIMITER,
    REASON_COMPILE,
    REASON_UNKNOWN,
};

/* Where a frame's time went on the thread that presents. The same words name the bottleneck. */
enum time_use {
    USE_CPU,     /* outside waits, in calls or not; and asleep */
    USE_GPU,     /* waiting for its own queue's work */
    USE_SYNC,    /* waiting, in the end, for another queue, thread or process */
    USE_DISPLAY, /* held by vsync or a limiter */
    USE_UNKNOWN,
    USE_COUNT,
};

/* One step from a stall towards its cause. */
enum link_kind {
    LINK_QUEUE_WAITED,  /* span: a queue's wait for a fence */
    LINK_WORK,          /* span: the pass, or else the work, that ran meanwhile */
    LINK_SLOW_START,    /* likewise, but the time passed before its first timestamp, with nothing in its way */
    LINK_UNTIMED_WORK,  /* span: a packet */
    LINK_HELD,          /* span: a packet that was next in its queue, but not executing */
    LINK_LATE,          /* span: the packet that the queue was idle before */
    LINK_SIGNALLED,     /* span: a thread's signal */
    LINK_THREAD_WAITED, /* span: that thread's own wait, Present, sleep or pipeline creation */
    LINK_IN_MARKER,     /* span: the marker in which a thread spent the time */
    LINK_BETWEEN,       /* span and `other`: the instants between which it did */
    LINK_DELIVERY,      /* span: a signal that had happened long before the wait ended */
    LINK_WAKE_UP,       /* span: the signal that woke a thread, which then took long to run */
    LINK_TIMEOUT,
    LINK_RUNTIME,      /* other: the track of the runtime's thread that was at work meanwhile */
    LINK_DRIVER,       /* span: the call of Vulkan in which the time went by */
    LINK_UNTIMED_WAIT, /* likewise, but it may have waited for work that was not timed */
    LINK_VSYNC,
    LINK_LIMITER,
    LINK_UNEXPLAINED,
};

struct link {
    enum link_kind kind;
    uint32_t span, other;
    bool is_guessed;     /* the trace does not show this link */
    bool compiles;       /* of LINK_WORK: it was slow, and used a pipeline for the first time */
    const char *limiter; /* of LINK_LIMITER: its name, or NULL */
};

struct stall {
    struct interval time;
    uint32_t span, process;
    enum stall_kind kind;
    enum stall_reason reason;
    enum time_use use;
    uint32_t blocker;      /* a process, or 0 */
    uint32_t blocker_name; /* its pass or marker, or 0 */
    uint32_t site;         /* the function that has most of the path through it, or 0 */
    uint32_t first_link, link_count;
    bool is_guessed; /* some link is */
    bool is_loading; /* it came before its process's frames */
    uint32_t group;  /* in `groups`, from 0 */
    int64_t busy;    /* how long a queue still had earlier work after `time` began */
};

/* Stalls of one kind and process, with the same chain of causes. */
struct stall_group {
    uint32_t worst; /* in `stalls`, from 0 */
    bool is_loading;
    uint64_t count;
    int64_t total;
};

/* All instances of one name. */
struct named_time {
    uint32_t name, other; /* `other`: for a gap, the marker that ends it */
    uint64_t count;
    int64_t total, longest;
    uint8_t depth;
    bool is_estimated;    /* from samples */
    int64_t loading;      /* the part of `total` that came before the frames */
    uint32_t key, detail; /* of an inferred pass; the detail is that of its longest instance */
};

typedef ARRAY(struct named_time) named_times;

enum pacing {
    PACED_NOT,
    PACED_BY_VSYNC,
    PACED_BY_LIMITER,
    PACED_PROBABLY, /* nothing names a cap, but the rate is a usual one, and too steady for anything else */
};

/* A stretch of a critical path. */
struct path_step {
    struct interval time;
    const struct segment *segment; /* NULL where the track's lane has none */
    uint32_t track, cause;
};

typedef ARRAY(struct path_step) path_steps;

enum phase_kind {
    PHASE_STEADY,
    PHASE_START, /* the first frames, while queues fill and pipelines are first used */
    PHASE_PAUSE, /* seconds in which hardly a frame came */
};

/* Frames between two abrupt changes of the frame time, such as a scene, a menu or a loading screen. */
struct phase {
    size_t first, count; /* in `frames` */
    struct interval time;
    double level; /* the median frame time */
    enum phase_kind kind;
    bool is_capped; /* at one of the usual rates */
};

/* A log's warnings from one function. */
struct log_count {
    uint32_t first; /* a span */
    uint64_t count;
    bool stands_out; /* in a hitch: they are far more than the other frames have in that time */
};

typedef ARRAY(struct log_count) log_counts;

/* The values that a program gave a counter; or, if `count` is 0, the one that it had kept from before. */
struct counter_summary {
    uint32_t track;
    uint64_t count;
    double mean, least, most, last;
};

struct hitch_counter {
    uint32_t name;
    double value, usual; /* the latter is NAN if there are too few frames around */
    bool stands_out;
};

struct hitch {
    size_t frame;   /* in `frames` */
    uint32_t cause; /* in the graph's causes: what took longer than usual. 0 if the trace does not show it */
    uint32_t site;  /* the function that did, or 0 */

    /* Those that stand out come first. */
    log_counts log;
    ARRAY(struct hitch_counter) counters;
};

/* The CPU samples in one module or function. */
struct code_time {
    uint32_t module, function;
    enum owner owner;
    bool spins; /* on the clock, for its caller */
    uint64_t samples;
    double time;
};

typedef ARRAY(struct code_time) code_times;

enum command_kind {
    COMMAND_SUBMISSIONS,
    COMMAND_BUFFERS, /* Direct3D's command lists */
    COMMAND_DRAWS,
    COMMAND_DISPATCHES,
    COMMAND_BARRIERS,
    COMMAND_RENDER_PASSES,
    COMMAND_COPIES,
    COMMAND_KINDS,
};

/* How many of each a mean frame has. NAN for those that are not counted. */
struct translation {
    bool is_known;
    double direct3d[COMMAND_KINDS], vulkan[COMMAND_KINDS];
};

const char *command_name(enum command_kind command);

struct frame_summary {
    const struct frame *frame;
    int64_t end;      /* the frame's, to search by */
    int64_t gpu_busy; /* or TIME_UNKNOWN */
    int64_t idle;     /* of USE_CPU: the thread slept, waited for a core, or was blocked in the system */
    int64_t use[USE_COUNT];
    uint64_t number;   /* from 1, among those that `frame_count` counts */
    bool is_gpu_bound; /* the GPU is saturated around it */
    bool is_hitch;
    float variation; /* how far its length is from that of the frame before; or NAN */
    struct frame_screen screen;
    struct screen_changes changes;
};

struct process_summary {
    uint32_t process;
    bool is_compositor;               /* it presents too, but is never the process that the user means */
    uint32_t swap_chain, swap_chains; /* the one that the frames are of (0 for all), and how many there are */
    uint64_t frame_count, generated_frames;
    bool has_no_rate;                   /* they are samples of uneven frames, whose mean is not the run's */
    bool recorder_is_costly;            /* the first warning says so */
    bool sampled;                       /* the frames are a log's samples */
    ARRAY(struct frame_summary) frames; /* those of them that have a length */
    ARRAY(struct frame_summary) firsts; /* the others, of which nothing is measured */
    struct distribution frame_time;
    struct smoothness smoothness;
    size_t worst_frame, typical_frame; /* in `frames`, if it has any */
    uint32_t thread;                   /* that presents, or 0 */
    bool has_other_presenters;
    int64_t frames_from; /* before this it loads. -TIME_LIMIT without frames */
    int64_t silent_for;  /* from its last frame to the end of a recording */
    ARRAY(struct phase) phases;
    ARRAY(struct hitch) hitches;

    /* If the range has too few frames to tell a cap or a saturated GPU by: the same with their neighbours. Only its
     * frames, their GPU times and its pacing are filled in. */
    struct process_summary *context;

    enum pacing pacing;
    const char *limiter; /* its name, or NULL */
    double paced_hz;     /* 0 if unknown */
    enum time_use bottleneck;
    double mean_use[USE_COUNT]; /* nanoseconds a frame. Valid if the process shows its waits */
    double mean_idle;
    double mean_gpu_busy; /* negative if unknown */
    bool gpu_from_load;   /* that is an estimate from a log's column of load */
    bool is_gpu_bound;    /* in most frames */

    path_steps critical_path; /* through all frames, in order of time. Empty unless the process shows its waits */
    double layers[OWNERS];    /* nanoseconds a frame. They add up to the mean frame time */
    uint32_t main_cause;      /* the one that has the most of the path, or 0 */
    double main_cause_time;
    struct notes warnings; /* what weakens its findings */

    named_times passes;       /* by total time */
    named_times pipelines;    /* GPU time, likewise. The count is of draws and dispatches */
    named_times engines;      /* its work on each that processes share, likewise */
    named_times runtime_work; /* what the runtime adds on the GPU, likewise */
    named_times markers;      /* spans on the thread that presents, likewise */
    named_times gaps;         /* between its successive instants, without its graphics waits */
    named_times calls;        /* on any thread */
    span_ids groups;          /* of its stalls: in the analysis's, from 0 */
    span_ids compiles;        /* passes and work that were slow on first using a pipeline */

    code_times modules, functions; /* on the critical path, the most first. Times are of a frame */
    code_times all_modules;        /* on all threads, with libraries apart from their callers. Times are totals */
    uint64_t cpu_samples;          /* in those */
    struct translation translation;

    log_counts log;                         /* the most frequent first */
    ARRAY(struct counter_summary) counters; /* the program's own, likewise */

    int64_t over_budget;             /* for how long video memory was */
    double peak_memory, peak_budget; /* when it was furthest over, or else highest */
    struct memory_summary memory;
};

struct counts {
    uint64_t presents, gpu_work, vsyncs, markers;
    uint64_t untimed_work; /* executions in recordings that have no GPU times */
};

struct analysis {
    const struct timeline *timeline;
    struct analysis_options options;
    struct counts counts;
    struct graph *graph;
    struct budget budget; /* of every search that a wait or a frame starts */
    /* Those that present, mark or use the GPU: the most frames first, compositors last. */
    ARRAY(struct process_summary) processes;
    ARRAY(struct process_summary) others; /* those that were not asked for, which the graph still needs */
    ARRAY(struct stall) stalls;           /* in order of time */
    ARRAY(struct link) links;
    ARRAY(struct stall_group) groups; /* by total time, with those of loading last */
};

static inline const struct process_summary *summary_in_context(const struct process_summary *summary)
{
    return summary->context ? summary->context : summary;
}

/* False for a trace beyond the limits in docs/limits.md. Either way it must stay where it is, and is for
 * analysis_free(). */
bool analysis_run(struct analysis *analysis, const struct timeline *timeline, const struct analysis_options *options,
                  struct error *err);
void analysis_free(struct analysis *analysis);

/* Fails if the budget is spent, as building further lanes of the graph can do. */
bool analysis_require_budget(const struct analysis *analysis, struct error *err);

/* Whose time one frame is. They add up to its length. */
void frame_layers(const struct analysis *analysis, const struct process_summary *summary,
                  const struct frame_summary *entry, int64_t layers[OWNERS]);

/* Fills all but `track`. False if the counter has no value by the range's end. */
bool counter_summarise(struct counter_summary *total, const sample_list *samples, struct interval range);

/* Marks the times that are over twice the median of their 60 neighbours, and 4 ms more. */
void hitches_mark(const int64_t *times, size_t count, bool *is_hitch);

/* Where most of the game's own time goes: in a marker, in a gap between two, or neither. */
struct own_time_place {
    const struct named_time *marker, *gap;
    bool is_much_idle;
};

struct own_time_place bottleneck_place_own_time(const struct process_summary *summary);
