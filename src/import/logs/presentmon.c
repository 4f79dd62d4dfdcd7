/* Reads PresentMon's columns: those of 1.x, of 2.0 to 2.3, and the current ones, which have both kinds. */
#include "import/logs/presentmon.h"

#include "base/text.h"
#include "import/notes.h"

#include <string.h>

#define SWAP_CHAIN_LIMIT 10000

static const struct log_counter counters[] = {
    {"GPUMemorySizeUsed", COUNTER_MEMORY, "bytes", 1},
    {"GPUMemorySize", COUNTER_BUDGET, "bytes", 1},
    {"GPUFrequency", "GPU clock", "MHz", 1},
    {"GPUMemoryFrequency", "GPU memory clock", "MHz", 1},
    {"CPUFrequency", "CPU clock", "MHz", 1},
    {"GPUPower", "GPU power", "W", 1},
    {"GPUMemoryPower", "GPU memory power", "W", 1},
    {"CPUPower", "CPU power", "W", 1},
    {"GPUUtilization", COUNTER_GPU_LOAD, "%", 1},
    {"CPUUtilization", "CPU load", "%", 1},
    {"GPUTemperature", "GPU temperature", "\u00b0C", 1},
    {"GPUMemoryTemperature", "GPU memory temperature", "\u00b0C", 1},
    {"CPUTemperature", "CPU temperature", "\u00b0C", 1},

    /* FrameView's */
    {"GPU0Util(%)", COUNTER_GPU_LOAD, "%", 1},
    {"GPU0Clk(MHz)", "GPU clock", "MHz", 1},
    {"GPU0MemClk(MHz)", "GPU memory clock", "MHz", 1},
    {"GPU0Temp(C)", "GPU temperature", "\u00b0C", 1},
    {"GPUOnlyPwr(W) (API)", "GPU power", "W", 1},
    {"CPUUtil(%)", "CPU load", "%", 1},
    {"CPUClk(MHz)", "CPU clock", "MHz", 1},
    {"CPU Package Temp(C)", "CPU temperature", "\u00b0C", 1},
    {"CPU Package Power(W)", "CPU power", "W", 1},
};

/* The best first. */
static const struct {
    const char *name;
    double unit;
    bool is_start, is_qpc;
} stamps[] = {
    {"TimeInQPC", 0, false, true},
    {"QPCTime", 0, false, true},
    {"TimeInSeconds", NS_PER_S, false, false},
    {"TimeInMs", NS_PER_MS, false, false},
    {"TimeInDateTime", NS_PER_S, false, false},
    {"CPUStartQPC", 0, true, true},
    {"CPUFrameQPC", 0, true, true}, /* in the capture application of 2.0 */
    {"CPUStartQPCTime", NS_PER_MS, true, true},
    {"CPUStartQPCTimeInMs", NS_PER_MS, true, true},
    {"CPUStartTime", NS_PER_MS, true, false},
    {"CPUStartTimeInMs", NS_PER_MS, true, false},
    {"CPUStartTimeInSeconds", NS_PER_S, true, false},
    {"CPUStartDateTime", NS_PER_S, true, false},
};

struct columns {
    int application, pid, swap_chain, runtime, sync_interval, mode, type, dropped;
    int stamp, length, in_present, cpu_busy, gpu_busy, gpu_latency, gpu_wait, until_gpu_end;
    int until_displayed, display_latency, between_displays, displayed_time;
};

struct reader {
    struct log_table table;
    struct presentmon_log log;
    struct columns columns;
    struct map streams, generators;
    struct map votes; /* for settings: by process and column, and by value */
    double last_date;
    uint64_t dropped;
};

static void find_stamp(struct reader *reader)
{
    reader->columns.stamp = LOG_NO_COLUMN;
    for (size_t i = 0; i < COUNT_OF(stamps) && reader->columns.stamp == LOG_NO_COLUMN; i++) {
        if (stamps[i].is_start != reader->log.stamps_start)
            continue;
        reader->columns.stamp = log_find(&reader->table.header, stamps[i].name);
        reader->log.stamp_unit = stamps[i].unit;
        reader->log.stamps_qpc = stamps[i].is_qpc;
    }
}

static bool find_columns(struct reader *reader)
{
    const struct table *header = &reader->table.header;
    int between_presents = log_find(header, "MsBetweenPresents");
    bool from_start = reader->log.stamps_start = between_presents == LOG_NO_COLUMN;

    reader->columns = (struct columns){
        .application = log_find(header, "Application"),
        .pid = log_find(header, "ProcessID"),
        .swap_chain = log_find(header, "SwapChainAddress"),
        .runtime = log_find(header, "PresentRuntime", "Runtime"),
        .sync_interval = log_find(header, "SyncInterval"),
        .mode = log_find(header, "PresentMode"),
        .type = log_find(header, "FrameType"),
        .dropped = log_find(header, "Dropped"),
        .length = from_start ? log_find(header, "FrameTime", "MsBetweenAppStart") : between_presents,
        .in_present = log_find(header, "MsInPresentAPI", "CPUWait", "MsCPUWait"),
        .cpu_busy = log_find(header, "CPUBusy", "MsCPUBusy"),
        .gpu_busy = log_find(header, "MsGPUBusy", "GPUBusy", "MsGPUActive"),
        .gpu_latency = log_find(header, "GPULatency", "MsGPULatency"),
        .gpu_wait = log_find(header, "GPUWait", "MsGPUWait"),
        .until_gpu_end = log_find(header, "MsRenderPresentLatency", "MsUntilRenderComplete"),
        .until_displayed = from_start ? LOG_NO_COLUMN : log_find(header, "MsUntilDisplayed"),
        .display_latency = log_find(header, "DisplayLatency", "MsDisplayLatency"),
        .between_displays = log_find(header, "MsBetweenDisplayChange"),
        .displayed_time = log_find(header, "DisplayedTime", "MsDisplayedTime"),
    };
    reader->log.has_display_changes = reader->columns.between_displays != LOG_NO_COLUMN;
    reader->log.has_displayed_times = reader->columns.displayed_time != LOG_NO_COLUMN;
    reader->table.hex_column = reader->columns.application == 0 ? reader->columns.swap_chain : LOG_NO_COLUMN;
    find_stamp(reader);
    log_table_find_sensors(&reader->table, counters, COUNT_OF(counters));
    if (reader->columns.length == LOG_NO_COLUMN &&
        (reader->columns.cpu_busy == LOG_NO_COLUMN || reader->columns.in_present == LOG_NO_COLUMN))
        return error_set(reader->table.err, "it has no column of frame times: MsBetweenPresents or FrameTime");
    return true;
}

static bool read_header(struct reader *reader)
{
    struct log_table *table = &reader->table;

    while (log_table_next_title(table)) {
        if (log_find(&table->row, "ProcessID") != LOG_NO_COLUMN && table->row.count > 1) {
            log_table_take_header(table);
            return find_columns(reader);
        }
    }
    return !error_is_set(table->err) && error_set(table->err, "it has no header with a column ProcessID");
}

/* Seconds, which go on past midnight. */
static double read_date(struct reader *reader, const char *cell)
{
    double value = log_time_of_day(cell);

    if (!log_has(value))
        return LOG_ABSENT;
    if (value < reader->last_date - SECONDS_PER_DAY / 2.0)
        value += SECONDS_PER_DAY;
    return reader->last_date = value;
}

static void read_times(struct reader *reader, struct presentmon_row *row)
{
    struct log_table *table = &reader->table;
    const struct columns *columns = &reader->columns;
    const char *stamp = table_cell(&table->row, columns->stamp);
    double cpu_busy = log_duration(table, columns->cpu_busy, NS_PER_MS);

    row->stamp = strchr(stamp, ':') ? read_date(reader, stamp) : log_number(table, columns->stamp);
    row->in_present = log_duration(table, columns->in_present, NS_PER_MS);
    row->length = columns->length == LOG_NO_COLUMN ? cpu_busy + row->in_present
                                                   : log_frame_time(table, columns->length, NS_PER_MS);
    row->gpu_busy = log_duration(table, columns->gpu_busy, NS_PER_MS);
    row->until_present = reader->log.stamps_start ? cpu_busy : 0;
    if (columns->until_gpu_end != LOG_NO_COLUMN)
        row->until_gpu_end = row->until_present + log_duration(table, columns->until_gpu_end, NS_PER_MS);
    else
        row->until_gpu_end = row->until_present - cpu_busy + log_duration(table, columns->gpu_latency, NS_PER_MS) +
                             row->gpu_busy + log_duration(table, columns->gpu_wait, NS_PER_MS);
    row->cpu_busy = cpu_busy;
}

static void read_screen(struct reader *reader, struct presentmon_row *row)
{
    struct log_table *table = &reader->table;
    const struct columns *columns = &reader->columns;
    const char *dropped = table_cell(&table->row, columns->dropped);

    row->stated_fate = FATE_UNKNOWN;
    if (!strcmp(dropped, "1") || text_equal_nocase(dropped, "true"))
        row->stated_fate = FATE_DROPPED;
    else if (!strcmp(dropped, "0") || text_equal_nocase(dropped, "false"))
        row->stated_fate = FATE_SHOWN;
    if (columns->until_displayed != LOG_NO_COLUMN)
        row->until_displayed = log_duration(table, columns->until_displayed, NS_PER_MS);
    else
        row->until_displayed =
            log_duration(table, columns->display_latency, NS_PER_MS) - (reader->log.stamps_start ? 0 : row->cpu_busy);
    if (row->stated_fate == FATE_DROPPED || !(row->until_displayed > 0))
        row->until_displayed = LOG_ABSENT;
    row->between_displays = log_duration(table, columns->between_displays, NS_PER_MS);
    row->displayed_time = log_duration(table, columns->displayed_time, NS_PER_MS);
}

/* Each vendor's generator has a name of its own, so these are the types that are not one. */
static bool is_generated(const char *type)
{
    static const char *const rendered[] = {"", "Application", "NotSet", "Unspecified", "Unknown", "NA", "N/A"};

    for (size_t i = 0; i < COUNT_OF(rendered); i++) {
        if (log_names_match(type, rendered[i]))
            return false;
    }
    return true;
}

/* What `votes` keeps for a setting, beside the count of each value. Those have odd keys. */
enum {
    LEADING_COUNT = 0,
    LEADING_VALUE = 2
};

/* A setting takes the value that most rows have. */
static void vote(struct reader *reader, uint32_t process, int column, const char *key)
{
    if (column == LOG_NO_COLUMN)
        return;

    const char *cell = table_cell(&reader->table.row, column);
    uint64_t setting = (uint64_t)process << 32 | (uint32_t)column, value = hash_bytes(cell, strlen(cell)) | 1;
    uint64_t count = map_get(&reader->votes, setting, value) + 1;

    map_put(&reader->votes, setting, value, count);
    if (*cell && count > map_get(&reader->votes, setting, LEADING_COUNT)) {
        map_put(&reader->votes, setting, LEADING_COUNT, count);
        if (map_put(&reader->votes, setting, LEADING_VALUE, value) != value)
            timeline_set(reader->log.timeline, process, key, cell);
    }
}

static void describe_process(struct reader *reader, uint32_t id)
{
    struct timeline *timeline = reader->log.timeline;
    struct process *process = timeline_process(timeline, id);

    process->name = timeline_intern(timeline, table_cell(&reader->table.row, reader->columns.application));
    process->pools_swap_chains = true;
    timeline_set(timeline, id, SETTING_MEASURED_AT,
                 reader->log.stamps_start ? "PresentMon: the return from the program's call of Present"
                                          : "PresentMon: the program's call of Present");
}

static bool find_stream(struct reader *reader, struct presentmon_row *row)
{
    struct log_table *table = &reader->table;
    const char *address = table_cell(&table->row, reader->columns.swap_chain);
    double pid = log_number(table, reader->columns.pid);

    if (!(pid >= 0 && pid <= UINT32_MAX && pid == (uint32_t)pid))
        return error_set(table->err, "line %" PRIu64 ": ProcessID is \"%.40s\", which is no process id",
                         table->row.line, table_cell(&table->row, reader->columns.pid));
    if (!text_to_u64(address, &row->swap_chain))
        row->swap_chain = hash_bytes(address, strlen(address));
    row->process = timeline_add_process(reader->log.timeline, (uint32_t)pid);

    uint64_t number = map_get(&reader->streams, row->process, row->swap_chain);
    if (!number) {
        if (reader->log.streams == SWAP_CHAIN_LIMIT)
            return error_set(table->err, "it has more than %s swap chains, which is the limit",
                             text_count(SWAP_CHAIN_LIMIT).text);
        map_put(&reader->streams, row->process, row->swap_chain, number = ++reader->log.streams);
        describe_process(reader, row->process);
    }
    row->stream = number - 1;
    return true;
}

static bool read_rows(struct reader *reader)
{
    struct log_table *table = &reader->table;
    const struct columns *columns = &reader->columns;
    struct presentmon_row row = {0};

    while (log_table_next(table) && find_stream(reader, &row)) {
        double sync_interval = log_number(table, columns->sync_interval);
        row.sync_interval = sync_interval >= 0 && sync_interval <= SYNC_INTERVAL_LIMIT ? (int)sync_interval + 1 : 0;
        row.flips_at_vsync = sync_interval > 0;
        row.is_generated = is_generated(table_cell(&table->row, columns->type));
        if (row.is_generated && !map_put(&reader->generators, row.process, 0, 1))
            import_note(reader->log.timeline, IMPORT_GENERATED_FRAME_TYPE,
                        field_text(table_cell(&table->row, columns->type)));
        read_times(reader, &row);
        read_screen(reader, &row);
        vote(reader, row.process, columns->mode, "present_mode");
        vote(reader, row.process, columns->runtime, "runtime");
        vote(reader, row.process, columns->sync_interval, "sync_interval");
        log_table_read_sensors(table, row.process, reader->log.rows.count, &reader->log.readings);
        array_add(&reader->log.rows, row);
    }
    return !error_is_set(table->err);
}

static void add_notes(const struct reader *reader)
{
    struct timeline *timeline = reader->log.timeline;

    import_note(timeline, IMPORT_PRESENTMON_WAITS);
    if (reader->columns.type == LOG_NO_COLUMN)
        import_note(timeline, IMPORT_NO_FRAME_TYPE);
    if (reader->dropped)
        import_note(timeline, IMPORT_DROPPED_FRAMES, field_count(reader->log.rows.count), field_count(reader->dropped));
}

static bool read_log(struct import *import)
{
    struct reader reader = {.log = {.import = import, .timeline = import->timeline}};
    bool ok =
        log_table_open(&reader.table, import, (const char *const[]){"ProcessID", "Process ID", "Application", NULL}) &&
        read_header(&reader) && read_rows(&reader);

    ok = log_table_close(&reader.table, ok);
    if (ok) {
        presentmon_set_times(&reader.log);
        reader.dropped = presentmon_find_screens(&reader.log);
        presentmon_fill_timeline(&reader.log);
        add_notes(&reader);
    }
    array_free(&reader.log.rows);
    array_free(&reader.log.readings);
    map_free(&reader.streams);
    map_free(&reader.generators);
    map_free(&reader.votes);
    return ok;
}

static bool recognises(const char *start)
{
    return log_text_holds(start, (const char *const[]){"application", "processid", NULL}) ||
           log_text_holds(start, (const char *const[]){"swapchainaddress", NULL}) ||
           log_text_holds(start, (const char *const[]){"msbetweenpresents", NULL});
}

const struct importer presentmon_importer = {.recognises_text = recognises, .read = read_log};
