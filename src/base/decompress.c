#include "base/decompress.h"

#include "base/alloc.h"
#include "base/limits.h"

#define ZLIB_CONST
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

static bool run_zlib(struct decompressor *decompressor, struct cursor packed, void *out, size_t size)
{
    if (!decompressor->zlib) {
        decompressor->zlib = xcalloc(1, sizeof(z_stream));
        inflateInit(decompressor->zlib); /* if that fails, so does the reset below */
    }
    z_stream *stream = decompressor->zlib;
    if (inflateReset(stream) != Z_OK)
        return false;
    stream->next_in = packed.data;
    stream->avail_in = packed.size;
    stream->next_out = out;
    stream->avail_out = size;
    return inflate(stream, Z_FINISH) == Z_STREAM_END && !stream->avail_out;
}

static bool run_zstd(struct decompressor *decompressor, struct cursor packed, void *out, size_t size)
{
    if (!decompressor->zstd)
        decompressor->zstd = ZSTD_createDCtx();
    return decompressor->zstd && ZSTD_decompressDCtx(decompressor->zstd, out, size, packed.data, packed.size) == size;
}

bool decompress_block(struct decompressor *decompressor, enum codec codec, struct cursor packed, void *out, size_t size)
{
    switch (codec) {
    case CODEC_LZ4:
        return LZ4_decompress_safe((const char *)packed.data, out, (int)packed.size, (int)size) == (int)size;
    case CODEC_ZLIB:
        return run_zlib(decompressor, packed, out, size);
    case CODEC_ZSTD:
        return run_zstd(decompressor, packed, out, size);
    default:
        return false;
    }
}

uint64_t decompress_limit(enum codec codec, uint64_t packed_size)
{
    static const uint64_t ratio[] = {[CODEC_LZ4] = 255, [CODEC_ZLIB] = 1032, [CODEC_ZSTD] = 32768};
    return packed_size * ratio[codec];
}

bool decompress_require_ratio(const char *path, uint64_t stored, uint64_t decompressed, struct error *err)
{
    return decompressed <= DECOMPRESSION_EXEMPT + stored * DECOMPRESSION_RATIO_LIMIT ||
           error_set(err, "%s decompresses to more than %d times its size, which is the limit: it may be damaged", path,
                     DECOMPRESSION_RATIO_LIMIT);
}

void decompressor_free(struct decompressor *decompressor)
{
    if (decompressor->zlib)
        inflateEnd(decompressor->zlib);
    free(decompressor->zlib);
    ZSTD_freeDCtx(decompressor->zstd);
}
