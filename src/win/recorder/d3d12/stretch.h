/* Cuts a list's work into stretches (struct dxp_stretch), with a timestamp between each two. Joining them into passes
 * is left to the reader, which knows the order that lists ran in. Each function comes before the command itself. */
#pragma once

#include "win/recorder/d3d12/object.h"

/* Besides enum dxp_work_kind: commands whose kind depends on the list's state. */
enum {
    WORK_NONE = 0,
    WORK_TRIANGLE = DXP_WORK_KINDS,
    WORK_QUAD,
    WORK_INDIRECT,
};

struct list;

struct target_set {
    uint32_t count;
    struct dxp_target items[DXP_TARGET_LIMIT];
};

struct target_handles {
    uint32_t count;
    SIZE_T items[DXP_TARGET_LIMIT];
};

struct stretches {
    unsigned repeated; /* the last command's work, while another like it needs only counting; else WORK_NONE */
    uint32_t repeats;  /* of it, which the open stretch lacks as yet */
    bool is_watched, has_new_pipeline, follows_barrier;
    uint32_t event_depth;
    uint32_t boundary; /* the timestamp at which the next stretch starts, if none is open */
    const void *pipeline;
    struct target_set bound;

    /* The open one, if it has a kind. A bundle has one in all. */
    struct dxp_stretch open;
    struct target_set targets;
    struct dxp_use uses[DXP_USE_LIMIT];
    const void *used_pipelines[DXP_USE_LIMIT];
    const void *last_pipeline;
    uint32_t last_use; /* its place in `uses`, or DXP_USE_LIMIT */

    /* Pipelines that no stretch holds, until they are written: see DXP_STRETCH_ONLY_PIPELINES. */
    struct dxp_use further[DXP_USE_LIMIT];
    const void *further_pipelines[DXP_USE_LIMIT];
    uint32_t further_count;
};

static inline unsigned work_of_draw(UINT vertices, UINT instances)
{
    return vertices == 3                                        ? WORK_TRIANGLE
           : (vertices == 4 || vertices == 6) && instances == 1 ? WORK_QUAD
                                                                : DXP_WORK_GEOMETRY;
}

/* The quick way to add a draw or a dispatch. If it gives false, call stretches_add(). */
static inline bool stretches_repeat(struct stretches *stretches, unsigned work)
{
    stretches->repeats += stretches->repeated == work;
    return stretches->repeated == work;
}

static inline void stretches_set_pipeline(struct stretches *stretches, const void *pipeline)
{
    if (stretches->pipeline != pipeline)
        stretches->repeated = WORK_NONE;
    stretches->pipeline = pipeline;
}

static inline void stretches_add_barrier(struct stretches *stretches)
{
    stretches->repeated = WORK_NONE;
    stretches->follows_barrier = true;
}

void stretches_begin(struct list *list);
void stretches_set_targets(struct list *list, const struct target_handles *handles);
void stretches_add(struct list *list, unsigned work);
void stretches_add_clear(struct list *list, SIZE_T handle);
void stretches_add_bundle(struct list *list, const struct stretches *bundle);

/* Work without a pipeline. `resource` may be NULL. A copy is a texture's only if that is one. */
void stretches_add_transfer(struct list *list, enum dxp_work_kind work, void *resource);

/* BeginEvent or EndEvent, which took this timestamp. */
void stretches_pass_event(struct list *list, bool begins, uint32_t timestamp);
void stretches_close(struct list *list);
