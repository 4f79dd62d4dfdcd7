/* What the files that give meaning to an .etl file's records share. */
#pragma once

#include "decode/append.h"
#include "import/etl/file.h"
#include "import/etl/images.h"
#include "import/markers.h"
#include "timeline/fences.h"

#define ETL_ID_LIMIT 512 /* of the events that are interpreted */
#define ETL_SYSTEM_PID 4

enum etl_provider {
    ETL_DXGKRNL,
    ETL_DXGI,
    ETL_D3D9,
    ETL_D3D12,
    ETL_KERNEL_PROCESS, /* the manifest provider; the next five are the kernel logger's groups */
    ETL_PROCESS,
    ETL_THREAD,
    ETL_PERF_INFO,
    ETL_IMAGE,
    ETL_STACK_WALK,
    ETL_SCHEMAS, /* what merging adds */
    ETL_SYSTEM,  /* others of Windows' own, which would bury a program's markers */
    ETL_OTHER,
};

struct etl_reader;
typedef void etl_read(struct etl_reader *reader, struct etl_record *record);

/* A list ends with an entry that has no name. */
struct etl_handler {
    const char *name;
    enum etl_provider provider;
    uint16_t id;
    uint8_t oldest, newest; /* the versions whose layout is known */
    etl_read *read;         /* in the order of time; may be NULL */
    etl_read *survey;       /* before that, for what a trace may tell only at its end; may be NULL */

    /* Spares `read` the frequent records that it has no use for; may be NULL. */
    bool (*wants)(struct etl_record *record);
};

extern const struct etl_handler etl_context_handlers[], etl_packet_handlers[], etl_fence_handlers[],
    etl_present_handlers[], etl_display_handlers[], etl_runtime_handlers[], etl_name_handlers[],
    etl_schedule_handlers[], etl_image_handlers[], etl_sample_handlers[];

/* Who can log one present. The first to begin opens its span, and the last to end closes it. */
enum etl_layer {
    ETL_LAYER_D3D9 = 0x1,
    ETL_LAYER_DXGI = 0x2,
    ETL_LAYER_DXGI_OVERLAY = 0x4,
    ETL_LAYER_KERNEL_CALL = 0x8,
    ETL_LAYER_KERNEL_EVENTS = 0x10, /* without the calls, from its first event to its last */
};

struct etl_fence {
    uint64_t object, value;
};

struct etl_thread {
    uint32_t pid, tid;
    uint32_t track; /* 0 until it has a span */
    uint32_t label;
    bool logs; /* it uses the GPU or writes markers, unlike most of a system's threads */

    uint32_t present; /* the one that it is in, or that it carries out for another thread */
    uint8_t layers;
    bool owns_present, is_testing;
    uint32_t submit; /* the open call */
    uint32_t wait;   /* the open SPAN_WAIT */
    bool awaits_vblank;

    /* The last fence that set an event for which this thread had asked. */
    struct etl_fence fence;
    int64_t fence_time;

    uint32_t running;               /* its last SPAN_RUNNING */
    int64_t off_since, ready_since; /* TIME_UNKNOWN if it is not */
    struct etl_thread *waker;
    bool sleeps;

    int64_t unsampled;      /* running time for which no sample is kept yet */
    uint64_t library_ticks; /* of its last sample, while that is a library's and has no caller */
};

struct etl_node {
    uint32_t track;
    uint32_t adapter; /* counted from 1; 0 if the node is not known */
    uint32_t ordinal;
    const char *type; /* NULL if it is not known */
    int64_t free_at;
};

/* A context, or under hardware scheduling one of its queues. */
struct etl_context {
    uint64_t device, parent;
    uint32_t ordinal;
    bool is_hardware_queue, pages;
    struct etl_node *node;
    uint32_t track;
    uint32_t owner; /* a process, if a rundown names it */
    uint32_t last_packet;
    int64_t free_at;
};

struct etl_wait {
    struct etl_fence fence;
    uint32_t span;
};

struct etl_interval {
    uint64_t ticks;
    int64_t before, after;
};

/* The innermost frames, which are enough to leave a library. */
struct etl_stack {
    size_t count;
    uint64_t frames[8];
};

struct etl_stack_key {
    uint64_t ticks, key;
    struct etl_stack stack;
    size_t next; /* with this key, counted from 1 */
};

struct etl_samples {
    uint64_t count, first_ticks, last_ticks; /* of all but the idle threads' */
    ARRAY(struct etl_interval) intervals;
    size_t next_interval;
    int64_t interval; /* the timer's, now */
    int64_t period;   /* what a sample that is kept stands for */
    ARRAY(struct etl_stack_key) keys;
    struct map key_ids; /* key -> its next place in `keys`, counted from 1 */
    uint64_t strangers;
    bool is_thinned;
};

struct etl_reader {
    struct timeline *timeline;
    struct etl_file file;
    struct markers markers;
    struct arena arena; /* of threads, nodes and contexts */
    int64_t now;
    struct buffer text;

    const struct etl_handler *handlers[ETL_SYSTEM][ETL_ID_LIMIT];
    struct map unread;     /* handler and version -> records */
    uint64_t old_graphics; /* Windows 7's records */
    struct buffer schemas; /* kept until their maps are known */
    uint64_t schemas_size; /* with their maps */
    uint64_t damaged_schemas;
    struct map names;       /* a literal's address -> its id */
    struct map threads;     /* pid and tid -> thread */
    struct map tid_holders; /* tid -> the thread that has it now */
    struct map calls;       /* track and name -> the open span */

    struct {
        struct map adapters, device_adapters, device_pids, contexts, nodes;
        ARRAY(struct etl_context *) used;
        ARRAY(struct etl_node *) all_nodes;
    } gpu;

    struct {
        struct map open;        /* context and sequence number -> span */
        struct map by_address;  /* of waits */
        struct map by_progress; /* context and progress fence -> packet */
        struct map work;        /* context and submission id -> span */
        uint64_t untimed, faults;
    } packets;

    struct {
        fence_signals signals, requests;
        ARRAY(struct etl_wait) waits;
        struct map waiters; /* object and value -> thread */
        struct map reached; /* object -> the value that released a waiter last */
        struct map names;
    } fences;

    struct {
        struct map unclaimed; /* process and 0 -> its oldest present that the kernel has not seen; 0 and that -> next */
        struct map newest;    /* process -> the last of those */
        struct map tokens;    /* address -> present */
        struct map flips;     /* sequence number -> packet */
        struct map windowed;  /* likewise, of presents that have no flip packet */
        struct map composed;  /* a compositor's flip packet, or a present in it -> the next present in it */
        struct map frames;    /* display -> its last vsync's number, plus 1 */
        span_ids taken;       /* presents that the compositor has yet to show */
        uint32_t taker;
    } display;

    struct {
        struct map running; /* CPU -> thread */
        uint64_t switches, seen, strangers, compact, spans;
        int64_t grain, widest_grain;
    } schedule;

    struct etl_images images;
    struct etl_samples samples;
};

static inline void *etl_lookup(const struct map *map, uint64_t key, uint64_t subkey)
{
    return (void *)(uintptr_t)map_get(map, key, subkey);
}

/* etl_threads.c */
uint32_t etl_name(struct etl_reader *reader, const char *literal);
uint32_t etl_read_name(struct etl_reader *reader, struct etl_record *record, enum unit unit);
struct etl_thread *etl_thread_find(struct etl_reader *reader, uint32_t pid, uint32_t tid);
uint32_t etl_thread_track(struct etl_reader *reader, struct etl_thread *thread);

/* Whichever has the id now. NULL for the idle threads, and for one that the trace does not describe. */
struct etl_thread *etl_thread_by_tid(const struct etl_reader *reader, uint32_t tid);

/* The thread that logged the record. */
struct etl_thread *etl_thread_of(struct etl_reader *reader, const struct etl_record *record);

/* A span starts now, and is incomplete until it is closed. Closing none does nothing. */
uint32_t etl_span_open(struct etl_reader *reader, uint32_t track, enum span_kind kind, const char *literal);
uint32_t etl_span_instant(struct etl_reader *reader, uint32_t track, enum span_kind kind, const char *literal);
void etl_span_close(struct etl_reader *reader, uint32_t id);

/* For a span whose end was lost: what its thread does now shows that it is over. */
void etl_span_abandon(struct etl_reader *reader, uint32_t id);

/* Begins or ends a call on the thread of the record. */
void etl_call_mark(struct etl_reader *reader, const struct etl_record *record, enum span_kind kind, const char *literal,
                   bool begins);

/* etl_contexts.c */
struct etl_context *etl_context_find(struct etl_reader *reader, uint64_t address);
uint32_t etl_context_track(struct etl_reader *reader, struct etl_context *context, uint32_t pid);
struct etl_node *etl_context_node(struct etl_reader *reader, struct etl_context *context);
uint32_t etl_adapter_number(struct etl_reader *reader, uint64_t address);
void etl_contexts_finish(struct etl_reader *reader);

/* etl_packets.c */
uint32_t etl_packet_open(struct etl_reader *reader, const struct etl_record *record, uint64_t address,
                         uint32_t sequence, enum span_kind kind, const char *literal);
void etl_packets_finish(struct etl_reader *reader);

/* etl_fences.c */
void etl_fences_add_wait(struct etl_reader *reader, uint32_t span, struct etl_fence fence);
void etl_fences_finish(struct etl_reader *reader);

/* etl_presents.c. These two return the thread's SPAN_PRESENT, or 0. */
uint32_t etl_present_begin(struct etl_reader *reader, struct etl_thread *thread, enum etl_layer layer);
uint32_t etl_present_end(struct etl_reader *reader, struct etl_thread *thread, enum etl_layer layer);
void etl_present_set_interval(struct etl_reader *reader, uint32_t present, uint32_t interval);

/* etl_display.c */
void etl_display_queue(struct etl_reader *reader, uint32_t packet, uint32_t sequence, bool flips);

/* etl_schedule.c */
void etl_schedule_finish(struct etl_reader *reader);

/* etl_samples.c. The first comes between the two readings. */
void etl_samples_prepare(struct etl_reader *reader);
void etl_samples_finish(struct etl_reader *reader);
