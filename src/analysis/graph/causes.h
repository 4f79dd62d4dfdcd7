/* The things that a frame's time goes to. Ids count from 1. */
#pragma once

#include "base/intern.h"

/* Further causes of a kind share one entry. */
#define CAUSE_LIMIT 20000

#define FROM_CPU_SAMPLES "from CPU samples"

/* Whose time it is. Users know these as layers. */
enum owner {
    OWNER_UNKNOWN,
    OWNER_GAME,
    OWNER_RUNTIME, /* also the driver, where the trace cannot tell the two apart */
    OWNER_DRIVER,
    OWNER_SYSTEM,
    OWNER_RECORDER,
    OWNER_GPU,
    OWNER_DISPLAY,
    OWNERS,
};

enum cause_kind {
    CAUSE_PASS, /* without its children, like a marker */
    CAUSE_WORK, /* on the GPU, outside passes */
    CAUSE_CALL,
    CAUSE_RECORDING, /* the time between a list's timed calls */
    CAUSE_MARKER,
    CAUSE_OWN,    /* a thread's time outside calls and markers */
    CAUSE_THREAD, /* the same, on a thread whose name shows whose it is */
    CAUSE_UNSEEN, /* likewise, or a wait that the trace does not show */
    CAUSE_WAIT,
    CAUSE_WORKER, /* a wait for another thread, which is in a marker */
    CAUSE_UNEXPLAINED,

    /* Time that CPU samples show in another layer's module than its parent's: outside timed calls, or in one. */
    CAUSE_MODULE,
    CAUSE_MODULE_IN_CALL,

    /* Other ways to divide the GPU's time, which are listed apart. */
    CAUSE_PIPELINE,
    CAUSE_PASS_PIPELINE, /* in the pass that is its parent, whose time includes it */
    CAUSE_SUBMISSION,
    CAUSE_KINDS,
};

enum where {
    WHERE_GPU,
    WHERE_CPU,
    WHERE_WAIT,
    WHERE_NONE,
};

/* The causes that every set has, by their ids. */
enum fixed_cause {
    FIXED_UNEXPLAINED = 1,
    FIXED_GPU,
    FIXED_OWN,
    FIXED_BEFORE_LIST,
    FIXED_CPU,
    FIXED_UNSEEN,
    FIXED_RECORDING,
    FIXED_PRESENT,
    FIXED_PRESENT_WAIT,
    FIXED_DISPLAY,
    FIXED_SWAP_CHAIN,
    FIXED_FENCE,
    FIXED_SLEEP,
    FIXED_THREADS,
    FIXED_WORKERS,
    FIXED_WAKE_UP,
    FIXED_TIMEOUT,
    FIXED_PREEMPTED,
    FIXED_LAUNCH,
    FIXED_LIST_GAP,
    FIXED_HAND_OVER,
    FIXED_QUEUE_PRESENT,
    FIXED_QUEUE_WAIT,
    FIXED_UNTIMED,
    FIXED_GPU_IDLE,
    FIXED_WAITS,
    FIXED_IN_SYSTEM,
    FIXED_RUNTIME_UNSEEN,
    FIXED_DRIVER_LAUNCH,
    FIXED_IN_BATCH,
    FIXED_END,
};

struct cause {
    enum cause_kind kind;
    uint32_t parent; /* the pass, marker or call around it, which has a lower id; or 0 */
    uint32_t name, detail, key;
    enum owner owner;
    bool inferred; /* a pass that no marker named */
};

struct causes {
    ARRAY(struct cause) all;
    struct intern strings;
    struct map ids;
};

struct cause_text {
    const char *name;
    const char *detail; /* or NULL */
    const char *key;    /* what is the same in every run; NULL if that is the name */
    enum owner owner;
};

void causes_init(struct causes *causes);
void causes_free(struct causes *causes);

/* Finds or adds. A cause keeps the name and the detail that it was added with. */
uint32_t causes_add(struct causes *causes, enum cause_kind kind, uint32_t parent, struct cause_text text);

/* Numbers the causes of one trace as another set does, such as that of a comparison. */
struct cause_mapping {
    struct causes *to;
    const struct causes *from;
    ARRAY(uint32_t) ids; /* by the id in `from`; 0 until it is asked for */
};

uint32_t causes_map(struct cause_mapping *mapping, uint32_t id);

static inline const struct cause *causes_get(const struct causes *causes, uint32_t id)
{
    return &causes->all.items[id - 1];
}

static inline const char *causes_text(const struct causes *causes, uint32_t id)
{
    return intern_get(&causes->strings, id);
}

static inline bool cause_is_module(const struct cause *cause)
{
    return cause->kind == CAUSE_MODULE || cause->kind == CAUSE_MODULE_IN_CALL;
}

/* The cause that would have this one's time without CPU samples. */
uint32_t cause_without_samples(const struct causes *causes, uint32_t id);

/* Work or its result is on its way between a thread and the GPU. */
bool cause_is_latency(uint32_t id);

enum where cause_where(const struct causes *causes, uint32_t id);
const char *where_name(enum where where);
const char *owner_name(enum owner owner);
