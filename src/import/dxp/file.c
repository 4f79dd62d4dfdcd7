#include "import/dxp/file.h"

#include "base/decompress.h"

struct dxp_decoder {
    struct codec_state state;
    uint64_t records[DXP_BATCH_LIMIT / sizeof(uint64_t)];
};

static size_t struct_size(uint32_t type)
{
    static const uint8_t sizes[] = {
        [DXP_CLOCK] = sizeof(struct dxp_clock),
        [DXP_OBJECT_NAME] = sizeof(struct dxp_object),
        [DXP_LINUX_THREAD] = sizeof(struct dxp_linux_thread),
        [DXP_MEMORY] = sizeof(struct dxp_memory),
        [DXP_HOLDER] = sizeof(struct dxp_holder),
        [DXP_HOLDING] = sizeof(struct dxp_holding),
        [DXP_HEAP_TOTALS] = sizeof(struct dxp_heap_totals),
        [DXP_FAILURE] = sizeof(struct dxp_failed_creation),
        [DXP_COUNTER] = sizeof(struct dxp_counter),
        [DXP_ETW] = sizeof(struct dxp_etw),
        [DXP_QUEUE] = sizeof(struct dxp_object),
        [DXP_CALL] = sizeof(struct dxp_call),
        [DXP_TALLY] = sizeof(struct dxp_tally),
        [DXP_LIST] = sizeof(struct dxp_list),
        [DXP_LIST_EVENT] = sizeof(struct dxp_event),
        [DXP_QUEUE_EVENT] = sizeof(struct dxp_event),
        [DXP_SUBMIT] = sizeof(struct dxp_submit),
        [DXP_GPU_TIMES] = sizeof(struct dxp_gpu_times),
        [DXP_CALIBRATION] = sizeof(struct dxp_calibration),
        [DXP_PRESENT] = sizeof(struct dxp_present),
        [DXP_PIPELINE] = sizeof(struct dxp_object),
        [DXP_STRETCH] = sizeof(struct dxp_stretch),
        [DXP_SLOW_CALL] = sizeof(struct dxp_slow_call),
        [DXP_QUICK_CALLS] = sizeof(struct dxp_quick_calls),
        [DXP_THREAD_WAIT] = sizeof(struct dxp_thread_wait),
        [DXP_OPEN_WAIT] = sizeof(struct dxp_open_wait),
        [DXP_CODE_SITE] = sizeof(struct dxp_code_site),
        [DXP_CPU_SAMPLE] = sizeof(struct dxp_cpu_sample),
        [DXP_OFF_CPU] = sizeof(struct dxp_off_cpu),
        [DXP_VULKAN_CALL] = sizeof(struct dxp_vulkan_call),
        [DXP_VULKAN_COUNTS] = sizeof(struct dxp_vulkan_counts),
        [DXP_VULKAN_MEMORY] = sizeof(struct dxp_vulkan_memory),
        [DXP_VULKAN_FAILURE] = sizeof(struct dxp_vulkan_failure),
    };
    return type < COUNT_OF(sizes) && sizes[type] ? sizes[type] : sizeof(struct dxp_head);
}

bool dxp_walk_open(struct dxp_walk *walk, struct import *import)
{
    struct dxp_file header;
    struct cursor in;

    if (import->input.size < sizeof(header))
        return error_set(import->err, "%s is cut short inside its header", import->input.path);
    if (!import_bytes(import, 0, sizeof(header), &in))
        return false;
    memcpy(&header, in.data, sizeof(header));
    if (!header.version || header.version > DXP_VERSION)
        return error_set(import->err,
                         "%s is a recording of version %u, and this dxparity reads up to %d: use a newer one",
                         import->input.path, header.version, DXP_VERSION);
    *walk = (struct dxp_walk){
        .import = import, .version = header.version, .pid = header.pid, .next_segment = sizeof(header)};
    if (header.version == 1) {
        walk->next_batch = sizeof(header);
        walk->next_segment = walk->batches_end = import->input.size;
        walk->is_open = true;
    }
    return true;
}

void dxp_walk_close(struct dxp_walk *walk)
{
    free(walk->decoder);
    walk->decoder = NULL;
}

static bool fail_at(const struct dxp_walk *walk, uint64_t offset, const char *fault)
{
    return error_at(walk->import->err, offset, "%s is damaged: %s", walk->import->input.path, fault);
}

static bool next_segment(struct dxp_walk *walk)
{
    struct import *import = walk->import;
    uint64_t offset = walk->next_segment, left = import->input.size - offset;
    struct dxp_segment segment;
    struct cursor in;

    if (left < sizeof(segment) || !import_bytes(import, offset, sizeof(segment), &in))
        return false;
    memcpy(&segment, in.data, sizeof(segment));
    left -= sizeof(segment);

    /* After a power cut a file can end in zeros. */
    if (!segment.magic && !segment.size)
        return false;
    if (segment.magic != DXP_SEGMENT_MAGIC || max_u64(segment.size, segment.digest_size) > DXP_SEGMENT_LIMIT)
        return fail_at(walk, offset, "no segment starts where the one before it ends");

    walk->is_open = !segment.size || segment.size + segment.digest_size > left;
    walk->next_batch = offset + sizeof(segment);
    walk->batches_end = walk->next_batch + min_u64(left, segment.size ? segment.size : DXP_SEGMENT_LIMIT);
    walk->next_segment = walk->is_open ? import->input.size : walk->batches_end + segment.digest_size;
    walk->is_compact = walk->is_open || (walk->wants && walk->wants(walk->user, &segment));
    if (walk->is_compact) {
        walk->decoder = walk->decoder ? walk->decoder : xrealloc(NULL, 1, sizeof(*walk->decoder));
        codec_reset(&walk->decoder->state);
    } else {
        walk->lost += segment.lost;
        walk->next_batch = walk->batches_end;
        walk->batches_end = walk->next_segment;
    }
    return true;
}

/* These two are false at the end of the batches, or with the error set. */
static bool take_compact_batch(struct dxp_walk *walk, struct dxp_batch *batch)
{
    struct import *import = walk->import;
    uint64_t offset = walk->next_batch;
    struct cursor in;

    if (!import_bytes(import, offset, walk->batches_end - offset, &in))
        return false;
    struct cursor compact = codec_take_batch(&in);
    if (!compact.size)
        return !walk->is_open && (compact.overrun || cursor_left(&in)) &&
               fail_at(walk, offset, "a segment's batches do not end where it does");
    if (!codec_decode(&walk->decoder->state, compact, batch, walk->decoder->records))
        return fail_at(walk, offset, "a batch cannot be decoded");
    walk->next_batch += in.offset;
    walk->records = cursor_over(walk->decoder->records, batch->size);
    walk->stored += in.offset;
    walk->decoded += batch->size;
    return decompress_require_ratio(import->input.path, walk->stored, walk->decoded, import->err);
}

static bool take_plain_batch(struct dxp_walk *walk, struct dxp_batch *batch)
{
    struct import *import = walk->import;
    uint64_t offset = walk->next_batch, left = walk->batches_end - offset;
    struct cursor in;

    if (left < sizeof(*batch) || !import_bytes(import, offset, sizeof(*batch), &in))
        return false;
    memcpy(batch, in.data, sizeof(*batch));
    if (walk->is_open && !batch->magic && !batch->size)
        return false;

    bool is_cut = batch->size > left - sizeof(*batch);
    if (batch->magic != DXP_BATCH_MAGIC || batch->size > DXP_BATCH_LIMIT || batch->size % DXP_RECORD_ALIGNMENT ||
        (is_cut && !walk->is_open))
        return fail_at(walk, offset, "no batch starts where the one before it ends");
    if (is_cut || !import_bytes(import, offset + sizeof(*batch), batch->size, &walk->records))
        return false;
    walk->next_batch += sizeof(*batch) + batch->size;
    return true;
}

static bool next_batch(struct dxp_walk *walk)
{
    struct dxp_batch batch;

    while (walk->is_compact ? !take_compact_batch(walk, &batch) : !take_plain_batch(walk, &batch)) {
        if (error_is_set(walk->import->err) || !next_segment(walk))
            return false;
    }
    walk->tid = batch.tid;
    walk->lost += batch.lost;
    walk->follows_loss = batch.lost;
    return true;
}

bool dxp_walk_next(struct dxp_walk *walk)
{
    struct cursor *in = &walk->records;

    walk->follows_loss = false;
    while (!cursor_left(in)) {
        if (!next_batch(walk))
            return false;
    }

    struct dxp_head head = {0};
    if (cursor_left(in) >= sizeof(head))
        memcpy(&head, in->data + in->offset, sizeof(head));
    if (head.size < sizeof(head) || head.size > cursor_left(in))
        return fail_at(walk, walk->next_batch - cursor_left(in), "a record does not fit its batch");

    const uint8_t *data = cursor_bytes(in, round_up(head.size, DXP_RECORD_ALIGNMENT));
    size_t wanted = struct_size(head.type), fixed = min_u64(wanted, head.size);
    if (fixed < wanted)
        memset(&walk->record, 0, sizeof(walk->record));
    walk->record.head = head;
    if (fixed > sizeof(head))
        memcpy(&walk->record, data, fixed);
    walk->tail = cursor_over(data + fixed, head.size - fixed);
    return true;
}
