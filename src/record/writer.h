/* Writes .dxp files. Each thread appends to a stream of its own, without a lock and without waiting. One thread, the
 * flusher, moves what they have published to the file. Another may take over from a flusher that was killed at any
 * instruction, as ExitProcess does it, and nothing is lost or written twice.
 *
 * A session is the recording that goes to one file. Its number is never 0, and grows. */
#pragma once

#include "record/packer.h"
#include "record/pool.h"

#define WRITER_STREAM_LIMIT 1024
#define WRITER_RECORD_LIMIT (POOL_ROW_SIZE - sizeof(struct chunk)) /* a larger record is counted as lost */
#define CACHE_LINE_SIZE 64

struct chunk {
    _Atomic(struct chunk *) next; /* once it is set, nothing more is published here */
    _Atomic uint32_t published;   /* bytes of whole records */
    uint32_t flushed;
    uint32_t capacity;
    uint32_t session;
    _Alignas(DXP_RECORD_ALIGNMENT) char records[];
};

enum stream_state {
    STREAM_FREE,
    STREAM_OPENING,
    STREAM_OPEN,
    STREAM_CLOSED, /* free once it is drained */
};

struct stream {
    /* Its thread's */
    _Alignas(CACHE_LINE_SIZE) struct chunk *newest;
    uint32_t used, capacity, session; /* of `newest` */
    uint32_t tid;
    _Atomic uint32_t lost; /* ever */
    _Atomic(enum stream_state) state;

    /* The flusher's */
    _Atomic(struct chunk *) oldest;
    uint32_t lost_flushed;
};

/* What changes when a batch has reached the file. It is noted first, so that a successor can complete it. */
struct flush_step {
    struct stream *stream;
    struct chunk *chunk; /* NULL for a batch without records */
    uint32_t flushed, lost_flushed;
    unsigned ticket; /* the packer's */
};

struct writer_hooks {
    void (*hurry)(void *context);                      /* on any thread: memory is filling, so flush soon */
    void (*observe)(const void *records, size_t size); /* on the flusher, before they are written. May be NULL */
    void *context;
};

/* Starts zeroed, but for `hooks`, `packer.sink` and `pool.memory`. */
struct writer {
    struct stream streams[WRITER_STREAM_LIMIT];
    struct stream streamless; /* counts the losses of threads that found no stream, as thread 0 */
    struct writer_hooks hooks;
    struct pool pool;

    uint32_t session;
    struct flush_step step;
    atomic_bool step_is_due;
    struct packer packer;
};

/* For any thread. NULL if all streams are taken: writer_lose() then counts its records. */
struct stream *writer_open_stream(struct writer *writer, uint32_t tid);
void writer_lose(struct writer *writer);

/* For its thread, or for anyone once that has ended. */
void stream_close(struct stream *stream);

/* writer_reserve()'s slow path. */
bool writer_extend(struct writer *writer, struct stream *stream, uint32_t session, size_t size);

/* Room for a record of `size` bytes, whose padding is zeroed. Fill it, then call stream_publish().
 * NULL if there is none, and the loss is counted. */
static inline void *writer_reserve(struct writer *writer, struct stream *stream, uint32_t session, size_t size)
{
    if (__builtin_expect(stream->session != session || size > stream->capacity - stream->used, 0) &&
        !writer_extend(writer, stream, session, size))
        return NULL;

    char *record = stream->newest->records + stream->used;
    uint32_t padded = (size + DXP_RECORD_ALIGNMENT - 1) & -DXP_RECORD_ALIGNMENT;
    __builtin_memset(record + padded - DXP_RECORD_ALIGNMENT, 0, DXP_RECORD_ALIGNMENT);
    stream->used += padded;
    return record;
}

static inline void stream_publish(struct stream *stream)
{
    atomic_store_explicit(&stream->newest->published, stream->used, memory_order_release);
}

/* Appends a record of `size` bytes and its tail, and sets the head's size. */
void writer_append(struct writer *writer, struct stream *stream, uint32_t session, struct dxp_head *record, size_t size,
                   const void *tail, size_t tail_size);

/* The rest is for the flusher. Each is false if the sink failed; the file is then good up to packer_file_size(). */

/* Starts a new file. Whatever earlier sessions left in the streams is dropped. */
bool writer_begin(struct writer *writer, uint32_t session, uint32_t pid);

/* Writes all that was published before the call. */
bool writer_flush(struct writer *writer);

/* Writes one small record past the streams, so that it cannot be lost for lack of memory. */
bool writer_put(struct writer *writer, uint32_t tid, struct dxp_head *record, size_t size, const void *tail,
                size_t tail_size);

/* Only whole segments can be skipped by a reader, or leave a ring. */
bool writer_end_segment(struct writer *writer);

/* Between sessions: drops what is left, so that the streams of ended threads become free. */
void writer_discard(struct writer *writer);
