/* The game's command lists: their recordings, events and render passes. */
#pragma once

#include "win/recorder/d3d12/queries.h"
#include "win/recorder/d3d12/stretch.h"
#include "win/recorder/d3d12/tally.h"
#include "win/recorder/d3d12/watch.h"

/* Among the timestamps of an execution. */
#define TIMESTAMP_START 0
#define TIMESTAMP_END 1
#define TIMESTAMP_FIRST_EVENT 2

struct list {
    struct object object;
    struct query_pool *pool;
    D3D12_COMMAND_LIST_TYPE type;
    UINT node_mask;
    UINT view_size; /* the step from one render target's descriptor to the next */
    bool can_time;
    bool inside; /* a call is under way, so a further one is the runtime's, the recorder's, or the same again */
    struct tally tallies[DXP_LIST_TALLIES];

    /* From one Reset to the next. */
    struct list_recording {
        uint32_t session; /* 0 if it is not in a file */
        uint64_t id, start;
        bool has_work, is_closed;
        bool ends_in_copy, has_builds; /* since the last timestamp: what a runtime may be holding back */
        bool will_suspend, suspended;  /* its render pass goes on later, and nothing may come between */
        bool out_of_queries;
        struct query_set *queries;
        uint32_t query_count;
        uint32_t suspension;              /* the query at the end of the suspended pass, or QUERY_NONE */
        uint32_t calls[DXP_LIST_TALLIES]; /* those of its bundles, and after Close its own too */
        struct dxp_list_work work;
        uint64_t new_pipeline; /* a bundle's, until a list executes it */
    } recording;
    struct stretches stretches; /* of that recording */
    struct vtable_watch watch;
};

/* `first_pipeline` may be NULL. */
void list_attach(struct query_pool *pool, void *created, UINT node_mask, bool is_open, void *first_pipeline);

/* The list of a call by the game, or NULL. list_leave() must follow the call, and accepts NULL. */
static inline struct list *list_enter(const void *self)
{
    struct list *list = object_at(self, OBJECT_LIST);

    if (!list || list->inside)
        return NULL;
    list->inside = true;
    return list;
}

static inline void list_leave(struct list *list)
{
    if (list)
        list->inside = false;
}

static inline void list_note_command(struct list *list)
{
    if (!list->recording.start)
        list->recording.start = recorder_ticks();
}

static inline void list_note_work(struct list *list)
{
    list_note_command(list);
    list->recording.has_work = true;
    list->recording.ends_in_copy = false;
}

/* Takes a timestamp here, or finds one that stands for here. May give DXP_NO_TIMESTAMP. */
uint32_t list_timestamp(struct list *list);

/* The recording's number, for a submission. One from before this file is entered in it now, without its events. */
uint64_t list_submitted(struct list *list);

/* Writes an event of a list or a queue. */
void event_write(enum dxp_type type, enum dxp_event_kind kind, uint64_t object, uint32_t timestamp, UINT metadata,
                 const void *data, UINT size);
