/* MSI Afterburner's log. A row begins with its type and a date: 02 names the columns, and 80 has one period's readings.
 * Its Frametime is the period's longest frame, so only Framerate gives the rate. */
#include "base/text.h"
#include "import/logs/table.h"
#include "import/notes.h"

#include <math.h>
#include <string.h>

#define ROW_NAMES 2
#define ROW_READINGS 80
#define RATE_LIMIT 10000
#define FRAME_LIMIT 20000000 /* a day at 230 fps */

/* Dates have whole seconds. After a longer step than this, logging was switched off. */
#define LONGEST_PERIOD 60

/* A column of the first of several GPUs is called GPU1. */
static const struct log_counter counters[] = {
    {"GPU usage", COUNTER_GPU_LOAD, "%", 1},
    {"GPU1 usage", COUNTER_GPU_LOAD, "%", 1},
    {"Memory usage", COUNTER_MEMORY, "bytes", MIB},
    {"GPU1 memory usage", COUNTER_MEMORY, "bytes", MIB},
    {"Core clock", "GPU clock", "MHz", 1},
    {"GPU1 core clock", "GPU clock", "MHz", 1},
    {"GPU temperature", "GPU temperature", "\u00b0C", 1},
    {"GPU1 temperature", "GPU temperature", "\u00b0C", 1},
    {"Power", "GPU power", "W", 1},
    {"CPU usage", "CPU load", "%", 1},
    {"CPU clock", "CPU clock", "MHz", 1},
    {"CPU temperature", "CPU temperature", "\u00b0C", 1},
    {"CPU power", "CPU power", "W", 1},
    {"RAM usage", "system memory", "bytes", MIB},
};

struct period {
    double second, rate; /* of the day, and frames a second */
};

struct reader {
    struct log_table log;
    uint32_t process;
    int rate_column;
    ARRAY(struct period) periods;
    log_readings readings;
};

static long type_of(const struct table *row)
{
    return strtol(table_cell(row, 0), NULL, 10);
}

static bool take_names(struct reader *reader)
{
    struct log_table *log = &reader->log;

    log->sensors.count = 0;
    log_table_take_header(log);
    log_table_find_sensors(log, counters, COUNT_OF(counters));
    reader->rate_column = log_find(&log->header, "Framerate");
    return reader->rate_column != LOG_NO_COLUMN ||
           error_set(log->err, "it has no column Framerate: switch that graph on in Afterburner's Monitoring");
}

static bool read_heading(struct reader *reader)
{
    struct log_table *log = &reader->log;

    while (log_table_next_title(log)) {
        if (type_of(&log->row) == ROW_NAMES)
            return take_names(reader);
        if (type_of(&log->row) == 1 && *table_cell(&log->row, 2))
            timeline_set(log->timeline, reader->process, "gpu", table_cell(&log->row, 2));
    }
    return !error_is_set(log->err) && error_set(log->err, "it has no row of type 02, which names the columns");
}

static bool read_period(struct reader *reader)
{
    struct log_table *log = &reader->log;
    struct period period = {log_time_of_day(table_cell(&log->row, 1)), log_number(log, reader->rate_column)};

    if (!log_has(period.second))
        return error_set(log->err, "line %" PRIu64 ": \"%.40s\" has no time of day with seconds", log->row.line,
                         table_cell(&log->row, 1));
    if (period.rate < 0 || period.rate > RATE_LIMIT)
        return error_set(log->err, "line %" PRIu64 ": a Framerate of %g is no frame rate", log->row.line, period.rate);
    log_table_read_sensors(log, reader->process, reader->periods.count, &reader->readings);
    array_add(&reader->periods, period);
    log->rows++;
    return true;
}

/* Afterburner appends to its log, each time with a new heading. */
static bool read_rows(struct reader *reader)
{
    struct log_table *log = &reader->log;

    while (log_table_next_raw(log)) {
        bool is_cut = !*log->row.rest && log->ends_in_row && log->row.count < log->header.count;
        if (type_of(&log->row) == ROW_NAMES && log->row.count > 2
                ? !take_names(reader)
                : type_of(&log->row) == ROW_READINGS && !is_cut && !read_period(reader))
            return false;
    }
    return !error_is_set(log->err);
}

static double mean_period(const struct reader *reader)
{
    double sum = 0, count = 0;

    for (size_t i = 1; i < reader->periods.count; i++) {
        double step = fmod(reader->periods.items[i].second - reader->periods.items[i - 1].second + SECONDS_PER_DAY,
                           SECONDS_PER_DAY);
        if (step >= 0 && step <= LONGEST_PERIOD) {
            sum += step;
            count++;
        }
    }
    return (sum > 0 ? sum / count : 1) * NS_PER_S;
}

/* A period without a rate is one in which no game ran. */
static bool add_frames(struct reader *reader)
{
    struct timeline *timeline = reader->log.timeline;
    double length = mean_period(reader), end = 0, frames = 0;

    ARRAY_EACH (period, &reader->periods)
        frames += period->rate > 0 ? period->rate * length / NS_PER_S : 0;
    if (!import_require_at_most(reader->log.import, time_from_double(frames), FRAME_LIMIT, "frames"))
        return false;
    for (size_t i = 0; i < reader->periods.count; i++) {
        double rate = reader->periods.items[i].rate, until = (double)(i + 1) * length;
        timeline_count_event(timeline, log_time(until - length));
        end = rate > 0 ? end : until;
        while (rate > 0 && end + NS_PER_S / rate / 2 < until) {
            struct frame frame = {log_time(end), log_time(end + NS_PER_S / rate), .gpu_busy = TIME_UNKNOWN,
                                  .flags = FRAME_SAMPLED | FRAME_AVERAGED};
            timeline_add_frame(timeline, reader->process, frame);
            end += NS_PER_S / rate;
        }
    }
    timeline->end = time_max(timeline->end, log_time(end));
    ARRAY_EACH (reading, &reader->readings)
        log_add_reading(timeline, reader->process, reading, log_time((double)reading->row * length) + 1);
    timeline_set(timeline, reader->process, SETTING_MEASURED_AT, "Afterburner: the program's call of Present");
    import_note(timeline, IMPORT_AFTERBURNER_LIMITS);
    return true;
}

static bool read_log(struct import *import)
{
    struct reader reader = {.process = timeline_add_process(import->timeline, 0)};
    bool ok =
        log_table_open(&reader.log, import, (const char *const[]){"Framerate", "Hardware monitoring log", NULL}) &&
        read_heading(&reader) && read_rows(&reader);

    ok = log_table_close(&reader.log, ok) && add_frames(&reader);
    array_free(&reader.periods);
    array_free(&reader.readings);
    return ok;
}

static bool recognises(const char *start)
{
    return log_text_holds(start, (const char *const[]){"hardwaremonitoringlog", NULL});
}

const struct importer afterburner_importer = {.recognises_text = recognises, .read = read_log};
