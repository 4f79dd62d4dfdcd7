#include "render/report/report.h"

size_t marker_choice_apply(struct marker_choice choice, const struct process_summary *summary,
                           const frame_windows *windows, size_t *end)
{
    *end = choice.kind == MARKERS_ALL ? windows->count : 0;
    if (choice.kind == MARKERS_NUMBERED && choice.number <= windows->count)
        return (*end = choice.number) - 1;
    if ((choice.kind != MARKERS_TYPICAL && choice.kind != MARKERS_WORST) || !windows->count)
        return 0;

    /* The frame that the figures and the page name. If another thread presents that, the next one of this thread. */
    size_t chosen = choice.kind == MARKERS_WORST ? summary->worst_frame : summary->typical_frame, first = 0;
    while (first + 1 < windows->count &&
           (!summary->frames.count || windows->items[first].frame < summary->frames.items[chosen].frame))
        first++;
    *end = first + 1;
    return first;
}
