/* The queues and command lists that a recording names. */
#include "import/dxp/reader.h"

const char *dxp_queue_kind_name(uint32_t kind)
{
    switch (kind) {
    case DXP_QUEUE_DIRECT:
        return "direct queue";
    case DXP_QUEUE_COMPUTE:
        return "compute queue";
    case DXP_QUEUE_COPY:
        return "copy queue";
    case DXP_QUEUE_VULKAN:
        return "Vulkan queue";
    case DXP_QUEUE_D3D9:
        return "Direct3D 9 device";
    default:
        return "queue";
    }
}

struct queue *dxp_queue(struct dxp_reader *reader, uint64_t object)
{
    uint32_t id = map_get(&reader->queue_ids, object, 0);

    if (!id) {
        array_add(&reader->queues, (struct queue){.object = object,
                                                  .kind = UINT32_MAX,
                                                  .free_at = -TIME_LIMIT,
                                                  .work_end = -TIME_LIMIT,
                                                  .joiner.last_end = -TIME_LIMIT});
        map_put(&reader->queue_ids, object, 0, id = reader->queues.count);
    }
    return &reader->queues.items[id - 1];
}

struct list_recording *dxp_list(struct dxp_reader *reader, uint64_t recording)
{
    uint32_t id = map_get(&reader->list_ids, recording, 0);

    if (!id) {
        array_add(&reader->lists, (struct list_recording){0});
        map_put(&reader->list_ids, recording, 0, id = reader->lists.count);
    }
    return &reader->lists.items[id - 1];
}
