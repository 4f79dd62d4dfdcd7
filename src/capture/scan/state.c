/* What the readers of all calls share. */
#include "capture/scan/scan.h"

#include "base/text.h"

bool scan_require_size(struct scan *scan, uint64_t size, const char *what)
{
    if (size > HEAP_SIZE_LIMIT)
        return error_at(scan->err, scan->block.offset, "%s is damaged: it has %s of %s, and the limit is %s",
                        scan->capture->path, what, text_bytes(size).text, text_bytes(HEAP_SIZE_LIMIT).text);
    return true;
}

bool scan_take_steps(struct scan *scan, uint64_t count)
{
    if (count > scan->step_limit - scan->steps)
        return error_at(scan->err, scan->block.offset,
                        "%s maps too many tiles, or places too many kinds of texture: reading it would take over %s "
                        "steps, which is the limit. Capture fewer frames",
                        scan->capture->path, text_count(scan->step_limit).text);
    scan->steps += count;
    return true;
}

void scan_hazard(struct scan *scan, enum hazard hazard, uint64_t detail)
{
    struct sighting *sighting = &scan->capture->hazards[hazard];

    if (!sighting->count++)
        *sighting = (struct sighting){1, scan->call ? scan->call->name : NULL, scan->frame, detail};
}

uint32_t scan_description(struct scan *scan, const struct resource_desc *desc)
{
    uint32_t index = intern_add(&scan->descs, desc, sizeof(*desc)) - 1;

    if (index == scan->capture->descriptions.count)
        array_add(&scan->capture->descriptions, (struct description){.desc = *desc});
    return index;
}
