/* What a frame became: how much it asks of Direct3D, and how much the runtime then asks of Vulkan. */
#include "analysis/analyser.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define VULKAN_TALLY "Vulkan "

const char *command_name(enum command_kind command)
{
    static const char *const names[COMMAND_KINDS] = {"submissions", "command buffers", "draws", "dispatches",
                                                     "barriers",    "render passes",   "copies"};

    return names[command];
}

bool tally_is_count(const struct timeline *timeline, const struct tally *tally)
{
    return !tally->spent && text_starts_with(timeline_text(timeline, tally->name), VULKAN_TALLY);
}

static void count_tally(const struct timeline *timeline, const struct tally *tally, struct translation *counts)
{
    const char *name = timeline_text(timeline, tally->name);
    bool is_vulkan = tally_is_count(timeline, tally);
    size_t skipped = is_vulkan ? strnlen(name, strlen(VULKAN_TALLY)) : 0;

    for (enum command_kind command = 0; command < COMMAND_KINDS; command++) {
        if (!strcmp(name + skipped, command_name(command)))
            (is_vulkan ? counts->vulkan : counts->direct3d)[command] += (double)tally->calls;
    }
}

static void count_span(const struct timeline *timeline, const struct span *span, struct translation *counts)
{
    counts->direct3d[COMMAND_SUBMISSIONS] += span->kind == SPAN_SUBMIT;
    counts->direct3d[COMMAND_BUFFERS] += span->kind == SPAN_RECORD;
    if (span->kind == SPAN_DRIVER_CALL || span->kind == SPAN_DRIVER_WAIT)
        counts->vulkan[COMMAND_SUBMISSIONS] += text_starts_with(timeline_text(timeline, span->name), "vkQueueSubmit");
}

void translation_count(const struct analyser *analyser, struct process_summary *summary)
{
    const struct timeline *timeline = analyser->timeline;
    const struct process *process = timeline_process(timeline, summary->process);
    struct translation *counts = &summary->translation;

    if (!process->times_driver || !summary->frames.count)
        return;
    struct interval time = {summary->frames.items->frame->start, array_last(&summary->frames)->end};
    counts->is_known = true;
    ARRAY_EACH (tally, &process->tallies) {
        if (tally->time > time.start && tally->time <= time.end)
            count_tally(timeline, tally, counts);
    }
    ARRAY_EACH (span, &timeline->spans) {
        if (span->process == summary->process && span->start > time.start && span->start <= time.end)
            count_span(timeline, span, counts);
    }
    for (enum command_kind command = 0; command < COMMAND_KINDS; command++) {
        bool is_counted = process->times_calls && command != COMMAND_RENDER_PASSES && command != COMMAND_COPIES;
        counts->direct3d[command] = is_counted ? counts->direct3d[command] / (double)summary->frames.count : NAN;
        counts->vulkan[command] /= (double)summary->frames.count;
    }
    if (!counts->vulkan[COMMAND_BUFFERS])
        counts->vulkan[COMMAND_BUFFERS] = NAN;
}
