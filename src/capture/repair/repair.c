#include "capture/repair/repair.h"

#include "base/text.h"
#include "capture/check.h"
#include "capture/notes.h"
#include "capture/repair/pack.h"
#include "layout/describe.h"

struct planner {
    struct repair *repair;
    const struct capture *capture;
    const struct repair_options *options;
    struct captured_size *captured;
    struct footprint *reserved; /* for each description: enough for every target, and for the capturing driver */
    uint64_t *largest;          /* for each description: its size on any known driver */
    struct effort effort;
    bool *heap_is_faulty;
    bool *is_unrepaired; /* for each description: it is placed in a heap that could not be repaired */
};

static void add_refusals(struct planner *planner, const struct check *check)
{
    const struct capture *capture = planner->capture;

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        const struct description *description = &capture->descriptions.items[i];
        if (check->needs[i].answer == TARGET_REFUSED && (description->placed || description->created))
            words_take(&planner->repair->obstacles,
                       xformat("%s refuses this resource, and no layout changes that: %s", check->target->name,
                               resource_describe(&description->desc).text));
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
    notes_on_target(&planner->repair->notes, &check);
    check_free(&check);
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

static struct item *make_items(const struct planner *planner, const struct heap *heap)
{
    size_t count = heap->placements.count;
    struct item *items = xcalloc(count, sizeof(*items));
    struct map tile_ends = {0};

    for (size_t i = count; i--;) {
        const struct placement *placement = &heap->placements.items[i];
        uint32_t d = placement->description, released = min_u64(placement->released, count);
        const struct resource_desc *desc = &planner->capture->descriptions.items[d].desc;
        bool known = planner->captured[d].alignment;

        items[i] = (struct item){
            .old_offset = placement->offset,
            .size = {planner->captured[d].size, planner->reserved[d].size, planner->largest[d]},
            .alignment =
                max_u64(planner->reserved[d].alignment, known ? 1 : likely_alignment(desc, heap, placement->offset)),
            .released = released,
            .held = released,
            .description = d,
            .kind = placement->is_tile                   ? ITEM_TILE
                    : desc->dimension == RESOURCE_BUFFER ? ITEM_BUFFER
                                                         : ITEM_TEXTURE,
            .follows_tile = placement->follows_tile,
            .keeps_gap = !known && planner->largest[d] > planner->reserved[d].size,
        };
        if (placement->is_tile) {
            items[i].held = max_u64(released, map_get(&tile_ends, placement->offset, 0));
            map_put(&tile_ends, placement->offset, 0, items[i].held);
        }
    }
    map_free(&tile_ends);
    return items;
}

/* Why the heap cannot take this packing, for free(); or NULL. */
static char *find_obstacle(const struct planner *planner, const struct heap *heap, const struct packing *packing,
                           const struct heap_repair *wanted)
{
    const struct repair_options *options = planner->options;
    struct label name = capture_heap_label(planner->capture, heap), culprit = {0};
    uint64_t limit = options->heap_limit              ? options->heap_limit
                     : heap->size > HEAP_GROWTH_LIMIT ? HEAP_SIZE_LIMIT
                                                      : HEAP_GROWTH_LIMIT;
    bool changes = wanted->size > heap->size || wanted->alignment > heap->alignment;

    if (packing->outcome != PACK_FAITHFUL)
        culprit = capture_placement_label(planner->capture, &heap->placements.items[packing->culprit]);
    if (heap->origin == HEAP_MISSING)
        return xformat("%s is used but never created before, so its size cannot be changed", name.text);
    if (packing->outcome == PACK_EXHAUSTED)
        return xformat("%s: no layout of its %s placements and tiles was found within the limit on work", name.text,
                       text_count(heap->placements.count).text);
    if (packing->outcome == PACK_IMPOSSIBLE)
        return xformat("%s: %s shares data with a buffer, at a distance that the target's alignment forbids", name.text,
                       culprit.text);
    if (heap->origin == HEAP_EXTERNAL && changes)
        return xformat("%s is an external heap, whose memory belongs to the game or to another process. It cannot grow "
                       "to the %s bytes, aligned to %s, that it needs",
                       name.text, text_count(wanted->size).text, text_bytes(wanted->alignment).text);
    if (wanted->alignment > max_u64(heap->alignment, ALIGNMENT_MSAA))
        return xformat("%s would need an alignment of %s, and Direct3D's limit is 4 MiB", name.text,
                       text_bytes(wanted->alignment).text);
    if (wanted->size > max_u64(heap->size, limit))
        return xformat("%s would grow from %s to %s bytes, past the limit of %s. Name a closer target, or raise "
                       "--max-heap if the driver allows more",
                       name.text, text_count(heap->size).text, text_count(wanted->size).text, text_count(limit).text);
    if (packing->outcome == PACK_SPLITS_ALIAS && !options->splits_aliases)
        return xformat("%s: %s has no room unless it stops aliasing what it overlaps. Such aliases save memory and "
                       "share no data, so --split-aliases allows that",
                       name.text, culprit.text);
    return NULL;
}

static void accept_packing(struct planner *planner, const struct heap *heap, const struct packing *packing)
{
    struct repair *repair = planner->repair;
    struct label name = capture_heap_label(planner->capture, heap);

    repair->heaps_changed++;
    for (size_t i = 0; i < heap->placements.count; i++) {
        const struct placement *placement = &heap->placements.items[i];
        *(placement->is_tile ? &repair->tiles_moved : &repair->resources_moved) +=
            packing->offsets[i] != placement->offset;
    }
    if (packing->outcome == PACK_SPLITS_ALIAS)
        words_take(&repair->notes,
                   xformat("In %s, aliases were split, %s among them.", name.text,
                           capture_placement_label(planner->capture, &heap->placements.items[packing->culprit]).text));
    if (packing->parts_heirs)
        words_take(&repair->notes, xformat("In %s, a resource may no longer lie exactly where a released one lay. That "
                                           "matters only if the game reads what the released one left behind.",
                                           name.text));
}

static void repair_heap(struct planner *planner, const struct heap *heap, struct heap_repair *result)
{
    struct item *items = make_items(planner, heap);
    struct packing packing = pack_items(items, heap->placements.count, heap->size, &planner->effort);
    struct heap_repair wanted = {heap->size, heap->alignment, packing.offsets};

    if (packing.end > heap->size)
        wanted.size = round_up(packing.end, ALIGNMENT_DEFAULT);
    for (size_t i = 0; i < heap->placements.count; i++) {
        if (items[i].alignment > wanted.alignment)
            wanted.alignment = max_u64(items[i].alignment,
                                       items[i].alignment > ALIGNMENT_DEFAULT ? ALIGNMENT_MSAA : ALIGNMENT_DEFAULT);
    }
    free(items);

    char *obstacle = find_obstacle(planner, heap, &packing, &wanted);
    if (!obstacle) {
        accept_packing(planner, heap, &packing);
        *result = wanted;
        return;
    }
    words_take(&planner->repair->obstacles, obstacle);
    ARRAY_EACH (placement, &heap->placements)
        planner->is_unrepaired[placement->description] = true;
    free(packing.offsets);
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
    repair->peak_before = capture_peak_bytes(capture, NULL);
    repair->peak_after = capture_peak_bytes(capture, sizes);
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
        .effort = {(int64_t)capture->effort, (int64_t)capture->effort},
        .captured = sizes_captured(capture, options->source),
        .reserved = xcalloc(descriptions, sizeof(struct footprint)),
        .largest = xcalloc(descriptions, sizeof(uint64_t)),
        .heap_is_faulty = xcalloc(capture->heaps.count, sizeof(bool)),
        .is_unrepaired = xcalloc(descriptions, sizeof(bool)),
    };

    *repair = (struct repair){.heaps = xcalloc(capture->heaps.count, sizeof(struct heap_repair))};
    notes_on_sizes(&repair->notes, capture, planner.captured);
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
    words_free(&repair->obstacles);
    words_free(&repair->notes);
}
