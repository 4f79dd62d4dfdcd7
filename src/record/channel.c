#include "record/channel.h"

#include <string.h>

/* Before each record in the ring. All bytes that are not in use are zero. */
struct entry {
    _Atomic uint32_t size; /* with the record. It is set last */
    uint32_t tid;
};

#define ENTRY_LIMIT (sizeof(struct entry) + CHANNEL_RECORD_LIMIT)
#define FILLER UINT32_MAX /* as `tid`: no record, since none wraps around the ring's end */
#define DRAINED_THREADS 64

struct channel_slot *channel_claim(struct channel *channel, uint32_t linux_pid)
{
    for (struct channel_slot *slot = channel->slots; slot < channel->slots + CHANNEL_SLOTS; slot++) {
        if (slot->linux_pid == linux_pid)
            return slot;
    }
    for (struct channel_slot *slot = channel->slots; slot < channel->slots + CHANNEL_SLOTS; slot++) {
        uint32_t owner = 0;
        if (atomic_compare_exchange_strong(&slot->linux_pid, &owner, linux_pid) || owner == linux_pid)
            return slot;
    }
    return NULL;
}

void channel_release(struct channel_slot *slot)
{
    slot->session = 0;
    for (uint64_t at = slot->consumed; at < slot->reserved && at < slot->consumed + CHANNEL_RING_SIZE; at++)
        slot->ring[at % CHANNEL_RING_SIZE] = 0;
    slot->reserved = 0;
    slot->consumed = 0;
    slot->lost = 0;
    slot->presenter = 0;
    slot->times_gpu = 0;
    slot->reads_gpu_clock = 0;
    memset(slot->engine, 0, sizeof(slot->engine));
    slot->reader = CHANNEL_UNREAD;
    slot->linux_pid = 0;
}

static struct entry *entry_at(struct channel_slot *slot, uint64_t offset)
{
    return (struct entry *)(slot->ring + offset % CHANNEL_RING_SIZE);
}

static void publish(struct entry *entry, uint32_t tid, size_t size)
{
    entry->tid = tid;
    atomic_store_explicit(&entry->size, size, memory_order_release);
}

static struct entry *reserve(struct channel_slot *slot, size_t size)
{
    uint64_t start = slot->reserved, filler;

    do {
        size_t until_end = CHANNEL_RING_SIZE - start % CHANNEL_RING_SIZE;
        filler = until_end < size ? until_end : 0;
        if (start + filler + size > slot->consumed + CHANNEL_RING_SIZE)
            return NULL;
    } while (!atomic_compare_exchange_weak(&slot->reserved, &start, start + filler + size));
    if (filler)
        publish(entry_at(slot, start), FILLER, filler);
    return entry_at(slot, start + filler);
}

bool channel_write(struct channel_slot *slot, uint32_t tid, struct dxp_head *record, size_t size, const void *tail,
                   size_t tail_size)
{
    record->size = min_u64(size + tail_size, CHANNEL_RECORD_LIMIT);

    size_t total = sizeof(struct entry) + round_up(record->size, DXP_RECORD_ALIGNMENT);
    struct entry *entry = reserve(slot, total);
    if (!entry) {
        slot->lost++;
        return false;
    }
    memcpy(entry + 1, record, size);
    if (tail_size)
        memcpy((char *)(entry + 1) + size, tail, record->size - size);
    publish(entry, tid, total);
    return true;
}

bool channel_write_setting(struct channel_slot *slot, uint64_t ticks, const char *key, const char *value)
{
    struct dxp_head head = {.type = DXP_SETTING, .ticks = ticks};
    char text[CHANNEL_RECORD_LIMIT];
    int size = snprintf(text, sizeof(text), "%s%c%s", key, 0, value);

    return channel_write(slot, 0, &head, sizeof(head), text, min_u64(size, sizeof(text) - 1));
}

/* The streams that one drain has opened, so that a thread's records make one batch. */
struct drain {
    struct writer *writer;
    struct stream *streams[DRAINED_THREADS];
    size_t count;
};

static struct stream *stream_of(struct drain *drain, uint32_t tid)
{
    for (size_t i = 0; i < drain->count; i++) {
        if (drain->streams[i]->tid == tid)
            return drain->streams[i];
    }
    struct stream *stream = drain->count < DRAINED_THREADS ? writer_open_stream(drain->writer, tid) : NULL;
    if (stream)
        drain->streams[drain->count++] = stream;
    return stream;
}

/* False if the record has to wait for the next drain. */
static bool move_record(struct drain *drain, uint32_t session, const struct entry *entry, size_t size)
{
    struct dxp_head head;

    if (!session || entry->tid == FILLER || size < sizeof(*entry) + sizeof(head))
        return true;
    memcpy(&head, entry + 1, sizeof(head));
    if (head.size < sizeof(head) || head.size > size - sizeof(*entry))
        return true;

    struct stream *stream = stream_of(drain, entry->tid);
    if (stream)
        writer_append(drain->writer, stream, session, &head, sizeof(head), (const char *)(entry + 1) + sizeof(head),
                      head.size - sizeof(head));
    return stream;
}

bool channel_drain(struct channel_slot *slot, struct writer *writer, uint32_t session)
{
    struct drain drain = {writer};
    uint64_t at = slot->consumed, end = min_u64(slot->reserved, at + CHANNEL_RING_SIZE);
    bool has_more = false;

    while (at < end) {
        struct entry *entry = entry_at(slot, at);
        size_t size = atomic_load_explicit(&entry->size, memory_order_acquire);

        if (!size || size % DXP_RECORD_ALIGNMENT || size > ENTRY_LIMIT ||
            size > CHANNEL_RING_SIZE - at % CHANNEL_RING_SIZE)
            break;
        if (!move_record(&drain, session, entry, size)) {
            has_more = drain.count == DRAINED_THREADS;
            break;
        }
        memset(entry, 0, size);
        at += size;
        atomic_store_explicit(&slot->consumed, at, memory_order_release);
    }
    for (size_t i = 0; i < drain.count; i++)
        stream_close(drain.streams[i]);

    uint32_t lost = atomic_exchange(&slot->lost, 0);
    if (session)
        atomic_fetch_add_explicit(&writer->streamless.lost, lost, memory_order_relaxed);
    return has_more;
}
