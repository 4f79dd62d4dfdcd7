/* When a heap or a resource ends: at the last Release of any of its interfaces. */
#include "capture/scan/scan.h"

static uint32_t *holders_of(struct scan *scan, struct object object)
{
    switch (object.kind) {
    case OBJECT_HEAP:
        return &scan_heap_allocation(scan, object.heap)->holders;
    case OBJECT_COMMITTED:
        return &scan->capture->allocations.items[object.index].holders;
    case OBJECT_PLACED:
        return &scan_placement(scan, object)->holders;
    case OBJECT_RESERVED:
        return &scan->reserved.items[object.index].holders;
    default:
        return NULL;
    }
}

/* An unrelated interface gets a number of its own, and keeps the object alive until its own count is 0. */
void scan_query_interface(struct scan *scan, struct cursor *in)
{
    const struct object *found = objects_find(&scan->objects, scan->block.object);
    const struct object *known = objects_find(&scan->objects, scan->created);

    (void)in;
    if (!found || (known && !known->released))
        return;
    struct object object = *found;
    uint32_t *holders = holders_of(scan, object);
    if (holders && !*holders)
        return;
    if (holders)
        ++*holders;
    object.released = false;
    objects_set(&scan->objects, scan->created, object);
}

void scan_release(struct scan *scan, struct cursor *in)
{
    uint32_t references = cursor_u32(in);
    struct object *object = references ? NULL : objects_find(&scan->objects, scan->block.object);

    scan_release_interface(scan, references);
    if (!object || object->released)
        return;
    object->released = true;
    if (object->kind == OBJECT_HEAP)
        scan_release_allocation(scan, scan_heap_allocation(scan, object->heap));
    else if (object->kind == OBJECT_COMMITTED)
        scan_release_allocation(scan, &scan->capture->allocations.items[object->index]);
    else if (object->kind == OBJECT_PLACED)
        scan_release_placement(scan, *object);
    else if (object->kind == OBJECT_RESERVED && !--scan->reserved.items[object->index].holders)
        scan_unmap_all(scan, &scan->reserved.items[object->index]);
}
