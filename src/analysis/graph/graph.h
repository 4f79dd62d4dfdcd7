/* The one causal model: what each thread and queue did at each moment, and what had to end before it could.
 * A stall's chain, the bottleneck, the layers and a comparison's causes all come from walking it.
 * A track's lane is built when it is first needed. */
#pragma once

#include "analysis/analysis.h"

/* A shorter wait is the cost of the call. */
#define LEAST_WAIT (100 * NS_PER_US)

/* When a segment adds to its cause's total. */
enum counting {
    COUNT_ALWAYS,
    COUNT_ON_PATH, /* off the path it may be mere idling */
    COUNT_NEVER,   /* it is a copy of another lane's */
};

/* What a segment's `span` is. */
enum role {
    ROLE_CPU,        /* the innermost marker or call, or 0 */
    ROLE_WAIT,       /* a wait, a sleep or a pipeline's creation */
    ROLE_WORK,       /* an execution, or a packet that was not timed */
    ROLE_GAP,        /* the work or the packet that a queue went on with afterwards */
    ROLE_COMPETITOR, /* another process's work, which held up the packet `held` */
    ROLE_RUNTIME,    /* no span but a track: the runtime's thread that was at work in a gap */
    ROLES,
};

/* Why a segment could not begin before the track `from` got there, and what `via` is. */
enum dependency {
    DEPENDS_ON_SIGNAL,     /* a thread's wait. The signal, or what is taken for one */
    DEPENDS_ON_FENCE,      /* the queue's wait */
    DEPENDS_ON_CALL,       /* the packet that the queue was idle before */
    DEPENDS_ON_COMPETITOR, /* the packet that another queue's work held up */
    DEPENDS_ON_RUNTIME,    /* a step into, between or out of the runtime's threads. The call that it followed, or 0 */
};

struct segment {
    struct interval time; /* never empty */
    int64_t since;        /* when its work was submitted; or with `from`, when the wait began */
    uint32_t cause, span, held;
    uint32_t from, via; /* 0 if it follows on its own track */
    uint8_t role, dependency, counting;
    bool is_guessed; /* the trace does not show `from`, or that the runtime's thread was the cause */
};

/* In order of time, without overlaps. Where a queue was idle, or waited for what another lane shows, it has none. */
typedef ARRAY(struct segment) segment_list;

/* A stretch of a track in which one span is the innermost. */
struct piece {
    struct interval time;
    uint32_t span;  /* or 0 */
    uint32_t cause; /* 0 for a wait */
    bool is_own;    /* outside calls and waits */
    bool in_list;   /* a command list is being recorded */
    uint32_t host;  /* of tallied calls: the cause that their time was taken from */
};

typedef ARRAY(struct piece) piece_list;

/* A CPU sample, and the cause that has its time. */
struct placed_sample {
    int64_t time;
    uint32_t site;  /* the library's caller, where that is known */
    uint32_t cause; /* 0 in a wait */
    bool spins;     /* on the clock, so the site does not tell who does */
};

struct sample_range {
    const struct placed_sample *items;
    size_t count;
};

struct graph_track {
    segment_list segments;
    piece_list pieces;    /* of a thread or an engine */
    time_list frame_ends; /* when a busy queue came to a Present */
    ARRAY(const struct tally *) tallies;
    ARRAY(struct placed_sample) samples; /* once it has had pieces */
    bool has_lane, has_pieces;

    /* A queue, or a thread that presents, submits or has its scheduling traced. A path stays on such a track until that
     * waits. It is on any other only while something waits for that. */
    bool is_followed;
    bool is_runtimes; /* a thread or a queue of the runtime's own, in a process whose way to the driver is followed */
};

/* Whether Present returns because the GPU has finished a frame, where one ends during the call. */
enum release_rule {
    RELEASE_UNDECIDED,
    RELEASE_IF_CLOSE, /* if it returns just after that */
    RELEASE_ALWAYS,
};

/* When a span ended. */
struct ending {
    int64_t time;
    uint32_t span;
};

typedef ARRAY(struct ending) ending_list;

struct graph_process {
    const struct process_summary *summary; /* or NULL */
    span_ids runtime_threads;              /* the tracks that hand its work to the driver */
    segment_list runtime_work;
    bool has_runtime_work;
    enum release_rule release;

    ending_list driver_ends; /* of the Vulkan calls of the runtime's threads */
    uint32_t game_thread;    /* where there is no recorder, the one that samples show to draw; or 0 */
    uint32_t busiest_queue;
    bool shows_blocking; /* of every thread, whatever it waits for */
};

struct graph {
    const struct timeline *timeline;
    struct causes causes;
    struct graph_track *tracks;      /* by id */
    struct graph_process *processes; /* by id */
    span_ids displays;

    uint32_t *first_work;   /* by a packet's id, its first execution; by an execution's, the next. NULL until needed */
    ending_list *work_ends; /* by the id of a shared engine, and at 0 for all others */
    ending_list job_ends;   /* of lists and outermost markers on threads */
    bool has_job_ends;

    uint32_t *mark_counts; /* by name: how many markers or passes have it */
    struct map known;      /* the causes of names in the timeline */
    struct budget *budget; /* of all that grows with how much spans overlap */
};

/* graph.c. The summaries must have their frames and their pacing, and stay where they are while lanes are built. */
struct graph *graph_create(const struct analysis *analysis, struct budget *budget);
void graph_free(struct graph *graph);

/* walk.c */
const segment_list *graph_lane(struct graph *graph, uint32_t id);

/* These append the critical path through some time, from its end backwards. The steps cover the time exactly once. */
void graph_walk(struct graph *graph, uint32_t thread, struct interval time, path_steps *steps);
void graph_walk_frames(struct graph *graph, const struct process_summary *summary, path_steps *steps);

/* The same for one wait, even if others overlap it. The steps point into `scratch`. */
void graph_walk_wait(struct graph *graph, const struct span *wait, struct interval time, segment_list *scratch,
                     path_steps *steps);

/* samples.c. The thread on which the step's time went by, or 0. */
uint32_t path_step_thread(const struct graph *graph, const struct path_step *step);
struct sample_range graph_samples_in(const struct graph *graph, uint32_t thread, struct interval time);
int64_t graph_sample_period(const struct graph *graph, uint32_t thread);
enum owner code_owner(enum code_kind kind);

/* The rest is for the files that build lanes. */

/* What ended a wait. The track is 0 if nothing is known to have. */
struct release {
    int64_t time;
    uint32_t track, span;
    bool is_guessed;
    bool is_in_runtime;
};

/* graph.c: appends what is left of the segment after the lane's last. */
void lane_add(segment_list *segments, struct segment segment);

/* The thread that presents the process's frame in which the time lies, or 0. */
uint32_t graph_home_thread(const struct graph *graph, uint32_t process, int64_t time);

struct release graph_signal_of(const struct graph *graph, const struct span *wait);
bool graph_is_paced(const struct graph *graph, uint32_t process);
void endings_sort(ending_list *endings);

/* naming.c: the cause that stands for a marker, a pass or a call; for a thread's time outside those; and for a wait
 * for another process. */
uint32_t graph_cause_of(struct graph *graph, const struct span *span, uint32_t parent);
uint32_t graph_own_cause(struct graph *graph, uint32_t thread);
uint32_t graph_other_process_cause(struct graph *graph, uint32_t process, bool on_gpu);
bool thread_feeds_driver(const char *name);
enum owner thread_owner(const char *name);

/* pieces.c */
const piece_list *graph_pieces(struct graph *graph, uint32_t track);

/* samples.c: cuts the thread's pieces further. */
void graph_apply_samples(struct graph *graph, uint32_t thread);

/* gaps.c: appends time in which work or its result was on its way between a thread and the GPU. */
void graph_add_gap(struct graph *graph, uint32_t process, segment_list *segments, struct segment gap);

/* runtime_threads.c */
void driver_survey(struct graph *graph);
bool driver_is_followed(const struct graph *graph, uint32_t process);

/* driver.c: what ended a wait for a queue's fence, a part of Present, and a SPAN_DRIVER_WAIT. */
struct release driver_release_of_fence(struct graph *graph, const struct span *wait, struct release signal);
struct release driver_release_of_present(struct graph *graph, const struct span *wait, struct interval time);
struct release driver_release_of_call(struct graph *graph, const struct span *wait);

/* Appends the thread's piece `at`, which is no wait. `*ahead` starts at 0 for each thread. */
void driver_add_piece(struct graph *graph, uint32_t thread, size_t at, size_t *ahead, struct segment segment);

/* queues.c */
const struct graph_track *graph_queue(struct graph *graph, uint32_t queue);

/* threads.c */
void graph_build_thread(struct graph *graph, uint32_t thread);
void graph_add_wait(struct graph *graph, segment_list *segments, const struct span *wait, struct interval time,
                    enum counting counting);
