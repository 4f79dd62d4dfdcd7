#include "capture/repair/repair.h"

#include "base/text.h"
#include "capture/repair/pack.h"
#include "layout/describe.h"

/* What all heaps together may spend on first fit: a second or so, and more for a longer capture. */
#define FIT_STEPS (1 << 27)
#define FIT_STEPS_PER_RESOURCE 1024

struct planner {
    struct repair *repair;
    const struct capture *capture;
    const struct repair_options *options;
    struct captured_size *captured;
    struct footprint *reserved; /* for each description: enough for every target, and for the capturing driver */
    uint64_t *largest;          /* for each description: its size on any known driver */
    int64_t fit_steps;
    bool *heap_is_faulty;
    bool *is_unrepaired; /* for each description: it is placed in a heap that could not be repaired */
};

enum obstacle {
    OBSTACLE_REFUSED,
    OBSTACLE_HEAP_MISSING,
    OBSTACLE_EXTERNAL_HEAP,
    OBSTACLE_ALIGNMENT,
    OBSTACLE_HEAP_LIMIT,
    OBSTACLE_MISALIGNED_ALIAS,
    OBSTACLE_INHERITED_CONTENTS,
};

static const struct note_kind obstacle_kinds[] = {
    [OBSTACLE_REFUSED] = {"refused", SEVERITY_ERROR, "{} refuses this resource, and no layout changes that: {}"},
    [OBSTACLE_HEAP_MISSING] = {"heap-missing", SEVERITY_ERROR,
                               "{} is used but never created before, so its size cannot be changed"},
    [OBSTACLE_EXTERNAL_HEAP] = {"external-heap", SEVERITY_ERROR,
                                "{} is an external heap, whose memory belongs to the game or to another process. It "
                                "cannot grow to the {} bytes, aligned to {}, that it needs"},
    [OBSTACLE_ALIGNMENT] = {"alignment", SEVERITY_ERROR,
                            "{} would need an alignment of {}, and Direct3D's limit is 4 MiB"},
    [OBSTACLE_HEAP_LIMIT] = {"heap-limit", SEVERITY_ERROR,
                             "{} would grow from {} to {} bytes, past the limit of {}. Name a closer target, or raise "
                             "--max-heap if the driver allows more"},
    [OBSTACLE_MISALIGNED_ALIAS] =
        {"misaligned-alias", SEVERITY_ERROR,
         "{}: {} shares data with a buffer, at a distance that the target's alignment forbids"},
    [OBSTACLE_INHERITED_CONTENTS] = {"inherited-contents", SEVERITY_ERROR,
                                     "{}. --split-aliases repairs it, but then {} no longer starts with what {} left"},
};

/* Takes a kind and its fields, and is false. */
#define add_obstacle(notes, ...) (notes_add(notes, NOTE_FROM(obstacle_kinds, __VA_ARGS__)), false)

static void add_refusals(struct planner *planner, const struct check *check)
{
    const struct capture *capture = planner->capture;

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        const struct description *description = &capture->descriptions.items[i];
        if (check->needs[i].answer == TARGET_REFUSED && (description->placed || description->created))
            (void)add_obstacle(&planner->repair->obstacles, OBSTACLE_REFUSED, field_text(check->target->name),
                               field_text(resource_describe(&description->desc).text));
    }
}

static void add_target(struct planner *planner, const struct target *target)
{
    const struct capture *capture = planner->capture;
    struct check check;

    check_run(&check, capture, planner->captured, target, 0);
    for (size_t i = 0; i < capture->heaps.count; i++)
        planner->heap_is_faulty[i] |= check.heap_is_faulty[i];
    for (size_t i = 0; i < capture->descriptions.count; i++)
        planner->reserved[i] = footprint_max(planner->reserved[i], check.needs[i].footprint);

    add_refusals(planner, &check);
    array_add(&planner->repair->checks, check);
}

static void find_reserved_sizes(struct planner *planner)
{
    const struct capture *capture = planner->capture;

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        const struct resource_desc *desc = &capture->descriptions.items[i].desc;
        const struct footprint *earlier = profile_find(&capture->repaired_for, desc);
        planner->reserved[i] = (struct footprint){
            planner->captured[i].size, max_u64(planner->captured[i].alignment, earlier ? earlier->alignment : 1)};
    }
    for (size_t i = 0; i < planner->options->target_count; i++)
        add_target(planner, &planner->options->targets[i]);
    for (size_t i = 0; i < capture->descriptions.count; i++) {
        struct footprint bound = {HEAP_SIZE_LIMIT, 0};
        if (capture->descriptions.items[i].placed)
            model_bound(MODEL_ANY, &capture->descriptions.items[i].desc, &bound);
        planner->largest[i] = max_u64(planner->reserved[i].size, bound.size);
    }
}

/* Where the capturing driver's alignment is unknown, it is the description's, as far as the placement honoured that. */
static uint64_t likely_alignment(const struct resource_desc *desc, const struct heap *heap, uint64_t offset)
{
    uint64_t stated = is_power_of_two(desc->alignment) ? desc->alignment : resource_default_alignment(desc);
    uint64_t honoured = offset | min_u64(heap->alignment, ALIGNMENT_MSAA) | stated;

    return honoured & -honoured;
}

static struct item make_item(const struct planner *planner, const struct heap *heap, const struct placement *placement)
{
    uint32_t d = placement->description;
    const struct description *description = &planner->capture->descriptions.items[d];
    const struct resource_desc *desc = &description->desc;
    struct item item = {
        .old_offset = placement->offset,
        .written_size = max_u64(description->asked.size, 1),
        .captured_size = planner->captured[d].size,
        .reserved_size = planner->reserved[d].size,
        .alignment = planner->reserved[d].alignment,
        .released = min_u64(placement->released, heap->placements.count),
        .description = d,
        .kind = ITEM_TEXTURE,
        .follows_tile = placement->follows_tile,
    };

    item.held = item.released;
    if (!planner->captured[d].alignment)
        item.alignment = max_u64(item.alignment, likely_alignment(desc, heap, placement->offset));
    if (desc->dimension == RESOURCE_BUFFER) {
        item.kind = placement->is_tile ? ITEM_TILE : ITEM_BUFFER;
        item.written_size = max_u64(desc->width, 1);
        /* A game lays a buffer over a whole heap to hand out its ranges, between the textures in that heap. */
        item.is_exclusive = !placement->is_tile && heap->size && item.captured_size >= heap->size;
    }
    return item;
}

/* A tile keeps its data from one mapping to the next. */
static void hold_tiles(struct item *items, size_t count)
{
    struct map last_release = {0};

    for (size_t i = count; i--;) {
        if (items[i].kind == ITEM_TILE) {
            items[i].held = max_u64(items[i].held, map_get(&last_release, items[i].old_offset, 0));
            map_put(&last_release, items[i].old_offset, 0, items[i].held);
        }
    }
    map_free(&last_release);
}

/* A texture whose captured size is unknown may have filled the gap above it, up to the most that any driver needs. */
static void keep_gaps(const struct planner *planner, const struct heap *heap, struct item *items)
{
    uint64_t *gaps = NULL;

    for (size_t i = 0; i < heap->placements.count; i++) {
        uint32_t d = items[i].description;
        if (planner->captured[d].alignment || planner->largest[d] <= items[i].reserved_size)
            continue;
        gaps = gaps ? gaps : pack_find_gaps(items, heap->placements.count, heap->size);
        items[i].reserved_size = max_u64(items[i].reserved_size, min_u64(gaps[i], planner->largest[d]));
    }
    free(gaps);
}

static struct item *make_items(const struct planner *planner, const struct heap *heap)
{
    struct item *items = xcalloc(heap->placements.count, sizeof(*items));

    for (size_t i = 0; i < heap->placements.count; i++)
        items[i] = make_item(planner, heap, &heap->placements.items[i]);
    hold_tiles(items, heap->placements.count);
    keep_gaps(planner, heap, items);
    return items;
}

/* These three add a note to `obstacle` when they fail. */
static bool can_become(const struct planner *planner, const struct heap *heap, const struct heap_repair *wanted,
                       struct notes *obstacle)
{
    struct label label = capture_heap_label(planner->capture, heap);
    struct field name = field_text(label.text);
    uint64_t limit = planner->options->heap_limit;

    if (!limit)
        limit = heap->size > HEAP_GROWTH_LIMIT ? HEAP_SIZE_LIMIT : HEAP_GROWTH_LIMIT;
    if (heap->origin == HEAP_MISSING)
        return add_obstacle(obstacle, OBSTACLE_HEAP_MISSING, name);
    if (heap->origin == HEAP_EXTERNAL && (wanted->size > heap->size || wanted->alignment > heap->alignment))
        return add_obstacle(obstacle, OBSTACLE_EXTERNAL_HEAP, name, field_count(wanted->size),
                            field_bytes(wanted->alignment));
    if (wanted->alignment > max_u64(heap->alignment, ALIGNMENT_MSAA))
        return add_obstacle(obstacle, OBSTACLE_ALIGNMENT, name, field_bytes(wanted->alignment));
    if (wanted->size > max_u64(heap->size, limit))
        return add_obstacle(obstacle, OBSTACLE_HEAP_LIMIT, name, field_count(heap->size), field_count(wanted->size),
                            field_count(limit));
    return true;
}

static bool lay_out(struct planner *planner, const struct heap *heap, const struct item *items,
                    const inheritance_list *inherited, struct heap_repair *result, struct notes *obstacle)
{
    struct packing packing = pack_items(items, heap->placements.count, inherited, heap->size, &planner->fit_steps);
    struct heap_repair wanted = {heap->size, heap->alignment, packing.offsets};

    if (!packing.offsets)
        return add_obstacle(
            obstacle, OBSTACLE_MISALIGNED_ALIAS, field_text(capture_heap_label(planner->capture, heap).text),
            field_text(capture_placement_label(planner->capture, &heap->placements.items[packing.misaligned]).text));
    if (packing.end > heap->size)
        wanted.size = round_up(packing.end, ALIGNMENT_DEFAULT);
    for (size_t i = 0; i < heap->placements.count; i++) {
        if (items[i].alignment > wanted.alignment)
            wanted.alignment = max_u64(items[i].alignment,
                                       items[i].alignment > ALIGNMENT_DEFAULT ? ALIGNMENT_MSAA : ALIGNMENT_DEFAULT);
    }
    if (!can_become(planner, heap, &wanted, obstacle)) {
        free(packing.offsets);
        return false;
    }
    *result = wanted;
    return true;
}

/* The last resort, where keeping inherited contents runs into `first`. */
static bool lay_out_without_inheritance(struct planner *planner, const struct heap *heap, const struct item *items,
                                        const inheritance_list *inherited, const struct note *first,
                                        struct heap_repair *result, struct notes *obstacle)
{
    const struct placement *placements = heap->placements.items;
    struct heap_repair loose;

    if (!lay_out(planner, heap, items, &(inheritance_list){0}, &loose, obstacle))
        return false;
    ARRAY_EACH (pair, inherited) {
        const struct placement *old = &placements[pair->predecessor], *new = &placements[pair->successor];
        if (loose.offsets[pair->successor] - loose.offsets[pair->predecessor] == new->offset - old->offset)
            continue;
        if (!planner->options->splits_aliases) {
            free(loose.offsets);
            return add_obstacle(obstacle, OBSTACLE_INHERITED_CONTENTS, field_note(first),
                                field_text(capture_placement_label(planner->capture, new).text),
                                field_text(capture_placement_label(planner->capture, old).text));
        }
        array_add(&planner->repair->losses, (struct lost_contents){heap, old, new});
    }
    *result = loose;
    return true;
}

static void repair_heap(struct planner *planner, const struct heap *heap, struct heap_repair *result)
{
    struct repair *repair = planner->repair;
    struct item *items = make_items(planner, heap);
    inheritance_list inherited = inheritance_find(items, heap->placements.count);
    struct notes first = {0};
    bool ok = lay_out(planner, heap, items, &inherited, result, &first);

    if (!ok && inherited.count)
        ok = lay_out_without_inheritance(planner, heap, items, &inherited, first.items, result, &repair->obstacles);
    else
        notes_add_all(&repair->obstacles, &first);
    notes_free(&first);
    array_free(&inherited);
    free(items);

    if (!ok) {
        ARRAY_EACH (placement, &heap->placements)
            planner->is_unrepaired[placement->description] = true;
        return;
    }
    repair->heaps_changed++;
    for (size_t i = 0; i < heap->placements.count; i++) {
        const struct placement *placement = &heap->placements.items[i];
        *(placement->is_tile ? &repair->tiles_moved : &repair->resources_moved) +=
            result->offsets[i] != placement->offset;
    }
}

/* Without --source a later check would take aliases for faults, so what the source told is kept too. */
static bool source_told_more(const struct planner *planner)
{
    struct captured_size *unaided = sizes_captured(planner->capture, NULL);
    bool more = false;

    for (size_t i = 0; i < planner->capture->descriptions.count; i++)
        more |= planner->capture->descriptions.items[i].placed && !planner->is_unrepaired[i] &&
                planner->captured[i].size > unaided[i].size;
    free(unaided);
    return more;
}

static void summarise(struct planner *planner)
{
    const struct capture *capture = planner->capture;
    struct repair *repair = planner->repair;
    uint64_t *sizes = xcalloc(capture->heaps.count, sizeof(*sizes));

    for (size_t i = 0; i < capture->heaps.count; i++)
        sizes[i] = repair->heaps[i].size;
    repair->peak_before = capture_peak_heap_bytes(capture, NULL);
    repair->peak_after = capture_peak_heap_bytes(capture, sizes);
    free(sizes);

    repair->changes_file = repair->heaps_changed || source_told_more(planner);
    for (size_t i = 0; repair->changes_file && i < capture->descriptions.count; i++) {
        const struct description *description = &capture->descriptions.items[i];
        if (description->placed && !planner->is_unrepaired[i] && planner->reserved[i].size <= HEAP_SIZE_LIMIT)
            array_add(&repair->reserved, (struct profile_row){description->desc, planner->reserved[i]});
    }
}

void repair_plan(struct repair *repair, const struct capture *capture, const struct repair_options *options)
{
    size_t descriptions = capture->descriptions.count;
    struct planner planner = {
        .repair = repair,
        .capture = capture,
        .options = options,
        .fit_steps = FIT_STEPS + FIT_STEPS_PER_RESOURCE * (int64_t)capture->resource_count,
        .captured = sizes_captured(capture, options->source),
        .reserved = xcalloc(descriptions, sizeof(struct footprint)),
        .largest = xcalloc(descriptions, sizeof(uint64_t)),
        .heap_is_faulty = xcalloc(capture->heaps.count, sizeof(bool)),
        .is_unrepaired = xcalloc(descriptions, sizeof(bool)),
    };

    *repair = (struct repair){.heaps = xcalloc(capture->heaps.count, sizeof(struct heap_repair))};
    find_reserved_sizes(&planner);
    for (size_t i = 0; i < capture->heaps.count; i++) {
        const struct heap *heap = &capture->heaps.items[i];
        repair->heaps[i] = (struct heap_repair){heap->size, heap->alignment, NULL};
        if (planner.heap_is_faulty[i])
            repair_heap(&planner, heap, &repair->heaps[i]);
    }
    summarise(&planner);

    free(planner.is_unrepaired);
    free(planner.heap_is_faulty);
    free(planner.largest);
    free(planner.reserved);
    free(planner.captured);
}

void repair_free(struct repair *repair, const struct capture *capture)
{
    for (size_t i = 0; repair->heaps && i < capture->heaps.count; i++)
        free(repair->heaps[i].offsets);
    free(repair->heaps);
    array_free(&repair->reserved);
    array_free(&repair->losses);
    notes_free(&repair->obstacles);
    ARRAY_EACH (check, &repair->checks)
        check_free(check);
    array_free(&repair->checks);
}
