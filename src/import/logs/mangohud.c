/* MangoHud's log: a line of system names and one of their values, a header, and a row for each frame or sample. */
#include "base/text.h"
#include "import/logs/table.h"
#include "import/notes.h"
#include "os/path.h"

#include <ctype.h>
#include <string.h>

/* fps times frametime is 1,000 where frametime is in milliseconds, and 1,000,000 where it is in microseconds. */
#define UNIT_BOUNDARY 30000

/* A row is a frame if the time since the row before is its frame time, to within these. */
#define FRAME_SHARE 0.05
#define FRAME_SLACK (100 * NS_PER_US)

/* No frame that is logged began this long before the log. */
#define UPTIME_LEAST (5.0 * NS_PER_S)

static const struct log_counter counters[] = {
    {"gpu_vram_used", COUNTER_MEMORY, "bytes", GIB},
    {"ram_used", "system memory", "bytes", GIB},
    {"swap_used", "swap", "bytes", GIB},
    {"process_rss", "process memory", "bytes", GIB},
    {"gpu_core_clock", "GPU clock", "MHz", 1},
    {"gpu_mem_clock", "GPU memory clock", "MHz", 1},
    {"cpu_mhz", "CPU clock", "MHz", 1},
    {"gpu_power", "GPU power", "W", 1},
    {"cpu_power", "CPU power", "W", 1},
    {"gpu_load", COUNTER_GPU_LOAD, "%", 1},
    {"cpu_load", "CPU load", "%", 1},
    {"gpu_temp", "GPU temperature", "\u00b0C", 1},
    {"cpu_temp", "CPU temperature", "\u00b0C", 1},
};

struct row {
    double length, elapsed; /* ns; either may be absent */
};

struct reader {
    struct log_table log;
    uint32_t process;
    ARRAY(struct row) rows;
    log_readings readings;
};

/* Only the file's name tells the program: PROGRAM_2025-01-31_12-00-00.csv. People rename logs after the tool. */
static uint32_t program_name(struct timeline *timeline, const char *path)
{
    static const char date[] = "_0000-00-00_00-00-00", tool[] = "mangohud-";
    const char *name = path_name(path);
    size_t length = strlen(name) - (text_ends_with_nocase(name, ".csv") ? strlen(".csv") : 0), same = 0;

    for (const char *tail = length > strlen(date) ? name + length - strlen(date) : ""; date[same]; same++) {
        if (date[same] == '0' ? !isdigit((unsigned char)tail[same]) : tail[same] != date[same])
            break;
    }
    if (!date[same])
        return timeline_intern_part(timeline, name, length - same);

    size_t prefix = text_starts_with(name, tool) ? strlen(tool) + strspn(name + strlen(tool), "0123456789.-") : 0;
    prefix = prefix < length ? prefix : 0;
    return timeline_intern_part(timeline, name + prefix, length - prefix);
}

/* MangoHud quotes nothing, so a comma in a name shifts the cells after it. Then they are kept as one text. */
static void read_system(struct reader *reader, const struct table *names)
{
    const struct table *values = &reader->log.row;
    struct buffer all = {0};

    for (size_t i = 0; i < values->count; i++) {
        if (values->count > names->count)
            buffer_format(&all, "%s%s", i ? ", " : "", values->cells[i]);
        else if (*values->cells[i])
            timeline_set(reader->log.timeline, reader->process, names->cells[i], values->cells[i]);
    }
    if (all.count)
        timeline_set(reader->log.timeline, reader->process, "system", buffer_text(&all));
    array_free(&all);
}

static bool read_heading(struct reader *reader)
{
    struct log_table *log = &reader->log;
    struct table names = {0};

    while (log_table_next_title(log)) {
        if (log_find(&log->row, "frametime") != LOG_NO_COLUMN && log->row.count > 1) {
            log_table_take_header(log);
            return log_find(&log->header, "fps") != LOG_NO_COLUMN ||
                   error_set(log->err, "it has no column fps, which tells the unit of frametime");
        }
        if (names.count)
            read_system(reader, &names);
        names.count = 0;
        if (log_find(&log->row, "os") != LOG_NO_COLUMN && log_find(&log->row, "gpu") != LOG_NO_COLUMN) {
            names = log->row;
            for (size_t i = 0; i < names.count; i++) {
                for (char *letter = names.cells[i]; *letter; letter++)
                    *letter = (char)tolower((unsigned char)*letter);
            }
        }
    }
    return !error_is_set(log->err) && error_set(log->err, "it has no header with the columns fps and frametime");
}

/* A new swap chain has no last present, so MangoHud times its first frame from the machine's start. `product` is that
 * of fps and frametime, and shows that no spreadsheet has spoilt the two. */
static bool is_uptime(double frametime, double product, double elapsed)
{
    double unit = product > UNIT_BOUNDARY ? NS_PER_US : NS_PER_MS, second = product * unit / NS_PER_S;

    return second > 1 - FRAME_SHARE && second < 1 + FRAME_SHARE && frametime * unit > elapsed + UPTIME_LEAST;
}

static bool read_rows(struct reader *reader)
{
    struct log_table *log = &reader->log;
    int fps = log_find(&log->header, "fps"), frametime = log_find(&log->header, "frametime"),
        elapsed = log_find(&log->header, "elapsed");
    int64_t in_microseconds = 0; /* rows that say so, less those that do not */

    log_table_find_sensors(log, counters, COUNT_OF(counters));
    while (log_table_next(log)) {
        double logged = log_number(log, frametime), product = log_number(log, fps) * logged;
        struct row row = {LOG_ABSENT, log_number(log, elapsed)};

        if (is_uptime(logged, product, row.elapsed))
            log->timeless++;
        else
            row.length = log_frame_time(log, frametime, NS_PER_US);
        in_microseconds += (product > UNIT_BOUNDARY) - (product > 0 && product <= UNIT_BOUNDARY);
        log_table_read_sensors(log, reader->process, reader->rows.count, &reader->readings);
        array_add(&reader->rows, row);
    }
    ARRAY_EACH (row, &reader->rows)
        row->length *= in_microseconds > 0 ? 1 : (double)NS_PER_MS / NS_PER_US;
    return !error_is_set(log->err);
}

/* With log_interval set, a thread writes the latest frame's time at a fixed pace, however many frames there were. */
static bool is_sampled(const struct reader *reader)
{
    size_t steps = 0, frames = 0;
    double logged = 0, passed = 0;

    for (size_t i = 1; i < reader->rows.count; i++) {
        const struct row *row = &reader->rows.items[i];
        double step = row->elapsed - row[-1].elapsed, allowed = row->length * FRAME_SHARE + FRAME_SLACK;
        if (!log_has(step + allowed) || step < 0)
            continue;
        steps++;
        frames += step > row->length - allowed && step < row->length + allowed;
        logged += row->length;
        passed += step;
    }
    /* Where a spreadsheet has rounded `elapsed`, no step fits, yet the frames add up to the time. */
    bool adds_up = logged > passed * (1 - FRAME_SHARE) && logged < passed * (1 + FRAME_SHARE);
    return frames * 2 < steps && !adds_up;
}

static void add_frames(struct reader *reader)
{
    struct timeline *timeline = reader->log.timeline;
    uint32_t flags = is_sampled(reader) ? FRAME_SAMPLED : 0;
    size_t reading = 0;
    int64_t end = 0;

    for (size_t i = 0; i < reader->rows.count; i++) {
        const struct row *row = &reader->rows.items[i];
        int64_t length = row->length > 0 ? log_time(row->length) : 0;

        /* `elapsed` is the last column, so a killed game may have left only its first digits. */
        end = row->elapsed > (double)end ? log_time(row->elapsed) : time_min(end + length, TIME_LIMIT);
        timeline_count_event(timeline, end);
        if (!import_skips(reader->log.import, end))
            timeline_add_frame(
                timeline, reader->process,
                (struct frame){end - length, end, 0, TIME_UNKNOWN, 0, flags | (length ? 0 : FRAME_NO_LENGTH)});
        for (; reading < reader->readings.count && reader->readings.items[reading].row == i; reading++)
            log_add_reading(timeline, reader->process, &reader->readings.items[reading], end);
    }
    if (flags)
        import_note(timeline, IMPORT_SAMPLED_LOG);
    if (timeline_counter(timeline, reader->process, COUNTER_MEMORY))
        import_note(timeline, IMPORT_SHARED_MEMORY_READING);
    import_note(timeline, IMPORT_MANGOHUD_LIMITS);
}

static bool read_log(struct import *import)
{
    struct timeline *timeline = import->timeline;
    struct reader reader = {.process = timeline_add_process(timeline, 0)};
    bool ok = log_table_open(&reader.log, import, (const char *const[]){"frametime", "fps", NULL}) &&
              read_heading(&reader) && read_rows(&reader);

    ok = log_table_close(&reader.log, ok);
    if (ok) {
        timeline_process(timeline, reader.process)->name = program_name(timeline, import->input.path);
        timeline_set(timeline, reader.process, SETTING_MEASURED_AT,
                     "MangoHud: the Vulkan or OpenGL present, after any translation from Direct3D");
        add_frames(&reader);
    }
    array_free(&reader.rows);
    array_free(&reader.readings);
    return ok;
}

/* A report, which may lie beside the runs, speaks of fps and frame time too, but has no such cells. */
static bool recognises_log(const char *start)
{
    return (log_text_has_cell(start, "frametime") && log_text_holds(start, (const char *const[]){"fps", NULL})) ||
           log_text_holds(start, (const char *const[]){"cpuload", "gpuload", "elapsed", NULL});
}

static bool recognises_summary(const char *start)
{
    return log_text_holds(start, (const char *const[]){"1%minfps", "averagefps", NULL});
}

static bool refuse_summary(struct import *import)
{
    static const char suffix[] = "_summary.csv";
    const char *path = import->input.path;

    if (!text_ends_with_nocase(path, suffix))
        return error_set(import->err,
                         "%s is MangoHud's summary, which holds no frames: give the log that was written beside it, "
                         "whose name lacks \"_summary\"",
                         path);
    return error_set(import->err, "%s is MangoHud's summary, which holds no frames: give the log itself, %.*s.csv",
                     path, (int)(strlen(path) - strlen(suffix)), path);
}

const struct importer mangohud_summary_importer = {.recognises_text = recognises_summary, .read = refuse_summary};
const struct importer mangohud_importer = {.recognises_text = recognises_log, .read = read_log};
