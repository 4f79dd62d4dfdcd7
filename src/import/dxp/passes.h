/* Passes that no marker named, and GPU time by pipeline, from a recording's stretches. */
#pragma once

#include "import/dxp/file.h"
#include "timeline/query.h"

/* A dxp_stretch. Sets of targets are interned, so equal ones have one number. */
struct stretch {
    uint32_t start, end; /* timestamps */
    uint32_t calls;
    uint32_t targets;   /* in `target_sets`, or 0 for none */
    uint32_t first_use; /* in `uses`, from 0 */
    uint8_t use_count, kind;
    uint16_t flags;
};

#define PASS_USE_LIMIT 16

/* Stretches that were joined. */
struct inferred_pass {
    uint8_t kind; /* enum dxp_work_kind, or 0 for no pass */
    bool writes_depth, has_new_pipeline;
    uint32_t targets;
    uint32_t shape;   /* its key without the ordinal, as a name */
    uint32_t ordinal; /* among the frame's passes of that shape, from 1 */
    uint32_t work;    /* the SPAN_WORK in which it began */
    struct interval time;
    int64_t busy;
    uint64_t calls;
    uint32_t use_count;
    struct dxp_use uses[PASS_USE_LIMIT];
};

/* A stretch whose pipelines count for a pass. */
struct pass_part {
    const struct stretch *stretch;
    int64_t submitted, spent;
};

typedef ARRAY(struct pass_part) pass_parts;

/* What one queue is in the middle of. */
struct pass_joiner {
    size_t frame;        /* in `presents` */
    uint32_t submission; /* its SPAN_SUBMIT */
    int64_t submitted;
    int64_t last_end; /* of the last pass that was added to the timeline */
    struct inferred_pass open;
    struct inferred_pass last_draws; /* that ended in this frame */
    struct map ordinals;             /* shape -> the frame, and how many it has had */

    /* Clears and buffer copies since `open`, whose pass depends on what follows. */
    ARRAY(struct inferred_pass) undecided;

    pass_parts parts, further;         /* of `open`, and of the pass that the next stretch goes to */
    uint32_t marked_span, marked_path; /* the latest marked pass that had work */
    bool has_further;                  /* the part that was added last only listed pipelines */
};

struct frame_end {
    int64_t time;
    uint32_t width, height;
};

struct pipeline_facts {
    uint32_t shaders; /* "vs HASH, ps HASH" */
    uint32_t chief;   /* the one of those that tells it apart best */
};

struct inference {
    ARRAY(struct stretch) stretches;
    ARRAY(struct dxp_use) uses;
    struct intern target_sets;
    ARRAY(struct frame_end) presents, frame_marks;
    struct map pipelines; /* object -> struct pipeline_facts, packed */
    struct map texts;     /* what has been put into words, so that each frame does not do it again */
    struct map tallies;   /* pass and name -> its last in the process's `pipelines`, from 1 */
    struct map paths;     /* engine and parent, name or key -> in the process's `pass_paths`, from 1 */
    struct map listed;    /* pass and name -> 1, if that is in the process's `pass_uses` */
};

struct dxp_reader;
struct queue;
struct queue_step;

/* dxp_passes.c. Returns its number in `stretches`, from 1, or 0 for a kind that is unknown. */
uint32_t dxp_read_stretch(struct dxp_reader *reader, const struct dxp_stretch *record, struct cursor tail);
void dxp_sort_frame_ends(struct inference *inference);

/* Before each execution, and then for each of its stretches that has times. */
void dxp_enter_execution(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step);
void dxp_play_stretch(struct dxp_reader *reader, struct queue *queue, const struct stretch *stretch,
                      struct interval time, bool is_first_run);

/* Adds what the queue is in the middle of to the timeline. */
void dxp_end_inferred_passes(struct dxp_reader *reader, struct queue *queue);
void dxp_free_inference(struct dxp_reader *reader);

/* pass_pipelines.c. The first is for a stretch within a marked pass, the second for an inferred pass that has ended. */
void dxp_add_to_marked_pass(struct dxp_reader *reader, struct queue *queue, const struct stretch *stretch,
                            int64_t spent);
void dxp_add_pass_parts(struct dxp_reader *reader, struct queue *queue, const struct span *pass);

/* For a stretch without times, in place of dxp_play_stretch(). */
void dxp_list_pipelines(struct dxp_reader *reader, struct queue *queue, const struct stretch *stretch);

/* dxp_pass_text.c. A pipeline's shaders are 0 if they are not known. */
uint32_t dxp_pipeline_shaders(const struct dxp_reader *reader, uint64_t pipeline);
void dxp_read_pipeline(struct dxp_reader *reader, uint64_t object, struct cursor shaders);
uint32_t dxp_pipeline_name(struct dxp_reader *reader, const struct stretch *stretch);

/* `screen` is the Present that ends its frame, or NULL. */
uint32_t dxp_pass_shape(struct dxp_reader *reader, const struct queue *queue, const struct inferred_pass *pass,
                        const struct frame_end *screen);

/* Sets the span's name, detail and object. Puts the pass's busiest pipelines first. */
void dxp_describe_pass(struct dxp_reader *reader, struct inferred_pass *pass, struct span *span);

struct target_list {
    const struct dxp_target *items;
    size_t count;
};

static inline struct target_list dxp_targets(const struct inference *inference, uint32_t set)
{
    const struct intern *sets = &inference->target_sets;

    return (struct target_list){intern_get(sets, set),
                                set ? sets->strings.items[set - 1].size / sizeof(struct dxp_target) : 0};
}

static inline bool dxp_work_is_draw(uint8_t kind)
{
    return kind == DXP_WORK_GEOMETRY || kind == DXP_WORK_SCREEN;
}
