/* `report` for a terminal, or as Markdown. */
#include "base/text.h"
#include "render/counters.h"
#include "render/log.h"
#include "render/machine.h"
#include "render/memory.h"
#include "render/note.h"
#include "render/pacing.h"
#include "render/report/printer.h"
#include "render/sentences.h"

#define ROWS_SHOWN 8

/* `text` becomes an item of the open list, unless it is empty. */
static void end_item(struct printer *printer)
{
    if (printer->text.count)
        document_item(&printer->document, printer_take(printer));
}

static void print_frame_time(struct printer *printer, const struct process_summary *summary)
{
    const struct distribution *time = &summary->frame_time;
    struct buffer *text = &printer->text;

    buffer_format(text, "Frame time: mean %.2f ms (%.1f fps), median %.2f", time->mean / NS_PER_MS,
                  time->mean > 0 ? NS_PER_S / time->mean : 0, time->median / NS_PER_MS);
    if (summary->sampled)
        buffer_add_text(text, ". The rows are samples, which say nothing of hitches");
    else
        buffer_format(text, ", 99th percentile %.2f, worst %.2f", time->p99 / NS_PER_MS, time->worst / NS_PER_MS);
    end_item(printer);
    buffer_add_text(text, "Whose time a frame is: ");
    layers_describe(summary->layers, false, text);
    end_item(printer);
}

static void print_frames(struct printer *printer, const struct process_summary *summary)
{
    static const char *const uses[USE_COUNT] = {"outside graphics waits", "waiting for the GPU",
                                                "waiting for another queue or thread", "held by the display",
                                                "unexplained"};
    struct buffer *text = &printer->text;

    if (!summary->frames.count)
        return;
    recorder_cost_describe(summary, text);
    end_item(printer);
    if (!summary->has_no_rate)
        print_frame_time(printer, summary);
    buffer_format(text, "Bottleneck: %s. ", time_use_name(summary->bottleneck));
    bottleneck_describe_finding(printer->analysis, summary, text);
    end_item(printer);
    if (!timeline_process(printer->timeline, summary->process)->shows_waits || !summary->thread)
        return;
    buffer_format(text, "A frame on %s:", timeline_track_title(printer->timeline, summary->thread).text);
    for (enum time_use use = 0; use < USE_COUNT; use++) {
        if (use == USE_CPU || summary->mean_use[use] >= 5 * NS_PER_US)
            buffer_format(text, "%s %.2f ms %s", use == USE_CPU ? "" : ",", summary->mean_use[use] / NS_PER_MS,
                          uses[use]);
    }
    end_item(printer);
}

static void print_warnings(struct printer *printer, const struct process_summary *summary)
{
    const struct span *worst = NULL;

    /* A pass is the better name for the time than the list around it. */
    ARRAY_EACH (id, &summary->compiles) {
        const struct span *span = timeline_span(printer->timeline, *id);
        if (!worst ||
            (span->kind != worst->kind ? span->kind == SPAN_PASS : span->end - span->start > worst->end - worst->start))
            worst = span;
    }
    if (worst)
        buffer_format(&printer->text,
                      "Probable shader compiles: work was slow on first using a pipeline. The worst is %s, %.1f ms "
                      "at %.3f ms.",
                      timeline_text(printer->timeline, worst->name), time_ms(worst->end - worst->start),
                      printer_moment_ms(printer, worst->start));
    end_item(printer);
}

static void print_stalls(struct printer *printer, const span_ids *groups)
{
    const struct analysis *analysis = printer->analysis;

    if (!groups->count)
        return;
    buffer_format(&printer->text, "Stalls of %g ms or more, each shown at its worst",
                  time_ms(analysis->options.min_stall));
    document_subheading(&printer->document, printer_take(printer));
    for (size_t i = 0; i < min_u64(groups->count, printer->rows); i++) {
        const struct stall_group *group = &analysis->groups.items[groups->items[i]];
        const struct stall *worst = &analysis->stalls.items[group->worst];
        buffer_format(&printer->text, "%s x %s%s, %.1f ms in all; at %.3f ms:", text_count(group->count).text,
                      stall_kind_name(worst->kind), group->is_loading ? " while loading" : "", time_ms(group->total),
                      printer_moment_ms(printer, worst->time.start));
        end_item(printer);
        stall_describe(analysis, worst, true, &printer->text);
        document_continue_item(&printer->document, printer_take(printer));
    }
    if (groups->count > printer->rows)
        buffer_format(&printer->text, "... and %s more; --all shows them",
                      text_count(groups->count - printer->rows).text);
    end_item(printer);
}

static void print_title(struct printer *printer, const struct process_summary *summary)
{
    const struct process *process = timeline_process(printer->timeline, summary->process);
    struct buffer *text = &printer->text;

    buffer_format(text, "%s%spid %" PRIu64 ": %s %s%s", timeline_text(printer->timeline, process->name),
                  process->name ? ", " : "", process->pid, text_count(summary->frame_count).text,
                  summary->sampled ? "sample" : "frame", text_plural(summary->frame_count));
    if (summary->generated_frames)
        buffer_format(text, " rendered and %s generated", text_count(summary->generated_frames).text);
    if (summary->swap_chains > 1 && !summary->swap_chain)
        buffer_format(text, ", of %u swap chains together; --swap-chain picks one", summary->swap_chains);
    else if (summary->swap_chains > 1)
        buffer_format(text, ", of swap chain %u of %u", summary->swap_chain, summary->swap_chains);
    buffer_add_text(text, summary->is_compositor ? " (the compositor)" : "");
    document_heading(&printer->document, printer_take(printer));
}

static void print_process(struct printer *printer, const struct process_summary *summary, struct marker_choice markers,
                          bool shows_setup)
{
    print_title(printer, summary);
    print_frames(printer, summary);
    print_warnings(printer, summary);
    pacing_write_text(&printer->document, summary);
    print_phases(printer, summary);
    print_hitches(printer, summary);
    if (markers.kind != MARKERS_NONE)
        print_marked_frames(printer, summary, markers);
    print_times(printer, 0, "Work on the GPU", &summary->engines);
    print_times(printer, summary->frame_count, "Pass on the GPU, with its children", &summary->passes);
    print_times(printer, summary->frame_count, "What the runtime adds on the GPU", &summary->runtime_work);
    print_times(printer, summary->frame_count, "Pipeline on the GPU, by draw or dispatch", &summary->pipelines);
    print_times(printer, summary->frame_count, "Marker, without graphics waits", &summary->markers);
    print_times(printer, summary->frame_count, "Call, on any thread", &summary->calls);
    print_code(printer, "Module on the critical path", &summary->modules);
    print_code(printer, "Function on the critical path", &summary->functions);
    print_translation(printer, &summary->translation);
    counters_write_text(&printer->document, printer->timeline, summary, printer->rows);
    log_write_text(&printer->document, printer->timeline, &summary->log, printer->rows);
    print_stalls(printer, &summary->groups);
    memory_write_text(&printer->document, printer->analysis, summary, printer->rows);
    if (shows_setup)
        print_setup(printer, timeline_process(printer->timeline, summary->process));
}

static bool has_anything_to_show(const struct analysis *analysis, const struct process_summary *summary,
                                 struct marker_choice markers, bool shows_setup)
{
    return summary->groups.count || summary->frame_count || summary->generated_frames || summary->engines.count ||
           summary->passes.count || summary->markers.count || summary->calls.count || summary->compiles.count ||
           summary->counters.count || summary->log.count || memory_has_findings(summary) ||
           (markers.kind != MARKERS_NONE && summary->thread) ||
           (shows_setup && timeline_process(analysis->timeline, summary->process)->settings.count);
}

static void print_counts(struct printer *printer)
{
    const struct timeline *timeline = printer->timeline;
    const struct counts *counts = &printer->analysis->counts;
    struct buffer *text = &printer->text;
    struct interval range =
        interval_clip(printer->analysis->options.range, (struct interval){timeline->start, timeline->end});

    buffer_format(text, "%s events in %.3f s, %s lost", text_count(timeline->events).text,
                  printer_moment_ms(printer, timeline->end) / 1000,
                  timeline->lost ? text_count(timeline->lost).text : "none");
    if (counts->untimed_work)
        buffer_format(text, ", %s %s execution%s without GPU times", timeline->lost ? "and" : "but",
                      text_count(counts->untimed_work).text, text_plural(counts->untimed_work));
    if (range.start > timeline->start || range.end < timeline->end)
        buffer_format(text, ". From %.3f to %.3f ms", printer_moment_ms(printer, range.start),
                      printer_moment_ms(printer, range.end));
    buffer_format(text, ": %s present%s, %s GPU execution%s, %s vsync%s, %s marker%s.",
                  text_count(counts->presents).text, text_plural(counts->presents), text_count(counts->gpu_work).text,
                  text_plural(counts->gpu_work), text_count(counts->vsyncs).text, text_plural(counts->vsyncs),
                  text_count(counts->markers).text, text_plural(counts->markers));
    if (timeline->clock_error)
        buffer_format(text, " GPU times are on the CPU's clock to within %.3f ms.", time_ms(timeline->clock_error));
    document_paragraph(&printer->document, printer_take(printer));
}

/* The machine is the first process's, which is the one that the user means. */
static void print_cover(struct printer *printer)
{
    const struct analysis *analysis = printer->analysis;

    document_heading(&printer->document, "Report by dxparity " DXPARITY_VERSION);
    if (!analysis->processes.count)
        return;
    struct machine machine = machine_of_process(printer->timeline, analysis->processes.items->process);
    machines_write_text(&printer->document, &machine, 1);
}

static void print_notes(struct printer *printer)
{
    if (printer->timeline->notes.count)
        document_heading(&printer->document, "Notes");
    ARRAY_EACH (note, &printer->timeline->notes) {
        buffer_add_text(&printer->text, printer->document.is_markdown ? "" : "- ");
        note_describe(note, printer->paths, &printer->text);
        end_item(printer);
    }
}

void report_print_text(const struct analysis *analysis, struct marker_choice markers, unsigned flags)
{
    struct printer printer = {
        .document = {.out = stdout, .is_markdown = flags & REPORT_MARKDOWN, .keeps_lines = true},
        .analysis = analysis,
        .timeline = analysis->timeline,
        .paths = flags & REPORT_MARKDOWN ? PATHS_SHAREABLE : PATHS_WHOLE,
        .rows = flags & REPORT_ALL_ROWS ? SIZE_MAX : ROWS_SHOWN,
    };
    bool shows_setup = flags & (REPORT_MARKDOWN | REPORT_ALL_ROWS);

    if (markers.kind != MARKERS_NONE)
        submitted_work_find(&printer.work, analysis->timeline);
    if (flags & REPORT_MARKDOWN)
        print_cover(&printer);
    print_counts(&printer);
    ARRAY_EACH (summary, &analysis->processes) {
        if (analysis->options.process || has_anything_to_show(analysis, summary, markers, flags & REPORT_ALL_ROWS))
            print_process(&printer, summary, markers, shows_setup);
    }
    print_notes(&printer);
    array_free(&printer.text);
    submitted_work_free(&printer.work);
}
