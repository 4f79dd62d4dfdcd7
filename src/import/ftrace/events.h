/* One ftrace event, as both the binary and the text reader hand it on, and the events that have a meaning. */
#pragma once

#include "import/ftrace/slice.h"

enum ftrace_field {
    FIELD_CONTEXT, /* with FIELD_SEQNO, a fence */
    FIELD_SEQNO,
    FIELD_JOB_CONTEXT, /* with FIELD_JOB_SEQNO, the fence of the job that the event is about */
    FIELD_JOB_SEQNO,
    FIELD_JOB_ID,
    FIELD_FENCE_ADDRESS,
    FIELD_ENTITY,
    FIELD_TIMELINE,
    FIELD_RING,
    FIELD_DEVICE,
    FIELD_CLASS, /* with FIELD_INSTANCE, an engine. The second of each such pair follows the first */
    FIELD_INSTANCE,
    FIELD_GLOBAL_SEQNO,
    FIELD_COMPLETED,
    FIELD_GUC_ID,
    FIELD_GT_ID,
    FIELD_CRTC,
    FIELD_FREQUENCY,
    FIELD_PREV_COMM,
    FIELD_PREV_PID,
    FIELD_PREV_STATE,
    FIELD_NEXT_COMM,
    FIELD_NEXT_PID,
    FIELD_PID,
    FIELD_TEXT,
    FIELD_COUNT,
};

#define FIELD_BIT(name) (UINT32_C(1) << FIELD_##name)
#define FIELDS_ADDRESSES (FIELD_BIT(FENCE_ADDRESS) | FIELD_BIT(ENTITY))
#define FIELDS_STRINGS (FIELD_BIT(TIMELINE) | FIELD_BIT(PREV_COMM) | FIELD_BIT(NEXT_COMM) | FIELD_BIT(TEXT))
#define FIELDS_STRING_OR_NUMBER (FIELD_BIT(RING) | FIELD_BIT(DEVICE))

/* Of an event's common flags: a hard, a soft or a non-maskable one. */
#define FLAGS_INTERRUPT 0x58

/* Bits of FIELD_PREV_STATE. With none of them a thread is still ready to run. */
#define STATE_NOT_READY 0xff
#define STATE_ASLEEP 0x01
#define STATE_ENDED 0x30

struct ftrace_event {
    int64_t time;
    uint32_t cpu, tid;
    bool in_interrupt; /* then the thread only happened to be running */
    uint32_t numbers_set, strings_set;
    uint64_t numbers[FIELD_COUNT];
    struct slice strings[FIELD_COUNT];
};

/* Leaves the arrays as they are: clearing them would cost more than reading most events. */
static inline void event_start(struct ftrace_event *event, int64_t time, uint32_t cpu)
{
    event->time = time;
    event->cpu = cpu;
    event->tid = event->numbers_set = event->strings_set = 0;
    event->in_interrupt = false;
}

static inline void event_set_number(struct ftrace_event *event, enum ftrace_field field, uint64_t number)
{
    event->numbers_set |= UINT32_C(1) << field;
    event->numbers[field] = number;
}

static inline void event_set_string(struct ftrace_event *event, enum ftrace_field field, struct slice string)
{
    event->strings_set |= UINT32_C(1) << field;
    event->strings[field] = string;
}

static inline bool event_has(const struct ftrace_event *event, enum ftrace_field field)
{
    return (event->numbers_set | event->strings_set) >> field & 1;
}

/* 0 and "" for a field that the event lacks. */
static inline uint64_t event_number(const struct ftrace_event *event, enum ftrace_field field)
{
    return event->numbers_set >> field & 1 ? event->numbers[field] : 0;
}

static inline struct slice event_string(const struct ftrace_event *event, enum ftrace_field field)
{
    return event->strings_set >> field & 1 ? event->strings[field] : (struct slice){"", 0};
}

struct ftrace;

struct ftrace_meaning {
    const char *name;
    void (*read)(struct ftrace *ftrace, const struct ftrace_event *event);
    uint32_t needs, or_needs; /* the fields of its known layouts */
};

/* NULL for an event that is only counted. */
const struct ftrace_meaning *ftrace_meaning_find(struct slice name);

/* By its name in a format or in text. FIELD_COUNT if no meaning uses it. */
enum ftrace_field ftrace_field_find(struct slice name);

/* Reads the fields that text shows after an event's name. */
void ftrace_fields_parse(struct ftrace_event *event, const struct ftrace_meaning *meaning, struct slice text);
