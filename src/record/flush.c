/* The side of the writer that the flusher runs. */
#include "record/writer.h"

#include <string.h>

#define PUT_LIMIT 1024

static void complete_step(struct writer *writer)
{
    const struct flush_step *step = &writer->step;

    if (!atomic_load(&writer->step_is_due))
        return;
    if (step->chunk)
        step->chunk->flushed = step->flushed;
    step->stream->lost_flushed = step->lost_flushed;
    writer->file_size = step->file_size;
    atomic_store(&writer->step_is_due, false);
}

/* Writes the stream's new losses, and the records of `chunk` up to `end`. A successor that finds no step due writes
 * over whatever part of the batch had reached the file. */
static bool write_batch(struct writer *writer, struct stream *stream, struct chunk *chunk, uint32_t end)
{
    uint32_t lost = atomic_load_explicit(&stream->lost, memory_order_relaxed);
    struct dxp_batch batch = {DXP_BATCH_MAGIC, chunk ? end - chunk->flushed : 0, stream->tid,
                              lost - stream->lost_flushed};
    const void *start = &batch;

    if (!batch.size && !batch.lost)
        return true;
    if (batch.size)
        start = memcpy((char *)(chunk + 1) + chunk->flushed - sizeof(batch), &batch, sizeof(batch));
    if (!writer->sink.write_at(writer->sink.context, writer->file_size, start, sizeof(batch) + batch.size))
        return false;
    writer->step = (struct flush_step){stream, chunk, end, lost, writer->file_size + sizeof(batch) + batch.size};
    atomic_store(&writer->step_is_due, true);
    complete_step(writer);
    return true;
}

static void release_chunk(struct writer *writer, struct stream *stream, struct chunk *chunk, struct chunk *next)
{
    atomic_store(&stream->oldest, next);
    pool_give(&writer->pool, chunk, sizeof(*chunk) + chunk->capacity);
}

static size_t count_chunks(struct stream *stream)
{
    size_t count = 0;

    for (struct chunk *chunk = atomic_load(&stream->oldest); chunk; chunk = atomic_load(&chunk->next))
        count++;
    return count;
}

static bool flush_losses(struct writer *writer, struct stream *stream)
{
    if (writer->session)
        return write_batch(writer, stream, NULL, 0);
    stream->lost_flushed = atomic_load(&stream->lost);
    return true;
}

static bool flush_stream(struct writer *writer, struct stream *stream)
{
    enum stream_state state = atomic_load(&stream->state);

    if (state != STREAM_OPEN && state != STREAM_CLOSED)
        return true;
    /* Counted first, so that a thread that outruns the disk cannot keep the flusher from the others. */
    for (size_t count = count_chunks(stream); count; count--) {
        struct chunk *chunk = atomic_load(&stream->oldest), *next = atomic_load(&chunk->next);

        if (chunk->session == writer->session && !write_batch(writer, stream, chunk, atomic_load(&chunk->published)))
            return false;
        if (next || state == STREAM_CLOSED)
            release_chunk(writer, stream, chunk, next);
    }
    if (!flush_losses(writer, stream))
        return false;
    if (state == STREAM_CLOSED)
        atomic_store(&stream->state, STREAM_FREE);
    return true;
}

bool writer_flush(struct writer *writer)
{
    complete_step(writer);
    for (size_t i = 0; i < WRITER_STREAM_LIMIT; i++) {
        if (!flush_stream(writer, &writer->streams[i]))
            return false;
    }
    return flush_losses(writer, &writer->streamless);
}

void writer_discard(struct writer *writer)
{
    writer->session = 0;
    writer_flush(writer);
}

bool writer_begin(struct writer *writer, uint32_t session, uint32_t pid)
{
    struct dxp_file header = {DXP_MAGIC, DXP_VERSION, pid};

    writer_discard(writer);
    writer->session = session;
    writer->file_size = sizeof(header);
    return writer->sink.write_at(writer->sink.context, 0, &header, sizeof(header));
}

bool writer_put(struct writer *writer, uint32_t tid, struct dxp_head *record, size_t size, const void *tail,
                size_t tail_size)
{
    struct {
        struct dxp_batch batch;
        char record[PUT_LIMIT];
    } out = {{.magic = DXP_BATCH_MAGIC, .tid = tid}};

    complete_step(writer);
    tail_size = min_u64(tail_size, PUT_LIMIT - size);
    record->size = size + tail_size;
    memcpy(out.record, record, size);
    if (tail_size)
        memcpy(out.record + size, tail, tail_size);
    out.batch.size = round_up(record->size, DXP_RECORD_ALIGNMENT);
    if (!writer->sink.write_at(writer->sink.context, writer->file_size, &out, sizeof(out.batch) + out.batch.size))
        return false;
    writer->file_size += sizeof(out.batch) + out.batch.size;
    return true;
}
