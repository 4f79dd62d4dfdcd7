#include "render/report/report.h"

size_t marker_choice_apply(struct marker_choice choice, const frame_windows *windows, size_t *end)
{
    ARRAY(struct keyed) lengths = {0};
    size_t first = 0;

    *end = choice.kind == MARKERS_ALL ? windows->count : 0;
    if (choice.kind == MARKERS_NUMBERED && choice.number <= windows->count)
        return (*end = choice.number) - 1;
    if ((choice.kind != MARKERS_TYPICAL && choice.kind != MARKERS_WORST) || !windows->count)
        return 0;

    /* The first window holds the program's start. */
    for (size_t i = windows->count > 1; i < windows->count; i++)
        array_add(&lengths, (struct keyed){interval_length(windows->items[i].time), i});
    sort_keyed(lengths.items, lengths.count);
    if (lengths.count)
        first = lengths.items[choice.kind == MARKERS_WORST ? lengths.count - 1 : lengths.count / 2].index;
    array_free(&lengths);
    *end = first + 1;
    return first;
}
