/* The one model of a run: tracks, the spans on them, the links between spans, and frames.
 * An importer fills it and calls timeline_finish(). Everything after that only reads it.
 * Times are nanoseconds on the trace's own clock. Ids count from 1, and 0 means none. Names are ids in `strings`. */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "base/note.h"
#include "base/string_list.h"
#include "os/clock.h"
#include "timeline/screen.h"
#include "timeline/memory.h"
#include "timeline/work.h"

/* Times are kept within this, so that sums and differences cannot overflow: about 73 years. */
#define TIME_LIMIT (INT64_MAX / 4)
#define TIME_UNKNOWN INT64_MIN

/* How often wineserver renews the tick count that Wine's log prints. */
#define LOG_TIME_ERROR (16 * NS_PER_MS)

enum track_kind {
    TRACK_THREAD,
    TRACK_QUEUE,   /* a queue or context, in which packets wait their turn */
    TRACK_ENGINE,  /* where they execute: a hardware ring, or a queue's own timestamps */
    TRACK_DISPLAY, /* one source of vsync */
    TRACK_COUNTER,
    /* A log's warnings, as SPAN_MARKER instants. value: how often it came then. With SPAN_INFERRED its time is up to
     * LOG_TIME_ERROR early. */
    TRACK_LOG,
};

/* `origin` is the span that issued this one. `cause` is the span that it had to wait for. */
enum span_kind {
    /* On a thread */
    SPAN_MARKER,       /* the program's own. An instant if it has no length. object: its provider */
    SPAN_FRAME_MARK,   /* an instant, by which a program that does not present can still have frames */
    SPAN_CALL,         /* any other call of the graphics API */
    SPAN_RECORD,       /* a command list is recorded. The time between its commands is the game's */
    SPAN_SUBMIT,       /* work is handed to a queue */
    SPAN_COMPILE,      /* a pipeline is created */
    SPAN_PRESENT,      /* value: the swap chain. cause: its SPAN_QUEUE_PRESENT, or any packet of its queue */
    SPAN_SIGNAL,       /* the thread signals a fence (object, value), or wakes another thread */
    SPAN_WAIT,         /* for a fence (object, value). cause: a signal on a thread or queue, or a packet */
    SPAN_LATENCY_WAIT, /* for a swap chain to want another frame. cause: as for SPAN_PRESENT */
    SPAN_SLEEP,
    SPAN_BLOCKED, /* on anything else. cause: the SPAN_SIGNAL that woke it */
    SPAN_RUNNING, /* on CPU number `value` */
    SPAN_OFF_CPU, /* it was blocked outside the waits that were timed. With SPAN_PREEMPTED it waited for a core */

    /* Calls of Vulkan, on a thread. origin: the call of Direct3D that it carries out, which may be another thread's */
    SPAN_DRIVER_CALL, /* object: the queue, if it submits */

    /* One that may block. cause: the packet or the call that it needed, whose end came `value` after its own start.
     * That is SPAN_UNTIMED if it is not known, and SPAN_INFERRED if the call may not have needed it. */
    SPAN_DRIVER_WAIT,

    /* On a queue, from when it was queued until it left. origin: the call */
    SPAN_PACKET,        /* cause: the last SPAN_WORK that executed it */
    SPAN_QUEUE_PRESENT, /* likewise, for a packet that presents or flips */
    SPAN_QUEUE_WAIT,    /* as SPAN_WAIT */
    SPAN_QUEUE_SIGNAL,  /* object, value: the fence, which is reached at the span's end */

    /* On an engine */
    SPAN_WORK, /* one execution on the hardware. origin: the packet */
    /* origin: the SPAN_WORK in which it began. value: its nanoseconds of execution. A pass that no marker named is
     * inferred, and only that has an object: a key that is the same in every run of the game, at any resolution. */
    SPAN_PASS,

    /* Instants on a display */
    SPAN_VSYNC,
    SPAN_FLIP, /* a frame reaches the screen. origin: its SPAN_QUEUE_PRESENT, or its SPAN_PRESENT */

    SPAN_KINDS,
};

enum span_flag {
    SPAN_INFERRED = 0x1,     /* its start or end is deduced, not measured */
    SPAN_INCOMPLETE = 0x2,   /* it began before the trace, or its end was never seen */
    SPAN_NEW_PIPELINE = 0x4, /* work or a pass that uses a pipeline for the first time */
    SPAN_SPINS = 0x8,        /* a wait by polling */
    SPAN_TIMED_OUT = 0x10,   /* a wait that ended before what it waited for */
    SPAN_PREEMPTED = 0x20,   /* work that was interrupted; a thread that was ready to run */
    SPAN_UNTIMED = 0x40,     /* a packet whose execution was not measured */
    SPAN_FROM_ENTRY = 0x80,  /* a queue's wait that, if it stalls the queue, counts from when it was queued */
    SPAN_OF_RUNTIME = 0x80,  /* work that the runtime adds to the program's */
};

struct span {
    int64_t start, end;
    uint64_t value;
    uint32_t track;
    uint32_t name;
    uint32_t detail; /* further text, such as an event's fields */
    uint32_t object; /* a name, as each kind says */
    uint32_t origin, cause;
    uint8_t kind, flags;
    uint8_t lane;          /* set by timeline_finish(): how deep it is nested or queued */
    uint8_t sync_interval; /* of SPAN_PRESENT, plus 1; 0 if unknown. Also of a swap chain's SPAN_DRIVER_WAIT */
    uint32_t process;      /* whose it is. 0 takes the track's */
};

/* Spans of one layer are drawn and searched together. */
enum layer {
    LAYER_MARKS,    /* markers and passes that have a length */
    LAYER_INSTANTS, /* those that have none, vsyncs and flips */
    LAYER_ACTIVITY, /* calls, waits, packets and work */
    LAYER_SCHEDULE, /* SPAN_RUNNING, SPAN_BLOCKED and SPAN_OFF_CPU */
    LAYER_COUNT,
};

/* Spans that do not overlap, in order of time. Only the last of LANE_LIMIT lanes may hold overlapping ones. */
#define LANE_LIMIT 64
typedef ARRAY(uint32_t) span_ids;

struct sample {
    int64_t time;
    double value;
};

typedef ARRAY(struct sample) sample_list;

/* Whose code a module is. */
enum code_kind {
    CODE_UNKNOWN,
    CODE_GAME,
    CODE_RUNTIME,
    CODE_DRIVER,
    CODE_SYSTEM,
    CODE_RECORDER,
    CODE_LIBRARY, /* works for whoever calls it, as the C library does */
};

/* A function. Without a symbol it is named by its offset, as "+0x1a2b0"; and 0 if only the module is known. */
struct code_site {
    uint32_t module, function;
    enum code_kind kind;
};

/* Stands for its process's `sample_period` of the thread's running time. */
struct cpu_sample {
    int64_t time;
    uint32_t site;
    uint32_t caller; /* where that is a library's: the site that called into the library, or 0 */
};

struct track {
    enum track_kind kind;
    uint32_t process;    /* 0 for what the system shares */
    uint64_t number;     /* a thread's id, or whatever tells tracks of this kind apart */
    uint32_t name;       /* what it is: "direct queue", "3D engine", "video memory". Threads have none */
    uint32_t label;      /* what the program calls it; a counter's unit */
    uint32_t linux_tid;  /* of a thread under Wine; else 0 */
    sample_list samples; /* of a counter */
    ARRAY(struct cpu_sample) cpu_samples; /* of a thread. timeline_finish() puts them in order of time */
    ARRAY(span_ids) lanes[LAYER_COUNT];   /* set by timeline_finish() */
};

/* A thread of a program under Wine that Windows does not know, such as a driver's. Only its `linux_tid` is for users.
 */
static inline bool track_is_native(const struct track *track)
{
    return track->linux_tid && track->number == (UINT64_C(0x80000000) | track->linux_tid);
}

/* The id by which users know a thread. */
static inline uint64_t track_thread_id(const struct track *track)
{
    return track_is_native(track) ? track->linux_tid : track->number;
}

/* One that the program reports itself. Only those have no unit. */
static inline bool track_is_programs_counter(const struct track *track)
{
    return track->kind == TRACK_COUNTER && !track->label && track->samples.count;
}

/* Counters that analysis reads, in bytes. */
#define COUNTER_MEMORY "video memory"
#define COUNTER_BUDGET "video memory budget"
#define COUNTER_GPU_LOAD "GPU load" /* but this in percent */

struct setting {
    uint32_t key, value;
};

/* Settings that analysis reads. */
#define SETTING_LABEL "label"
#define SETTING_REFRESH_HZ "refresh_hz"
#define SETTING_LIMITER "limiter"
#define SETTING_LIMITER_FPS "limiter_fps"
#define SETTING_GPU_TIMES "gpu_times"
#define SETTING_PER_PIPELINE "per_pipeline"
#define SETTING_VULKAN_ALONE "vulkan_alone" /* set if there was no recorder in the program */
#define SETTING_CALLS "calls"             /* set if every call that can be slow is timed, and the recorder's own work */
#define SETTING_MEASURED_AT "measured_at" /* where a log takes a frame's time */
#define SETTING_REPLAY "replay"           /* tells one capture from another; a repair does not change it */

enum frame_flag {
    FRAME_NO_LENGTH = 0x1, /* the first of a swap chain: nothing marks its start */
    FRAME_GENERATED = 0x2, /* made up by frame generation, not rendered */
    FRAME_SAMPLED = 0x4,   /* a log's sample, which stands for several frames */
    FRAME_AVERAGED = 0x8,  /* with that: one of the equal frames that a logged rate stands for */
};

/* From one Present's start to the next one's. */
struct frame {
    int64_t start, end;
    uint64_t swap_chain;
    int64_t gpu_busy; /* where a log states it; else TIME_UNKNOWN, and analysis measures it */
    uint32_t present; /* the span that ends it: a SPAN_PRESENT, a SPAN_FRAME_MARK, or 0 */
    uint32_t flags;
    struct frame_screen screen; /* where a log states it; else zeros, and analysis follows the flips */
};

static inline int64_t frame_length(const struct frame *frame)
{
    return frame->end - frame->start;
}

/* Starts the name of a SPAN_CALL or a tally that is the recorder's own work. */
#define RECORDER_CALL "Recorder: "

enum call_place {
    PLACE_ANYWHERE,
    PLACE_IN_LISTS,
    PLACE_OUTSIDE_LISTS,
};

/* Calls too frequent for a span each. */
struct tally {
    int64_t time;
    int64_t spent; /* estimated from samples, unless it `is_measured` */
    uint32_t track, name;
    uint64_t calls;
    bool in_lists; /* they are commands, so they lie in a SPAN_RECORD */
    bool is_measured;
    uint8_t usual_place; /* of measured calls: enum call_place */
    int64_t period;      /* likewise: how long before `time` the first began */
    uint32_t pass;       /* of a pipeline: in its process's `pass_paths`, from 1; or 0 */
};

/* All instances of a pass that lie within the same passes. */
struct pass_path {
    uint32_t parent;    /* an earlier one, from 1; or 0 */
    uint32_t name, key; /* a span's `name` and `object` */
    uint32_t track;
};

/* A pipeline that a pass used at some time, outside the passes within it. */
struct pass_use {
    uint32_t pass;     /* in `pass_paths`, from 1 */
    uint32_t pipeline; /* "vs HASH, ps HASH"; or 0 for pipelines that are not known */
};

struct process {
    uint64_t pid;
    uint32_t name;
    uint32_t linux_pid; /* under Wine; else 0 */
    bool shows_waits;   /* its threads' waits are traced, so the rest of their time is their own */
    bool shows_wakers;  /* so are those of threads that do not render, and what woke each */
    bool times_calls;   /* it was recorded: its calls of Direct3D are timed, and its end is known */
    bool is_unclosed;   /* that recording was not closed in good order */
    int64_t recorded_until;
    int64_t sample_period;  /* 0 if its threads were not sampled */
    bool times_driver;      /* its calls of Vulkan are timed */
    bool is_compositor;     /* known to be one by what it does; analysis also knows some by name */
    bool work_has_gaps;     /* its SPAN_WORK are whole frames, in which the GPU may idle until the CPU gives it more */
    bool pools_swap_chains; /* the frames of all its swap chains count, as the rows of a log do */
    ARRAY(struct setting) settings;
    ARRAY(struct frame) frames; /* timeline_finish() derives them from spans, unless the importer gave some */
    ARRAY(struct tally) tallies;
    ARRAY(struct tally) pipelines; /* GPU time by pipeline: `time` is the submission's, and `track` an engine */
    ARRAY(struct pass_path) pass_paths;
    ARRAY(struct pass_use) pass_uses;
    ARRAY(struct frame_work) work; /* between each two Presents, of any swap chain */
    struct failures failures;
    struct memory_use memory;
};

/* What a trace's times are counted by. Traces on one clock of one machine need no aligning. */
enum clock_kind {
    CLOCK_KIND_OWN, /* its zero is the trace's own, or is not known */
    CLOCK_KIND_QPC, /* QueryPerformanceCounter, of Windows or of Wine */
    CLOCK_KIND_MONOTONIC,
    CLOCK_KIND_MONOTONIC_RAW,
    CLOCK_KIND_BOOT,
};

/* The time of day was `unix_ns` at `time`, give or take `error`. */
struct sync_point {
    int64_t time, unix_ns, error;
};

struct timeline {
    const char *system; /* "Windows" or "Linux", where the trace's format tells; else NULL */
    enum clock_kind clock;
    int64_t unix_offset; /* added to a time, gives the time of day since 1970; or TIME_UNKNOWN */
    ARRAY(struct sync_point) sync_points;

    struct intern strings;
    ARRAY(struct process) processes;
    ARRAY(struct track) tracks;
    ARRAY(struct span) spans;
    ARRAY(struct code_site) sites;
    struct notes notes; /* on what is not known */

    uint64_t events, lost;    /* records of the input */
    uint64_t frames, samples; /* of all processes; of counters and of the CPU, with their sites */
    uint64_t longest_name;
    int64_t start, end;     /* of the first and the last record */
    int64_t complete_from;  /* before this, some of the trace is missing */
    int64_t loaded_at;      /* before this a replay loads its state: no frames, and by default not analysed */
    int64_t clock_error;    /* the most that GPU times can be off against CPU times; 0 if they share a clock */
    int64_t clock_conflict; /* the most by which GPU times were seen to contradict CPU times */

    struct map process_ids, track_ids, handovers;
};

void timeline_init(struct timeline *timeline);
void timeline_free(struct timeline *timeline);

uint32_t timeline_intern(struct timeline *timeline, const char *text);

/* Up to `size` bytes, or to a zero byte. */
uint32_t timeline_intern_part(struct timeline *timeline, const void *text, size_t size);
uint32_t timeline_intern_format(struct timeline *timeline, const char *format, ...) PRINTF_LIKE(2);

/* These two find or add. */
uint32_t timeline_add_process(struct timeline *timeline, uint64_t pid);
uint32_t timeline_add_track(struct timeline *timeline, enum track_kind kind, uint32_t process, uint64_t number);

uint32_t timeline_add_span(struct timeline *timeline, struct span span);
void timeline_add_frame(struct timeline *timeline, uint32_t process, struct frame frame);
void timeline_add_sample(struct timeline *timeline, uint32_t process, const char *counter, const char *unit,
                         struct sample sample);
uint32_t timeline_add_site(struct timeline *timeline, struct code_site site);
void timeline_add_cpu_sample(struct timeline *timeline, uint32_t thread, struct cpu_sample sample);
void timeline_set(struct timeline *timeline, uint32_t process, const char *key, const char *value);

/* Counts one record of the input, and widens the timeline to its time. */
static inline void timeline_count_event(struct timeline *timeline, int64_t time)
{
    if (!timeline->events++ || time < timeline->start)
        timeline->start = time;
    if (timeline->events == 1 || time > timeline->end)
        timeline->end = time;
}

/* Brings all times within TIME_LIMIT, sorts spans into lanes, and derives frames. Spans keep their ids. */
void timeline_finish(struct timeline *timeline);

/* Pointers last until something of their kind is added. */
static inline struct span *timeline_span(const struct timeline *timeline, uint32_t id)
{
    return &timeline->spans.items[id - 1];
}

static inline struct track *timeline_track(const struct timeline *timeline, uint32_t id)
{
    return &timeline->tracks.items[id - 1];
}

static inline struct process *timeline_process(const struct timeline *timeline, uint32_t id)
{
    return &timeline->processes.items[id - 1];
}

static inline const struct code_site *timeline_site(const struct timeline *timeline, uint32_t id)
{
    return &timeline->sites.items[id - 1];
}

/* A library's time is its caller's, where that is known. */
static inline enum code_kind cpu_sample_owner(const struct timeline *timeline, const struct cpu_sample *sample)
{
    return timeline_site(timeline, sample->caller ? sample->caller : sample->site)->kind;
}

static inline uint32_t timeline_span_id(const struct timeline *timeline, const struct span *span)
{
    return span - timeline->spans.items + 1;
}

static inline const char *timeline_text(const struct timeline *timeline, uint32_t id)
{
    return intern_get(&timeline->strings, id);
}

static inline size_t timeline_text_size(const struct timeline *timeline, uint32_t id)
{
    return id ? timeline->strings.strings.items[id - 1].size : 0;
}

/* The SPAN_DRIVER_CALL by which the runtime gave a packet to the driver, or 0. */
static inline uint32_t timeline_handover(const struct timeline *timeline, uint32_t packet)
{
    return map_get(&timeline->handovers, packet, 0);
}

static inline void timeline_set_handover(struct timeline *timeline, uint32_t packet, uint32_t call)
{
    map_put(&timeline->handovers, packet, 0, call);
}

/* NULL if it is not set. */
const char *timeline_setting(const struct timeline *timeline, uint32_t process, const char *key);

/* NULL if the process has no such counter. */
const struct track *timeline_counter(const struct timeline *timeline, uint32_t process, const char *name);

/* `thread "Render"`, `thread 1234`, `direct queue "Main"`. */
struct track_title {
    char text[160];
};

struct track_title timeline_track_title(const struct timeline *timeline, uint32_t id);

static inline int64_t time_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t time_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t time_clamp(int64_t time)
{
    return time_max(-TIME_LIMIT, time_min(time, TIME_LIMIT));
}

/* For adding up any number of lengths: the total stops at TIME_LIMIT. */
static inline int64_t time_sum(int64_t total, int64_t length)
{
    return time_clamp(total + length);
}

/* Any number, even one that is not, as a time within TIME_LIMIT. */
static inline int64_t time_from_double(double ns)
{
    return ns > -(double)TIME_LIMIT && ns < (double)TIME_LIMIT ? (int64_t)ns : ns > 0 ? TIME_LIMIT : -TIME_LIMIT;
}

/* A time as a number without a sign that sorts like it, for sort_keyed() and clock maps. */
static inline uint64_t time_key(int64_t time)
{
    return (uint64_t)time - (uint64_t)INT64_MIN;
}

static inline double time_ms(int64_t ns)
{
    return (double)ns / NS_PER_MS;
}
