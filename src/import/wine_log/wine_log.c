#include "import/wine_log/wine_log.h"

#include "base/text.h"
#include "import/importer.h"
#include "import/wine_log/line.h"

#include <string.h>

#define START_SIZE (256 * KIB) /* Steam and launchers write much before Wine does */
#define TEXT_SIZE_LIMIT 400
#define TICK_PERIOD (INT64_C(1) << 32) /* milliseconds, after which GetTickCount wraps */
#define OWN_CLOCK_CHANNEL "vkd3d-proton:"

enum log_note {
    LOG_ADDED,
    LOG_UNTIMED,
    LOG_HIDDEN,
};

static const struct note_kind log_notes[] = {
    [LOG_ADDED] = {"log-added", SEVERITY_NOTE,
                   "{} has {} warning{s} in the recording, and {} at other times or of other processes. Wine's own "
                   "timestamps are up to {} ms early, and vkd3d-proton's up to 1 ms."},
    [LOG_UNTIMED] = {"log-untimed", SEVERITY_NOTE,
                     "{} warning{s} in {} {has|have} no timestamp, as DXVK's never do, and {is|are} left out."},
    [LOG_HIDDEN] = {"log-hidden", SEVERITY_NOTE,
                    "Of the log's warnings, only those of Direct3D and Vulkan have their text here, since others may "
                    "be private. --event-text keeps it."},
};

struct reader {
    struct import import;
    struct wine_log_job *job;
    struct map thread_processes; /* by thread id */
    struct map latest;           /* spans, by name and thread */
    int64_t first, last;         /* of all timed lines */
    uint64_t timed_lines, own_lines, lines_with_pid;
    uint64_t added, elsewhere, untimed;
    bool has_hidden;
};

static bool holds_log(const char *start)
{
    struct log_line line;

    for (const char *at = start; *at; at += strspn(at, "\r\n")) {
        if (log_line_parse(at, &line) || text_starts_with(at, "SteamGameId: "))
            return true;
        at += strcspn(at, "\r\n");
    }
    return false;
}

bool wine_log_recognises(const char *path)
{
    struct error ignored = {0};
    struct input input;

    if (!input_open(&input, path, &ignored))
        return false;
    char *start = text_file_read(&(struct text_file){&input}, START_SIZE, &ignored);
    bool is_log = start && holds_log(start);
    free(start);
    input_close(&input);
    return is_log && !import_recognises(path);
}

/* Wine's tick count and its QueryPerformanceCounter read one clock, but the first has only 32 bits. */
static int64_t time_of(const struct timeline *recording, uint64_t ms)
{
    int64_t behind = time_clamp(recording->start) / NS_PER_MS - (int64_t)ms;
    int64_t wraps = time_max((behind + TICK_PERIOD / 2) / TICK_PERIOD, 0);

    return ((int64_t)ms + wraps * TICK_PERIOD) * NS_PER_MS;
}

static bool is_of_graphics(const struct log_line *line)
{
    static const char *const channels[] = {"vkd3d", "d3d", "dxgi", "vulkan"};

    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        if (text_starts_with(line->channel, channels[i]))
            return true;
    }
    return false;
}

static uint32_t describe(struct reader *reader, const struct log_line *line)
{
    struct timeline *timeline = reader->import.timeline;
    size_t size = strnlen(line->text, TEXT_SIZE_LIMIT);

    if (reader->job->is_shared && !is_of_graphics(line)) {
        reader->has_hidden = true;
        size = 0;
    }
    return timeline_intern_format(timeline, "%.*s%s(thread %" PRIu32 ")", (int)size, line->text, size ? " " : "",
                                  line->tid);
}

/* What a thread repeats within one timestamp is one span, so that a flood takes little memory. */
static void add_warning(struct reader *reader, const struct log_line *line, uint32_t process, int64_t time)
{
    struct timeline *timeline = reader->import.timeline;
    uint32_t name = timeline_intern_part(timeline, line->source, line->source_size);
    uint32_t id = map_get(&reader->latest, name, line->tid);

    reader->added++;
    if (id && timeline_span(timeline, id)->start == time) {
        timeline_span(timeline, id)->value++;
        return;
    }
    uint32_t track = timeline_add_track(timeline, TRACK_LOG, process, 0);
    timeline_track(timeline, track)->name = timeline_intern(timeline, "Warnings in the log");
    struct span span = {
        .start = time,
        .end = time,
        .value = 1,
        .track = track,
        .name = name,
        .detail = describe(reader, line),
        .object = timeline_intern(timeline, "log"),
        .kind = SPAN_MARKER,
        .flags = text_starts_with(line->channel, OWN_CLOCK_CHANNEL) ? 0 : SPAN_INFERRED,
    };
    map_put(&reader->latest, name, line->tid, timeline_add_span(timeline, span));
}

static void read_line(struct reader *reader, const char *text)
{
    const struct timeline *timeline = reader->import.timeline;
    struct log_line line;

    if (!log_line_parse(text, &line)) {
        reader->untimed += log_line_is_dxvk_warning(text);
        return;
    }
    if (line.ms == LINE_UNTIMED) {
        reader->untimed += line.is_warning;
        return;
    }
    int64_t time = time_of(timeline, line.ms);
    uint32_t process =
        line.pid ? map_get(&timeline->process_ids, line.pid, 0) : map_get(&reader->thread_processes, line.tid, 0);

    reader->first = time_min(reader->first, time);
    reader->last = time_max(reader->last, time);
    reader->timed_lines++;
    reader->lines_with_pid += line.pid != 0;
    reader->own_lines += process != 0;
    if (line.is_warning && process && time >= timeline->start - LOG_TIME_ERROR && time <= timeline->end)
        add_warning(reader, &line, process, time_max(time, timeline->start));
    else
        reader->elsewhere += line.is_warning;
}

static bool read_lines(struct reader *reader)
{
    struct import *import = &reader->import;
    struct text_file file = {&import->input};

    for (char *text; (text = import_lines(import, &file));) {
        char *rest = text;
        for (char *line; (line = text_next_line(&rest));)
            read_line(reader, text_trim(line));
        free(text);
        if (!import_is_within_limits(import))
            return false;
    }
    return !error_is_set(import->err);
}

static bool require_same_run(struct reader *reader, struct error *err)
{
    const struct timeline *timeline = reader->import.timeline;
    const char *path = reader->job->path, *recording = reader->job->recording_path;

    if (!reader->timed_lines)
        return error_set(err,
                         "%s has no timestamps. Make it with PROTON_LOG=1, or from Wine's standard error with "
                         "WINEDEBUG=+timestamp,+pid; and without VKD3D_LOG_FILE, whose lines have none",
                         path);
    if (reader->added)
        return true;
    if (reader->first > timeline->end)
        error_write(err, "%s begins %.3f s after %s ends, so it tells nothing of that run", path,
                    time_ms(reader->first - timeline->end) / 1000, recording);
    else if (reader->last < timeline->start)
        error_write(err, "%s ends %.3f s before %s begins, so it tells nothing of that run", path,
                    time_ms(timeline->start - reader->last) / 1000, recording);
    else if (!reader->own_lines && reader->lines_with_pid)
        error_write(err, "no line of %s is from the process of %s, so it tells nothing of that run", path, recording);
    reader->job->is_other_run = error_is_set(err);
    return !reader->job->is_other_run;
}

static void add_notes(const struct reader *reader)
{
    struct notes *notes = &reader->import.timeline->notes;

    notes_add(notes, NOTE_FROM(log_notes, LOG_ADDED, field_path(reader->job->path), field_count(reader->added),
                               field_count(reader->elsewhere), field_id(LOG_TIME_ERROR / NS_PER_MS)));
    if (reader->untimed)
        notes_add(notes,
                  NOTE_FROM(log_notes, LOG_UNTIMED, field_count(reader->untimed), field_path(reader->job->path)));
    if (reader->has_hidden)
        notes_add(notes, NOTE_FROM(log_notes, LOG_HIDDEN));
}

bool wine_log_attach(struct timeline *recording, struct wine_log_job *job, struct error *err)
{
    struct reader reader = {
        .import = {.timeline = recording, .err = err}, .job = job, .first = TIME_LIMIT, .last = -TIME_LIMIT};

    if (!input_open(&reader.import.input, job->path, err))
        return false;
    ARRAY_EACH (track, &recording->tracks) {
        if (track->kind == TRACK_THREAD)
            map_put(&reader.thread_processes, track->number, 0, track->process);
    }
    bool ok = read_lines(&reader) && require_same_run(&reader, err);
    if (ok)
        add_notes(&reader);
    map_free(&reader.thread_processes);
    map_free(&reader.latest);
    input_close(&reader.import.input);
    return ok;
}
