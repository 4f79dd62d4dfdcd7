/* The side of the writer that the recorded threads run. */
#include "record/writer.h"

#include <string.h>

_Static_assert(POOL_ROW_SIZE <= PACKER_BATCH_LIMIT, "a chunk becomes one batch");
_Static_assert(offsetof(struct chunk, records) == sizeof(struct chunk), "a chunk's capacity is aligned");

struct stream *writer_open_stream(struct writer *writer, uint32_t tid)
{
    for (struct stream *stream = writer->streams; stream < writer->streams + WRITER_STREAM_LIMIT; stream++) {
        enum stream_state state = atomic_load_explicit(&stream->state, memory_order_relaxed);

        if (state != STREAM_FREE || !atomic_compare_exchange_strong(&stream->state, &state, STREAM_OPENING))
            continue;
        stream->newest = NULL;
        stream->used = stream->capacity = stream->session = 0;
        stream->tid = tid;
        atomic_store(&stream->state, STREAM_OPEN);
        return stream;
    }
    return NULL;
}

void writer_lose(struct writer *writer)
{
    atomic_fetch_add_explicit(&writer->streamless.lost, 1, memory_order_relaxed);
}

void stream_close(struct stream *stream)
{
    atomic_store(&stream->state, STREAM_CLOSED);
}

bool writer_extend(struct writer *writer, struct stream *stream, uint32_t session, size_t size)
{
    size_t chunk_size = round_up(sizeof(struct chunk) + size, POOL_BLOCK_SIZE);
    struct chunk *chunk = size <= WRITER_RECORD_LIMIT ? pool_take(&writer->pool, chunk_size) : NULL;

    if (!chunk) {
        atomic_fetch_add_explicit(&stream->lost, 1, memory_order_relaxed);
        return false;
    }
    *chunk = (struct chunk){.capacity = chunk_size - sizeof(*chunk), .session = session};
    atomic_store_explicit(stream->newest ? &stream->newest->next : &stream->oldest, chunk, memory_order_release);
    stream->newest = chunk;
    stream->used = 0;
    stream->capacity = chunk->capacity;
    stream->session = session;

    size_t depth = (char *)chunk - writer->pool.memory;
    if (depth && depth % POOL_ROW_SIZE == 0)
        writer->hooks.hurry(writer->hooks.context);
    return true;
}

void writer_append(struct writer *writer, struct stream *stream, uint32_t session, struct dxp_head *record, size_t size,
                   const void *tail, size_t tail_size)
{
    size_t total = size + min_u64(tail_size, WRITER_RECORD_LIMIT);
    char *slot = writer_reserve(writer, stream, session, total);

    if (!slot)
        return;
    record->size = total;
    memcpy(slot, record, size);
    if (tail_size)
        memcpy(slot + size, tail, tail_size);
    stream_publish(stream);
}
