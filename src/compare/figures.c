/* Each figure with its intervals, from the replicates. */
#include "compare/comparer.h"
#include "compare/student.h"

#include <math.h>

#define MS "ms", 1.0 / NS_PER_MS
#define AT(member) .offset = offsetof(struct comparison, member)

const struct figure_kind figure_kinds[FIGURES] = {
    [FIGURE_MEASURED] = {"busy_ms", "mean", "Busy time", MS, AT(measured)},
    [FIGURE_FRAME] = {"frame_ms", NULL, "Frame time", MS, AT(frame)},
    [FIGURE_MEDIAN] = {"median_ms", "median", "Median", MS, AT(median)},
    [FIGURE_P99] = {"p99_ms", "p99", "99th percentile", MS, .is_pacing = true, AT(p99)},
    [FIGURE_LOW_1] = {"low_1_percent_ms", "low1", "1% low, as frame time", MS, .is_pacing = true, AT(low_1)},
    [FIGURE_LOW_01] = {"low_01_percent_ms", "low0.1", "0.1% low, as frame time", MS, .is_pacing = true, AT(low_01)},
    [FIGURE_VARIATION] = {"variation_ms", "variation", "Variation from frame to frame", MS, .is_pacing = true,
                          AT(variation)},
    [FIGURE_HITCHES] = {"hitches_per_1000", "hitches", "Hitches in 1,000 frames", "in 1,000 frames", 1000,
                        .slack = 0.002, .is_pacing = true, AT(hitches)},
    [FIGURE_DROPPED] = {"dropped_percent", "dropped", "Dropped frames in 100", "in 100 frames", 100, .slack = 0.005,
                        .is_pacing = true, AT(dropped)},
    [FIGURE_DISPLAYED] = {"displayed_ms", "displayed", "Displayed interval", MS, .is_pacing = true, AT(displayed)},
    [FIGURE_DISPLAYED_VARIATION] = {"displayed_variation_ms", "judder", "Variation on the screen", MS,
                                    .is_pacing = true, AT(displayed_variation)},
    [FIGURE_LATENCY] = {"latency_ms", "latency", "Latency from Present", MS, .is_pacing = true, AT(latency)},
    [FIGURE_DISPLAY_LATENCY] = {"display_latency_ms", "display-latency", "Latency from the frame's start", MS,
                                AT(display_latency)},
    [FIGURE_CPU_BUSY] = {"cpu_busy_ms", "cpu", "CPU busy", MS, AT(cpu_busy)},
    [FIGURE_GPU_BUSY] = {"gpu_busy_ms", "gpu", "GPU busy", MS, AT(gpu_busy)},
};

/* The Vulkan layer alone does not see the game's threads, so its CPU time is another thing than the recorder's. */
static bool cpu_times_are_alike(const struct comparison *comparison)
{
    return !run_setting(comparison->sides[0].runs.items, SETTING_VULKAN_ALONE) ==
           !run_setting(comparison->sides[1].runs.items, SETTING_VULKAN_ALONE);
}

static bool is_known(const struct comparer *comparer, enum figure_id id)
{
    const struct replicate *centre = comparer->replicates.all.items;
    double a = centre->means[0][id], b = centre->means[1][id];

    if (comparer->comparison->is_sampled && figure_kinds[id].is_pacing)
        return false;
    if (id == FIGURE_CPU_BUSY && !cpu_times_are_alike(comparer->comparison))
        return false;
    return id == FIGURE_CPU_BUSY || id == FIGURE_GPU_BUSY ? a && b : !isnan(a + b);
}

static void widen(struct estimate *estimate, double below, double above)
{
    estimate->low = fmin(estimate->low, estimate->value - below);
    estimate->high = fmax(estimate->high, estimate->value + above);
}

/* Hitches and dropped frames may be few, so their count has at least the noise of counting. One run has only that for
 * its hitches: its waves would take a burst of them for noise. */
static void judge_count(const struct comparer *comparer, enum figure_id id, double risk, struct figure *figure)
{
    const struct side *sides = comparer->comparison->sides;
    double shares[SIDES] = {figure->a.value, figure->b.value};
    double frames[SIDES] = {(double)side_frames(&sides[0]), (double)side_frames(&sides[1])};
    double margin = counting_margin(shares, frames, risk);
    struct estimate *delta = &figure->delta;

    if (id == FIGURE_HITCHES && (sides[0].runs.count == 1 || sides[1].runs.count == 1))
        delta->low = delta->high = delta->value;
    widen(delta, margin, margin);
    if (shares[0] + shares[1] == 0 || fmax(-delta->low, delta->high) <= figure_kinds[id].slack)
        figure->verdict = OUTCOME_SAME;
    else
        figure_judge(figure, comparer->comparison->options.threshold);
}

/* A low rests on a few frames, which a few runs may all have, or all lack, by chance. */
static void judge_low(const struct comparer *comparer, enum figure_id id, double risk, struct figure *figure)
{
    double variance = 0;

    for (size_t side = 0; side < SIDES; side++) {
        const struct side *runs = &comparer->comparison->sides[side];
        for (size_t run = 0; run < runs->runs.count; run++) {
            const struct series *series = &comparer->series[side][run];
            double weight = 1 / ((double)series->count * (double)runs->runs.count);
            for (size_t i = 0; i < series->count; i++) {
                double part = weight * (series->values[id][i] - runs->runs.items[run].figures[id]);
                variance += part * part;
            }
        }
    }
    double margin = normal_quantile(risk) * sqrt(variance);
    widen(&figure->delta, margin, margin);
    figure_judge(figure, comparer->comparison->options.threshold);
}

/* Where frames are of two kinds in equal numbers, one frame more of either moves the median across the gap. */
static void judge_median(const struct comparer *comparer, struct figure *figure)
{
    struct estimate *medians[SIDES] = {&figure->a, &figure->b};
    double below[SIDES] = {0}, above[SIDES] = {0};

    for (size_t side = 0; side < SIDES; side++) {
        for (size_t run = 0; run < comparer->comparison->sides[side].runs.count; run++) {
            const double *gap = comparer->series[side][run].median_gap;
            if (gap[1] > gap[0]) {
                below[side] = fmax(below[side], medians[side]->value - gap[0]);
                above[side] = fmax(above[side], gap[1] - medians[side]->value);
            }
        }
        widen(medians[side], below[side], above[side]);
    }

    /* A "±" shows only one reach. */
    double reach = fmax(below[1] + above[0], above[1] + below[0]);
    widen(&figure->delta, reach, reach);
    figure_judge(figure, comparer->comparison->options.threshold);
}

struct figure figure_measure(const struct comparer *comparer, enum figure_id id, double risk)
{
    struct replicates replicates = comparer->replicates;
    size_t count = replicates.all.count;

    if (!is_known(comparer, id))
        return unknown_figure;

    double *values = xcalloc(SIDES * count, sizeof(*values));
    for (size_t i = 0; i < SIDES * count; i++)
        values[i] = replicates.all.items[i % count].means[i / count][id];
    replicates.risk = risk;
    struct figure figure = replicates_figure(&replicates, values, comparer->comparison->options.threshold);
    free(values);

    if (figure_is_count(id))
        judge_count(comparer, id, risk, &figure);
    else if (id == FIGURE_MEDIAN && !comparer->comparison->is_paired)
        judge_median(comparer, &figure);
    else if ((id == FIGURE_LOW_1 || id == FIGURE_LOW_01) && !comparer->comparison->is_paired)
        judge_low(comparer, id, risk, &figure);
    return figure;
}

static void summarise_run(const struct series *series, struct run *run)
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

void figures_find(const struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;

    for (size_t side = 0; side < SIDES; side++) {
        for (size_t run = 0; run < comparison->sides[side].runs.count; run++)
            summarise_run(&comparer->series[side][run], &comparison->sides[side].runs.items[run]);
    }
    for (enum figure_id id = 0; id < FIGURES; id++)
        *comparison_figure(comparison, id) = figure_measure(comparer, id, comparer->replicates.risk);
    comparison->percent = estimate_percent(comparison->measured.delta, fmax(comparison->measured.a.value, 1));
}
