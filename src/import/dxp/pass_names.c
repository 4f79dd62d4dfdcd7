/* The words for inferred passes and pipelines. A key has no size, no count and nothing that the game can name, and that
 * of geometry no shader either: culling changes those. */
#include "import/dxp/reader.h"

#include "base/text.h"
#include "layout/models/format.h"

#include <math.h>

#define ASPECT_TOLERANCE 0.1 /* the smallest of a chain of halved targets are rounded */
#define USES_SHOWN 4

/* What `texts` holds. */
enum text_kind {
    TEXT_SHAPE,
    TEXT_KEY,
    TEXT_NAME,
    TEXT_DETAIL,
};

static const struct {
    const char *title, *call, *calls;
} words[DXP_WORK_KINDS] = {
    [DXP_WORK_GEOMETRY] = {"Draw", "draw", "draws"},
    [DXP_WORK_SCREEN] = {"Draw", "draw", "draws"},
    [DXP_WORK_DISPATCH] = {"Dispatch", "dispatch", "dispatches"},
    [DXP_WORK_RAYS] = {"Trace rays", "dispatch", "dispatches"},
    [DXP_WORK_CLEAR] = {"Clear targets", "clear", "clears"},
    [DXP_WORK_UAV_CLEAR] = {"Clear UAVs", "clear", "clears"},
    [DXP_WORK_BUFFER_COPY] = {"Copy buffers", "copy", "copies"},
    [DXP_WORK_TEXTURE_COPY] = {"Copy textures", "copy", "copies"},
    [DXP_WORK_RESOLVE] = {"Resolve", "resolve", "resolves"},
    [DXP_WORK_ACCELERATION] = {"Build acceleration structures", "call", "calls"},
    [DXP_WORK_META_COMMAND] = {"Meta command", "call", "calls"},
    [DXP_WORK_GRAPH] = {"Work graph", "dispatch", "dispatches"},
};

static struct buffer *start_text(struct dxp_reader *reader)
{
    reader->text.count = 0;
    return &reader->text;
}

static uint32_t end_text(struct dxp_reader *reader)
{
    return timeline_intern_part(reader->timeline, reader->text.items, reader->text.count);
}

/* By stage, since a stream may give them in any order. */
void dxp_read_pipeline(struct dxp_reader *reader, uint64_t object, struct cursor shaders)
{
    static const char *const stages[DXP_STAGES] = {"vs", "hs", "ds", "gs", "as", "ms", "ps", "cs", "lib"};
    struct buffer *text = start_text(reader);
    size_t count = min_u64(shaders.size / sizeof(struct dxp_shader), DXP_SHADER_LIMIT), chief = 0;

    for (uint32_t stage = 0; stage < DXP_STAGES; stage++) {
        for (size_t i = 0; i < count; i++) {
            struct dxp_shader shader;
            memcpy(&shader, shaders.data + i * sizeof(shader), sizeof(shader));
            if (shader.stage != stage)
                continue;
            buffer_add_text(text, text->count ? ", " : "");
            chief = text->count;
            buffer_format(text, "%s %016" PRIx64, stages[stage], shader.hash);
        }
    }
    uint64_t last = timeline_intern(reader->timeline, buffer_text(text) + chief);
    map_put(&reader->inference.pipelines, object, 0, last << 32 | end_text(reader));
}

static struct pipeline_facts facts_of(const struct dxp_reader *reader, uint64_t pipeline)
{
    uint64_t packed = map_get(&reader->inference.pipelines, pipeline, 0);

    return (struct pipeline_facts){(uint32_t)packed, packed >> 32};
}

uint32_t dxp_pipeline_shaders(const struct dxp_reader *reader, uint64_t pipeline)
{
    return facts_of(reader, pipeline).shaders;
}

static const char *shader_text(const struct dxp_reader *reader, uint32_t shaders)
{
    return shaders ? timeline_text(reader->timeline, shaders) : "unknown shaders";
}

uint32_t dxp_pipeline_name(struct dxp_reader *reader, const struct stretch *stretch)
{
    uint32_t shaders = facts_of(reader, reader->inference.uses.items[stretch->first_use].pipeline).shaders;

    if (shaders && stretch->use_count == 1)
        return shaders;
    return timeline_intern_format(reader->timeline, "%s%s",
                                  stretch->use_count > 1 ? "a bundle of several pipelines, first " : "",
                                  shader_text(reader, shaders));
}

static void say_format(struct buffer *text, const struct dxp_target *target)
{
    if (format_name(target->format))
        buffer_add_text(text, format_name(target->format));
    else
        buffer_format(text, "format %u", target->format);
    if (target->flags & DXP_TARGET_READ_ONLY)
        buffer_add_text(text, " read-only");
}

static void say_formats(struct buffer *text, struct target_list targets)
{
    for (size_t i = 0; i < targets.count; i++) {
        size_t run = 1;
        for (; i + 1 < targets.count && targets.items[i + 1].format == targets.items[i].format; i++)
            run++;
        if (run > 1)
            buffer_format(text, "%zu x ", run);
        say_format(text, &targets.items[i]);
        buffer_add_text(text, i + 1 < targets.count ? " + " : "");
    }
    buffer_add_text(text, targets.count ? "" : "no target");
}

/* That tells a depth prepass from the shadow maps, whose number changes. */
static bool has_other_aspect(struct target_list targets, const struct frame_end *screen)
{
    if (!targets.count || !screen || !screen->width || !screen->height)
        return false;
    double aspect = (double)screen->width / screen->height;
    return fabs(targets.items[0].width - aspect * targets.items[0].height) > ASPECT_TOLERANCE * targets.items[0].width;
}

static void say_queue(struct buffer *text, const struct queue *queue)
{
    if (queue->kind != DXP_QUEUE_DIRECT)
        buffer_format(text, " (%s)", dxp_queue_kind_name(queue->kind));
}

static uint32_t recall(const struct dxp_reader *reader, enum text_kind kind, uint32_t subject, uint64_t rest)
{
    return map_get(&reader->inference.texts, (uint64_t)kind << 32 | subject, rest);
}

/* Ends the text, and keeps it for recall(). */
static uint32_t remember(struct dxp_reader *reader, enum text_kind kind, uint32_t subject, uint64_t rest)
{
    uint32_t id = end_text(reader);

    map_put(&reader->inference.texts, (uint64_t)kind << 32 | subject, rest, id);
    return id;
}

uint32_t dxp_pass_shape(struct dxp_reader *reader, const struct queue *queue, const struct inferred_pass *pass,
                        const struct frame_end *screen)
{
    struct target_list targets = dxp_targets(&reader->inference, pass->targets);
    uint32_t chief = pass->kind == DXP_WORK_SCREEN || pass->kind == DXP_WORK_DISPATCH
                         ? facts_of(reader, pass->uses[0].pipeline).chief
                         : 0;
    bool is_other = has_other_aspect(targets, screen);
    uint64_t rest = (uint64_t)chief << 32 | (uint8_t)queue->kind << 16 | pass->kind << 8 | is_other;
    uint32_t known = recall(reader, TEXT_SHAPE, pass->targets, rest);
    struct buffer *text = start_text(reader);

    if (known)
        return known;
    buffer_add_text(text, words[pass->kind].title);
    if (chief) {
        buffer_format(text, " %s", shader_text(reader, chief));
    } else if (dxp_work_is_draw(pass->kind)) {
        buffer_add_text(text, is_other ? " off screen to " : " to ");
        say_formats(text, targets);
    } else {
        say_queue(text, queue);
    }
    return remember(reader, TEXT_SHAPE, pass->targets, rest);
}

static int compare_uses(const void *a, const void *b)
{
    return compare_u64(((const struct dxp_use *)b)->calls, ((const struct dxp_use *)a)->calls);
}

static void say_ordinal(struct buffer *text, const struct inferred_pass *pass)
{
    if (pass->ordinal > 1)
        buffer_format(text, " #%u", pass->ordinal);
}

static uint32_t key_of(struct dxp_reader *reader, const struct inferred_pass *pass)
{
    uint32_t known = recall(reader, TEXT_KEY, pass->shape, pass->ordinal);

    if (known)
        return known;
    buffer_add_text(start_text(reader), timeline_text(reader->timeline, pass->shape));
    say_ordinal(&reader->text, pass);
    return remember(reader, TEXT_KEY, pass->shape, pass->ordinal);
}

/* A key keeps its first name while its size stays, whichever shader is the busiest later. */
static uint32_t name_of(struct dxp_reader *reader, const struct inferred_pass *pass, uint32_t key)
{
    struct target_list targets = dxp_targets(&reader->inference, pass->targets);
    uint64_t size = targets.count ? (uint64_t)targets.items[0].width << 32 | targets.items[0].height : 0;

    if (!dxp_work_is_draw(pass->kind) && pass->kind != DXP_WORK_RAYS)
        return key;
    uint32_t known = recall(reader, TEXT_NAME, key, size), chief = facts_of(reader, pass->uses[0].pipeline).chief;
    if (known)
        return known;

    struct buffer *text = start_text(reader);
    if (pass->kind == DXP_WORK_RAYS) {
        buffer_add_text(text, timeline_text(reader->timeline, pass->shape));
    } else {
        buffer_add_text(text, "Draw to ");
        if (targets.count)
            buffer_format(text, "%ux%u ", targets.items[0].width, targets.items[0].height);
        say_formats(text, targets);
    }
    if (chief)
        buffer_format(text, ", %s", shader_text(reader, chief));
    say_ordinal(text, pass);
    return remember(reader, TEXT_NAME, key, size);
}

static void say_object(struct dxp_reader *reader, uint64_t object)
{
    if (dxp_name(reader, object))
        buffer_format(&reader->text, "\"%s\" ", timeline_text(reader->timeline, dxp_name(reader, object)));
}

static void say_targets(struct dxp_reader *reader, const struct inferred_pass *pass)
{
    struct target_list targets = dxp_targets(&reader->inference, pass->targets);
    struct buffer *text = &reader->text;

    for (size_t i = 0; i < targets.count; i++) {
        const struct dxp_target *target = &targets.items[i];
        buffer_add_text(text, i                              ? " + "
                              : dxp_work_is_draw(pass->kind) ? " to "
                              : pass->calls > targets.count  ? ", first of "
                                                             : " of ");
        say_object(reader, target->resource);
        buffer_format(text, "%ux%u ", target->width, target->height);
        say_format(text, target);
        if (target->samples > 1)
            buffer_format(text, " %ux MSAA", target->samples);
        if (target->slice)
            buffer_format(text, " slice %u", target->slice);
    }
}

static uint32_t detail_of(struct dxp_reader *reader, const struct inferred_pass *pass)
{
    size_t shown = min_u64(pass->use_count, USES_SHOWN);
    uint64_t hash = hash_bytes(pass->uses, shown * sizeof(pass->uses[0])) + (pass->calls << 8 | pass->kind);
    uint32_t known = recall(reader, TEXT_DETAIL, pass->targets, hash);
    struct buffer *text = start_text(reader);
    uint64_t rest = pass->calls;

    if (known)
        return known;
    buffer_format(text, "%s %s", text_count(pass->calls).text,
                  pass->calls == 1 ? words[pass->kind].call : words[pass->kind].calls);
    say_targets(reader, pass);
    for (size_t i = 0; i < shown; i++) {
        const struct dxp_use *use = &pass->uses[i];
        buffer_add_text(text, "; ");
        if (use->calls != pass->calls)
            buffer_format(text, "%s ", text_count(use->calls).text);
        buffer_add_text(text, "by ");
        say_object(reader, use->pipeline);
        /* After a name, a bare "vs" reads as "versus". */
        buffer_format(text, dxp_name(reader, use->pipeline) ? "(%s)" : "%s",
                      shader_text(reader, facts_of(reader, use->pipeline).shaders));
        rest -= min_u64(use->calls, rest);
    }
    if (shown && rest)
        buffer_format(text, "; %s by other pipelines", text_count(rest).text);
    return remember(reader, TEXT_DETAIL, pass->targets, hash);
}

void dxp_describe_pass(struct dxp_reader *reader, struct inferred_pass *pass, struct span *span)
{
    sort_stable(pass->uses, pass->use_count, sizeof(pass->uses[0]), compare_uses);
    span->object = key_of(reader, pass);
    span->name = name_of(reader, pass, span->object);
    span->detail = detail_of(reader, pass);
}
