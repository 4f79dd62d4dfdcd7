/* The header, sections and options of trace-cmd's trace.dat, versions 6 and 7. */
#include "import/ftrace/dat.h"

#include "base/text.h"
#include "import/notes.h"

#define MAGIC "\x17\x08\x44tracing"
#define HEADER_LIMIT (128 * MIB) /* of all that is not events. Most of version 6's is the kernel's symbols */
#define PAGE_LEAST 64
#define PAGE_LIMIT (16 * MIB)
#define SECTION_LIMIT 256
#define SECTION_HEAD_SIZE 16
#define SECTION_PACKED 0x1
#define LABEL_SIZE 10

enum option {
    OPTION_DONE = 0,
    OPTION_DATE = 1,
    OPTION_CPU_STATISTICS = 2,
    OPTION_BUFFER = 3,
    OPTION_TRACE_CLOCK = 4,
    OPTION_OFFSET = 7,
    OPTION_CPU_COUNT = 8,
    OPTION_TICKS_TO_NS = 14,
    OPTION_HEADER_INFO = 16,
    OPTION_FTRACE_EVENTS = 17,
    OPTION_EVENT_FORMATS = 18,
    OPTION_COMMAND_LINES = 21,
    OPTION_LATENCY_TEXT = 22,
};

struct header {
    struct dat *dat;
    bool has_sections; /* version 7 */
    uint32_t cpus, sections;
    uint64_t next_options, ring_bytes, loaded_bytes;
    bool names_clock, counts_ticks;
};

static bool refuse(const struct header *header, const char *why)
{
    return error_set(header->dat->import->err, "%s %s", header->dat->import->input.path, why);
}

static bool require_whole(const struct header *header, const struct cursor *in)
{
    return !in->overrun || refuse(header, "ends too early, or its header is damaged");
}

/* Any number of options may point at the same bytes. */
static bool count_loaded(struct header *header, const struct buffer *bytes)
{
    header->loaded_bytes += bytes->count;
    return header->loaded_bytes <= HEADER_LIMIT ||
           error_set(header->dat->import->err, "%s has more than %s of headers, which is the limit",
                     header->dat->import->input.path, text_bytes(HEADER_LIMIT).text);
}

static struct slice take_text(struct cursor *in, uint64_t size)
{
    const char *text = (const char *)cursor_bytes(in, size);
    return text ? (struct slice){text, strnlen(text, size)} : (struct slice){"", 0};
}

static struct slice take_string(struct cursor *in)
{
    return take_text(in, cursor_left(in) ? strnlen((const char *)in->data + in->offset, cursor_left(in)) + 1 : 1);
}

static void read_page_header(struct dat *dat, struct cursor *in)
{
    take_string(in);
    struct slice format = take_text(in, cursor_u64(in));
    ftrace_format_field(format, "commit", &dat->commit);
    ftrace_format_field(format, "data", &dat->data);
    take_string(in);
    cursor_skip(in, cursor_u64(in));
}

static void read_formats(struct dat *dat, struct cursor *in)
{
    for (uint32_t count = cursor_u32(in); count && !in->overrun; count--)
        ftrace_formats_add(&dat->formats, take_text(in, cursor_u64(in)));
}

static void read_systems(struct dat *dat, struct cursor *in)
{
    for (uint32_t count = cursor_u32(in); count && !in->overrun; count--) {
        take_string(in);
        read_formats(dat, in);
    }
}

static void read_command_lines(struct dat *dat, struct cursor *in)
{
    for (struct slice text = take_text(in, cursor_u64(in)); text.size && ftrace_is_within_limits(&dat->ftrace);) {
        struct slice line = slice_split(&text, '\n');
        uint64_t tid;
        if (slice_number(&line, 10, &tid) && slice_skip(&line, " "))
            ftrace_thread_name(ftrace_thread(&dat->ftrace, tid), line);
    }
}

/* gpuvis's trace-cmd saves lines of "tid tgid", under an option whose number has varied. */
static void read_tgids(struct dat *dat, struct slice text)
{
    uint64_t tid, tgid;

    while (slice_number(&text, 10, &tid) && slice_skip(&text, " ") && slice_number(&text, 10, &tgid) &&
           slice_skip(&text, "\n") && ftrace_is_within_limits(&dat->ftrace))
        ftrace_thread(&dat->ftrace, tid)->tgid = tgid;
}

static void read_statistics(struct dat *dat, struct slice text)
{
    while (text.size) {
        struct slice line = slice_split(&text, '\n');
        uint64_t count;
        if ((slice_skip(&line, "overrun: ") || slice_skip(&line, "dropped events: ")) &&
            slice_number(&line, 10, &count))
            dat->ftrace.lost_in_all += min_u64(count, UINT32_MAX);
    }
}

/* One name, or a list with the chosen one in brackets. */
static void read_clock(struct header *header, struct slice text)
{
    if (slice_find(text, "[") != SIZE_MAX)
        slice_split(&text, '[');
    if (text.size)
        header->counts_ticks = !ftrace_set_clock(&header->dat->ftrace, slice_trim(slice_split(&text, ']')));
}

static uint64_t signed_number(struct slice text)
{
    bool negative = slice_skip(&text, "-");
    uint64_t number = 0;

    slice_number(&text, 10, &number);
    return negative ? -number : number;
}

static bool add_ring(struct header *header, struct dat_ring ring, struct cursor *in)
{
    uint64_t file_size = header->dat->import->input.size, offset = cursor_u64(in), size = cursor_u64(in);

    if (!size)
        return true;
    if (offset > file_size || size > file_size - offset)
        return refuse(header, "ends too early: a CPU's events lie past its end");
    header->ring_bytes += size;
    if (header->ring_bytes > file_size || header->dat->rings.count >= FTRACE_CPU_LIMIT)
        return refuse(header, "has a damaged table of CPUs");
    if (ring.page_size < PAGE_LEAST || ring.page_size > PAGE_LIMIT)
        return refuse(header, "has an impossible page size");

    /* Compressed blocks follow their count, which only newer versions of trace-cmd include in the size. */
    ring.offset = offset + (ring.is_packed ? sizeof(uint32_t) : 0);
    ring.end = offset + size;
    array_add(&header->dat->rings, ring);
    return true;
}

static bool read_cpu_table(struct header *header, struct cursor *in)
{
    if (!slice_is(take_text(in, LABEL_SIZE), "flyrecord"))
        return require_whole(header, in) && refuse(header, "holds no events in binary form, as after a latency tracer");
    for (uint32_t cpu = 0; cpu < header->cpus && !in->overrun; cpu++) {
        if (!add_ring(header, (struct dat_ring){cpu, header->dat->page_size}, in))
            return false;
    }
    return require_whole(header, in);
}

/* An instance. Version 6 has its table of CPUs at the offset, and version 7 in the option. */
static bool read_buffer(struct header *header, struct cursor *in)
{
    uint64_t size = header->has_sections ? SECTION_HEAD_SIZE : LABEL_SIZE + 2 * sizeof(uint64_t) * header->cpus;
    struct buffer bytes = {0};
    bool ok = dat_read(header->dat, cursor_u64(in), size, &bytes) && count_loaded(header, &bytes);
    struct cursor start = cursor_over(bytes.items, bytes.count);

    if (ok && header->has_sections) {
        cursor_u16(&start);
        struct dat_ring ring = {.is_packed = cursor_u16(&start) & SECTION_PACKED};
        take_string(in);
        struct slice clock = take_string(in);
        ring.page_size = cursor_u32(in);

        uint32_t count = cursor_u32(in);
        if (count)
            read_clock(header, clock);
        for (; ok && count && !in->overrun; count--) {
            ring.cpu = cursor_u32(in);
            ok = add_ring(header, ring, in);
        }
    } else if (ok) {
        ok = read_cpu_table(header, &start);
    }
    array_free(&bytes);
    return ok;
}

static bool load_section(struct header *header, uint64_t offset, struct buffer *bytes)
{
    if (++header->sections > SECTION_LIMIT)
        return refuse(header, "has sections that never end");
    if (!dat_read(header->dat, offset, SECTION_HEAD_SIZE, bytes))
        return false;

    struct cursor head = cursor_over(bytes->items, bytes->count);
    cursor_u16(&head);
    bool is_packed = cursor_u16(&head) & SECTION_PACKED;
    cursor_u32(&head);
    offset += SECTION_HEAD_SIZE;
    return (is_packed ? dat_unpack(header->dat, &offset, bytes)
                      : dat_read(header->dat, offset, cursor_u64(&head), bytes)) &&
           count_loaded(header, bytes);
}

static bool read_section(struct header *header, struct cursor *option, void (*read)(struct dat *, struct cursor *))
{
    struct buffer bytes = {0};
    bool ok = load_section(header, cursor_u64(option), &bytes);
    struct cursor in = cursor_over(bytes.items, bytes.count);

    if (ok)
        read(header->dat, &in);
    array_free(&bytes);
    return ok && require_whole(header, &in);
}

static bool read_option(struct header *header, uint16_t id, struct cursor in)
{
    struct dat *dat = header->dat;
    struct cursor whole = in;
    struct slice text = take_text(&whole, whole.size);

    switch (id) {
    case OPTION_BUFFER:
        return read_buffer(header, &in) && require_whole(header, &in);
    case OPTION_HEADER_INFO:
        return read_section(header, &in, read_page_header);
    case OPTION_FTRACE_EVENTS:
        return read_section(header, &in, read_formats);
    case OPTION_EVENT_FORMATS:
        return read_section(header, &in, read_systems);
    case OPTION_COMMAND_LINES:
        return read_section(header, &in, read_command_lines);
    case OPTION_DATE:
        dat->import->timeline->unix_offset = time_from_double((double)(int64_t)signed_number(text) * NS_PER_US);
        break;
    case OPTION_OFFSET:
        dat->time_offset += signed_number(text);
        break;
    case OPTION_CPU_STATISTICS:
        read_statistics(dat, text);
        break;
    case OPTION_TRACE_CLOCK:
        header->names_clock = true;
        read_clock(header, text);
        break;
    case OPTION_TICKS_TO_NS:
        dat->tick_multiplier = cursor_u32(&in);
        dat->tick_shift = cursor_u32(&in);
        return dat->tick_shift <= 32 || refuse(header, "has an impossible rate for its clock");
    default:
        if (id > OPTION_LATENCY_TEXT || (id == OPTION_CPU_COUNT && in.size != sizeof(uint32_t)))
            read_tgids(dat, text);
    }
    return true;
}

static bool read_options(struct header *header, struct cursor *in)
{
    for (uint16_t id; (id = cursor_u16(in)) != OPTION_DONE;) {
        struct cursor option = cursor_take(in, cursor_u32(in));
        if (!require_whole(header, in) || !read_option(header, id, option))
            return false;
    }
    if (header->has_sections) {
        cursor_u32(in);
        header->next_options = cursor_u64(in);
    }
    return require_whole(header, in);
}

static bool read_version_6(struct header *header, struct cursor *in)
{
    read_page_header(header->dat, in);
    read_formats(header->dat, in);
    read_systems(header->dat, in);
    cursor_skip(in, cursor_u32(in)); /* symbols */
    cursor_skip(in, cursor_u32(in)); /* trace_printk's formats */
    read_command_lines(header->dat, in);
    header->cpus = cursor_u32(in);
    if (header->cpus > FTRACE_CPU_LIMIT)
        return refuse(header, "has a damaged table of CPUs");

    struct cursor options = *in;
    if (slice_is(take_text(&options, LABEL_SIZE), "options  ")) {
        if (!read_options(header, &options))
            return false;
        *in = options;
    }
    if (!read_cpu_table(header, in))
        return false;
    if (header->names_clock)
        read_clock(header, take_text(in, cursor_u64(in)));
    return true;
}

static bool read_version_7(struct header *header, struct cursor *in)
{
    struct slice codec = take_string(in);
    struct buffer bytes = {0};

    header->has_sections = true;
    header->dat->codec = slice_is(codec, "zstd") ? CODEC_ZSTD : slice_is(codec, "zlib") ? CODEC_ZLIB : CODEC_NONE;
    take_string(in);
    header->next_options = cursor_u64(in);

    bool ok = require_whole(header, in);
    if (ok && header->dat->codec == CODEC_NONE && !slice_is(codec, "none"))
        return refuse(header, "uses a compression that is neither zstd nor zlib");
    while (ok && header->next_options) {
        ok = load_section(header, header->next_options, &bytes);
        struct cursor options = cursor_over(bytes.items, bytes.count);
        ok = ok && read_options(header, &options);
    }
    array_free(&bytes);
    return ok;
}

static bool read_header(struct dat *dat)
{
    struct header header = {dat};
    struct cursor in;

    if (!import_bytes(dat->import, 0, min_u64(dat->import->input.size, HEADER_LIMIT), &in))
        return false;
    cursor_skip(&in, strlen(MAGIC));
    struct slice version = take_string(&in);
    bool is_big_endian = cursor_u8(&in);
    cursor_u8(&in); /* the size of trace-cmd's long, which need not be the kernel's */
    dat->page_size = cursor_u32(&in);

    if (!require_whole(&header, &in))
        return false;
    if (!slice_is(version, "6") && !slice_is(version, "7"))
        return error_set(dat->import->err, "%s is a trace.dat of version %.*s, and only 6 and 7 are read",
                         dat->import->input.path, (int)min_u64(version.size, LABEL_SIZE), version.text);
    if (is_big_endian)
        return refuse(&header, "is from a big-endian machine: give the output of trace-cmd report -t");
    if (!(slice_is(version, "6") ? read_version_6(&header, &in) : read_version_7(&header, &in)))
        return false;
    if (header.counts_ticks && !dat->tick_multiplier)
        return refuse(&header, "has times that are not nanoseconds: record with trace-cmd's -C mono");
    return (dat->commit.size && dat->data.offset) || refuse(&header, "does not describe its pages");
}

static bool recognises(struct cursor start)
{
    return slice_is(take_text(&start, strlen(MAGIC)), MAGIC);
}

static bool read_dat(struct import *import)
{
    struct dat dat = {import};

    ftrace_init(&dat.ftrace, import);
    bool ok = read_header(&dat) && ftrace_is_within_limits(&dat.ftrace) && dat_read_rings(&dat);
    if (dat.formats.undescribed)
        import_note(import->timeline, IMPORT_UNDESCRIBED_EVENTS, field_count(dat.formats.undescribed));
    ftrace_finish(&dat.ftrace);
    ftrace_formats_free(&dat.formats);
    dat_free_rings(&dat);
    return ok;
}

const struct importer ftrace_dat_importer = {.recognises_bytes = recognises, .read = read_dat};
