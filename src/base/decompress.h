/* Decompresses one compressed block. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum codec {
    CODEC_NONE, /* decompresses nothing */
    CODEC_LZ4,  /* a bare block, without the frame */
    CODEC_ZLIB,
    CODEC_ZSTD,
};

/* Keeps each library's working memory from one block to the next. A zeroed one is ready. */
struct decompressor {
    struct z_stream_s *zlib;
    struct ZSTD_DCtx_s *zstd;
};

/* False unless `packed` decompresses to exactly `size` bytes. Both must be under 2 GiB. */
bool decompress_block(struct decompressor *decompressor, enum codec codec, struct cursor packed, void *out,
                      size_t size);

/* The most that `packed_size` bytes can decompress to: a larger claim can be refused before memory is set aside. */
uint64_t decompress_limit(enum codec codec, uint64_t packed_size);

/* Fails if the `stored` bytes that have been read of a file have become too many. */
bool decompress_require_ratio(const char *path, uint64_t stored, uint64_t decompressed, struct error *err);

void decompressor_free(struct decompressor *decompressor);
