/* The time of frequent calls, from the few that were timed. Most tallies of a light frame hold no sample, so
 * neighbours share theirs. Each sample stands for equally many calls, which keeps a run's sum unbiased. */
#include "import/dxp/reader.h"

#define POOL_CALLS 256 /* about four samples */

/* Of one kind of call, on one thread or on all. */
struct sum {
    double calls, sampled, ns;
};

/* The tallies of one kind on one thread. */
struct series {
    struct sum sum;
    span_ids members; /* in the process's `tallies`, from 0 */
    uint32_t kind;
};

bool dxp_read_tally(struct dxp_reader *reader, const struct dxp_tally *tally, uint32_t thread, int64_t time)
{
    static const char *const names[DXP_TALLY_KINDS] = {"draws", "dispatches", "barriers", "descriptor calls",
                                                       "descriptor copies"};
    struct timeline *timeline = reader->timeline;

    if (tally->head.arg >= DXP_TALLY_KINDS)
        return false;
    array_add(&timeline_process(timeline, reader->process)->tallies,
              (struct tally){time, 0, thread, timeline_intern(timeline, names[tally->head.arg]), tally->calls,
                             tally->head.arg < DXP_TALLY_DESCRIPTOR});
    array_add(&reader->samples,
              (struct tally_samples){tally->head.arg, tally->sampled,
                                     tally->sampled ? reader->clock.ns_per_tick * (double)tally->sampled_ticks : 0});
    return true;
}

static void add_to(struct sum *sum, const struct tally *tally, const struct tally_samples *samples)
{
    sum->calls += (double)tally->calls;
    sum->sampled += samples->count;
    sum->ns += samples->ns;
}

/* A thread that has no sample at all takes the mean of the others. */
static void estimate(const struct dxp_reader *reader, struct tally *tallies, const struct series *series,
                     struct sum all)
{
    const uint32_t *members = series->members.items;
    struct sum left = series->sum;

    for (size_t first = 0, end = 0; first < series->members.count; first = end) {
        struct sum pool = {0};

        while (end < series->members.count &&
               (pool.calls < POOL_CALLS || !pool.sampled || pool.sampled == left.sampled)) {
            add_to(&pool, &tallies[members[end]], &reader->samples.items[members[end]]);
            end++;
        }
        left.sampled -= pool.sampled;

        double each = pool.sampled && pool.calls ? pool.ns * (series->sum.calls / series->sum.sampled) / pool.calls
                      : all.sampled              ? all.ns / all.sampled
                                                 : 0;
        for (size_t i = first; i < end; i++)
            tallies[members[i]].spent = time_from_double(each * (double)tallies[members[i]].calls);
    }
}

void dxp_estimate_tallies(struct dxp_reader *reader)
{
    struct tally *tallies = timeline_process(reader->timeline, reader->process)->tallies.items;
    struct sum kinds[DXP_TALLY_KINDS] = {0};
    ARRAY(struct series) all = {0};
    struct map ids = {0};

    for (size_t i = 0; i < reader->samples.count; i++) {
        const struct tally_samples *samples = &reader->samples.items[i];
        if (tallies[i].is_measured)
            continue;
        uint64_t id = map_get(&ids, tallies[i].track, samples->kind);
        if (!id || id > all.count) {
            array_add(&all, (struct series){.kind = samples->kind});
            map_put(&ids, tallies[i].track, samples->kind, id = all.count);
        }
        array_add(&all.items[id - 1].members, i);
        add_to(&all.items[id - 1].sum, &tallies[i], samples);
        add_to(&kinds[samples->kind], &tallies[i], samples);
    }
    ARRAY_EACH (series, &all) {
        estimate(reader, tallies, series, kinds[series->kind]);
        array_free(&series->members);
    }
    array_free(&all);
    map_free(&ids);
}
