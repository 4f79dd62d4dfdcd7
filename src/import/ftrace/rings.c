/* The kernel's ring buffer pages, one stream for each CPU, merged by time. */
#include "base/text.h"
#include "import/ftrace/dat.h"

#define BLOCK_LIMIT (64 * MIB)
#define HELD_LIMIT (512 * MIB)
#define PLAIN_PIECE (64 * KIB)
#define EMPTY_LIMIT (64 * MIB) /* the kernel hands out no empty page, but a hole in a file reads as many */

#define COMMIT_LENGTH ((1U << 27) - 1)
#define COMMIT_LOST_STORED (1U << 30)
#define COMMIT_LOST (1U << 31)

/* An entry opens with its kind in 5 bits, and the time since the previous one in 27. */
#define KIND_BITS 5
#define DELTA_BITS 27
#define STAMP_MASK ((UINT64_C(1) << 59) - 1)
enum {
    ENTRY_LONG = 0,
    ENTRY_PADDING = 29,
    ENTRY_TIME_EXTEND,
    ENTRY_TIME_STAMP,
};

static bool is_within_limit(struct dat *dat, uint64_t offset, uint64_t size)
{
    return size <= BLOCK_LIMIT ||
           error_at(dat->import->err, offset, "%s claims a block of %s, and the limit is %s", dat->import->input.path,
                    text_bytes(size).text, text_bytes(BLOCK_LIMIT).text);
}

bool dat_read(struct dat *dat, uint64_t offset, uint64_t size, struct buffer *out)
{
    const struct input *input = &dat->import->input;

    if (offset > input->size || size > input->size - offset)
        return error_at(dat->import->err, offset, "%s ends too early", input->path);
    if (!is_within_limit(dat, offset, size))
        return false;
    out->count = 0;
    array_reserve(out, size);
    out->count = size;
    return input_read(input, offset, out->items, size, dat->import->err);
}

bool dat_unpack(struct dat *dat, uint64_t *offset, struct buffer *out)
{
    uint64_t start = *offset, head_size = 2 * sizeof(uint32_t);

    if (!dat_read(dat, start, head_size, &dat->packed))
        return false;

    uint32_t packed_size = load_u32(dat->packed.items), size = load_u32(dat->packed.items + sizeof(uint32_t));
    if (!is_within_limit(dat, start, size) || !dat_read(dat, start + head_size, packed_size, &dat->packed))
        return false;
    dat->decompressed += size;
    if (!decompress_require_ratio(dat->import->input.path, dat->import->input.size, dat->decompressed,
                                  dat->import->err))
        return false;
    *offset += head_size + packed_size;
    out->count = 0;
    array_reserve(out, size);
    out->count = size;
    return (size && decompress_block(&dat->decompressor, dat->codec, cursor_over(dat->packed.items, packed_size),
                                     out->items, size)) ||
           error_at(dat->import->err, start, "%s has a damaged compressed block", dat->import->input.path);
}

static bool next_piece(struct dat *dat, struct dat_ring *ring)
{
    uint64_t size = min_u64(ring->end - ring->offset, round_up(PLAIN_PIECE, ring->page_size));

    dat->held -= ring->piece.capacity;
    if (ring->is_packed ? !dat_unpack(dat, &ring->offset, &ring->piece)
                        : !dat_read(dat, ring->offset, size, &ring->piece))
        return false;
    ring->offset += ring->is_packed ? 0 : size;
    ring->pages = cursor_over(ring->piece.items, ring->piece.count);
    dat->held += ring->piece.capacity;
    return dat->held <= HELD_LIMIT || error_set(dat->import->err, "%s needs more than %s for one block of each CPU",
                                                dat->import->input.path, text_bytes(HELD_LIMIT).text);
}

static bool damaged(struct dat *dat, const struct dat_ring *ring)
{
    return error_set(dat->import->err, "%s has a damaged page of CPU %u, before byte %" PRIu64, dat->import->input.path,
                     ring->cpu, ring->offset);
}

static bool next_page(struct dat *dat, struct dat_ring *ring)
{
    struct cursor page = cursor_take(&ring->pages, min_u64(ring->page_size, cursor_left(&ring->pages)));

    ring->ticks = cursor_u64(&page);
    cursor_seek(&page, dat->commit.offset);
    uint64_t commit = cursor_uint(&page, dat->commit.size);
    cursor_seek(&page, dat->data.offset);
    ring->entries = cursor_take(&page, commit & COMMIT_LENGTH);
    if (page.overrun)
        return damaged(dat, ring);
    if (commit & COMMIT_LOST)
        ring->lost += max_u64(commit & COMMIT_LOST_STORED ? cursor_u32(&page) : 0, 1);
    dat->empty += ring->entries.size ? 0 : page.size;
    if (dat->empty > EMPTY_LIMIT)
        return error_set(dat->import->err, "%s is damaged: more than %s of its pages are empty",
                         dat->import->input.path, text_bytes(EMPTY_LIMIT).text);
    return true;
}

/* True if the entry is a record. */
static bool next_entry(struct dat_ring *ring)
{
    struct cursor *in = &ring->entries;
    uint32_t head = cursor_u32(in), kind = head & ((1 << KIND_BITS) - 1);
    uint64_t delta = head >> KIND_BITS;

    if (kind == ENTRY_TIME_STAMP) {
        ring->ticks = (ring->ticks & ~STAMP_MASK) | (uint64_t)cursor_u32(in) << DELTA_BITS | delta;
        return false;
    }
    ring->ticks += delta;
    if (kind == ENTRY_TIME_EXTEND)
        ring->ticks += (uint64_t)cursor_u32(in) << DELTA_BITS;
    else if (kind == ENTRY_PADDING)
        cursor_skip(in, delta ? cursor_u32(in) - sizeof(uint32_t) : cursor_left(in));
    else if (kind == ENTRY_LONG)
        ring->record = cursor_take(in, round_up((uint32_t)(cursor_u32(in) - sizeof(uint32_t)), sizeof(uint32_t)));
    else
        ring->record = cursor_take(in, kind * sizeof(uint32_t));
    return kind < ENTRY_PADDING;
}

static int64_t time_of(const struct dat *dat, uint64_t ticks)
{
    if (dat->tick_multiplier) {
        uint64_t high = (ticks >> 32) * dat->tick_multiplier, low = (ticks & UINT32_MAX) * dat->tick_multiplier;
        ticks = (high << (32 - dat->tick_shift)) + (low >> dat->tick_shift);
    }
    return (int64_t)min_u64(ticks + dat->time_offset, TIME_LIMIT);
}

/* False at the ring's end, or with the error set. */
static bool next_record(struct dat *dat, struct dat_ring *ring)
{
    for (;;) {
        if (cursor_left(&ring->entries)) {
            bool is_record = next_entry(ring);
            if (ring->entries.overrun)
                return damaged(dat, ring);
            if (is_record) {
                ring->time = time_of(dat, ring->ticks);
                return true;
            }
        } else if (cursor_left(&ring->pages) ? !next_page(dat, ring)
                                             : ring->offset >= ring->end || !next_piece(dat, ring)) {
            return false;
        }
    }
}

typedef ARRAY(struct dat_ring *) ring_heap;

static bool comes_before(const struct dat_ring *a, const struct dat_ring *b)
{
    return a->time != b->time ? a->time < b->time : a < b;
}

static void sift_down(ring_heap *heap, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        struct dat_ring *ring = heap->items[at];
        child += child + 1 < heap->count && comes_before(heap->items[child + 1], heap->items[child]);
        if (!comes_before(heap->items[child], ring))
            break;
        heap->items[at] = heap->items[child];
        heap->items[child] = ring;
    }
}

static bool hand_on(struct dat *dat, struct dat_ring *ring)
{
    struct ftrace_event event;

    if (ring->lost)
        ftrace_lose(&dat->ftrace, ring->lost, ring->time);
    ring->lost = 0;
    event_start(&event, ring->time, ring->cpu);
    ftrace_add(&dat->ftrace, ftrace_formats_decode(&dat->formats, ring->record, &event), &event);
    return ftrace_is_within_limits(&dat->ftrace);
}

bool dat_read_rings(struct dat *dat)
{
    struct error *err = dat->import->err;
    ring_heap heap = {0};

    ARRAY_EACH (ring, &dat->rings) {
        if (!error_is_set(err) && next_record(dat, ring)) {
            ftrace_cpu_seen(&dat->ftrace, ring->cpu, ring->time);
            array_add(&heap, ring);
        }
    }
    if (!heap.count && !error_is_set(err))
        error_write(err, "%s is a trace.dat that holds no events", dat->import->input.path);
    ftrace_begin(&dat->ftrace);
    for (size_t i = heap.count; i--;)
        sift_down(&heap, i);
    while (heap.count && !error_is_set(err) && hand_on(dat, heap.items[0])) {
        if (!next_record(dat, heap.items[0]))
            heap.items[0] = heap.items[--heap.count];
        sift_down(&heap, 0);
    }
    array_free(&heap);
    return !error_is_set(err);
}

void dat_free_rings(struct dat *dat)
{
    ARRAY_EACH (ring, &dat->rings)
        array_free(&ring->piece);
    array_free(&dat->rings);
    array_free(&dat->packed);
    decompressor_free(&dat->decompressor);
}
