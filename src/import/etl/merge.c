/* Each CPU of each session fills buffers of its own. A buffer is opened when its first record is due, and the open
 * ones form a heap by their next record. */
#include "import/etl/file.h"

/* Of the open buffers. Four sessions on 64 CPUs, with GPUView's buffers of 1 MiB, take 256 MiB. */
#define OPEN_SIZE_LIMIT (512 * MIB)
#define CHECK_PERIOD 128 /* records */

struct run {
    const struct etl_buffer *buffer;
    struct buffer records;
    ARRAY(struct keyed) order; /* the ticks and the offset of each wanted record */
    size_t next;
};

struct merge {
    struct etl_file *file;
    ARRAY(struct run) runs;
    ARRAY(struct keyed) heap; /* the ticks of each open run's next record, and its index */
    ARRAY(size_t) spare;      /* finished runs, whose memory is used again */
    uint64_t held, delivered;
    int64_t now;
};

/* Records of one time keep the order of the file. */
static bool comes_before(const struct merge *merge, struct keyed a, struct keyed b)
{
    if (a.key != b.key)
        return a.key < b.key;
    return merge->runs.items[a.index].buffer->offset < merge->runs.items[b.index].buffer->offset;
}

static void heap_add(struct merge *merge, struct keyed entry)
{
    size_t at = merge->heap.count;

    array_add(&merge->heap, entry);
    for (; at && comes_before(merge, entry, merge->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
        merge->heap.items[at] = merge->heap.items[(at - 1) / 2];
    merge->heap.items[at] = entry;
}

static void heap_replace_top(struct merge *merge, struct keyed entry)
{
    struct keyed *heap = merge->heap.items;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < merge->heap.count; at = child) {
        child += child + 1 < merge->heap.count && comes_before(merge, heap[child + 1], heap[child]);
        if (!comes_before(merge, heap[child], entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

static struct cursor record_at(const struct run *run, size_t offset)
{
    return (struct cursor){(const uint8_t *)run->records.items, run->records.count,
                           min_u64(offset, run->records.count)};
}

static void index_records(const struct etl_file *file, struct run *run)
{
    const uint64_t *words = file->wanted.items + run->buffer->first_word;
    struct etl_record record;
    bool is_sorted = true;

    run->order.count = run->next = 0;
    for (size_t start = 0; start < run->records.count; start += ETL_BYTES_A_WORD) {
        for (uint64_t bits = *words++; bits; bits &= bits - 1) {
            size_t offset = start + (size_t)__builtin_ctzll(bits) * ETL_RECORD_ALIGNMENT;
            struct cursor in = record_at(run, offset);
            if (!etl_record_next(&in, &record))
                continue;
            is_sorted &= !run->order.count || array_last(&run->order)->key <= record.ticks;
            array_add(&run->order, (struct keyed){record.ticks, offset});
        }
    }
    if (!is_sorted)
        sort_keyed(run->order.items, run->order.count);
}

static uint64_t run_size(const struct run *run)
{
    return run->records.capacity + run->order.capacity * sizeof(*run->order.items);
}

static bool open_buffer(struct merge *merge, const struct etl_buffer *buffer)
{
    if (!merge->spare.count) {
        array_add(&merge->spare, merge->runs.count);
        array_add(&merge->runs, (struct run){0});
        merge->held += sizeof(struct run);
    }

    size_t index = *array_last(&merge->spare), taken;
    struct run *run = &merge->runs.items[index];
    merge->held -= run_size(run);
    run->buffer = buffer;
    if (!etl_file_load(merge->file, buffer, &run->records, &taken))
        return false;
    index_records(merge->file, run);
    merge->held += run_size(run);
    if (merge->held > OPEN_SIZE_LIMIT)
        return error_set(merge->file->import->err, "more than %" PRIu64 " MiB of the buffers of %s overlap in time",
                         OPEN_SIZE_LIMIT / MIB, merge->file->import->input.path);
    if (run->order.count) {
        merge->spare.count--;
        heap_add(merge, (struct keyed){run->order.items[0].key, index});
    }
    return true;
}

static bool deliver_next(struct merge *merge)
{
    const struct etl_visitor *visitor = &merge->file->visitor;
    size_t index = merge->heap.items[0].index;
    struct run *run = &merge->runs.items[index];
    struct cursor in = record_at(run, run->order.items[run->next++].index);
    struct etl_record record = {.cpu = run->buffer->cpu};

    etl_record_next(&in, &record);
    merge->now = time_max(merge->now, etl_file_time(merge->file, record.ticks));
    visitor->read(visitor->user, &record, merge->now);
    if (run->next < run->order.count) {
        heap_replace_top(merge, (struct keyed){run->order.items[run->next].key, index});
    } else {
        array_add(&merge->spare, index);
        heap_replace_top(merge, merge->heap.items[--merge->heap.count]);
    }
    return ++merge->delivered % CHECK_PERIOD || visitor->check(visitor->user);
}

static int compare_buffers(const void *a, const void *b)
{
    return compare_u64(((const struct etl_buffer *)a)->first_ticks, ((const struct etl_buffer *)b)->first_ticks);
}

bool etl_file_merge(struct etl_file *file)
{
    struct merge merge = {.file = file, .now = -TIME_LIMIT};
    bool ok = true;

    array_sort(&file->buffers, compare_buffers);
    for (size_t next = 0; ok && (next < file->buffers.count || merge.heap.count);) {
        if (!merge.heap.count ||
            (next < file->buffers.count && file->buffers.items[next].first_ticks <= merge.heap.items[0].key))
            ok = open_buffer(&merge, &file->buffers.items[next++]);
        else
            ok = deliver_next(&merge);
    }
    ARRAY_EACH (run, &merge.runs) {
        array_free(&run->records);
        array_free(&run->order);
    }
    array_free(&merge.runs);
    array_free(&merge.heap);
    array_free(&merge.spare);
    return ok;
}
