/* Expands one compressed block. */
#pragma once

#include "base/cursor.h"
#include "capture/gfxr.h"

/* Keeps each library's working memory from one block to the next. A zeroed one is ready. */
struct inflater {
    struct z_stream_s *zlib;
    struct ZSTD_DCtx_s *zstd;
};

/* False unless `packed` expands to exactly `size` bytes, which must be under 2 GiB. */
bool inflater_run(struct inflater *inflater, enum codec codec, struct cursor packed, void *out, size_t size);

/* The most that `packed_size` bytes can expand to. */
uint64_t codec_expansion_limit(enum codec codec, uint64_t packed_size);

void inflater_free(struct inflater *inflater);
