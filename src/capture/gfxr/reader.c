#include "capture/gfxr/reader.h"

#include "base/text.h"

#define FILE_HEADER_SIZE 16
#define OPTION_LIMIT 64
#define OPTION_COMPRESSION 1
#define NEWEST_MINOR_VERSION 1
#define MARKER_SIZE_LIMIT KIB

bool reader_bytes(struct reader *reader, uint64_t offset, size_t size, struct cursor *bytes, struct error *err)
{
    return window_bytes(&reader->window, &reader->input, offset, size, bytes, err);
}

static bool read_file_header(struct reader *reader, struct error *err)
{
    static const enum codec codecs[] = {CODEC_NONE, CODEC_LZ4, CODEC_ZLIB, CODEC_ZSTD};
    const char *path = reader->input.path;
    struct cursor in;

    if (!reader->input.size)
        return error_set(err, "%s is empty", path);
    if (!reader_bytes(reader, 0, min_u64(reader->input.size, FILE_HEADER_SIZE + 8 * OPTION_LIMIT), &in, err))
        return false;
    if (!file_require_unpacked(path, in.data, in.size, err))
        return false;
    if (cursor_u32(&in) != load_u32("GFXR"))
        return error_set(err, "%s is not a GFXReconstruct capture: it does not start with \"GFXR\"", path);

    uint32_t major = cursor_u32(&in), minor = cursor_u32(&in), options = cursor_u32(&in), codec = 0;
    if (major || minor > NEWEST_MINOR_VERSION)
        return error_set(err, "%s has file version %u.%u, and this dxparity reads up to 0.%d", path, major, minor,
                         NEWEST_MINOR_VERSION);
    if (options > OPTION_LIMIT)
        return error_set(err, "%s is damaged: its header claims %u options", path, options);
    while (options--) {
        uint32_t key = cursor_u32(&in), value = cursor_u32(&in);
        codec = key == OPTION_COMPRESSION ? value : codec;
    }
    if (in.overrun)
        return error_set(err, "%s is cut short inside its header", path);
    if (codec >= COUNT_OF(codecs))
        return error_set(err, "%s uses compression %u, which is none of LZ4, zlib and zstd", path, codec);

    reader->codec = codecs[codec];
    reader->counts_presents = !minor;
    reader->next = in.offset;
    return true;
}

bool reader_open(struct reader *reader, const char *path, struct error *err)
{
    *reader = (struct reader){0};
    if (input_open(&reader->input, path, err) && read_file_header(reader, err))
        return true;
    reader_close(reader);
    return false;
}

/* Nearly all of a capture goes through this loop. It stops at anything unusual, and near the window's end. */
static void skip_ignored_calls(struct reader *reader, const struct call_filter *filter)
{
    enum {
        SMALL = 512,
        AHEAD = 2048,
        MARGIN = 2 * (BLOCK_HEADER_SIZE + METHOD_HEADER_SIZE) + SMALL
    };

    /* The type and the call lie side by side, so one comparison finds a method call that has a slot. */
    const uint64_t variable = BLOCK_COMPRESSED | (uint64_t)CALL_SLOT_BITS << 32;
    const uint64_t method = BLOCK_METHOD | (uint64_t)CALL_FIRST_SLOTTED << 32;
    const uint64_t *bits = filter->object_bits, limit = filter->object_limit;

    if (reader->next < reader->window.start || reader->next - reader->window.start + MARGIN > reader->window.size)
        return;
    const char *start = reader->window.data, *last = start + reader->window.size - MARGIN;
    const char *at = start + (reader->next - reader->window.start);

    while (at <= last) {
        uint64_t size = load_u64(at), kind = load_u64(at + 8), object = load_u64(at + 16);
        __builtin_prefetch((const char *)((uintptr_t)at + AHEAD));
        if ((kind & ~variable) != method || !filter->ignored[call_slot(kind >> 32)] || object >= limit ||
            !(bits[object / 64] >> object % 64 & 1) || size - METHOD_HEADER_SIZE > SMALL)
            break;
        at += BLOCK_HEADER_SIZE + size;
    }
    reader->next = reader->window.start + (at - start);
}

/* A size that runs past the file's end is a killed game's, unless no block of that type could have it. */
static uint64_t size_limit(uint32_t type, uint64_t left)
{
    switch (type) {
    case BLOCK_FRAME_MARKER:
    case BLOCK_STATE_MARKER:
        return MARKER_SIZE_LIMIT;
    case BLOCK_FUNCTION:
    case BLOCK_METHOD:
    case BLOCK_ANNOTATION:
        return CALL_SIZE_LIMIT;
    case BLOCK_METADATA:
        return BLOCK_SIZE_LIMIT;
    default:
        return left;
    }
}

bool reader_next(struct reader *reader, const struct call_filter *filter, struct block *block, struct error *err)
{
    const char *path = reader->input.path;
    struct cursor in;

    if (filter)
        skip_ignored_calls(reader, filter);
    uint64_t offset = reader->next, left = reader->input.size - offset;
    if (left < BLOCK_HEADER_SIZE ||
        !reader_bytes(reader, offset, min_u64(left, BLOCK_HEADER_SIZE + METHOD_HEADER_SIZE), &in, err))
        return false;

    uint64_t size = cursor_u64(&in);
    uint32_t type = cursor_u32(&in);
    *block = (struct block){.offset = offset, .type = type & ~BLOCK_COMPRESSED, .compressed = type & BLOCK_COMPRESSED};
    left -= BLOCK_HEADER_SIZE;
    if (!block->type)
        return error_at(err, offset, "%s is damaged: there are zeros where a block should start", path);
    if (size > size_limit(block->type, left))
        return error_at(err, offset, "%s is damaged: a block of type %u claims %s bytes", path, block->type,
                        text_count(size).text);
    if (size > left)
        return false;

    in.size = min_u64(in.size, BLOCK_HEADER_SIZE + size);
    if (block->type <= BLOCK_METHOD)
        block->id = cursor_u32(&in);
    if (block->type == BLOCK_METHOD)
        block->object = cursor_u64(&in);
    if (block->type == BLOCK_METHOD || block->type == BLOCK_FUNCTION)
        block->thread = cursor_u64(&in);
    if (in.overrun)
        return error_at(err, offset, "%s is damaged: a block of %" PRIu64 " bytes is too short for its type", path,
                        size);
    block->body = offset + in.offset;
    block->end = reader->next = offset + BLOCK_HEADER_SIZE + size;
    return true;
}

static bool require_readable(const struct reader *reader, const struct block *block, uint64_t size, struct error *err)
{
    if (size > PARAMETERS_LIMIT)
        return error_at(err, block->offset, "%s is damaged, or has a call with %s of parameters: the limit is %s",
                        reader->input.path, text_bytes(size).text, text_bytes(PARAMETERS_LIMIT).text);
    return true;
}

bool reader_parameters(struct reader *reader, const struct block *block, struct cursor *parameters, struct error *err)
{
    uint64_t stored = block->end - block->body;

    if (!require_readable(reader, block, stored, err) || !reader_bytes(reader, block->body, stored, parameters, err))
        return false;
    if (!block->compressed)
        return true;

    uint64_t size = cursor_u64(parameters);
    struct cursor packed = cursor_take(parameters, cursor_left(parameters));
    if (packed.size && size <= decompress_limit(reader->codec, packed.size)) {
        if (!require_readable(reader, block, size, err))
            return false;
        reader->packed_bytes += packed.size;
        reader->unpacked_bytes += size;
        if (!decompress_require_ratio(reader->input.path, reader->packed_bytes, reader->unpacked_bytes, err))
            return false;
        array_reserve(&reader->decompressed, size);
        *parameters = cursor_over(reader->decompressed.items, size);
        if (decompress_block(&reader->decompressor, reader->codec, packed, reader->decompressed.items, size))
            return true;
    }
    return error_at(err, block->offset, "%s is damaged: a call does not decompress", reader->input.path);
}

void reader_close(struct reader *reader)
{
    input_close(&reader->input);
    window_close(&reader->window);
    array_free(&reader->decompressed);
    decompressor_free(&reader->decompressor);
    *reader = (struct reader){0};
}
