/* Drives the writer from many threads, and checks each batch as it arrives. tests/cli/test_writer.py also builds it
 * under ThreadSanitizer. Usage: writer_stress MARKERS-FOR-EACH-THREAD */
#include "record/writer.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 16
#define LARGE_TAIL 100000
#define LARGE_EVERY 5003
#define NEW_STREAM_EVERY 20011
#define KILL_EVERY 7

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

struct tally {
    uint64_t kept, lost;
};

static struct writer writer;
static _Atomic uint32_t session = 1, running;
static uint64_t markers, writes;
static struct codec_state decoder;
static uint64_t decoded[DXP_BATCH_LIMIT / sizeof(uint64_t)];
static struct tally total;
static const char large_tail[LARGE_TAIL] = "tail";
static jmp_buf successor;

static void check_batch(const struct dxp_batch *batch)
{
    const char *at = (const char *)decoded, *end = at + batch->size;

    for (uint64_t previous = 0; at < end; total.kept++) {
        const struct dxp_head *head = (const struct dxp_head *)at;

        REQUIRE(head->type == DXP_MARK && head->arg == writer.session);
        REQUIRE(head->ticks >> 32 == batch->tid && head->ticks > previous);
        REQUIRE(!memcmp(head + 1, large_tail, head->size - sizeof(*head)));
        previous = head->ticks;
        at += round_up(head->size, DXP_RECORD_ALIGNMENT);
    }
    REQUIRE(at == end);
    total.lost += batch->lost;
}

/* Now and then the flusher is killed in the middle of a write. */
static bool write_at(void *context, uint64_t offset, const void *data, size_t size)
{
    struct cursor in = cursor_over(data, size);
    struct dxp_batch batch;

    (void)context;
    if (offset && ++writes % KILL_EVERY == 0)
        longjmp(successor, 1);
    if (size == sizeof(struct dxp_segment) && load_u32(data) == DXP_SEGMENT_MAGIC) {
        codec_reset(&decoder);
    } else if (offset && *in.data) {
        REQUIRE(offset == packer_file_size(&writer.packer));
        REQUIRE(codec_decode(&decoder, codec_take_batch(&in), &batch, decoded) && !cursor_left(&in));
        check_batch(&batch);
    }
    return true;
}

static void hurry(void *context)
{
    (void)context;
    sched_yield();
}

static void flush(void)
{
    (void)setjmp(successor);
    REQUIRE(writer_flush(&writer));
}

static void *write_markers(void *parameter)
{
    uint32_t tid = *(const uint32_t *)parameter;
    struct stream *stream = NULL;

    for (uint64_t i = 1; i <= markers; i++) {
        uint32_t current = atomic_load(&session);
        struct dxp_head head = {.type = DXP_MARK, .arg = current, .ticks = (uint64_t)tid << 32 | i};

        if (!stream && !(stream = writer_open_stream(&writer, tid))) {
            writer_lose(&writer);
            continue;
        }
        writer_append(&writer, stream, current, &head, sizeof(head), large_tail, i % LARGE_EVERY ? i % 11 : LARGE_TAIL);
        if (i % NEW_STREAM_EVERY == 0 || i == markers) {
            stream_close(stream);
            stream = NULL;
        }
    }
    atomic_fetch_sub(&running, 1);
    return NULL;
}

static void begin_session(void)
{
    uint32_t next = atomic_load(&session) + 1;

    REQUIRE(writer_begin(&writer, next, 1));
    atomic_store(&session, next);
}

static void do_nothing(void)
{
}

/* `meanwhile` is what the flusher does while the threads write. Afterwards all memory and streams are free again. */
static struct tally play(void (*meanwhile)(void))
{
    pthread_t threads[THREADS];
    uint32_t tids[THREADS];

    total = (struct tally){0};
    begin_session();
    atomic_store(&running, THREADS);
    for (uint32_t i = 0; i < THREADS; i++) {
        tids[i] = i + 1;
        REQUIRE(!pthread_create(&threads[i], NULL, write_markers, &tids[i]));
    }
    for (; atomic_load(&running); sched_yield())
        meanwhile();
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    flush();
    for (size_t i = 0; i < POOL_ROWS; i++)
        REQUIRE(!atomic_load(&writer.pool.taken[i]));
    for (size_t i = 0; i < WRITER_STREAM_LIMIT; i++)
        REQUIRE(atomic_load(&writer.streams[i].state) == STREAM_FREE);
    return total;
}

static void flush_and_begin(void)
{
    flush();
    begin_session();
}

int main(int count, char **words)
{
    REQUIRE(count == 2);
    markers = strtoull(words[1], NULL, 10);
    writer.hooks.hurry = hurry;
    writer.packer.sink.write_at = write_at;
    writer.pool.memory = malloc(POOL_SIZE);
    REQUIRE(writer.pool.memory);

    struct tally flushed = play(flush), stalled = play(do_nothing);
    play(flush_and_begin);
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", flushed.kept, flushed.lost, stalled.kept, stalled.lost);
    return 0;
}
