/* A run's numbers for each frame that is compared. */
#include "compare/comparer.h"

#include <math.h>

/* In a replay, only the calls are the runtime's. Between them the replayer reads its file. */
static bool counts(const struct comparer *comparer, uint32_t id)
{
    const struct comparison *comparison = comparer->comparison;
    const struct cause *folded = causes_get(&comparison->causes, comparer->folded.items[id]);
    uint32_t cause = cause_without_samples(&comparison->causes, id);
    enum cause_kind kind = causes_get(&comparison->causes, cause)->kind;

    if (cause_is_module(folded) && (folded->owner == OWNER_RUNTIME || folded->owner == OWNER_DRIVER))
        return true;
    return !comparison->is_replay || kind == CAUSE_CALL || kind == CAUSE_THREAD ||
           (cause_where(&comparison->causes, cause) != WHERE_CPU && kind != CAUSE_WORKER);
}

static void keep_shares(struct series *series, const struct comparer *comparer, const struct run *run,
                        const share_list *shares)
{
    const struct comparison *comparison = comparer->comparison;
    uint32_t *places = xcalloc(run->frames.count, sizeof(*places));

    for (size_t i = 0; i < run->kept.count; i++)
        places[run->kept.items[i]] = i + 1;
    array_reserve(&series->shares, shares->count);
    ARRAY_EACH (share, shares) {
        if (places[share->frame] && (comparison->measure == MEASURE_FRAME || counts(comparer, share->cause)))
            array_add(&series->shares, (struct share){places[share->frame] - 1, comparer->folded.items[share->cause],
                                                      share->total, share->critical});
    }
    free(places);
}

static bool is_gpu(const struct comparison *comparison, const struct share *share)
{
    return cause_where(&comparison->causes, share->cause) == WHERE_GPU;
}

/* Of a frame's two paths the longer is the critical one. A replay's latency comes on top. */
static void measure_busy(struct series *series, const struct comparer *comparer, const struct run *run)
{
    const struct comparison *comparison = comparer->comparison;
    double *cpu = series->values[FIGURE_CPU_BUSY], *gpu = series->values[FIGURE_GPU_BUSY];

    ARRAY_EACH (share, &series->shares)
        (is_gpu(comparison, share) ? gpu : cpu)[share->frame] += share->critical;
    ARRAY_EACH (share, &series->shares)
        share->critical *= is_gpu(comparison, share) == (gpu[share->frame] >= cpu[share->frame]);
    for (size_t i = 0; i < series->count; i++)
        series->values[FIGURE_MEASURED][i] = fmax(cpu[i], gpu[i]);

    size_t first = series->shares.count;
    keep_shares(series, comparer, run, &run->latency);
    for (size_t i = first; i < series->shares.count; i++)
        series->values[FIGURE_MEASURED][series->shares.items[i].frame] += series->shares.items[i].critical;
}

static void measure_frames(struct series *series, const struct run *run)
{
    for (size_t i = 0; i < series->count; i++) {
        const struct run_frame *frame = &run->frames.items[run->kept.items[i]];
        series->values[FIGURE_MEASURED][i] = series->values[FIGURE_FRAME][i];
        series->values[FIGURE_CPU_BUSY][i] = run->shows_waits ? (double)(frame->own - frame->asleep) : 0;
        series->values[FIGURE_GPU_BUSY][i] = (double)time_max(frame->gpu_busy, 0);
    }
}

static void find_phase_ends(struct series *series, const struct run *run)
{
    size_t end = 0;

    ARRAY_EACH (phase, &run->phases) {
        size_t start = end;
        while (end < run->kept.count && run->kept.items[end] < phase->first + phase->count)
            end++;
        if (end > start)
            array_add(&series->phase_ends, end);
    }
}

void series_build(struct series *series, const struct comparer *comparer, const struct run *run)
{
    static const enum figure_id of_every_run[] = {FIGURE_MEASURED, FIGURE_FRAME,    FIGURE_MEDIAN,  FIGURE_P99,
                                                  FIGURE_HITCHES,  FIGURE_CPU_BUSY, FIGURE_GPU_BUSY};
    const struct comparison *comparison = comparer->comparison;

    *series = (struct series){.count = run->kept.count};
    for (enum figure_id id = 0; id < FIGURES; id++)
        series->levels[id] = NAN;
    for (size_t i = 0; i < COUNT_OF(of_every_run); i++)
        series->values[of_every_run[i]] = xcalloc(series->count, sizeof(double));
    for (size_t i = 0; i < series->count; i++)
        series->values[FIGURE_FRAME][i] = (double)interval_length(run->frames.items[run->kept.items[i]].time);
    keep_shares(series, comparer, run, &run->shares[comparison->measure]);
    if (comparison->measure == MEASURE_BUSY)
        measure_busy(series, comparer, run);
    else
        measure_frames(series, run);
    hitches_measure(series, run, comparison->is_replay);
    pacing_measure(series, run, comparison->is_replay);

    /* Paired runs go through the same scenes, whose changes cancel. */
    if (!comparison->is_paired)
        find_phase_ends(series, run);
}

void series_summarise(const struct series *series, struct run *run)
{
    for (enum figure_id id = 0; id < FIGURES; id++) {
        double sum = 0;
        for (size_t i = 0; series->values[id] && i < series->count; i++)
            sum += series->values[id][i];
        run->figures[id] = isnan(series->levels[id]) ? sum / (double)series->count : series->levels[id];
        if (!series->values[id] || (run->sampled && figure_kinds[id].is_pacing) ||
            ((id == FIGURE_CPU_BUSY || id == FIGURE_GPU_BUSY) && !sum))
            run->figures[id] = NAN;
    }
}

void series_free(struct series *series)
{
    for (enum figure_id id = 0; id < FIGURES; id++)
        free(series->values[id]);
    array_free(&series->shares);
    array_free(&series->phase_ends);
}
