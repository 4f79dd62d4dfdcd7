/* Counters of memory, which hold only their changes. */
#include "import/dxp/reader.h"

void dxp_add_memory_sample(struct dxp_reader *reader, const char *counter, int64_t time, uint64_t bytes)
{
    struct timeline *timeline = reader->timeline;
    const struct track *track = memory_counter(timeline, reader->process, counter);
    struct sample sample = {time_max(time, timeline->start), (double)bytes};
    struct sample *last = track ? array_last(&track->samples) : NULL;

    if (last && last->time >= sample.time)
        last->value = sample.value;
    else if (!last || last->value != sample.value)
        timeline_add_sample(timeline, reader->process, counter, "bytes", sample);
}
