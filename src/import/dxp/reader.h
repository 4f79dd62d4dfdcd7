/* The state of reading one recording, shared by the files that read its parts. */
#pragma once

#include "import/dxp/memory.h"
#include "import/dxp/passes.h"
#include "import/dxp/vulkan.h"
#include "import/markers.h"
#include "timeline/clock_map.h"
#include "timeline/fences.h"
#include "timeline/query.h"

#define EVENT_STRETCH UINT32_MAX

/* BeginEvent and the like, of a command list or a queue; or the end of a stretch. */
struct gpu_event {
    uint32_t kind; /* enum dxp_event_kind, or EVENT_STRETCH */
    uint32_t name; /* of a stretch: its number in `stretches`, from 1 */
    uint32_t timestamp;
    int64_t time;  /* when it was recorded */
    uint32_t next; /* of the same recording, in `events`, from 1 */
};

struct list_recording {
    uint32_t first_event, last_event;
    uint32_t span; /* its SPAN_RECORD */
    uint64_t list;
    uint32_t draws, dispatches;
    uint32_t work; /* its dxp_list_work in `list_works`, or 0 */
    bool has_run, is_out_of_order;
};

enum queue_step_kind {
    STEP_EXECUTE, /* number: the execution. object: the recording */
    STEP_SIGNAL,  /* number: the value. object: the fence */
    STEP_WAIT,    /* likewise */
    STEP_PRESENT,
    STEP_EVENT, /* number: in `events`, from 1 */
};

/* What a thread asked of a queue. */
struct queue_step {
    int64_t time;
    uint64_t number, object;
    uint32_t kind;
    uint32_t call;        /* the span on that thread */
    uint32_t span;        /* on the queue, once it has been added */
    uint32_t latest_span; /* that one, or for an event the last before it */
};

struct queue {
    uint64_t object;
    uint32_t kind; /* enum dxp_queue_kind */
    uint32_t track, engine;
    struct clock_map clock;
    const struct clock_map *used_clock; /* its own, a borrowed one, or NULL */
    uint64_t vulkan_queue;              /* on which its lists were seen to run, by the same clock; or 0 */
    ARRAY(struct queue_step) steps;

    /* While the steps are played */
    size_t next_step;
    uint32_t next_waiter; /* another queue that is held up by the same signal, in `queues`, from 1 */
    int64_t free_at;      /* when all of those before had finished */
    int64_t work_end;     /* of the last execution that was timed */
    int64_t busy;         /* nanoseconds of execution so far */
    span_ids open_passes;
    size_t unstarted_passes; /* the innermost open ones, which begin with the next execution */
    uint32_t last_work;
    struct pass_joiner joiner;
};

/* A thread learned that a fence had reached a value. */
struct fence_sighting {
    uint64_t fence, value;
    int64_t time;
    uint32_t wait; /* its SPAN_WAIT, or 0 if it did not have to wait */
};

/* What was timed of a tally. */
struct tally_samples {
    uint32_t kind, count;
    double ns;
};

struct off_cpu {
    struct interval time;
    uint32_t thread;
    bool is_ready;
};

/* The texts are the timeline's. */
struct dxp_setting {
    const char *key, *value;
};

/* What is recorded of an ETW provider from this moment on. */
struct etw_change {
    uint64_t ticks;
    const char *value;
};

struct changed_provider {
    const char *key;
    uint32_t name; /* 0 until one of its events is read */
    ARRAY(struct etw_change) changes;
};

struct etw_changes {
    ARRAY(struct changed_provider) providers;
    struct map provider_ids; /* GUID -> in `providers`, from 1 */
    struct map threads; /* track, and that number -> the provider's name, over how many changes the thread is past */
};

struct dxp_reader {
    struct import *import;
    struct timeline *timeline;
    uint32_t process;
    struct clock_map clock;
    struct markers markers;
    struct buffer text;

    struct map names;      /* object -> its name */
    struct map queue_ids;  /* object -> in `queues`, from 1 */
    struct map list_ids;   /* recording -> in `lists`, from 1 */
    struct map time_ids;   /* execution -> where its count, and then its timestamps, are in `timestamps`, from 1 */
    struct map presenters; /* swap chain -> the queue that presents it */
    struct map site_ids;   /* a DXP_CODE_SITE's number -> the timeline's */
    struct map thread_ids; /* Linux's number for a thread -> Windows' */
    ARRAY(struct queue) queues;
    ARRAY(struct list_recording) lists;
    ARRAY(struct gpu_event) events;
    ARRAY(uint64_t) timestamps;
    ARRAY(struct fence_sighting) sightings;
    ARRAY(struct tally_samples) samples; /* one for each of the process's `tallies` */
    ARRAY(struct off_cpu) off_cpu;
    ARRAY(struct dxp_open_wait) open_waits; /* the latest of each thread */
    struct map open_wait_ids;               /* thread -> in `open_waits`, from 1 */
    struct intern list_works;
    struct inference inference;
    struct etw_changes etw;
    struct vulkan_reader vulkan;
    struct memory_reader memory;
    fence_signals signals;
    span_ids queue_waiters; /* spans that wait for a queue as a whole, or for a swap chain (`value`) and so its queue */
    uint32_t sources[2];    /* the names of enum dxp_source */
    uint64_t unknown_records, events_played;
    uint64_t blanks; /* unknown lists and missing timestamps */
    bool finished, is_layer_alone;

    uint64_t ring_start;           /* ticks, or 0 */
    ARRAY(struct keyed) submitted; /* the recordings that the selected segments run, in order */
    struct interval skipped;       /* around all the segments that were not read */
};

static inline int64_t dxp_time(const struct dxp_reader *reader, uint64_t ticks)
{
    return clock_map_time(&reader->clock, ticks);
}

/* The object's name, or 0. */
static inline uint32_t dxp_name(const struct dxp_reader *reader, uint64_t object)
{
    return map_get(&reader->names, object, 0);
}

/* calls.c. These two find or add; the pointers last until the next is added. */
struct queue *dxp_queue(struct dxp_reader *reader, uint64_t object);
struct list_recording *dxp_list(struct dxp_reader *reader, uint64_t recording);

/* False if the record is not one of Direct3D's. */
bool dxp_read_direct3d(struct dxp_reader *reader, const struct dxp_walk *walk, uint32_t thread, int64_t time);

/* After the last record. */
void dxp_order_list_events(struct dxp_reader *reader);

/* etw.c. Every setting is surveyed and the changes are ordered before the first event is read. */
bool dxp_is_etw_change(const char *key);
void dxp_survey_etw_change(struct dxp_reader *reader, struct dxp_setting setting, uint64_t ticks);
void dxp_order_etw_changes(struct dxp_reader *reader);
void dxp_read_etw(struct dxp_reader *reader, const struct dxp_etw *record, struct cursor tail, uint32_t thread,
                  int64_t time);
void dxp_finish_etw(struct dxp_reader *reader);
void dxp_free_etw(struct dxp_reader *reader);

/* parts.c. The first needs the clock and the timeline's start, and comes before the second is a walk's `wants`. */
bool dxp_find_submitted_lists(struct dxp_reader *reader);
bool dxp_wants_segment(void *user, const struct dxp_segment *segment);

/* Whether records of other times may need it. A list that is recorded once may be submitted for hours. */
bool dxp_outlasts_its_time(const struct dxp_head *head);
bool dxp_precedes_ring(const struct dxp_reader *reader, const union dxp_record *record);
void dxp_cut_at_ring_start(struct dxp_reader *reader);

/* queues.c: works out when each step of each queue ended, and links every wait to what it waited for. */
void dxp_play_queues(struct dxp_reader *reader);
const char *dxp_queue_kind_name(uint32_t kind);

/* methods.c. The name is NULL for a method that is unknown. */
const char *dxp_method_name(uint32_t method);
void dxp_read_quick_calls(struct dxp_reader *reader, const struct dxp_quick_calls *record, struct cursor sums,
                          int64_t time);

/* samples.c. Sites are read in the first walk. The second is false if the record is not the sampler's. */
void dxp_read_code_site(struct dxp_reader *reader, const struct dxp_code_site *record, struct cursor text);
bool dxp_read_sample(struct dxp_reader *reader, const union dxp_record *record, uint32_t thread, int64_t time);
void dxp_finish_samples(struct dxp_reader *reader);

/* tallies.c. False for a kind that is unknown. */
bool dxp_read_tally(struct dxp_reader *reader, const struct dxp_tally *tally, uint32_t thread, int64_t time);
void dxp_estimate_tallies(struct dxp_reader *reader);

/* frame_work.c. The second is false for a kind that is unknown. The last comes after the queues are played. */
void dxp_read_list_work(struct dxp_reader *reader, const struct dxp_list *record, struct cursor tail);
bool dxp_read_failure(struct dxp_reader *reader, uint32_t kind);
void dxp_read_failed_present(struct dxp_reader *reader, int32_t result);
void dxp_count_work(struct dxp_reader *reader, uint64_t lost);

/* waits.c. False if the record is no wait between threads. */
bool dxp_read_wait(struct dxp_reader *reader, const union dxp_record *record, uint32_t thread, int64_t time);

/* Before the queues are played, and after. */
void dxp_add_open_waits(struct dxp_reader *reader);
void dxp_note_stuck_queues(struct dxp_reader *reader);

/* An execution's timestamps: its start, its end, and those of its events. None if it was not timed. */
struct gpu_times {
    const uint64_t *ticks;
    size_t count;
};

/* work.c */
struct gpu_times dxp_find_times(const struct dxp_reader *reader, uint64_t execution);
void dxp_fit_gpu_clocks(struct dxp_reader *reader);
void dxp_play_execution(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step);
void dxp_play_queue_event(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step);
void dxp_abandon_passes(struct dxp_reader *reader, struct queue *queue);
