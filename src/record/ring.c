#include "record/ring.h"

static uint8_t *locate(struct ring *ring, uint64_t offset)
{
    return ring->blocks[ring->places[offset / RING_BLOCK_SIZE % RING_BLOCKS]] + offset % RING_BLOCK_SIZE;
}

/* How many of the bytes from `offset` to `end` are in one block. */
static size_t run_size(uint64_t offset, uint64_t end)
{
    return min_u64(end - offset, RING_BLOCK_SIZE - offset % RING_BLOCK_SIZE);
}

static void copy_out(struct ring *ring, uint64_t offset, void *data, size_t size)
{
    for (uint64_t at = offset, end = offset + size; at < end; at += run_size(at, end))
        memcpy((char *)data + (at - offset), locate(ring, at), run_size(at, end));
}

#define EACH_BATCH(batch, batches, bytes)                           \
    for (const struct dxp_batch *(batch) = (const void *)(batches); \
         (const char *)(batch) < (const char *)(batches) + (bytes); \
         (batch) = (const void *)((const char *)((batch) + 1) + (batch)->size))

/* What a game names first, such as its queues, and what it named last are the likeliest to be alive. So the second
 * quarter and the third go, but for the few records that the whole recording needs. */
static void thin(struct ring *ring)
{
    size_t size = 0, end = ring->kept_size;

    atomic_store(&ring->is_thinning, true);
    for (size_t at = 0, step; at < end; at += step) {
        const struct dxp_batch *batch = (const void *)(ring->kept + at);
        uint32_t type = ((const struct dxp_head *)(batch + 1))->type;
        bool is_vital = type == DXP_SETTING || type == DXP_NOTE || type == DXP_QUEUE;

        step = sizeof(*batch) + batch->size;
        if (at < end / 4 || at >= end / 4 * 3 || (is_vital && size < end / 2)) {
            memmove(ring->kept + size, batch, step);
            size += step;
        }
    }
    ring->kept_size = size;
    ring->has_thinned = true;
    atomic_store(&ring->is_thinning, false);
}

/* One that was killed while thinning has left only the first quarter as it was. */
static void recover(struct ring *ring)
{
    size_t size = 0;

    if (!atomic_load(&ring->is_thinning))
        return;
    EACH_BATCH (batch, ring->kept, RING_KEPT_SIZE / 8)
        size += sizeof(*batch) + batch->size;
    ring->kept_size = size;
    ring->has_thinned = true;
    atomic_store(&ring->is_thinning, false);
}

static void keep(struct ring *ring, uint32_t tid, const struct dxp_head *record)
{
    struct dxp_batch batch = {DXP_BATCH_MAGIC, dxp_padded_size(record), tid};

    recover(ring);
    if (ring->kept_size + sizeof(batch) + batch.size > RING_KEPT_SIZE)
        thin(ring);
    memcpy(ring->kept + ring->kept_size, &batch, sizeof(batch));
    memcpy(ring->kept + ring->kept_size + sizeof(batch), record, batch.size);
    ring->kept_size += sizeof(batch) + batch.size;
}

static void keep_calibration(struct ring *ring, const struct dxp_calibration *calibration)
{
    struct dxp_calibration *place = ring->calibrations;

    for (size_t i = 1; i < RING_QUEUE_LIMIT && place->queue != calibration->queue; i++) {
        if (ring->calibrations[i].queue == calibration->queue || ring->calibrations[i].head.ticks < place->head.ticks)
            place = &ring->calibrations[i];
    }
    *place = *calibration;
}

static void keep_holder(struct ring *ring, const struct dxp_head *record)
{
    if (record->arg >= DXP_HOLDER_LIMIT)
        return;
    for (; ring->holder_count <= record->arg; ring->holder_count++)
        memset(&ring->holders[ring->holder_count], 0, offsetof(struct ring_holder, name));

    struct ring_holder *place = &ring->holders[record->arg];
    if (record->type == DXP_HOLDING)
        place->holding = *(const struct dxp_holding *)record;
    else if (record->size <= sizeof(place->holder) + sizeof(place->name))
        memcpy((char *)place + offsetof(struct ring_holder, holder), record, record->size);
}

/* The ring has clocks and video memory of its own. */
static void keep_digest(struct ring *ring, size_t size)
{
    EACH_BATCH (batch, ring->scratch, size) {
        DXP_EACH_RECORD (record, batch + 1, batch->size) {
            if (record->type == DXP_CALIBRATION)
                keep_calibration(ring, (const struct dxp_calibration *)record);
            else if (record->type == DXP_HOLDER || record->type == DXP_HOLDING)
                keep_holder(ring, record);
            else if (record->type == DXP_HEAP_TOTALS)
                ring->heap_totals = *(const struct dxp_heap_totals *)record;
            else if (record->type != DXP_CLOCK && record->type != DXP_MEMORY)
                keep(ring, batch->tid, record);
        }
    }
}

/* The place of the first that is at least `recording`. */
static size_t find_reused(const struct ring *ring, uint64_t recording)
{
    size_t low = 0, high = ring->reused_count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (ring->reused[middle] < recording)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_reused(const struct ring *ring, uint64_t first, uint64_t last)
{
    size_t place = find_reused(ring, first);

    return place < ring->reused_count && ring->reused[place] <= last;
}

/* When there are too many the oldest goes, which has probably been kept by now. */
static void add_reused(struct ring *ring, uint64_t recording)
{
    size_t place = find_reused(ring, recording);

    if (has_reused(ring, recording, recording))
        return;
    if (ring->reused_count < RING_REUSED_LIMIT) {
        memmove(ring->reused + place + 1, ring->reused + place, (ring->reused_count - place) * sizeof(recording));
        ring->reused[place] = recording;
        ring->reused_count++;
    } else if (place) {
        memmove(ring->reused, ring->reused + 1, (place - 1) * sizeof(recording));
        ring->reused[place - 1] = recording;
    }
}

static void keep_reused_lists(struct ring *ring, size_t size)
{
    struct cursor in = cursor_over(ring->scratch, size), compact;
    struct dxp_batch batch;

    codec_reset(&ring->decoder);
    while ((compact = codec_take_batch(&in)).size && codec_decode(&ring->decoder, compact, &batch, ring->decoded)) {
        DXP_EACH_RECORD (record, ring->decoded, batch.size) {
            if (has_reused(ring, dxp_recording_of(record), dxp_recording_of(record)))
                keep(ring, batch.tid, record);
        }
    }
}

static struct dxp_segment oldest_segment(struct ring *ring)
{
    struct dxp_segment segment;

    copy_out(ring, ring->oldest, &segment, sizeof(segment));
    return segment;
}

/* It leaves first: if this thread is killed, names had better be missing than a list's events be there twice. */
static void evict(struct ring *ring, bool needs_room)
{
    struct dxp_segment segment = oldest_segment(ring);
    uint64_t batches = ring->oldest + sizeof(segment);

    ring->evicted_ticks = max_u64(ring->evicted_ticks, segment.last_ticks);
    ring->is_cut_short = needs_room;
    ring->oldest = batches + segment.size + segment.digest_size;
    copy_out(ring, batches + segment.size, ring->scratch, segment.digest_size);
    keep_digest(ring, segment.digest_size);
    if (has_reused(ring, segment.first_recording, segment.last_recording)) {
        copy_out(ring, batches, ring->scratch, segment.size);
        keep_reused_lists(ring, segment.size);
    }
}

static void begin_block(struct ring *ring)
{
    uint64_t taken = 0;

    while (ring->blocks_begun - ring->oldest / RING_BLOCK_SIZE == RING_BLOCKS)
        evict(ring, true);
    for (uint64_t block = ring->oldest / RING_BLOCK_SIZE; block < ring->blocks_begun; block++)
        taken |= UINT64_C(1) << ring->places[block % RING_BLOCKS];
    ring->places[ring->blocks_begun % RING_BLOCKS] = __builtin_ctzll(~taken);
    ring->blocks_begun++;
}

bool ring_write_at(void *context, uint64_t offset, const void *data, size_t size)
{
    struct ring *ring = context;

    if (!offset) {
        memset(ring, 0, offsetof(struct ring, kept));
        ring->oldest = size;
        return true;
    }
    while (offset + size > ring->blocks_begun * RING_BLOCK_SIZE)
        begin_block(ring);
    for (uint64_t at = offset, end = offset + size; at < end; at += run_size(at, end))
        memcpy(locate(ring, at), (const char *)data + (at - offset), run_size(at, end));
    return true;
}

void ring_observe(struct ring *ring, const void *records, size_t size, uint64_t ticks_per_second)
{
    DXP_EACH_RECORD (record, records, size) {
        ring->latest_recording = max_u64(ring->latest_recording, dxp_recording_of(record));
        if (record->ticks >= ring->aged_ticks + ticks_per_second) {
            ring->aged_ticks = record->ticks;
            ring->old_recording = ring->recent_recording;
            ring->recent_recording = ring->latest_recording;
        }
        for (size_t at = sizeof(struct dxp_submit); record->type == DXP_SUBMIT && at < record->size;
             at += sizeof(uint64_t)) {
            uint64_t recording = load_u64((const char *)record + at);

            if (recording && recording <= ring->old_recording)
                add_reused(ring, recording);
        }
    }
}

void ring_expire(struct ring *ring, const struct packer *source, uint64_t ticks)
{
    while (ring->oldest < packer_file_size(source) && oldest_segment(ring).size &&
           oldest_segment(ring).last_ticks < ticks)
        evict(ring, false);
}

/* An empty holder's name is saved too: it is not written again when the holder fills. */
static bool save_holders(struct ring *ring, struct packer *file, uint32_t tid)
{
    struct dxp_heap_totals *totals = &ring->heap_totals;
    bool ok = true;

    for (struct ring_holder *item = ring->holders; ok && item < ring->holders + ring->holder_count; item++) {
        struct dxp_head *named = &item->holder.head;

        if (named->size)
            ok = packer_put(file, tid, named, sizeof(item->holder), item->name, named->size - sizeof(item->holder));
        if (ok && item->holding.count)
            ok = packer_put(file, tid, &item->holding.head, sizeof(item->holding), NULL, 0);
    }
    return ok && (!totals->head.size || packer_put(file, tid, &totals->head, sizeof(*totals), NULL, 0));
}

static bool save_kept(struct ring *ring, struct packer *file, uint32_t tid)
{
    struct dxp_head start = {.type = DXP_RING_START, .arg = ring->is_cut_short, .ticks = ring->evicted_ticks + 1};
    bool ok = packer_put(file, tid, &start, sizeof(start), NULL, 0);
    unsigned ticket;

    recover(ring);
    EACH_BATCH (batch, ring->kept, ring->kept_size) {
        if (!ok || !packer_write(file, batch, batch + 1, &ticket))
            return false;
        packer_commit(file, ticket);
    }
    for (struct dxp_calibration *item = ring->calibrations; item < ring->calibrations + RING_QUEUE_LIMIT; item++)
        ok = ok && (!item->queue || packer_put(file, tid, &item->head, sizeof(*item), NULL, 0));
    return ok && save_holders(ring, file, tid) && packer_end_segment(file);
}

bool ring_save(struct ring *ring, const struct packer *source, struct packer *file, uint32_t tid)
{
    bool ok = !ring->evicted_ticks || save_kept(ring, file, tid);

    for (uint64_t at = ring->oldest, end = packer_file_size(source); ok && at < end; at += run_size(at, end))
        ok = packer_copy(file, locate(ring, at), run_size(at, end));
    return ok;
}
