#include "record/packer.h"

#define PUT_LIMIT 1024

_Static_assert(PACKER_SEGMENT_SIZE + CODEC_BOUND(PACKER_BATCH_LIMIT) < DXP_SEGMENT_LIMIT, "a segment can be read");

/* A copy of the committed progress, to be changed. */
static struct packer_progress *draft(struct packer *packer)
{
    unsigned current = atomic_load(&packer->current);

    packer->progress[!current] = packer->progress[current];
    return &packer->progress[!current];
}

static bool accept(struct packer *packer, const struct packer_progress *next)
{
    atomic_store(&packer->current, next - packer->progress);
    return true;
}

static bool append(struct packer *packer, struct packer_progress *next, const void *data, size_t size)
{
    next->file_size += size;
    return packer->sink.write_at(packer->sink.context, next->file_size - size, data, size);
}

bool packer_begin(struct packer *packer, uint32_t pid)
{
    struct dxp_file header = {DXP_MAGIC, DXP_VERSION, pid};
    struct packer_progress *next = draft(packer);

    *next = (struct packer_progress){0};
    return append(packer, next, &header, sizeof(header)) && accept(packer, next);
}

bool packer_copy(struct packer *packer, const void *data, size_t size)
{
    struct packer_progress *next = draft(packer);

    return append(packer, next, data, size) && accept(packer, next);
}

bool packer_end_segment(struct packer *packer)
{
    struct packer_progress *next = draft(packer);
    uint64_t offset = next->segment_offset;

    if (!offset)
        return true;
    next->segment_offset = 0;
    next->segment.size++;
    return append(packer, next, packer->digest, 1 + next->segment.digest_size) &&
           packer->sink.write_at(packer->sink.context, offset, &next->segment, sizeof(next->segment)) &&
           accept(packer, next);
}

static bool open_segment(struct packer *packer)
{
    struct packer_progress *next = draft(packer);

    codec_reset_encoder(&packer->encoder);
    next->segment_offset = next->file_size;
    next->segment = (struct dxp_segment){DXP_SEGMENT_MAGIC};
    return append(packer, next, &next->segment, sizeof(next->segment)) && accept(packer, next);
}

static void widen(uint64_t *first, uint64_t *last, uint64_t value)
{
    if (!value)
        return;
    *first = *first ? min_u64(*first, value) : value;
    *last = max_u64(*last, value);
}

static void summarise(struct packer *packer, struct dxp_segment *segment, const struct dxp_batch *batch,
                      const void *records)
{
    struct dxp_batch lasting = {DXP_BATCH_MAGIC, .tid = batch->tid};
    uint8_t *digest = packer->digest + 1 + segment->digest_size;

    segment->lost = min_u64((uint64_t)segment->lost + batch->lost, UINT32_MAX);
    DXP_EACH_RECORD (record, records, batch->size) {
        widen(&segment->first_ticks, &segment->last_ticks, record->ticks);
        widen(&segment->first_recording, &segment->last_recording, dxp_recording_of(record));
        if (dxp_is_lasting(record->type)) {
            memcpy(digest + sizeof(lasting) + lasting.size, record, dxp_padded_size(record));
            lasting.size += dxp_padded_size(record);
        }
    }
    if (lasting.size) {
        memcpy(digest, &lasting, sizeof(lasting));
        segment->digest_size += sizeof(lasting) + lasting.size;
    }
}

bool packer_write(struct packer *packer, const struct dxp_batch *batch, const void *records, unsigned *ticket)
{
    const struct dxp_segment *segment = &packer->progress[packer->current].segment;
    bool is_spent = atomic_load(&packer->is_ahead) || codec_is_full(&packer->encoder.state) ||
                    max_u64(segment->size, segment->digest_size) >= PACKER_SEGMENT_SIZE;

    if ((is_spent && !packer_end_segment(packer)) ||
        (!packer->progress[packer->current].segment_offset && !open_segment(packer)))
        return false;

    struct packer_progress *next = draft(packer);
    atomic_store(&packer->is_ahead, true);
    struct cursor compact = codec_encode(&packer->encoder, batch, records, packer->out);
    summarise(packer, &next->segment, batch, records);
    next->segment.size += compact.size;
    *ticket = next - packer->progress;
    return append(packer, next, compact.data, compact.size);
}

void packer_commit(struct packer *packer, unsigned ticket)
{
    atomic_store(&packer->current, ticket);
    atomic_store(&packer->is_ahead, false);
}

bool packer_add(struct packer *packer, struct dxp_batch batch, const void *records)
{
    unsigned ticket;

    if (!packer_write(packer, &batch, records, &ticket))
        return false;
    packer_commit(packer, ticket);
    return true;
}

bool packer_put(struct packer *packer, uint32_t tid, struct dxp_head *record, size_t size, const void *tail,
                size_t tail_size)
{
    _Alignas(DXP_RECORD_ALIGNMENT) char plain[PUT_LIMIT] = {0};

    tail_size = min_u64(tail_size, PUT_LIMIT - size);
    record->size = size + tail_size;
    memcpy(plain, record, size);
    if (tail_size)
        memcpy(plain + size, tail, tail_size);
    return packer_add(packer, (struct dxp_batch){.size = dxp_padded_size(record), .tid = tid}, plain);
}
