/* What weakens the findings on a process. Every output shows these beside its verdict. */
#include "analysis/analyser.h"

#include <string.h>

/* A program takes less than this to exit. */
#define SILENCE (3 * NS_PER_S)

/* A clock is loose if it may be off by this much, and by this share of a frame. */
#define LOOSE_CLOCK (500 * NS_PER_US)
#define LOOSE_SHARE 0.1

#define UNTIMED_SHARE 0.05
#define RECORDER_SHARE 0.03

enum warning {
    WARNING_RECORDER,
    WARNING_LOST,
    WARNING_INCOMPLETE,
    WARNING_NO_GPU_EVENTS,
    WARNING_UNTIMED,
    WARNING_LOOSE_CLOCK,
    WARNING_SILENT,
    WARNING_NO_RATE,
};

static const struct note_kind kinds[] = {
    [WARNING_RECORDER] =
        {"recorder-cost", SEVERITY_WARNING,
         "The recorder itself takes {} ms of a frame ({}%), so the game may run faster without it. {}"},
    [WARNING_LOST] = {"lost-events", SEVERITY_WARNING,
                      "{} event{s} {was|were} lost, so a frame may be missing or seem longer than it was."},
    [WARNING_INCOMPLETE] =
        {"incomplete-start", SEVERITY_WARNING,
         "Before {} ms a ring of the kernel's may have been overwritten, so the frames there are in doubt."},
    [WARNING_NO_GPU_EVENTS] = {"no-gpu-events", SEVERITY_WARNING,
                               "The trace has no GPU or display events, so a wait for either cannot show."},
    [WARNING_UNTIMED] = {"untimed-work", SEVERITY_WARNING,
                         "{} of {} executions have no GPU times, so the GPU may be busier than it seems."},
    [WARNING_LOOSE_CLOCK] =
        {"loose-clock", SEVERITY_WARNING,
         "GPU times may be off by {} ms against the CPU's, so the time before and after the GPU's work is rough."},
    [WARNING_SILENT] = {"no-more-frames", SEVERITY_WARNING,
                        "There is no frame in the last {} s: the program froze, or stopped drawing."},
    [WARNING_NO_RATE] = {"no-rate", SEVERITY_WARNING,
                         "The rows are samples of uneven frames, which do not give the frame rate. Log every frame."},
};

#define warn(summary, ...) notes_add(&(summary)->warnings, NOTE_FROM(kinds, __VA_ARGS__))

struct packets {
    uint64_t all, untimed;
};

static const char *lighter_setting(const struct timeline *timeline, uint32_t process)
{
    const char *gpu_times = timeline_setting(timeline, process, SETTING_GPU_TIMES);

    if (timeline_setting(timeline, process, SETTING_PER_PIPELINE))
        return "It costs less without --per-pipeline.";
    if (gpu_times && !strcmp(gpu_times, "off"))
        return "No setting is lighter.";
    if (gpu_times && !strcmp(gpu_times, "lists"))
        return "It costs less with --gpu-times off.";
    return "It costs less with --gpu-times lists, and least with --gpu-times off.";
}

static void check_recorder_cost(const struct timeline *timeline, struct process_summary *summary)
{
    double cost = summary->layers[OWNER_RECORDER], frame = 0;

    for (enum owner owner = 0; owner < OWNERS; owner++)
        frame += summary->layers[owner];
    summary->recorder_is_costly = cost > RECORDER_SHARE * frame;
    if (summary->recorder_is_costly)
        warn(summary, WARNING_RECORDER, field_number(cost / NS_PER_MS, 2), field_number(100 * cost / frame, 1),
             field_text(lighter_setting(timeline, summary->process)));
}

static void find_warnings(const struct analyser *analyser, struct process_summary *summary, struct packets packets)
{
    const struct timeline *timeline = analyser->timeline;
    const struct process *process = timeline_process(timeline, summary->process);
    int64_t clock_error = time_max(timeline->clock_error, timeline->clock_conflict);

    check_recorder_cost(timeline, summary);
    if (timeline->lost)
        warn(summary, WARNING_LOST, field_count(timeline->lost));
    if (timeline->complete_from > summary->frames_from)
        warn(summary, WARNING_INCOMPLETE, field_number(time_ms(timeline->complete_from - timeline->start), 0));
    if (process->shows_waits && !process->times_calls && !packets.all && !analyser->displays.count)
        warn(summary, WARNING_NO_GPU_EVENTS);
    if ((double)packets.untimed > UNTIMED_SHARE * (double)packets.all && packets.untimed > 3)
        warn(summary, WARNING_UNTIMED, field_count(packets.untimed), field_count(packets.all));
    if (packets.all && clock_error > LOOSE_CLOCK && (double)clock_error > LOOSE_SHARE * summary->frame_time.median)
        warn(summary, WARNING_LOOSE_CLOCK, field_number(time_ms(clock_error), 1));
    if (summary->has_no_rate)
        warn(summary, WARNING_NO_RATE);

    int64_t silence =
        time_min(process->recorded_until, analyser->analysis->options.range.end) - array_last(&process->frames)->end;
    if (process->times_calls && silence >= SILENCE) {
        summary->silent_for = silence;
        warn(summary, WARNING_SILENT, field_number(time_ms(silence) / 1000, 0));
    }
}

void warnings_find(struct analyser *analyser)
{
    struct packets *packets = xcalloc(analyser->timeline->processes.count + 1, sizeof(*packets));

    ARRAY_EACH (span, &analyser->timeline->spans) {
        if (span->kind == SPAN_PACKET && analyser_in_range(analyser, span->start)) {
            packets[span->process].all++;
            packets[span->process].untimed += (span->flags & SPAN_UNTIMED) != 0;
        }
    }
    ARRAY_EACH (summary, &analyser->analysis->processes) {
        if (summary->frames.count)
            find_warnings(analyser, summary, packets[summary->process]);
    }
    free(packets);
}
