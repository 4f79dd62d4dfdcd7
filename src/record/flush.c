/* The side of the writer that the flusher runs. */
#include "record/writer.h"

static void complete_step(struct writer *writer)
{
    const struct flush_step *step = &writer->step;

    if (!atomic_load(&writer->step_is_due))
        return;
    if (step->chunk)
        step->chunk->flushed = step->flushed;
    step->stream->lost_flushed = step->lost_flushed;
    packer_commit(&writer->packer, step->ticket);
    atomic_store(&writer->step_is_due, false);
}

/* Writes the stream's new losses, and the records of `chunk` up to `end`. A successor that finds no step due writes
 * over whatever part of the batch had reached the file. */
static bool write_batch(struct writer *writer, struct stream *stream, struct chunk *chunk, uint32_t end)
{
    uint32_t lost = atomic_load_explicit(&stream->lost, memory_order_relaxed);
    struct dxp_batch batch = {DXP_BATCH_MAGIC, chunk ? end - chunk->flushed : 0, stream->tid,
                              lost - stream->lost_flushed};
    const char *records = chunk ? chunk->records + chunk->flushed : "";
    unsigned ticket;

    if (!batch.size && !batch.lost)
        return true;
    if (writer->hooks.observe)
        writer->hooks.observe(records, batch.size);
    if (!packer_write(&writer->packer, &batch, records, &ticket))
        return false;
    writer->step = (struct flush_step){stream, chunk, end, lost, ticket};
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
    writer_discard(writer);
    writer->session = session;
    return packer_begin(&writer->packer, pid);
}

bool writer_put(struct writer *writer, uint32_t tid, struct dxp_head *record, size_t size, const void *tail,
                size_t tail_size)
{
    complete_step(writer);
    return packer_put(&writer->packer, tid, record, size, tail, tail_size);
}

bool writer_end_segment(struct writer *writer)
{
    complete_step(writer);
    return packer_end_segment(&writer->packer);
}
