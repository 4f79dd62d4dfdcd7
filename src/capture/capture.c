#include "capture/capture.h"

#include "layout/describe.h"

struct memory_peak capture_memory_peak(const struct capture *capture, const uint64_t *heap_sizes,
                                       const uint64_t *committed_sizes, uint64_t limit)
{
    size_t count = capture->allocations.count;
    uint64_t *freed_before = xcalloc(count, sizeof(*freed_before)), alive = 0;
    struct memory_peak peak = {.first_over = NEVER};

    for (size_t i = 0; i < count; i++) {
        const struct allocation *allocation = &capture->allocations.items[i];
        uint64_t size = 0;
        if (allocation->is_heap)
            size = heap_sizes ? heap_sizes[allocation->index] : capture->heaps.items[allocation->index].size;
        else if (committed_sizes)
            size = committed_sizes[allocation->index];

        alive += size - freed_before[i];
        if (alive > limit && peak.bytes <= limit)
            peak.first_over = allocation->frame;
        peak.bytes = max_u64(peak.bytes, alive);
        if (allocation->released < count)
            freed_before[allocation->released] += size;
    }
    free(freed_before);
    return peak;
}

struct label capture_placement_label(const struct capture *capture, const struct placement *placement)
{
    const char *name = capture_text(capture, placement->name);
    struct desc_text desc = resource_describe(&capture->descriptions.items[placement->description].desc);
    struct label label;

    if (placement->is_tile)
        snprintf(label.text, sizeof(label.text), "a tile of resource %" PRIu64, placement->object);
    else if (*name)
        snprintf(label.text, sizeof(label.text), "\"%.200s\" (%s)", name, desc.text);
    else
        snprintf(label.text, sizeof(label.text), "resource %" PRIu64 " (%s)", placement->object, desc.text);
    return label;
}

struct label capture_heap_label(const struct capture *capture, const struct heap *heap)
{
    struct label label;

    if (heap->name)
        snprintf(label.text, sizeof(label.text), "heap \"%.200s\"", capture_text(capture, heap->name));
    else
        snprintf(label.text, sizeof(label.text), "heap %" PRIu64, heap->object);
    return label;
}

void capture_free(struct capture *capture)
{
    ARRAY_EACH (heap, &capture->heaps) {
        array_free(&heap->placements);
        array_free(&heap->tile_calls);
    }
    array_free(&capture->heaps);
    array_free(&capture->descriptions);
    array_free(&capture->allocations);
    array_free(&capture->creations);
    profile_free(&capture->source);
    profile_free(&capture->repaired_for);
    intern_free(&capture->strings);
    *capture = (struct capture){0};
}
