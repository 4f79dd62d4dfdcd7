/* The tables of `report`'s text and Markdown. */
#include "base/text.h"
#include "render/counters.h"
#include "render/log.h"
#include "render/report/printer.h"
#include "render/sentences.h"

#define DEPTH_SHOWN 20
#define LEAST_LOADING (100 * NS_PER_MS)

static void open_table(struct printer *printer, const char *alignments, const char *const *header)
{
    document_open_table(&printer->document, alignments);
    document_cells(&printer->document, header);
}

/* A row that has only its last cell, which is `text`. */
static void add_remark(struct printer *printer)
{
    if (!printer->text.count)
        return;
    for (size_t column = 1; printer->document.alignments[column]; column++)
        document_cell(&printer->document, "%s", "");
    document_cell(&printer->document, "%s", printer_take(printer));
}

/* The rows are ranked by their time in frames, which would hide what only made loading slow. */
static void add_hidden_loading(struct printer *printer, const named_times *times)
{
    const struct named_time *longest = NULL;

    for (size_t i = printer->rows; i < times->count; i++) {
        if (times->items[i].loading >= (longest ? longest->loading : LEAST_LOADING))
            longest = &times->items[i];
    }
    if (longest)
        buffer_format(&printer->text, "%s took %.1f ms in all while loading",
                      timeline_text(printer->timeline, longest->name), time_ms(longest->loading));
    add_remark(printer);
}

void print_times(struct printer *printer, uint64_t frame_count, const char *title, const named_times *times)
{
    struct document *document = &printer->document;
    double frames = frame_count ? (double)frame_count : 1;

    if (!times->count)
        return;
    open_table(printer, "rrrl",
               (const char *[]){frame_count ? "ms a frame" : "total ms", "count", "ms each", title, NULL});
    for (size_t i = 0; i < min_u64(times->count, printer->rows); i++) {
        const struct named_time *time = &times->items[i];
        document_cell(document, "%.3f", time_ms(time->total - time->loading) / frames);
        document_cell(document, "%s", text_count(time->count).text);
        document_cell(document, "%.4f", time_ms(time->total) / (double)max_u64(time->count, 1));
        document_cell(document, "%s%s%s%s", timeline_text(printer->timeline, time->name), time->other ? " -> " : "",
                      timeline_text(printer->timeline, time->other),
                      time->is_estimated ? " (estimated from samples)" : "");
        if (time->loading >= NS_PER_MS && time->loading > time->total / 10)
            buffer_format(&printer->text, "  and %.1f ms in all while loading", time_ms(time->loading));
        add_remark(printer);
        if (time->key)
            buffer_format(&printer->text, "  inferred: %s", timeline_text(printer->timeline, time->detail));
        add_remark(printer);
    }
    add_hidden_loading(printer, times);
    document_close_cut_table(document, printer->rows, times->count);
}

void print_phases(struct printer *printer, const struct process_summary *summary)
{
    struct document *document = &printer->document;

    if (summary->phases.count < 2 || (summary->phases.count == 2 && summary->phases.items->kind == PHASE_START) ||
        summary->has_no_rate)
        return;
    open_table(printer, "rrrl", (const char *[]){"from ms", "frames", "median ms", "Phase", NULL});
    for (size_t i = 0; i < min_u64(summary->phases.count, printer->rows); i++) {
        const struct phase *phase = &summary->phases.items[i];
        document_cell(document, "%.3f", printer_moment_ms(printer, phase->time.start));
        document_cell(document, "%s", text_count(phase->count).text);
        document_cell(document, "%.2f", phase->level / NS_PER_MS);
        document_cell(document, "%s", phase_kind_name(phase));
    }
    document_close_cut_table(document, printer->rows, summary->phases.count);
}

static void print_hitch(struct printer *printer, const struct hitch *hitch, const struct frame *frame)
{
    document_cell(&printer->document, "%.3f", printer_moment_ms(printer, frame->start));
    document_cell(&printer->document, "%.2f", time_ms(frame_length(frame)));
    hitch_describe(printer->analysis, hitch, &printer->text);
    document_cell(&printer->document, "%s", printer_take(printer));
    hitch_describe_counters(printer->timeline, hitch, &printer->text);
    add_remark(printer);
    hitch_describe_log(printer->timeline, hitch, &printer->text);
    add_remark(printer);
}

/* The longest, in order of time. */
void print_hitches(struct printer *printer, const struct process_summary *summary)
{
    size_t count = summary->hitches.count, shown = 0;
    time_list lengths = {0};

    if (!count)
        return;
    ARRAY_EACH (hitch, &summary->hitches)
        array_add(&lengths, frame_length(summary->frames.items[hitch->frame].frame));
    times_sort(&lengths);
    buffer_format(&printer->text, "%s %s, and what took the time", text_count(count).text,
                  count > 1 ? "hitches" : "hitch");
    open_table(printer, "rrl", (const char *[]){"at ms", "ms", printer_take(printer), NULL});
    ARRAY_EACH (hitch, &summary->hitches) {
        const struct frame *frame = summary->frames.items[hitch->frame].frame;
        if (frame_length(frame) >= lengths.items[count - min_u64(count, printer->rows)] && shown++ < printer->rows)
            print_hitch(printer, hitch, frame);
    }
    document_close_cut_table(&printer->document, printer->rows, count);
    array_free(&lengths);
}

void print_code(struct printer *printer, const char *title, const code_times *times)
{
    struct document *document = &printer->document;

    if (!times->count)
        return;
    open_table(printer, "rrrl", (const char *[]){"ms a frame", "samples", "layer", title, NULL});
    for (size_t i = 0; i < min_u64(times->count, printer->rows); i++) {
        const struct code_time *time = &times->items[i];
        document_cell(document, "%.3f", time->time / NS_PER_MS);
        document_cell(document, "%s", text_count(time->samples).text);
        document_cell(document, "%s", owner_name(time->owner));
        code_describe(timeline_text(printer->timeline, time->module), timeline_text(printer->timeline, time->function),
                      &printer->text);
        document_cell(document, "%s%s", printer_take(printer), time->spins ? " (in a spin on the clock)" : "");
    }
    document_close_cut_table(document, printer->rows, times->count);
}

void print_translation(struct printer *printer, const struct translation *translation)
{
    if (!translation->is_known)
        return;
    open_table(printer, "rrl", (const char *[]){"Direct3D", "Vulkan", "What a frame became", NULL});
    for (enum command_kind command = 0; command < COMMAND_KINDS; command++) {
        if (translation->direct3d[command] > 0 || translation->vulkan[command] > 0)
            document_cells(&printer->document, (const char *[]){command_count_text(translation->direct3d[command]).text,
                                                                command_count_text(translation->vulkan[command]).text,
                                                                command_name(command), NULL});
    }
    document_close_table(&printer->document);
}

static void print_event(struct printer *printer, const struct frame_event *event, int64_t origin)
{
    const struct span *span = event->span;
    struct buffer *text = &printer->text;

    document_cell(&printer->document, "%.3f", time_ms(span->start - origin));
    document_cell(&printer->document, "%s", event->gap == TIME_UNKNOWN ? "" : text_fixed(time_ms(event->gap), 3).text);

    /* Markdown drops the spaces at a cell's start. */
    for (size_t depth = 0; depth < min_u64(event->depth, DEPTH_SHOWN); depth++)
        buffer_add_text(text, printer->document.is_markdown ? ". " : "  ");
    buffer_format(text, "%s%s", span->kind == SPAN_MARKER ? "" : "  > ", timeline_text(printer->timeline, span->name));
    if (span->end > span->start)
        buffer_format(text, ", %.3f ms", time_ms(span->end - span->start));
    if (span->kind == SPAN_MARKER && span->detail)
        buffer_format(text, " (%s)", timeline_text(printer->timeline, span->detail));
    if (event->gpu.start != TIME_UNKNOWN)
        buffer_format(text, "; on the GPU from %.3f for %.3f ms", time_ms(event->gpu.start - origin),
                      time_ms(interval_length(event->gpu)));
    document_cell(&printer->document, "%s", printer_take(printer));
}

void print_marked_frames(struct printer *printer, const struct process_summary *summary, struct marker_choice choice)
{
    frame_windows windows = {0};
    frame_events events = {0};
    size_t end;

    frame_windows_find(&windows, printer->analysis, summary);
    if (!windows.count)
        document_paragraph(&printer->document, "It has no frames whose markers could be listed.");
    for (size_t i = marker_choice_apply(choice, summary, &windows, &end); i < end; i++) {
        frame_events_list(&events, printer->analysis, &printer->work, summary->thread, windows.items[i].time);
        if (!events.count)
            continue;
        int64_t origin = events.items[0].span->start;
        buffer_format(&printer->text, "Frame %zu of %zu, from %.3f ms:", i + 1, windows.count,
                      printer_moment_ms(printer, origin));
        open_table(printer, "rrl", (const char *[]){"at ms", "gap ms", printer_take(printer), NULL});
        ARRAY_EACH (event, &events)
            print_event(printer, event, origin);
        document_close_table(&printer->document);
    }
    print_times(printer, summary->frame_count, "Gap between markers, without graphics waits", &summary->gaps);
    array_free(&events);
    array_free(&windows);
}

void print_setup(struct printer *printer, const struct process *process)
{
    struct buffer scratch = {0};

    if (!process->settings.count)
        return;
    document_subheading(&printer->document, "Set-up");
    ARRAY_EACH (setting, &process->settings) {
        const char *key = timeline_text(printer->timeline, setting->key);
        buffer_format(&printer->text, "%s: %s", key,
                      redact_setting(key, timeline_text(printer->timeline, setting->value), &scratch));
        document_item(&printer->document, printer_take(printer));
    }
    array_free(&scratch);
}
