/* Refuses a capture that would take too much memory or time. docs/portable-captures.md lists the limits. */
#include "capture/scan/scan.h"

#include "base/text.h"

/* The most that one record costs until its repair is written, and what is needed besides. */
#define RECORD_BYTES 400
#define OTHER_BYTES (256 * MIB)

#define TILE_CALLS_PER_RECORD 4
#define RECORDS_PER_TEXTURE 128 /* for the time that the size models take */

struct allowance scan_allowance(const struct scan *scan)
{
    return allowance_for(scan->head_start, scan->reader.next - scan->reader.weightless);
}

bool scan_require_size(struct scan *scan, uint64_t size, const char *what)
{
    if (size > HEAP_SIZE_LIMIT)
        return error_at(scan->err, scan->block.offset, "%s is damaged: it has %s of %s, and the limit is %s",
                        scan->capture->path, what, text_bytes(size).text, text_bytes(HEAP_SIZE_LIMIT).text);
    return true;
}

static uint64_t count_records(const struct scan *scan)
{
    const struct capture *capture = scan->capture;

    return capture->resource_count + capture->tile_count + capture->allocations.count + scan->interfaces.count +
           capture->descriptions.count + capture->creations.count + capture->strings.strings.count +
           2 * scan->reserved.count + scan->objects.pages.count + scan->external_memory.count +
           scan->address_signatures.count + scan->tiles.pages.count + scan->mapping_pages +
           scan->tile_calls / TILE_CALLS_PER_RECORD;
}

bool scan_require_room(struct scan *scan)
{
    const char *path = scan->capture->path;
    uint64_t records = count_records(scan);

    if (records + scan->texture_kinds * RECORDS_PER_TEXTURE > scan_allowance(scan).records)
        return error_at(
            scan->err, scan->block.offset,
            "%s is damaged, or has too many tiles or descriptions for its length: %s tiles placed, and %s descriptions",
            path, text_count(scan->capture->tile_count).text, text_count(scan->capture->descriptions.count).text);
    if (records * RECORD_BYTES > scan->memory_limit - min_u64(scan->memory_limit / 2, OTHER_BYTES))
        return error_at(scan->err, scan->block.offset,
                        "%s has more than %s placements, heaps and descriptions, which is the limit for the %s that "
                        "this process may use: raise `ulimit -v`",
                        path, text_count(records - 1).text, text_bytes(scan->memory_limit).text);
    return true;
}

bool scan_take_steps(struct scan *scan, uint64_t count)
{
    uint64_t limit = scan_allowance(scan).steps;

    scan->steps += count;
    if (scan->steps > limit)
        return error_at(
            scan->err, scan->block.offset,
            "%s is damaged, or its calls name too many tiles or descriptions: the limit at this length is %s",
            scan->capture->path, text_count(limit).text);
    return true;
}

bool scan_require_modest_expansion(struct scan *scan)
{
    uint64_t limit = scan_allowance(scan).expanded;

    if (scan->reader.overexpanded > limit)
        return error_at(scan->err, scan->block.offset,
                        "%s is damaged, or its calls expand too far: the limit at this length is %s",
                        scan->capture->path, text_bytes(limit).text);
    return true;
}
