/* CapFrameX's JSON: PresentMon's columns as arrays, for one run or several, and sensors on a time of their own. */
#include "base/text.h"
#include "import/logs/presentmon.h"
#include "import/notes.h"

#include <jansson.h>
#include <string.h>

/* The whole file is held as a tree. An hour at 200 fps takes about 100 MB. */
#define CAPFRAMEX_SIZE_LIMIT (512 * MIB)

/* `column` is the array's name in SensorData. */
static const struct {
    struct log_counter counter;
    const char *name, *type; /* in SensorData2 */
} sensors[] = {
    {{"GpuUsage", COUNTER_GPU_LOAD, "%", 1}, "GPU Core", "Load"},
    {{"GpuClock", "GPU clock", "MHz", 1}, "GPU Core", "Clock"},
    {{"GpuTemp", "GPU temperature", "\u00b0C", 1}, "GPU Core", "Temperature"},
    {{"GpuPower", "GPU power", "W", 1}, "GPU Power", "Power"},
    {{"VRamUsage", COUNTER_MEMORY, "bytes", MIB}, "", ""},
    {{"", COUNTER_MEMORY, "bytes", GIB}, "GPU Memory Dedicated", "Data"},
    {{"CpuUsage", "CPU load", "%", 1}, "CPU Total", "Load"},
    {{"CpuMaxClock", "CPU clock", "MHz", 1}, "CPU Max Clock", "Clock"},
    {{"CpuTemp", "CPU temperature", "\u00b0C", 1}, "CPU Package", "Temperature"},
    {{"CpuPower", "CPU power", "W", 1}, "CPU Package", "Power"},
};

struct reader {
    struct import *import;
    struct presentmon_log log;
    uint32_t process;
    double reached; /* seconds: where the last run ended */
};

/* Jansson's getters take NULL, and a value of another type, for nothing. */
static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_at(const json_t *array, size_t index)
{
    const json_t *value = json_array_get(array, index);
    return json_is_number(value) ? json_number_value(value) : LOG_ABSENT;
}

static double duration_at(const json_t *columns, const char *key, size_t index)
{
    double ns = number_at(json_object_get(columns, key), index) * NS_PER_MS;
    return ns >= -(double)LOG_DURATION_LIMIT && ns <= (double)LOG_DURATION_LIMIT ? ns : LOG_ABSENT;
}

static void add_sensor(struct reader *reader, const struct log_counter *counter, const json_t *times,
                       const json_t *values)
{
    bool has_begun = false;

    for (size_t i = 0; i < json_array_size(values); i++) {
        double time = (reader->reached + number_at(times, i)) * NS_PER_S, value = number_at(values, i) * counter->scale;
        has_begun |= value > 0;
        if (has_begun && __builtin_isfinite(time + value))
            log_add_reading(reader->log.timeline, reader->process, &(struct log_reading){counter, .value = value},
                            log_time(time));
    }
}

static void read_sensors(struct reader *reader, const json_t *run)
{
    json_t *by_name = json_object_get(run, "SensorData2"), *entry;
    const json_t *by_column = json_object_get(run, "SensorData");
    const char *key;

    for (size_t i = 0; i < COUNT_OF(sensors); i++) {
        const json_t *values = NULL;
        json_object_foreach(by_name, key, entry)
        {
            if (!values && !strcmp(text_of(entry, "Name"), sensors[i].name) &&
                !strcmp(text_of(entry, "Type"), sensors[i].type))
                values = json_object_get(entry, "Values");
        }
        if (json_object_size(by_name))
            add_sensor(reader, &sensors[i].counter, json_object_get(json_object_get(by_name, "MeasureTime"), "Values"),
                       values);
        else
            add_sensor(reader, &sensors[i].counter, json_object_get(by_column, "MeasureTime"),
                       json_object_get(by_column, sensors[i].counter.column));
    }
}

/* A column that PresentMon did not give is written as zeros. */
static double if_positive(double value)
{
    return value > 0 ? value : LOG_ABSENT;
}

static bool read_run(struct reader *reader, const json_t *run, size_t number)
{
    const json_t *columns = json_object_get(run, "CaptureData"), *stamps = json_object_get(columns, "TimeInSeconds");
    size_t count = json_array_size(json_object_get(columns, "MsBetweenPresents"));
    double start = number_at(stamps, 0) - duration_at(columns, "MsBetweenPresents", 0) / NS_PER_S;

    for (size_t i = 0; i < count; i++) {
        const json_t *dropped = json_array_get(json_object_get(columns, "Dropped"), i);
        double sync_interval = number_at(json_object_get(columns, "SyncInterval"), i);
        struct presentmon_row row = {
            .stamp = number_at(stamps, i) + (number > 1 ? reader->reached - start : 0),
            .length = duration_at(columns, "MsBetweenPresents", i),
            .in_present = duration_at(columns, "MsInPresentAPI", i),
            .cpu_busy = if_positive(duration_at(columns, "CpuActive", i)),
            .between_displays = if_positive(duration_at(columns, "MsBetweenDisplayChange", i)),
            .displayed_time = LOG_ABSENT,
            .stated_fate = json_is_true(dropped) ? FATE_DROPPED : FATE_UNKNOWN,
            .gpu_busy = if_positive(duration_at(columns, "GpuActive", i)),
            .until_gpu_end = if_positive(duration_at(columns, "MsUntilRenderComplete", i)),
            .until_displayed =
                json_is_true(dropped) ? LOG_ABSENT : if_positive(duration_at(columns, "MsUntilDisplayed", i)),
            .process = reader->process,
            .sync_interval = sync_interval >= 0 && sync_interval <= SYNC_INTERVAL_LIMIT ? (int)sync_interval + 1 : 0,
            .flips_at_vsync = sync_interval > 0,
        };
        if (!(row.length >= 0))
            return error_set(reader->import->err, "%s: in run %zu, value %zu of MsBetweenPresents is no frame time",
                             reader->import->input.path, number, i + 1);
        reader->log.has_display_changes |= row.between_displays > 0;
        array_add(&reader->log.rows, row);
    }
    read_sensors(reader, run);
    if (count && log_has(array_last(&reader->log.rows)->stamp))
        reader->reached = array_last(&reader->log.rows)->stamp;
    return true;
}

static void read_info(struct reader *reader, const json_t *info)
{
    static const char *const settings[][2] = {
        {"GPU", "gpu"}, {"GPUDriverVersion", "driver"}, {"Processor", "cpu"}, {"OS", "os"}};
    struct timeline *timeline = reader->log.timeline;

    timeline_process(timeline, reader->process)->name = timeline_intern(timeline, text_of(info, "ProcessName"));
    timeline_set(timeline, reader->process, SETTING_MEASURED_AT, "CapFrameX: the program's call of Present");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (*text_of(info, settings[i][0]))
            timeline_set(timeline, reader->process, settings[i][1], text_of(info, settings[i][0]));
    }
}

static bool read_session(struct import *import, const json_t *session)
{
    struct timeline *timeline = import->timeline;
    struct reader reader = {
        import, {import, timeline, .streams = 1, .stamp_unit = NS_PER_S}, timeline_add_process(timeline, 0)};
    const json_t *runs = json_object_get(session, "Runs");
    bool ok = true;

    read_info(&reader, json_object_get(session, "Info"));
    for (size_t i = 0; ok && i < json_array_size(runs); i++)
        ok = read_run(&reader, json_array_get(runs, i), i + 1);
    ok = ok && (reader.log.rows.count ||
                error_set(import->err, "%s has no frames in Runs[].CaptureData.MsBetweenPresents", import->input.path));
    if (ok) {
        presentmon_set_times(&reader.log);
        presentmon_find_screens(&reader.log);
        presentmon_fill_timeline(&reader.log);
        import_note(timeline, IMPORT_PRESENTMON_WAITS);
    }
    if (json_array_size(runs) > 1)
        import_note(timeline, IMPORT_JOINED_RUNS, field_count(json_array_size(runs)));
    array_free(&reader.log.rows);
    return ok;
}

static bool read_file(struct import *import)
{
    char *text = file_read_text(import->input.path, CAPFRAMEX_SIZE_LIMIT, import->err);
    json_error_t failure;

    if (!text)
        return false;
    json_t *session = json_loads(text, JSON_DECODE_INT_AS_REAL, &failure);
    free(text);
    if (!session)
        return error_set(import->err, "%s: line %d is not JSON: %s", import->input.path, failure.line, failure.text);
    bool ok = read_session(import, session);
    json_decref(session);
    return ok;
}

static bool recognises(const char *start)
{
    return strchr(start, '{') &&
           (strstr(start, "\"CaptureData\"") || (strstr(start, "\"Info\"") && strstr(start, "\"Runs\"")));
}

const struct importer capframex_importer = {.recognises_text = recognises, .read = read_file};
