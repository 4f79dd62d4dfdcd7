/* Which pipelines each pass uses, and with --per-pipeline the GPU's time for each. */
#include "import/dxp/reader.h"

static uint32_t find_path(struct dxp_reader *reader, const struct span *pass, uint32_t parent)
{
    struct process *process = timeline_process(reader->timeline, reader->process);
    uint64_t place = (uint64_t)pass->track << 32 | parent, names = (uint64_t)pass->object << 32 | pass->name;
    uint32_t id = map_get(&reader->inference.paths, place, names);

    if (!id) {
        array_add(&process->pass_paths, (struct pass_path){parent, pass->name, pass->object, pass->track});
        map_put(&reader->inference.paths, place, names, id = process->pass_paths.count);
    }
    return id;
}

static void list_pipeline(struct dxp_reader *reader, uint32_t pass, uint32_t shaders)
{
    if (!map_put(&reader->inference.listed, pass, shaders, 1))
        array_add(&timeline_process(reader->timeline, reader->process)->pass_uses, (struct pass_use){pass, shaders});
}

/* One tally for each pipeline of a pass in a submission. */
static void tally_pipeline(struct dxp_reader *reader, const struct queue *queue, uint32_t pass, struct pass_part part)
{
    struct process *process = timeline_process(reader->timeline, reader->process);
    uint32_t name = dxp_pipeline_name(reader, part.stretch);
    uint64_t id = map_get(&reader->inference.tallies, pass, name);

    if (!id || process->pipelines.items[id - 1].time != part.submitted) {
        array_add(&process->pipelines, (struct tally){part.submitted, 0, queue->engine, name, .pass = pass});
        map_put(&reader->inference.tallies, pass, name, id = process->pipelines.count);
    }
    struct tally *tally = &process->pipelines.items[id - 1];
    tally->spent = time_sum(tally->spent, part.spent);
    tally->calls += part.stretch->calls;
}

/* A recorder of an earlier version kept only a stretch's first pipelines. */
static void add_part(struct dxp_reader *reader, struct queue *queue, uint32_t pass, struct pass_part part)
{
    const struct stretch *stretch = part.stretch;
    uint64_t calls = 0;

    for (size_t i = 0; i < stretch->use_count; i++) {
        const struct dxp_use *use = &reader->inference.uses.items[stretch->first_use + i];
        list_pipeline(reader, pass, dxp_pipeline_shaders(reader, use->pipeline));
        calls += use->calls;
    }
    if (stretch->use_count && calls < stretch->calls && !queue->joiner.has_further)
        list_pipeline(reader, pass, 0);
    queue->joiner.has_further = stretch->flags & DXP_STRETCH_ONLY_PIPELINES;
    if (stretch->flags & DXP_STRETCH_PER_PIPELINE && stretch->use_count && part.spent != TIME_UNKNOWN)
        tally_pipeline(reader, queue, pass, part);
}

void dxp_add_to_marked_pass(struct dxp_reader *reader, struct queue *queue, const struct stretch *stretch,
                            int64_t spent)
{
    struct pass_joiner *joiner = &queue->joiner;

    if (joiner->marked_span != *array_last(&queue->open_passes)) {
        joiner->marked_span = *array_last(&queue->open_passes);
        joiner->marked_path = 0;
        for (size_t i = 0; i < min_u64(queue->open_passes.count, LANE_LIMIT); i++)
            joiner->marked_path =
                find_path(reader, timeline_span(reader->timeline, queue->open_passes.items[i]), joiner->marked_path);
    }
    add_part(reader, queue, joiner->marked_path, (struct pass_part){stretch, joiner->submitted, spent});
}

void dxp_add_pass_parts(struct dxp_reader *reader, struct queue *queue, const struct span *pass)
{
    pass_parts *parts = &queue->joiner.parts;
    uint32_t path = parts->count ? find_path(reader, pass, 0) : 0;

    ARRAY_EACH (part, parts)
        add_part(reader, queue, path, *part);
    parts->count = 0;
}

void dxp_list_pipelines(struct dxp_reader *reader, struct queue *queue, const struct stretch *stretch)
{
    if (queue->open_passes.count)
        dxp_add_to_marked_pass(reader, queue, stretch, TIME_UNKNOWN);
    else if (stretch->flags & DXP_STRETCH_ONLY_PIPELINES)
        array_add(&queue->joiner.further, (struct pass_part){stretch, .spent = TIME_UNKNOWN});
    else
        queue->joiner.further.count = 0;
}
