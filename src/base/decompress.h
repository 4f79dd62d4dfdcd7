/* Expands one compressed block. */
#pragma once

#include "base/cursor.h"

enum codec {
    CODEC_NONE, /* expands nothing */
    CODEC_LZ4,  /* a bare block, without the frame */
    CODEC_ZLIB,
    CODEC_ZSTD,
};

/* Keeps each library's working memory from one block to the next. A zeroed one is ready. */
struct expander {
    struct z_stream_s *zlib;
    struct ZSTD_DCtx_s *zstd;
};

/* False unless `packed` expands to exactly `size` bytes. Both must be under 2 GiB. */
bool expand_block(struct expander *expander, enum codec codec, struct cursor packed, void *out, size_t size);

/* The most that `packed_size` bytes can expand to: a larger claim can be refused before memory is set aside. */
uint64_t expand_limit(enum codec codec, uint64_t packed_size);

void expander_free(struct expander *expander);
