#include "capture/scan/scan.h"

#include "base/progress.h"
#include "base/text.h"
#include "os/platform.h"

#define PROGRESS_STEP (16 * MIB)

/* Recordings hold the result, and are paired by it, so what goes into it must stay as it is. */
static void add_to_identity(struct scan *scan, uint64_t value)
{
    uint64_t mixed = (scan->capture->identity ^ value) * UINT64_C(0x100000001b3);
    scan->capture->identity = mixed ^ mixed >> 32;
}

/* Blobs, debug interfaces and D3D11's objects come from calls that are not read, so only the core's are judged.
 * Whatever AGS creates is unknown too. */
static void note_use(struct scan *scan)
{
    enum {
        FIRST_CORE_CALL = 0x31007,
        LAST_CORE_CALL = 0x310d6
    };
    uint32_t call = scan->block.id;

    if (!objects_mark(&scan->objects, scan->block.object) && call >= FIRST_CORE_CALL && call <= LAST_CORE_CALL &&
        !scan->families[FAMILY_AGS] && !scan->families[FAMILY_D3D11_ON_12])
        scan_hazard(scan, HAZARD_EARLY_USE, scan->block.object);
}

static void note_family(struct scan *scan, uint32_t family)
{
    if (family < FAMILY_COUNT)
        scan->families[family] = true;
    if (family == FAMILY_AGS)
        scan_hazard(scan, HAZARD_VENDOR_CALLS, 0);
    if (family == FAMILY_D3D11 || family == FAMILY_D3D11_ON_12)
        scan_hazard(scan, HAZARD_SHARED_OBJECTS, 0);
}

static bool read_parameters(struct scan *scan)
{
    const struct call *call = scan->call;
    struct cursor in;

    if (!reader_parameters(&scan->reader, &scan->block, &in, scan->err))
        return false;
    int32_t result = call->traits & CALL_HAS_RESULT ? parameter_result(&in) : 0;
    if (result < 0) {
        if (!(call->traits & CALL_MAY_FAIL))
            scan_hazard(scan, HAZARD_FAILED_CALLS, (uint32_t)result);
        return true;
    }

    if ((call->traits & (CALL_HAS_RESULT | CALL_MAY_FAIL)) == CALL_HAS_RESULT)
        scan_use_object(scan);

    /* A creation with nowhere to put the object only asks whether it would work, and returns S_FALSE. */
    bool creates = (call->traits & CALL_CREATES) == CALL_CREATES;
    scan->created = creates ? parameter_created(&in) : 0;
    if (scan->created) {
        scan_received_interface(scan, &in, !objects_mark(&scan->objects, scan->created));
        add_to_identity(scan, scan->created ^ (uint64_t)scan->block.id << 32);
    }
    if (creates && !result && !scan->created && (call->traits & CALL_TAKES_MEMORY))
        in.overrun = true;
    else if (call->read && (scan->created || !creates))
        call->read(scan, &in);
    if (in.overrun && !error_is_set(scan->err))
        return error_at(scan->err, scan->block.offset, "%s is damaged: the parameters of %s make no sense",
                        scan->capture->path, call->name);
    return !error_is_set(scan->err);
}

/* The replayer counts every Present of an old file as a frame, even a test or a failed one. */
static void count_present(struct scan *scan)
{
    if (scan->reader.counts_presents && (scan->block.id == CALL_PRESENT || scan->block.id == CALL_PRESENT_1)) {
        scan->capture->frames++;
        scan->frame++;
    }
}

static bool read_call(struct scan *scan)
{
    uint32_t id = scan->block.id;
    const struct call *call = scan->call = call_has_slot(id) ? scan->calls[call_slot(id)] : NULL;

    note_family(scan, id >> 16);
    if (scan->block.type == BLOCK_METHOD)
        note_use(scan);
    scan_use_method(scan);
    if (call)
        scan_use(scan, call->uses.feature, call->uses.level);
    if (call && call->hazard)
        scan_hazard(scan, call->hazard, 0);
    if (call && (call->traits || call->read)) {
        bool ok = read_parameters(scan);
        count_present(scan);
        return ok;
    }

    if (id == CALL_EXECUTE_COMMAND_LISTS && scan->capture->trimmed && !scan->capture->frames) {
        scan->capture->opening_submissions += !scan->is_in_state;
        return true;
    }

    /* Further calls of this kind can tell nothing new. */
    if (call_has_slot(id))
        scan->filter.ignored[call_slot(id)] = true;
    return true;
}

static bool read_marker(struct scan *scan)
{
    const struct block *block = &scan->block;
    struct cursor in;

    if (!reader_bytes(&scan->reader, block->body, block->end - block->body, &in, scan->err))
        return false;
    uint32_t frame = cursor_u64(&in);
    add_to_identity(scan, frame);
    if (block->type == BLOCK_STATE_MARKER)
        scan->is_in_state = block->id == MARKER_BEGIN;
    if (block->type == BLOCK_STATE_MARKER && block->id == MARKER_BEGIN) {
        scan->capture->trimmed = true;
        scan->capture->first_frame = scan->frame = frame;
    } else if (block->type == BLOCK_FRAME_MARKER && block->id == MARKER_END) {
        /* An old file's first marker starts the count again. */
        scan->capture->frames = scan->reader.counts_presents ? 1 : scan->capture->frames + 1;
        scan->reader.counts_presents = false;
        scan->frame = frame + 1;
    }
    return true;
}

/* GFXReconstruct opens a capture with the time at which it was made. Later annotations are other tools'. */
static bool read_annotation(struct scan *scan)
{
    const struct block *block = &scan->block;
    struct cursor in;

    if (!scan->families[FAMILY_D3D12] && !scan->has_annotation) {
        if (!reader_bytes(&scan->reader, block->body, min_u64(block->end - block->body, 4 * KIB), &in, scan->err))
            return false;
        for (size_t i = 0; i < in.size; i++)
            add_to_identity(scan, in.data[i]);
        scan->has_annotation = true;
    }
    size_t repairs = scan->annotations[ANNOTATION_REPAIR].count, source = scan->annotations[ANNOTATION_SOURCE].count;
    if (!annotation_read(&scan->reader, block, scan->annotations, scan->err))
        return false;
    if (scan->annotations[ANNOTATION_REPAIR].count > repairs)
        scan->capture->is_repair = true;
    if (scan->annotations[ANNOTATION_SOURCE].count > source)
        scan->capture->is_repair = false; /* `capture` writes this one last */
    return true;
}

static bool read_block(struct scan *scan)
{
    scan->call = NULL;
    switch (scan->block.type) {
    case BLOCK_FUNCTION:
    case BLOCK_METHOD:
        return read_call(scan);
    case BLOCK_FRAME_MARKER:
    case BLOCK_STATE_MARKER:
        return read_marker(scan);
    case BLOCK_METADATA:
        add_to_identity(scan, scan->block.id);
        return scan_metadata(scan);
    case BLOCK_ANNOTATION:
        return read_annotation(scan);
    default:
        scan_hazard(scan, HAZARD_UNKNOWN_BLOCKS, scan->block.type);
        return true;
    }
}

static bool require_direct3d(const struct scan *scan)
{
    const char *path = scan->capture->path;

    if (scan->families[FAMILY_D3D12])
        return true;
    if (scan->families[FAMILY_VULKAN])
        return error_set(scan->err,
                         "%s is a Vulkan capture, and dxparity works on Direct3D 12 captures. "
                         "Vulkan's replayer moves allocations itself, with `-m rebind`",
                         path);
    return error_set(scan->err, "%s holds no Direct3D 12 calls%s", path,
                     scan->reader.next < scan->reader.input.size ? ": it is cut short before the first" : "");
}

static bool parse_annotations(struct scan *scan)
{
    struct capture *capture = scan->capture;
    struct buffer *repairs = &scan->annotations[ANNOTATION_REPAIR], *source = &scan->annotations[ANNOTATION_SOURCE];

    capture->annotation_bytes = repairs->count;
    capture->has_padded_structures = annotation_says_padded(source);
    if (repairs->count && !profile_parse(&capture->repaired_for, buffer_text(repairs), scan->err))
        return error_prefix(scan->err, "cannot read the annotation of the repair in %s", capture->path);
    if (source->count && !profile_parse(&capture->source, buffer_text(source), scan->err))
        return error_prefix(scan->err, "cannot read the annotation of the captured sizes in %s", capture->path);
    return true;
}

static bool read_blocks(struct scan *scan)
{
    struct reader *reader = &scan->reader;
    struct progress progress = {.verb = "reading", .total = reader->input.size};
    uint64_t report_at = 0;

    while (reader_next(reader, &scan->filter, &scan->block, scan->err) && read_block(scan)) {
        scan->filter.object_bits = scan->objects.bits;
        scan->filter.object_limit = scan->objects.bit_count;
        if (reader->next >= report_at) {
            progress_update(&progress, reader->next);
            report_at = reader->next + PROGRESS_STEP;
        }
    }
    progress_end(&progress);
    scan->capture->file_size = reader->input.size;
    scan->capture->whole_size = reader->next;
    return !error_is_set(scan->err) && require_direct3d(scan) && parse_annotations(scan);
}

static void scan_free(struct scan *scan)
{
    ARRAY_EACH (resource, &scan->reserved)
        tile_table_free(&resource->tiles);
    array_free(&scan->reserved);
    for (size_t i = 0; i < ANNOTATION_KIND_COUNT; i++)
        array_free(&scan->annotations[i]);
    array_free(&scan->interfaces);
    map_free(&scan->interfaces_by_object);
    map_free(&scan->address_signatures);
    tile_table_free(&scan->tiles);
    map_free(&scan->external_memory);
    map_free(&scan->creations);
    intern_free(&scan->descs);
    objects_free(&scan->objects);
    reader_close(&scan->reader);
}

bool capture_scan_within(struct capture *capture, const char *path, uint64_t step_limit, struct error *err)
{
    struct scan scan = {.capture = capture, .err = err, .frame = 1, .step_limit = step_limit};

    *capture = (struct capture){.path = path, .first_frame = 1};
    for (size_t i = 0; i < known_call_count; i++)
        scan.calls[call_slot(known_calls[i].id)] = &known_calls[i];
    scan_index_call_ranges(&scan);

    bool ok = reader_open(&scan.reader, path, err) && read_blocks(&scan);
    scan_free(&scan);
    if (!ok)
        capture_free(capture);
    return ok;
}

bool capture_scan(struct capture *capture, const char *path, struct error *err)
{
    return capture_scan_within(capture, path, STEP_LIMIT, err);
}
