/* The container of a .gfxr file: walks its blocks through a small window, and reads only what is asked for. */
#pragma once

#include "base/buffer.h"
#include "base/decompress.h"
#include "capture/gfxr/format.h"
#include "os/window.h"

#define BLOCK_SIZE_LIMIT (64 * GIB) /* resource contents, which are never read */
#define CALL_SIZE_LIMIT GIB
#define PARAMETERS_LIMIT (96 * MIB) /* of a call that is read */

struct block {
    uint64_t offset, end; /* in the file */
    uint64_t body;        /* where its parameters or fields start */
    uint32_t type;        /* without BLOCK_COMPRESSED */
    bool compressed;
    uint32_t id; /* the call, the metadata's number, the marker's kind or the annotation's format */
    uint64_t object, thread;
};

/* Method calls that reader_next() may skip: those in an ignored slot, on an object whose bit is set. */
struct call_filter {
    bool ignored[CALL_SLOTS];
    uint64_t *object_bits;
    uint64_t object_limit;
};

struct reader {
    struct input input;
    enum codec codec;
    bool counts_presents;                  /* in old files a Present ends a frame, until a frame marker turns up */
    uint64_t next;                         /* where the next block starts; at the end, where the last whole one ends */
    uint64_t packed_bytes, unpacked_bytes; /* of the compressed parameters that have been read */
    struct window window;
    struct buffer decompressed;
    struct decompressor decompressor;
};

bool reader_open(struct reader *reader, const char *path, struct error *err);

/* Returns false at the end of the capture, or with `err` set. A killed game leaves a partial last block.
 * `filter` may be NULL. */
bool reader_next(struct reader *reader, const struct call_filter *filter, struct block *block, struct error *err);

/* Bytes of the file. This and the following are valid until the next call to the reader. */
bool reader_bytes(struct reader *reader, uint64_t offset, size_t size, struct cursor *bytes, struct error *err);

/* A call's parameters, decompressed. */
bool reader_parameters(struct reader *reader, const struct block *block, struct cursor *parameters, struct error *err);

void reader_close(struct reader *reader);
