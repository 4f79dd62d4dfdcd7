#include "capture/capture.h"

#include "layout/describe.h"

uint64_t capture_peak_bytes(const struct capture *capture, const uint64_t *heap_sizes)
{
    size_t count = capture->heaps.count;
    uint64_t *freed_before = xcalloc(count, sizeof(*freed_before)), alive = 0, peak = 0;

    for (size_t i = 0; i < count; i++) {
        const struct heap *heap = &capture->heaps.items[i];
        uint64_t size = heap_sizes ? heap_sizes[i] : heap->size;
        alive += size - freed_before[i];
        peak = max_u64(peak, alive);
        if (heap->released < count)
            freed_before[heap->released] += size;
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
    array_free(&capture->creations);
    profile_free(&capture->repaired_for);
    intern_free(&capture->strings);
    *capture = (struct capture){0};
}
