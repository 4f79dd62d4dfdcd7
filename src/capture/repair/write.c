/* Copies a capture, changing the few blocks that a repair touches. They are stored plain, which the replayer accepts
 * in any file, so the result does not depend on a compressor's version. */
#include "capture/repair/repair.h"

#include "base/progress.h"
#include "base/text.h"
#include "capture/gfxr/annotation.h"
#include "capture/gfxr/parameters.h"

#define COPY_STEP (16 * MIB)
#define SHORT_STRETCH (4 * KIB)

/* A patch is a `struct keyed`: the block's place in the file, and then the heap and one of these or a placement. */
#define PATCH_HEAP UINT32_MAX
#define PATCH_TILES (UINT32_MAX - 1)

struct writer {
    const struct repair *repair;
    const struct capture *capture;
    struct output *output;
    struct error *err;
    struct reader reader;
    ARRAY(struct keyed) patches;
    struct map moved_tiles; /* heap and old tile -> new tile + 1 */
    struct buffer block;
    uint64_t copied, report_at; /* of the input */
    struct progress progress;
};

static void list_patches(struct writer *writer, uint64_t index)
{
    const struct heap *heap = &writer->capture->heaps.items[index];
    const struct heap_repair *repair = &writer->repair->heaps[index];
    size_t tiles_before = writer->moved_tiles.count;

    if (repair->size != heap->size || repair->alignment != heap->alignment)
        array_add(&writer->patches, (struct keyed){heap->block, index << 32 | PATCH_HEAP});
    for (size_t i = 0; repair->offsets && i < heap->placements.count; i++) {
        const struct placement *placement = &heap->placements.items[i];
        if (repair->offsets[i] == placement->offset)
            continue;
        if (placement->is_tile)
            map_put(&writer->moved_tiles, index, placement->offset / TILE_SIZE, repair->offsets[i] / TILE_SIZE + 1);
        else
            array_add(&writer->patches, (struct keyed){placement->block, index << 32 | i});
    }
    for (size_t i = 0; writer->moved_tiles.count > tiles_before && i < heap->tile_calls.count; i++)
        array_add(&writer->patches, (struct keyed){heap->tile_calls.items[i], index << 32 | PATCH_TILES});
}

/* A short stretch is not worth a system call of its own. */
static bool copy_stretch(struct writer *writer, size_t size)
{
    struct cursor bytes;

    if (size >= SHORT_STRETCH)
        return output_copy(writer->output, &writer->reader.input, writer->copied, size, writer->err);
    return reader_bytes(&writer->reader, writer->copied, size, &bytes, writer->err) &&
           output_write(writer->output, bytes.data, size, writer->err);
}

static bool copy_until(struct writer *writer, uint64_t end)
{
    for (size_t size; (size = min_u64(end - writer->copied, COPY_STEP)); writer->copied += size) {
        if (!copy_stretch(writer, size))
            return false;
        if (writer->copied >= writer->report_at) {
            progress_update(&writer->progress, writer->copied);
            writer->report_at = writer->copied + COPY_STEP;
        }
    }
    return true;
}

static bool move_tiles(struct writer *writer, uint32_t heap, struct cursor parameters)
{
    struct tile_update update = parameter_tile_update(&parameters);

    for (uint32_t i = 0; i < update.range_count && !parameters.overrun; i++) {
        uint8_t *start = (uint8_t *)cursor_bytes(&update.starts, 4); /* in the writer's own copy */
        uint64_t moved = map_get(&writer->moved_tiles, heap, start ? load_u32(start) : 0);
        if (!tile_range_maps(&update, cursor_u32(&update.flags)) || !moved)
            continue;
        if (!start)
            return error_set(writer->err, "a tile mapping gives no heap offset, so its tiles cannot be moved");
        memcpy(start, &(uint32_t){moved - 1}, 4);
    }
    return true;
}

static bool change_fields(struct writer *writer, uint64_t patch, char *parameters, size_t size)
{
    uint32_t heap = patch >> 32, what = (uint32_t)patch;
    const struct heap_repair *repair = &writer->repair->heaps[heap];

    if (size < HEAP_ALIGNMENT_AT + 8)
        return error_set(writer->err, "%s changed while it was being repaired", writer->capture->path);
    if (what == PATCH_TILES)
        return move_tiles(writer, heap, cursor_over(parameters, size));
    if (what != PATCH_HEAP) {
        memcpy(parameters + PLACEMENT_OFFSET_AT, &repair->offsets[what], 8);
        return true;
    }
    memcpy(parameters + HEAP_SIZE_AT, &repair->size, 8);
    if (repair->alignment != writer->capture->heaps.items[heap].alignment)
        memcpy(parameters + HEAP_ALIGNMENT_AT, &repair->alignment, 8);
    return true;
}

static bool write_patched(struct writer *writer, struct keyed patch)
{
    struct buffer *out = &writer->block;
    struct cursor parameters;
    struct block block;

    writer->reader.next = patch.key;
    if (!reader_next(&writer->reader, NULL, &block, writer->err) || block.type != BLOCK_METHOD)
        return !error_is_set(writer->err) &&
               error_set(writer->err, "%s changed while it was being repaired", writer->capture->path);
    if (!reader_parameters(&writer->reader, &block, &parameters, writer->err))
        return false;
    writer->copied = block.end;

    out->count = 0;
    buffer_add_u64(out, METHOD_HEADER_SIZE + parameters.size);
    buffer_add_u32(out, BLOCK_METHOD);
    buffer_add_u32(out, block.id);
    buffer_add_u64(out, block.object);
    buffer_add_u64(out, block.thread);
    buffer_add(out, parameters.data, parameters.size);
    return change_fields(writer, patch.index, out->items + out->count - parameters.size, parameters.size) &&
           output_write(writer->output, out->items, out->count, writer->err);
}

static bool make_annotation(const struct writer *writer, struct buffer *out)
{
    size_t count = writer->repair->reserved.count,
           length = annotation_encode_repair(out, writer->repair->reserved.items, count);

    if (writer->capture->annotation_bytes + length > ANNOTATION_TEXT_LIMIT)
        return error_set(writer->err, "%s places %s distinct descriptions, whose annotation would pass the limit of %s",
                         writer->capture->path, text_count(count).text, text_bytes(ANNOTATION_TEXT_LIMIT).text);
    return true;
}

static bool write_all(struct writer *writer, const struct buffer *annotation)
{
    enum {
        PATCH_GROWTH = 256
    }; /* at most, for a placement that is no longer compressed */
    const struct capture *capture = writer->capture;

    if (writer->reader.input.size != capture->file_size)
        return error_set(writer->err, "%s changed while it was being repaired: is the game still running?",
                         capture->path);
    if (!output_require_space(
            writer->output, capture->file_size + writer->patches.count * PATCH_GROWTH + annotation->count, writer->err))
        return false;
    ARRAY_EACH (patch, &writer->patches) {
        if (!copy_until(writer, patch->key) || !write_patched(writer, *patch))
            return false;
    }

    /* At the end, the annotation leaves every block its index. It takes the place of a partial last block. */
    return copy_until(writer, annotation->count ? capture->whole_size : capture->file_size) &&
           output_write(writer->output, annotation->items, annotation->count, writer->err);
}

bool repair_write(const struct repair *repair, const struct capture *capture, const struct buffer *blocks,
                  struct output *output, struct error *err)
{
    struct writer writer = {repair, capture, output, err, .progress = {.verb = "writing", .total = capture->file_size}};
    struct buffer annotation = {0};

    for (size_t i = 0; i < capture->heaps.count; i++)
        list_patches(&writer, i);
    sort_keyed(writer.patches.items, writer.patches.count);

    bool ok = !repair->changes_file || make_annotation(&writer, &annotation);
    if (blocks)
        buffer_add(&annotation, blocks->items, blocks->count);
    ok = ok && reader_open(&writer.reader, capture->path, err) && write_all(&writer, &annotation);
    progress_end(&writer.progress);
    reader_close(&writer.reader);
    array_free(&annotation);
    array_free(&writer.block);
    array_free(&writer.patches);
    map_free(&writer.moved_tiles);
    return ok;
}

bool repair_require_replaceable(const char *path, const struct capture *capture, struct error *err)
{
    struct error ignored = {0};
    struct capture earlier;

    if (!file_size(path))
        return true;
    bool is_own =
        capture_scan(&earlier, path, &ignored) &&
        (earlier.is_repair || (earlier.identity == capture->identity && earlier.file_size == capture->file_size));
    capture_free(&earlier);
    return is_own || output_refuse_foreign(path, "an earlier repair", err);
}
