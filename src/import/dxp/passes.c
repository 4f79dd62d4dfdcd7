/* Joins stretches into passes, in the order that a queue ran them. docs/dev/inferred-passes.md gives the rules. */
#include "import/dxp/reader.h"

/* Further passes of a shape share the last key, as on a loading screen that never presents. */
#define ORDINAL_LIMIT 32
#define UNDECIDED_LIMIT 64

uint32_t dxp_read_stretch(struct dxp_reader *reader, const struct dxp_stretch *record, struct cursor tail)
{
    struct inference *inference = &reader->inference;
    size_t targets_size = record->target_count * sizeof(struct dxp_target);

    if (!record->head.arg || record->head.arg >= DXP_WORK_KINDS || record->target_count > DXP_TARGET_LIMIT ||
        record->use_count > DXP_USE_LIMIT || targets_size + record->use_count * sizeof(struct dxp_use) > tail.size)
        return 0;
    uint32_t targets = intern_add(&inference->target_sets, cursor_bytes(&tail, targets_size), targets_size);
    array_add(&inference->stretches,
              (struct stretch){record->start, record->end, record->calls, targets, inference->uses.count,
                               record->use_count, record->head.arg, record->flags});
    for (size_t i = 0; i < record->use_count; i++) {
        uint64_t pipeline = cursor_u64(&tail);
        array_add(&inference->uses, (struct dxp_use){pipeline, cursor_u64(&tail)});
    }
    return inference->stretches.count;
}

static int compare_frame_ends(const void *a, const void *b)
{
    return compare_i64(((const struct frame_end *)a)->time, ((const struct frame_end *)b)->time);
}

/* A program that does not present has frames by its marks. */
void dxp_sort_frame_ends(struct inference *inference)
{
    if (!inference->presents.count) {
        ARRAY_EACH (mark, &inference->frame_marks)
            array_add(&inference->presents, *mark);
    }
    array_sort(&inference->presents, compare_frame_ends);
}

static void add_use(struct inferred_pass *pass, struct dxp_use use)
{
    uint32_t place = 0;

    while (place < pass->use_count && pass->uses[place].pipeline != use.pipeline)
        place++;
    if (place < pass->use_count)
        pass->uses[place].calls += use.calls;
    else if (place < PASS_USE_LIMIT)
        pass->uses[pass->use_count++] = use;
}

static void add_time(struct inferred_pass *pass, const struct inferred_pass *part)
{
    if (part->time.start < pass->time.start) {
        pass->time.start = part->time.start;
        pass->work = part->work;
    }
    pass->time.end = time_max(pass->time.end, part->time.end);
    pass->busy = time_sum(pass->busy, part->busy);
}

static void join(struct inferred_pass *pass, const struct inferred_pass *part)
{
    add_time(pass, part);
    pass->calls += part->calls;
    pass->writes_depth |= part->writes_depth;
    pass->has_new_pipeline |= part->has_new_pipeline;
    for (uint32_t i = 0; i < part->use_count; i++)
        add_use(pass, part->uses[i]);
}

static void give_shape(struct dxp_reader *reader, const struct queue *queue, struct inferred_pass *pass)
{
    const struct inference *inference = &reader->inference;
    size_t count = inference->presents.count;

    pass->shape = dxp_pass_shape(reader, queue, pass,
                                 count ? &inference->presents.items[min_u64(queue->joiner.frame, count - 1)] : NULL);
    pass->ordinal = 1;
}

/* A pass has a length, however short, and never overlaps the one before. */
static void add_span(struct dxp_reader *reader, struct queue *queue, struct inferred_pass *pass)
{
    struct pass_joiner *joiner = &queue->joiner;
    int64_t start = time_max(pass->time.start, joiner->last_end);
    struct span span = {start,
                        time_max(pass->time.end, start + 1),
                        pass->busy,
                        queue->engine,
                        .origin = pass->work,
                        .kind = SPAN_PASS,
                        .flags = pass->has_new_pipeline ? SPAN_NEW_PIPELINE : 0};

    if (!pass->shape)
        give_shape(reader, queue, pass);
    dxp_describe_pass(reader, pass, &span);
    timeline_add_span(reader->timeline, span);
    if (pass == &joiner->open)
        dxp_add_pass_parts(reader, queue, &span);
    joiner->last_end = span.end;
}

void dxp_end_inferred_passes(struct dxp_reader *reader, struct queue *queue)
{
    struct pass_joiner *joiner = &queue->joiner;

    if (joiner->open.kind) {
        add_span(reader, queue, &joiner->open);
        if (dxp_work_is_draw(joiner->open.kind))
            joiner->last_draws = joiner->open;
        joiner->open.kind = 0;
    }
    ARRAY_EACH (pass, &joiner->undecided)
        add_span(reader, queue, pass);
    joiner->undecided.count = 0;
}

/* Only geometry goes on from one submission to the next. Without frames, each submission stands for one. */
void dxp_enter_execution(struct dxp_reader *reader, struct queue *queue, const struct queue_step *step)
{
    const struct inference *inference = &reader->inference;
    struct pass_joiner *joiner = &queue->joiner;

    if (step->call == joiner->submission)
        return;

    size_t frame = inference->presents.count ? array_search(&inference->presents, time, step->time + 1) : step->call;
    if (frame != joiner->frame || joiner->open.kind != DXP_WORK_GEOMETRY)
        dxp_end_inferred_passes(reader, queue);
    if (frame != joiner->frame)
        joiner->last_draws.kind = 0;
    joiner->frame = frame;
    joiner->submission = step->call;
    joiner->submitted = step->time;
}

static bool is_like(const struct inferred_pass *pass, const struct inferred_pass *part)
{
    bool is_by_pipeline =
        part->kind == DXP_WORK_SCREEN || part->kind == DXP_WORK_DISPATCH || part->kind == DXP_WORK_RAYS;

    return pass->kind == part->kind && (!dxp_work_is_draw(part->kind) || pass->targets == part->targets) &&
           (!is_by_pipeline || pass->uses[0].pipeline == part->uses[0].pipeline);
}

/* Whether it clears only what the pass draws to. */
static bool prepares(const struct inference *inference, const struct inferred_pass *clear,
                     const struct inferred_pass *pass)
{
    struct target_list cleared = dxp_targets(inference, clear->targets), drawn = dxp_targets(inference, pass->targets);
    size_t found = 0;

    for (size_t i = 0; i < cleared.count; i++) {
        size_t k = 0;
        while (k < drawn.count && drawn.items[k].resource != cleared.items[i].resource)
            k++;
        found += k < drawn.count;
    }
    return clear->kind == DXP_WORK_CLEAR && dxp_work_is_draw(pass->kind) && found && found == cleared.count;
}

/* Opaque geometry that goes on after other work, such as skinning or culling, is still the same pass. */
static void number_pass(struct pass_joiner *joiner, struct inferred_pass *pass)
{
    const struct inferred_pass *last = &joiner->last_draws;

    if (pass->kind == DXP_WORK_GEOMETRY && is_like(last, pass) && last->writes_depth && pass->writes_depth) {
        pass->ordinal = last->ordinal;
    } else if (dxp_work_is_draw(pass->kind) || pass->kind == DXP_WORK_RAYS) {
        uint64_t seen = map_get(&joiner->ordinals, pass->shape, 0);

        pass->ordinal = min_u64(seen >> 32 == joiner->frame ? (uint32_t)seen + 1 : 1, ORDINAL_LIMIT);
        map_put(&joiner->ordinals, pass->shape, 0, (uint64_t)joiner->frame << 32 | pass->ordinal);
    }
}

static void postpone(struct dxp_reader *reader, struct queue *queue, const struct inferred_pass *part)
{
    struct pass_joiner *joiner = &queue->joiner;
    struct inferred_pass *last = joiner->undecided.count ? array_last(&joiner->undecided) : NULL;

    if (last && last->kind == part->kind && (part->kind != DXP_WORK_CLEAR || last->targets == part->targets)) {
        join(last, part);
        return;
    }
    if (joiner->undecided.count == UNDECIDED_LIMIT)
        dxp_end_inferred_passes(reader, queue);
    array_add(&joiner->undecided, *part);
}

static void infer(struct dxp_reader *reader, struct queue *queue, struct inferred_pass *part, bool continues)
{
    struct pass_joiner *joiner = &queue->joiner;

    if (part->kind == DXP_WORK_CLEAR || part->kind == DXP_WORK_UAV_CLEAR || part->kind == DXP_WORK_BUFFER_COPY) {
        postpone(reader, queue, part);
    } else if (is_like(&joiner->open, part) || (continues && joiner->open.kind == part->kind)) {
        ARRAY_EACH (between, &joiner->undecided)
            add_time(&joiner->open, between);
        joiner->undecided.count = 0;
        join(&joiner->open, part);
    } else {
        for (; joiner->undecided.count && prepares(&reader->inference, array_last(&joiner->undecided), part);
             joiner->undecided.count--)
            add_time(part, array_last(&joiner->undecided));
        dxp_end_inferred_passes(reader, queue);
        give_shape(reader, queue, part);
        number_pass(joiner, part);
        joiner->open = *part;
    }
}

void dxp_play_stretch(struct dxp_reader *reader, struct queue *queue, const struct stretch *stretch,
                      struct interval time, bool is_first_run)
{
    struct pass_joiner *joiner = &queue->joiner;

    if (queue->open_passes.count) {
        dxp_add_to_marked_pass(reader, queue, stretch, interval_length(time));
        return;
    }

    struct inferred_pass part = {stretch->kind,
                                 stretch->flags & DXP_STRETCH_WRITES_DEPTH,
                                 is_first_run && stretch->flags & DXP_STRETCH_NEW_PIPELINE,
                                 stretch->targets,
                                 .work = queue->last_work,
                                 .time = time,
                                 .busy = interval_length(time),
                                 .calls = stretch->calls};
    for (size_t i = 0; i < stretch->use_count; i++)
        add_use(&part, reader->inference.uses.items[stretch->first_use + i]);
    infer(reader, queue, &part, stretch->flags & DXP_STRETCH_CONTINUES);
    if (stretch->use_count) {
        ARRAY_EACH (further, &joiner->further)
            array_add(&joiner->parts, *further);
        array_add(&joiner->parts, (struct pass_part){stretch, joiner->submitted, interval_length(time)});
    }
    joiner->further.count = 0;
}

void dxp_free_inference(struct dxp_reader *reader)
{
    struct inference *inference = &reader->inference;

    ARRAY_EACH (queue, &reader->queues) {
        array_free(&queue->joiner.undecided);
        array_free(&queue->joiner.parts);
        array_free(&queue->joiner.further);
        map_free(&queue->joiner.ordinals);
    }
    array_free(&inference->stretches);
    array_free(&inference->uses);
    array_free(&inference->presents);
    array_free(&inference->frame_marks);
    intern_free(&inference->target_sets);
    map_free(&inference->pipelines);
    map_free(&inference->texts);
    map_free(&inference->tallies);
    map_free(&inference->paths);
    map_free(&inference->listed);
}
