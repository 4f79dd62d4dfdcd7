/* vkd3d-proton writes each event when it completes, so they are gathered first and linked afterwards. */
#pragma once

#include "import/importer.h"
#include "timeline/fences.h"
#include "timeline/query.h"

enum operation_kind {
    OPERATION_NONE, /* a submission of which only the side lanes were read */
    OPERATION_SUBMIT,
    OPERATION_SIGNAL,
    OPERATION_WAIT,
    OPERATION_CALLBACK, /* the queue's thread presents, which ends with a blit */
    OPERATION_BLIT,
    OPERATION_HOLD, /* the queue's thread holds back what follows a Wait, until a signal for it has been asked for */
};

struct operation {
    struct interval time;     /* from the later of its hand-over to Vulkan and the end of the one before */
    int64_t called, handed;   /* when the game submitted it, and vkd3d-proton; or TIME_UNKNOWN */
    int64_t work_start;       /* later than time.start if it shares a VkQueue with earlier work */
    uint64_t fence, value;    /* a blit's value is its present id */
    uint32_t queue, name;     /* the queue counts from 0 */
    uint32_t waits_for_queue; /* plus 1, where a Wait was served by the order within a shared VkQueue */
    enum operation_kind kind;
};

struct profile_queue {
    uint32_t track, engine;
    uint64_t vk_queue;
};

/* From SetEventOnCompletion until the event is set. */
struct profile_wait {
    struct interval time;
    uint64_t fence, value;
};

struct profile {
    struct timeline *timeline;
    uint32_t process;
    ARRAY(struct profile_queue) queues;
    ARRAY(struct operation) operations;
    ARRAY(struct profile_wait) event_waits;
    span_ids presents, flips;
    fence_signals signals, cpu_signals; /* the second by time: their fence is 0, and their value their time's key */
};

/* Makes the spans of queues and of waits, and links them. */
void profile_link(struct profile *profile);
