#include "import/etl/file.h"

#include "base/decompress.h"
#include "import/etl/xpress.h"
#include "import/notes.h"

#define BUFFER_HEADER_SIZE 72
#define BUFFER_SIZE_LIMIT (64 * MIB) /* Windows' own limit is 16 MiB */

/* Real buffers decompress to about ten times their size. One that claims this much is damaged. */
#define DAMAGED_RATIO 1000

/* Of bytes that are loaded and hold no record, as those of a sparse file do. */
#define WASTE_LIMIT 4 /* times those that do */
#define WASTE_ADVANCE (256 * MIB)

#define TIME_ZONE_SIZE 172
#define FILETIME_OF_1970 116444736000000000.0
#define NS_PER_FILETIME 100
#define MODES_THAT_WRAP 0x402 /* a circular file, or a ring in memory */

enum buffer_offset {
    BUFFER_CPU = 0x28,
    BUFFER_USED = 0x30,
};

enum buffer_flag {
    BUFFER_EVENTS_LOST = 0x02,
    BUFFER_LOST = 0x04,
    BUFFER_WIDE_CPU = 0x20,
    BUFFER_COMPRESSED = 0x40,
};

enum header_offset {
    HEADER_MODE = 32,
    HEADER_EVENTS_LOST = 48,
};

enum etl_clock {
    ETL_CLOCK_QPC = 1,
    ETL_CLOCK_SYSTEM_TIME,
    ETL_CLOCK_CYCLES,
};

struct survey {
    uint64_t buffers, written; /* as found, and as the header says */
    uint64_t lossy, damaged, undecodable, decompressed;
    uint64_t first_damage, loaded;
    bool lost_is_known, wraps;
    struct map cpu_starts; /* the ticks of each CPU's earliest buffer */
};

/* False if these bytes are no buffer's header. */
static bool parse_buffer(struct cursor in, struct etl_buffer *buffer, uint16_t *flags)
{
    uint32_t stored = cursor_u32(&in), saved = cursor_u32(&in);
    cursor_seek(&in, BUFFER_CPU);
    uint16_t cpu = cursor_u16(&in);
    cursor_seek(&in, BUFFER_USED);
    uint32_t used = cursor_u32(&in);
    *flags = cursor_u16(&in);

    buffer->is_compressed = *flags & BUFFER_COMPRESSED;
    buffer->cpu = *flags & BUFFER_WIDE_CPU ? cpu : (uint8_t)cpu;
    buffer->stored = stored - BUFFER_HEADER_SIZE;
    buffer->size = max_u64(used ? used : saved, BUFFER_HEADER_SIZE) - BUFFER_HEADER_SIZE;
    if (!buffer->is_compressed)
        buffer->size = min_u64(buffer->size, buffer->stored);
    return !in.overrun && stored >= BUFFER_HEADER_SIZE && stored <= BUFFER_SIZE_LIMIT;
}

/* There is no magic number, but the first record is always the session's header. */
static bool find_header(struct cursor start, struct etl_record *record)
{
    struct etl_buffer buffer;
    uint16_t flags;

    if (!parse_buffer(cursor_take(&start, BUFFER_HEADER_SIZE), &buffer, &flags))
        return false;
    return etl_record_next(&start, record) && record->form == ETL_FORM_KERNEL && !record->group && !record->id;
}

bool etl_file_recognises(struct cursor start)
{
    struct etl_record record;

    return find_header(start, &record);
}

static bool set_clock(struct etl_file *file, uint32_t clock, uint64_t frequency, uint32_t mhz, uint64_t filetime)
{
    struct timeline *timeline = file->import->timeline;
    double hz = clock == ETL_CLOCK_QPC           ? (double)frequency
                : clock == ETL_CLOCK_SYSTEM_TIME ? (double)NS_PER_S / NS_PER_FILETIME
                : clock == ETL_CLOCK_CYCLES      ? mhz * 1e6
                                                 : 0;

    if (!hz)
        return error_set(file->import->err, "%s is timed by clock %u, of which it gives no rate that dxparity knows",
                         file->import->input.path, clock);
    timeline->system = "Windows";
    file->ns_per_tick = NS_PER_S / hz;
    if (clock == ETL_CLOCK_QPC) {
        timeline->clock = CLOCK_KIND_QPC;
        file->zero_time = time_from_double((double)file->zero_ticks * file->ns_per_tick + 0.5);
    }

    int64_t since_1970 = (int64_t)(filetime - (uint64_t)FILETIME_OF_1970);
    if (since_1970 > 0 && since_1970 < TIME_LIMIT / NS_PER_FILETIME)
        timeline->unix_offset = since_1970 * NS_PER_FILETIME - file->zero_time;
    return true;
}

static bool read_header(struct etl_file *file, struct survey *survey)
{
    struct import *import = file->import;
    struct etl_record record;
    struct cursor start, *in = &record.payload;

    if (!import_bytes(import, 0, min_u64(import->input.size, BUFFER_HEADER_SIZE + UINT16_MAX), &start))
        return false;
    if (!find_header(start, &record))
        return error_set(import->err, "%s has no header of an .etl file", import->input.path);

    cursor_seek(in, HEADER_MODE);
    survey->wraps = cursor_u32(in) & MODES_THAT_WRAP;
    survey->written = cursor_u32(in);
    cursor_seek(in, HEADER_EVENTS_LOST);
    uint32_t events_lost = cursor_u32(in), mhz = cursor_u32(in);
    etl_skip(&record, 2, 0);
    cursor_seek(in, round_up(in->offset + TIME_ZONE_SIZE, sizeof(uint64_t)) + sizeof(uint64_t));
    uint64_t frequency = cursor_u64(in), filetime = cursor_u64(in);
    uint32_t clock = cursor_u32(in), buffers_lost = cursor_u32(in);
    if (in->overrun)
        return error_set(import->err, "the header of %s is too short: the file is damaged", import->input.path);

    import->timeline->lost += events_lost;
    survey->lost_is_known = events_lost || buffers_lost;
    if (buffers_lost)
        import_note(import->timeline, IMPORT_BUFFERS_LOST, field_count(buffers_lost));
    file->zero_ticks = record.ticks;
    return set_clock(file, clock, frequency, mhz, filetime);
}

static bool will_decompress(const struct etl_buffer *buffer)
{
    return buffer->is_compressed &&
           buffer->size <= min_u64(BUFFER_SIZE_LIMIT, (uint64_t)buffer->stored * DAMAGED_RATIO);
}

bool etl_file_load(struct etl_file *file, const struct etl_buffer *buffer, struct buffer *records, size_t *taken)
{
    struct buffer *stored = buffer->is_compressed ? &file->packed : records;
    size_t size = buffer->is_compressed ? buffer->stored : buffer->size;

    records->count = stored->count = 0;
    array_reserve(stored, size);
    if (!input_read(&file->import->input, buffer->offset + BUFFER_HEADER_SIZE, stored->items, size, file->import->err))
        return false;
    stored->count = *taken = size;
    if (will_decompress(buffer)) {
        struct cursor in = cursor_over(stored->items, size);
        array_reserve(records, buffer->size);
        if (xpress_decompress(&in, (uint8_t *)records->items, buffer->size))
            records->count = buffer->size;
        *taken = in.offset;
    }
    return true;
}

/* Returns the cursor where the records end. It has overrun if the buffer is damaged. */
static struct cursor survey_records(struct etl_file *file, struct etl_buffer buffer, struct cursor in,
                                    struct survey *survey)
{
    const struct etl_visitor *visitor = &file->visitor;
    struct etl_record record = {.cpu = buffer.cpu};
    size_t words = div_up(in.size, ETL_BYTES_A_WORD);
    bool is_wanted = false;

    buffer.first_ticks = UINT64_MAX;
    buffer.first_word = file->wanted.count;
    array_reserve(&file->wanted, words);
    uint64_t *bits = memset(file->wanted.items + buffer.first_word, 0, words * sizeof(*bits));
    for (size_t offset = 0; etl_record_next(&in, &record); offset = in.offset) {
        timeline_count_event(file->import->timeline, etl_file_time(file, record.ticks));
        if (visitor->survey(visitor->user, &record)) {
            bits[offset / ETL_BYTES_A_WORD] |= UINT64_C(1) << offset % ETL_BYTES_A_WORD / ETL_RECORD_ALIGNMENT;
            buffer.first_ticks = min_u64(buffer.first_ticks, record.ticks);
            is_wanted = true;
        }
    }
    if (is_wanted) {
        file->wanted.count += words;
        uint64_t known = map_get(&survey->cpu_starts, buffer.cpu, 0);
        map_put(&survey->cpu_starts, buffer.cpu, 0, known ? min_u64(known, buffer.first_ticks) : buffer.first_ticks);
        array_add(&file->buffers, buffer);
    }
    return in;
}

static bool check_sizes(const struct etl_file *file, const struct survey *survey)
{
    struct import *import = file->import;

    if (survey->loaded - file->records_size > WASTE_ADVANCE + file->records_stored * WASTE_LIMIT)
        return error_set(import->err, "%s is damaged: more than %" PRIu64 " MiB of its buffers hold no events",
                         import->input.path, WASTE_ADVANCE / MIB);
    return decompress_require_ratio(import->input.path, file->records_stored, file->records_size, import->err);
}

static bool survey_buffer(struct etl_file *file, struct etl_buffer buffer, bool is_cut, struct survey *survey,
                          struct buffer *records)
{
    size_t taken;

    if (!etl_file_load(file, &buffer, records, &taken))
        return false;
    survey->undecodable += records->count != buffer.size;
    survey->decompressed += buffer.is_compressed && records->count;

    struct cursor end = survey_records(file, buffer, cursor_over(records->items, records->count), survey);
    if (end.overrun && !is_cut && !survey->damaged++)
        survey->first_damage = buffer.offset;

    survey->loaded +=
        max_u64(will_decompress(&buffer) ? buffer.size : 0, buffer.is_compressed ? buffer.stored : buffer.size);
    file->records_size += end.offset;
    file->records_stored += min_u64(taken, end.offset);
    return check_sizes(file, survey) && file->visitor.check(file->visitor.user);
}

static bool survey_buffers(struct etl_file *file, struct survey *survey, struct buffer *records)
{
    const struct input *input = &file->import->input;
    struct timeline *timeline = file->import->timeline;

    for (uint64_t offset = 0; offset < input->size; survey->buffers++) {
        struct etl_buffer buffer = {.offset = offset};
        uint8_t header[BUFFER_HEADER_SIZE];
        size_t size = min_u64(sizeof(header), input->size - offset);
        uint16_t flags;

        if (!input_read(input, offset, header, size, file->import->err))
            return false;
        if (size < sizeof(header) || !parse_buffer(cursor_over(header, size), &buffer, &flags)) {
            import_note(timeline, IMPORT_ETL_DAMAGED, field_id(offset));
            return true;
        }

        uint64_t left = input->size - offset - size;
        bool is_cut = buffer.stored > left;
        if (is_cut) {
            import_note(timeline, IMPORT_ETL_CUT_SHORT, field_id(offset));
            buffer.stored = left;
            buffer.size = buffer.is_compressed ? 0 : min_u64(buffer.size, left);
        }
        survey->lossy += !!(flags & (BUFFER_EVENTS_LOST | BUFFER_LOST));
        if (!survey_buffer(file, buffer, is_cut, survey, records))
            return false;
        offset += size + buffer.stored;
    }
    return true;
}

static void note_survey(struct etl_file *file, const struct survey *survey)
{
    struct timeline *timeline = file->import->timeline;

    if (survey->damaged)
        import_note(timeline, IMPORT_DAMAGED_BUFFERS, field_count(survey->damaged), field_id(survey->first_damage));
    if (survey->undecodable)
        import_note(timeline, IMPORT_DAMAGED_COMPRESSED_BUFFERS, field_count(survey->undecodable));
    if (survey->lossy && !survey->lost_is_known)
        import_note(timeline, IMPORT_WINDOWS_LOST_EVENTS, field_count(survey->lossy));
    if (survey->buffers < survey->written && !survey->wraps)
        import_note(timeline, IMPORT_MISSING_BUFFERS, field_count(survey->buffers), field_count(survey->written));

    for (size_t i = 0; survey->wraps && i < survey->cpu_starts.capacity; i++) {
        uint64_t ticks = survey->cpu_starts.entries[i].value;
        if (ticks)
            timeline->complete_from = time_max(timeline->complete_from, etl_file_time(file, ticks));
    }
}

bool etl_file_survey(struct etl_file *file)
{
    struct survey survey = {0};
    struct buffer records = {0};
    bool ok = read_header(file, &survey) && survey_buffers(file, &survey, &records);

    if (ok && survey.undecodable && !survey.decompressed)
        ok = error_set(file->import->err,
                       "no compressed buffer of %s decompresses: it is damaged, or compressed otherwise than by XPRESS",
                       file->import->input.path);
    if (ok)
        note_survey(file, &survey);
    map_free(&survey.cpu_starts);
    array_free(&records);
    return ok;
}

void etl_file_free(struct etl_file *file)
{
    array_free(&file->buffers);
    array_free(&file->wanted);
    array_free(&file->packed);
}
