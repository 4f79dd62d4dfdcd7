#include "base/decompress.h"

#include "base/alloc.h"

#define ZLIB_CONST
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

static bool run_zlib(struct expander *expander, struct cursor packed, void *out, size_t size)
{
    if (!expander->zlib) {
        expander->zlib = xcalloc(1, sizeof(z_stream));
        inflateInit(expander->zlib); /* if that fails, so does the reset below */
    }
    z_stream *stream = expander->zlib;
    if (inflateReset(stream) != Z_OK)
        return false;
    stream->next_in = packed.data;
    stream->avail_in = packed.size;
    stream->next_out = out;
    stream->avail_out = size;
    return inflate(stream, Z_FINISH) == Z_STREAM_END && !stream->avail_out;
}

static bool run_zstd(struct expander *expander, struct cursor packed, void *out, size_t size)
{
    if (!expander->zstd)
        expander->zstd = ZSTD_createDCtx();
    return expander->zstd && ZSTD_decompressDCtx(expander->zstd, out, size, packed.data, packed.size) == size;
}

bool expand_block(struct expander *expander, enum codec codec, struct cursor packed, void *out, size_t size)
{
    switch (codec) {
    case CODEC_LZ4:
        return LZ4_decompress_safe((const char *)packed.data, out, (int)packed.size, (int)size) == (int)size;
    case CODEC_ZLIB:
        return run_zlib(expander, packed, out, size);
    case CODEC_ZSTD:
        return run_zstd(expander, packed, out, size);
    default:
        return false;
    }
}

uint64_t expand_limit(enum codec codec, uint64_t packed_size)
{
    static const uint64_t ratio[] = {[CODEC_LZ4] = 255, [CODEC_ZLIB] = 1032, [CODEC_ZSTD] = 32768};
    return packed_size * ratio[codec];
}

void expander_free(struct expander *expander)
{
    if (expander->zlib)
        inflateEnd(expander->zlib);
    free(expander->zlib);
    ZSTD_freeDCtx(expander->zstd);
}
