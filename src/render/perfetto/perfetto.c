#include "render/perfetto/perfetto.h"

#include "render/note.h"
#include "render/perfetto/samples.h"
#include "render/perfetto/spans.h"
#include "render/records.h"
#include "render/sentences.h"

#include <string.h>

#define OWN_ARGUMENT "first_record_ts" /* of the first event, which no other writer's trace has */

static struct interval moment(int64_t time)
{
    return (struct interval){time, time};
}

/* Opens an instant at the start of what is exported. */
static void open_about(struct perfetto_tracks *tracks, const struct analysis *analysis, uint32_t process)
{
    int64_t time = time_max(analysis->timeline->start, analysis->options.range.start);

    band_open_event(perfetto_process_band(tracks, process, BAND_ABOUT), &tracks->writer, moment(time));
}

static void write_about_trace(struct perfetto_tracks *tracks, const struct analysis *analysis)
{
    const struct timeline *timeline = analysis->timeline;
    struct perfetto_writer *out = &tracks->writer;

    open_about(tracks, analysis, 0);
    perfetto_event_name(out, "about", "trace");
    perfetto_event_integer(out, OWN_ARGUMENT, timeline->start - out->zero);
    perfetto_event_integer(out, "events", (int64_t)timeline->events);
    perfetto_event_integer(out, "lost", (int64_t)timeline->lost);
    perfetto_event_real(out, "clock_error_ms", time_ms(timeline->clock_error));
    for (size_t i = 0; i < timeline->notes.count; i++) {
        char *key = xformat("note_%zu", i + 1);
        struct buffer text = {0};
        note_describe(&timeline->notes.items[i], PATHS_SHAREABLE, &text);
        perfetto_event_text(out, key, buffer_text(&text));
        array_free(&text);
        free(key);
    }
    perfetto_event_close(out);
}

static void write_about_process(struct perfetto_tracks *tracks, const struct analysis *analysis,
                                const struct process_summary *summary)
{
    const struct timeline *timeline = analysis->timeline;
    const struct process *process = timeline_process(timeline, summary->process);
    struct perfetto_writer *out = &tracks->writer;
    struct buffer text = {0};

    bottleneck_describe(analysis, summary, &text);
    open_about(tracks, analysis, summary->process);
    perfetto_event_name(out, "about", "process");
    perfetto_event_integer(out, "pid", (int64_t)process->pid);
    perfetto_event_text(out, "bottleneck", time_use_name(summary->bottleneck));
    if (process->sample_period)
        perfetto_event_integer(out, "sample_period_ns", process->sample_period);
    perfetto_event_text(out, "verdict", buffer_text(&text));
    ARRAY_EACH (setting, &process->settings) {
        const char *name = timeline_text(timeline, setting->key);
        char *key = xformat("setup_%s", name);
        perfetto_event_text(out, key, redact_setting(name, timeline_text(timeline, setting->value), &text));
        free(key);
    }
    perfetto_event_close(out);
    array_free(&text);
}

/* A frame or a stall. Its slice has its start and length, and the other cells become annotations. */
static void write_record(void *context, const struct record *record)
{
    struct perfetto_tracks *tracks = context;
    struct perfetto_writer *out = &tracks->writer;
    bool is_stall = record->kind == RECORD_STALL;

    band_open_event(perfetto_process_band(tracks, record->process, is_stall ? BAND_STALLS : BAND_FRAMES), out,
                    record->time);
    perfetto_event_name(out, record_kind_name(record->kind), is_stall ? record->cells[COLUMN_CAUSE].text : "");
    for (size_t i = 0; i < RECORD_COLUMNS; i++) {
        struct record_cell cell = record->cells[i];
        if (i == COLUMN_START || i == COLUMN_LENGTH || i == COLUMN_CAUSE)
            continue;
        if (cell.type == CELL_NUMBER)
            perfetto_event_integer(out, record_headings[i].name, cell.number);
        else if (cell.type == CELL_TIME)
            perfetto_event_real(out, record_headings[i].name, time_ms(cell.number));
        else if (cell.type == CELL_TEXT)
            perfetto_event_text(out, record_headings[i].name, cell.text);
    }
    perfetto_event_close(out);
}

/* A log's frame stands for a Present even where it tells nothing more of it. */
static void write_logged_presents(struct perfetto_tracks *tracks, const struct analysis *analysis, uint32_t process)
{
    struct perfetto_writer *out = &tracks->writer;

    ARRAY_EACH (frame, &timeline_process(analysis->timeline, process)->frames) {
        if (frame->present || !records_include(analysis, process, frame->end))
            continue;
        band_open_event(perfetto_process_band(tracks, process, BAND_PRESENTS), out, moment(frame->end));
        perfetto_event_name(out, "present", "Present");
        perfetto_event_integer(out, "inferred", 1);
        perfetto_event_close(out);
    }
}

static void write_tallies(struct perfetto_tracks *tracks, const struct analysis *analysis, uint32_t process)
{
    struct perfetto_writer *out = &tracks->writer;

    ARRAY_EACH (tally, &timeline_process(analysis->timeline, process)->tallies) {
        if (!records_include(analysis, process, tally->time))
            continue;
        band_open_event(perfetto_track_band(tracks, tally->track, BAND_TALLIES), out, moment(tally->time));
        perfetto_event_name(out, "tally", timeline_text(analysis->timeline, tally->name));
        perfetto_event_integer(out, "calls", (int64_t)tally->calls);
        perfetto_event_integer(out, "cpu_ns", tally->spent);
        perfetto_event_close(out);
    }
}

/* The value from before the range holds at its start. */
static void write_counter(struct perfetto_tracks *tracks, const struct analysis *analysis, const struct track *track)
{
    const struct timeline *timeline = analysis->timeline;
    int64_t from = analysis->options.range.start;
    uint64_t counter = 0;

    ARRAY_EACH (sample, &track->samples) {
        bool is_replaced = sample->time < from && sample < array_last(&track->samples) && sample[1].time <= from;
        int64_t time = time_max(sample->time, from);
        if (is_replaced || !records_include(analysis, track->process, time))
            continue;
        if (!counter)
            counter = perfetto_add_counter(&tracks->writer, perfetto_process_track(tracks, track->process),
                                           timeline_text(timeline, track->name), timeline_text(timeline, track->label));
        perfetto_add_sample(&tracks->writer, counter, time, sample->value);
    }
}

void perfetto_write(FILE *stream, const struct analysis *analysis)
{
    const struct timeline *timeline = analysis->timeline;
    struct perfetto_tracks tracks;

    perfetto_tracks_open(&tracks, stream, timeline);
    write_about_trace(&tracks, analysis);
    ARRAY_EACH (summary, &analysis->processes)
        write_about_process(&tracks, analysis, summary);
    records_visit(analysis, RECORD_FRAME, write_record, &tracks);
    records_visit(analysis, RECORD_STALL, write_record, &tracks);
    perfetto_write_spans(&tracks, analysis);
    perfetto_write_samples(&tracks, analysis);
    for (uint32_t id = 1; id <= timeline->processes.count; id++) {
        write_logged_presents(&tracks, analysis, id);
        write_tallies(&tracks, analysis, id);
    }
    ARRAY_EACH (track, &timeline->tracks)
        write_counter(&tracks, analysis, track);
    perfetto_tracks_close(&tracks);
}

bool perfetto_is_own(const char *start, size_t size)
{
    for (const char *at = start; at < start + size; at += strlen(at) + 1) {
        if (strstr(at, OWN_ARGUMENT))
            return true;
    }
    return false;
}
