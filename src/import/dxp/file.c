#include "import/dxp/file.h"

static size_t struct_size(uint32_t type)
{
    static const uint8_t sizes[] = {
        [DXP_CLOCK] = sizeof(struct dxp_clock),
        [DXP_OBJECT_NAME] = sizeof(struct dxp_object),
        [DXP_LINUX_THREAD] = sizeof(struct dxp_linux_thread),
        [DXP_MEMORY] = sizeof(struct dxp_memory),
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
    *walk = (struct dxp_walk){.import = import, .pid = header.pid, .next_batch = sizeof(header)};
    return true;
}

static bool next_batch(struct dxp_walk *walk)
{
    struct import *import = walk->import;
    uint64_t offset = walk->next_batch, left = import->input.size - offset;
    struct dxp_batch batch;
    struct cursor in;

    if (left < sizeof(batch) || !import_bytes(import, offset, sizeof(batch), &in))
        return false;
    memcpy(&batch, in.data, sizeof(batch));

    /* After a power cut a file can end in zeros. */
    if (!batch.magic && !batch.size)
        return false;
    if (batch.magic != DXP_BATCH_MAGIC || batch.size > DXP_BATCH_LIMIT || batch.size % DXP_RECORD_ALIGNMENT)
        return error_at(import->err, offset, "%s is damaged: no batch starts where the one before it ends",
                        import->input.path);
    if (batch.size > left - sizeof(batch) || !import_bytes(import, offset + sizeof(batch), batch.size, &walk->records))
        return false;
    walk->next_batch += sizeof(batch) + batch.size;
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
        return error_at(walk->import->err, walk->next_batch - cursor_left(in),
                        "%s is damaged: a record does not fit its batch", walk->import->input.path);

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
