#include "analysis/graph/graph.h"
#include "base/text.h"
#include "render/console.h"
#include "render/note.h"
#include "render/report/report.h"
#include "render/sentences.h"

#define ROWS_SHOWN 8

struct printer {
    const struct analysis *analysis;
    const struct timeline *timeline;
    size_t rows; /* the most of each table */
    struct buffer text;
    struct submitted_work work; /* if markers are listed */
};

static double moment_ms(const struct printer *printer, int64_t time)
{
    return time_ms(time - printer->timeline->start);
}

static void print_more(size_t shown, size_t count)
{
    if (count > shown)
        console_print("    ... and %s more; --all shows them\n", text_count(count - shown).text);
}

/* With frames, each row is the mean of a frame; else the total. */
static void print_times(const struct printer *printer, uint64_t frame_count, const char *title,
                        const named_times *times)
{
    double frames = frame_count ? (double)frame_count : 1;

    if (!times->count)
        return;
    console_print("\n  %12s %10s %11s  %s\n", frame_count ? "ms a frame" : "total ms", "count", "ms each", title);
    for (size_t i = 0; i < min_u64(times->count, printer->rows); i++) {
        const struct named_time *time = &times->items[i];
        console_print("  %12.3f %10s %11.4f  %s%s%s%s\n", time_ms(time->total - time->loading) / frames,
                      text_count(time->count).text, time_ms(time->total) / (double)max_u64(time->count, 1),
                      timeline_text(printer->timeline, time->name), time->other ? " -> " : "",
                      timeline_text(printer->timeline, time->other),
                      time->is_estimated ? " (estimated from samples)" : "");
        if (time->loading >= NS_PER_MS && time->loading > time->total / 10)
            console_print("  %37s  and %.1f ms in all while loading\n", "", time_ms(time->loading));
        if (time->key)
            console_print("  %37s  inferred: %s\n", "", timeline_text(printer->timeline, time->detail));
    }
    print_more(printer->rows, times->count);
}

static void print_frame_time(struct printer *printer, const struct process_summary *summary)
{
    const struct distribution *time = &summary->frame_time;

    console_print("  Frame time: mean %.2f ms (%.1f fps), median %.2f", time->mean / NS_PER_MS,
                  time->mean > 0 ? NS_PER_S / time->mean : 0, time->median / NS_PER_MS);
    if (summary->sampled)
        console_print(". The rows are samples, which say nothing of hitches\n");
    else
        console_print(", 99th percentile %.2f, worst %.2f\n", time->p99 / NS_PER_MS, time->worst / NS_PER_MS);
    printer->text.count = 0;
    layers_describe(summary->layers, false, &printer->text);
    console_print("  Whose time a frame is: %s\n", buffer_text(&printer->text));
}

static void print_phases(const struct printer *printer, const struct process_summary *summary)
{
    if (summary->phases.count < 2 || (summary->phases.count == 2 && summary->phases.items->kind == PHASE_START) ||
        summary->has_no_rate)
        return;
    console_print("\n  %12s %10s %11s  %s\n", "from ms", "frames", "median ms", "Phase");
    for (size_t i = 0; i < min_u64(summary->phases.count, printer->rows); i++) {
        const struct phase *phase = &summary->phases.items[i];
        console_print("  %12.3f %10s %11.2f  %s\n", moment_ms(printer, phase->time.start),
                      text_count(phase->count).text, phase->level / NS_PER_MS, phase_kind_name(phase));
    }
    print_more(printer->rows, summary->phases.count);
}

static const char *describe_hitch(struct printer *printer, const struct hitch *hitch)
{
    printer->text.count = 0;
    hitch_describe(printer->analysis, hitch, &printer->text);
    return buffer_text(&printer->text);
}

/* The longest, in order of time. */
static void print_hitches(struct printer *printer, const struct process_summary *summary)
{
    size_t count = summary->hitches.count, shown = 0;
    time_list lengths = {0};

    if (!count)
        return;
    ARRAY_EACH (hitch, &summary->hitches)
        array_add(&lengths, summary->frames.items[hitch->frame].end - summary->frames.items[hitch->frame].frame->start);
    times_sort(&lengths);
    console_print("\n  %12s %10s  %s %s, and what took the time\n", "at ms", "ms", text_count(count).text,
                  count > 1 ? "hitches" : "hitch");
    ARRAY_EACH (hitch, &summary->hitches) {
        const struct frame *frame = summary->frames.items[hitch->frame].frame;
        if (frame_length(frame) >= lengths.items[count - min_u64(count, printer->rows)] && shown++ < printer->rows)
            console_print("  %12.3f %10.2f  %s\n", moment_ms(printer, frame->start), time_ms(frame_length(frame)),
                          describe_hitch(printer, hitch));
    }
    print_more(printer->rows, count);
    array_free(&lengths);
}

static void print_code(struct printer *printer, const char *title, const code_times *times)
{
    if (!times->count)
        return;
    console_print("\n  %12s %10s %11s  %s\n", "ms a frame", "samples", "layer", title);
    for (size_t i = 0; i < min_u64(times->count, printer->rows); i++) {
        const struct code_time *time = &times->items[i];
        printer->text.count = 0;
        code_describe(timeline_text(printer->timeline, time->module), timeline_text(printer->timeline, time->function),
                      &printer->text);
        console_print("  %12.3f %10s %11s  %s%s\n", time->time / NS_PER_MS, text_count(time->samples).text,
                      owner_name(time->owner), buffer_text(&printer->text),
                      time->spins ? " (in a spin on the clock)" : "");
    }
    print_more(printer->rows, times->count);
}

static void print_translation(const struct translation *translation)
{
    if (!translation->is_known)
        return;
    console_print("\n  %12s %10s  %s\n", "Direct3D", "Vulkan", "What a frame became");
    for (enum command_kind command = 0; command < COMMAND_KINDS; command++) {
        if (translation->direct3d[command] > 0 || translation->vulkan[command] > 0)
            console_print("  %12s %10s  %s\n", command_count_text(translation->direct3d[command]).text,
                          command_count_text(translation->vulkan[command]).text, command_name(command));
    }
}

static void print_frames(struct printer *printer, const struct process_summary *summary)
{
    static const char *const uses[USE_COUNT] = {"outside graphics waits", "waiting for the GPU",
                                                "waiting for another queue or thread", "held by the display",
                                                "unexplained"};

    if (!summary->frames.count)
        return;
    printer->text.count = 0;
    recorder_cost_describe(summary, &printer->text);
    if (printer->text.count)
        console_print("  %s\n", buffer_text(&printer->text));
    if (!summary->has_no_rate)
        print_frame_time(printer, summary);
    printer->text.count = 0;
    bottleneck_describe_finding(printer->analysis, summary, &printer->text);
    console_print("  Bottleneck: %s. %s\n", time_use_name(summary->bottleneck), buffer_text(&printer->text));
    if (!timeline_process(printer->timeline, summary->process)->shows_waits || !summary->thread)
        return;
    console_print("  A frame on %s:", timeline_track_title(printer->timeline, summary->thread).text);
    for (enum time_use use = 0; use < USE_COUNT; use++) {
        if (use == USE_CPU || summary->mean_use[use] >= 5 * NS_PER_US)
            console_print("%s %.2f ms %s", use == USE_CPU ? "" : ",", summary->mean_use[use] / NS_PER_MS, uses[use]);
    }
    console_print("\n");
}

static void print_warnings(const struct printer *printer, const struct process_summary *summary)
{
    const struct span *worst = NULL;

    if (summary->over_budget)
        console_print("  Video memory was over budget for %.1f s, at worst %s of %s. The driver then moves resources "
                      "to slower memory.\n",
                      time_ms(summary->over_budget) / 1000, text_bytes(time_from_double(summary->peak_memory)).text,
                      text_bytes(time_from_double(summary->peak_budget)).text);

    /* A pass is the better name for the time than the list around it. */
    ARRAY_EACH (id, &summary->compiles) {
        const struct span *span = timeline_span(printer->timeline, *id);
        if (!worst ||
            (span->kind != worst->kind ? span->kind == SPAN_PASS : span->end - span->start > worst->end - worst->start))
            worst = span;
    }
    if (worst)
        console_print("  Probable shader compiles: work was slow on first using a pipeline. The worst is %s, %.1f ms "
                      "at %.3f ms.\n",
                      timeline_text(printer->timeline, worst->name), time_ms(worst->end - worst->start),
                      moment_ms(printer, worst->start));
}

static void print_stalls(struct printer *printer, const span_ids *groups)
{
    const struct analysis *analysis = printer->analysis;

    if (groups->count)
        console_print("\n  Stalls of %g ms or more, each shown at its worst:\n", time_ms(analysis->options.min_stall));
    for (size_t i = 0; i < min_u64(groups->count, printer->rows); i++) {
        const struct stall_group *group = &analysis->groups.items[groups->items[i]];
        const struct stall *worst = &analysis->stalls.items[group->worst];
        printer->text.count = 0;
        stall_describe(analysis, worst, true, &printer->text);
        console_print("    %s x %s%s, %.1f ms in all; at %.3f ms:\n      %s\n", text_count(group->count).text,
                      stall_kind_name(worst->kind), group->is_loading ? " while loading" : "", time_ms(group->total),
                      moment_ms(printer, worst->time.start), buffer_text(&printer->text));
    }
    print_more(printer->rows, groups->count);
}

static void print_event(const struct printer *printer, const struct frame_event *event, int64_t origin)
{
    const struct span *span = event->span;
    char gap[32] = "";

    if (event->gap != TIME_UNKNOWN)
        snprintf(gap, sizeof(gap), "%.3f", time_ms(event->gap));
    console_print("  %12.3f %10s  %*s%s%s", time_ms(span->start - origin), gap, 2 * (int)min_u64(event->depth, 20), "",
                  span->kind == SPAN_MARKER ? "" : "  > ", timeline_text(printer->timeline, span->name));
    if (span->end > span->start)
        console_print(", %.3f ms", time_ms(span->end - span->start));
    if (span->kind == SPAN_MARKER && span->detail)
        console_print(" (%s)", timeline_text(printer->timeline, span->detail));
    if (event->gpu.start != TIME_UNKNOWN)
        console_print("; on the GPU from %.3f for %.3f ms", time_ms(event->gpu.start - origin),
                      time_ms(interval_length(event->gpu)));
    console_print("\n");
}

static void print_marked_frames(const struct printer *printer, const struct process_summary *summary,
                                struct marker_choice choice)
{
    frame_windows windows = {0};
    frame_events events = {0};
    size_t end;

    frame_windows_find(&windows, printer->analysis, summary);
    if (!windows.count)
        console_print("  It has no frames whose markers could be listed.\n");
    for (size_t i = marker_choice_apply(choice, summary, &windows, &end); i < end; i++) {
        frame_events_list(&events, printer->analysis, &printer->work, summary->thread, windows.items[i].time);
        if (!events.count)
            continue;
        int64_t origin = events.items[0].span->start;
        console_print("\n  Frame %zu of %zu, from %.3f ms:\n  %12s %10s\n", i + 1, windows.count,
                      moment_ms(printer, origin), "at ms", "gap ms");
        ARRAY_EACH (event, &events)
            print_event(printer, event, origin);
    }
    print_times(printer, summary->frame_count, "Gap between markers, without graphics waits", &summary->gaps);
    array_free(&events);
    array_free(&windows);
}

static void print_process(struct printer *printer, const struct process_summary *summary, struct marker_choice markers,
                          bool everything)
{
    const struct process *process = timeline_process(printer->timeline, summary->process);

    console_print("\n%s%spid %" PRIu64 ": %s %s%s", timeline_text(printer->timeline, process->name),
                  process->name ? ", " : "", process->pid, text_count(summary->frame_count).text,
                  summary->sampled ? "sample" : "frame", text_plural(summary->frame_count));
    if (summary->generated_frames)
        console_print(" rendered and %s generated", text_count(summary->generated_frames).text);
    if (summary->swap_chains > 1 && !summary->swap_chain)
        console_print(", of %u swap chains together; --swap-chain picks one", summary->swap_chains);
    else if (summary->swap_chains > 1)
        console_print(", of swap chain %u of %u", summary->swap_chain, summary->swap_chains);
    console_print(summary->is_compositor ? " (the compositor)\n" : "\n");
    print_frames(printer, summary);
    print_warnings(printer, summary);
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
    print_translation(&summary->translation);
    print_stalls(printer, &summary->groups);

    if (everything && process->settings.count) {
        console_print("\n  Set-up:\n");
        ARRAY_EACH (setting, &process->settings) {
            const char *key = timeline_text(printer->timeline, setting->key);
            console_print("    %s: %s\n", key,
                          redact_setting(key, timeline_text(printer->timeline, setting->value), &printer->text));
        }
    }
}

static bool has_anything_to_show(const struct analysis *analysis, const struct process_summary *summary,
                                 struct marker_choice markers, bool everything)
{
    return summary->groups.count || summary->frame_count || summary->generated_frames || summary->engines.count ||
           summary->passes.count || summary->markers.count || summary->calls.count || summary->compiles.count ||
           summary->over_budget || (markers.kind != MARKERS_NONE && summary->thread) ||
           (everything && timeline_process(analysis->timeline, summary->process)->settings.count);
}

static void print_heading(const struct printer *printer)
{
    const struct timeline *timeline = printer->timeline;
    const struct counts *counts = &printer->analysis->counts;
    struct interval range =
        interval_clip(printer->analysis->options.range, (struct interval){timeline->start, timeline->end});

    console_print("%s events in %.3f s, %s lost", text_count(timeline->events).text,
                  moment_ms(printer, timeline->end) / 1000, timeline->lost ? text_count(timeline->lost).text : "none");
    if (counts->untimed_work)
        console_print(", %s %s execution%s without GPU times", timeline->lost ? "and" : "but",
                      text_count(counts->untimed_work).text, text_plural(counts->untimed_work));
    if (range.start > timeline->start || range.end < timeline->end)
        console_print(". From %.3f to %.3f ms", moment_ms(printer, range.start), moment_ms(printer, range.end));
    console_print(": %s present%s, %s GPU execution%s, %s vsync%s, %s marker%s.\n", text_count(counts->presents).text,
                  text_plural(counts->presents), text_count(counts->gpu_work).text, text_plural(counts->gpu_work),
                  text_count(counts->vsyncs).text, text_plural(counts->vsyncs), text_count(counts->markers).text,
                  text_plural(counts->markers));
    if (timeline->clock_error)
        console_print("GPU times are on the CPU's clock to within %.3f ms.\n", time_ms(timeline->clock_error));
}

void report_print_text(const struct analysis *analysis, struct marker_choice markers, bool everything)
{
    struct printer printer = {analysis, analysis->timeline, everything ? SIZE_MAX : ROWS_SHOWN};

    if (markers.kind != MARKERS_NONE)
        submitted_work_find(&printer.work, analysis->timeline);
    print_heading(&printer);
    ARRAY_EACH (summary, &analysis->processes) {
        if (analysis->options.process || has_anything_to_show(analysis, summary, markers, everything))
            print_process(&printer, summary, markers, everything);
    }
    notes_print("Notes", &analysis->timeline->notes);
    array_free(&printer.text);
    submitted_work_free(&printer.work);
}
