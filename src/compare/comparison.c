#include "compare/comparer.h"

#include <math.h>

/* Of commands in a frame. */
#define LEAST_COUNT_CHANGE 0.5
#define COUNT_CHANGE_SHARE 0.05

void comparison_init(struct comparison *comparison)
{
    *comparison =
        (struct comparison){.options = DEFAULT_COMPARISON_OPTIONS, .sides = {{.warm_up = -1}, {.warm_up = -1}}};
    causes_init(&comparison->causes);
}

/* Unknown where a side has none of it. */
static struct figure figure_of(const struct comparer *comparer, enum slot slot)
{
    size_t count = comparer->replicates.all.count;
    double *values = xcalloc(SIDES * count, sizeof(*values));

    for (size_t i = 0; i < SIDES * count; i++)
        values[i] = comparer->replicates.all.items[i % count].means[i / count][slot];
    struct figure figure = replicates_figure(&comparer->replicates, values, comparer->comparison->options.threshold);
    free(values);
    return (slot == SLOT_CPU_BUSY || slot == SLOT_GPU_BUSY) && (!figure.a.value || !figure.b.value) ? unknown_figure
                                                                                                    : figure;
}

static void find_figures(struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;

    comparison->measured = figure_of(comparer, SLOT_MEASURED);
    comparison->frame = figure_of(comparer, SLOT_FRAME);
    comparison->median = figure_of(comparer, SLOT_MEDIAN);
    comparison->p99 = comparison->is_sampled ? unknown_figure : figure_of(comparer, SLOT_P99);
    comparison->hitches = comparison->is_sampled ? unknown_figure : figure_of(comparer, SLOT_HITCHES);
    if (!comparison->is_sampled)
        hitches_judge(comparer, &comparison->hitches);
    comparison->cpu_busy = figure_of(comparer, SLOT_CPU_BUSY);
    comparison->gpu_busy = figure_of(comparer, SLOT_GPU_BUSY);

    struct estimate delta = comparison->measured.delta;
    double unit = 100 / fmax(comparison->measured.a.value, 1);
    comparison->percent = (struct estimate){unit * delta.value, fmax(unit * delta.low, -100), unit * delta.high};
}

static void average_translations(struct comparison *comparison)
{
    for (struct side *side = comparison->sides; side < comparison->sides + SIDES; side++) {
        side->translation.is_known = true;
        ARRAY_EACH (run, &side->runs) {
            side->translation.is_known &= run->translation.is_known;
            for (enum command_kind command = 0; command < COMMAND_KINDS; command++) {
                side->translation.direct3d[command] += run->translation.direct3d[command] / (double)side->runs.count;
                side->translation.vulkan[command] += run->translation.vulkan[command] / (double)side->runs.count;
            }
        }
    }
}

bool command_differs(const struct comparison *comparison, enum command_kind command)
{
    const struct translation *a = &comparison->sides[0].translation, *b = &comparison->sides[1].translation;

    if (!a->is_known || !b->is_known)
        return false;
    return fabs(a->vulkan[command] - b->vulkan[command]) >
           fmax(LEAST_COUNT_CHANGE, COUNT_CHANGE_SHARE * fmin(a->vulkan[command], b->vulkan[command]));
}

bool comparison_make(struct comparison *comparison, struct error *err)
{
    struct comparer comparer = {comparison};

    verdict_check_runs(comparison);
    if (!measure_choose(comparison, err) || !pairing_choose_frames(comparison, err))
        return false;
    if (comparison->is_coarse)
        coarse_divide(comparison);
    fold_to_common_detail(&comparer);
    comparer.slots = slot_total(comparison->causes.all.count + 1);
    for (size_t side = 0; side < SIDES; side++) {
        comparer.series[side] = xcalloc(comparison->sides[side].runs.count, sizeof(struct series));
        for (size_t run = 0; run < comparison->sides[side].runs.count; run++)
            series_build(&comparer.series[side][run], &comparer, &comparison->sides[side].runs.items[run]);
    }
    wild_runs_leave_out(&comparer);
    replicates_build(&comparer);
    find_figures(&comparer);
    rank_causes(&comparer);
    pipelines_give_rows(&comparer);
    ranking_make(&comparer);
    places_find(comparison);
    average_translations(comparison);
    if (comparison->is_paired)
        pairing_find_extremes(&comparer);
    setup_compare(comparison);
    sensors_compare(comparison);
    caveats_add(comparison);
    work_compare(comparison);
    verdict_give(comparison);

    for (size_t side = 0; side < SIDES; side++) {
        for (size_t run = 0; run < comparison->sides[side].runs.count; run++) {
            struct series *series = &comparer.series[side][run];
            comparison->sides[side].runs.items[run].measured = series->values[SLOT_MEASURED];
            series->values[SLOT_MEASURED] = NULL;
            series_free(series);
        }
        free(comparer.series[side]);
    }
    replicates_free(&comparer.replicates);
    array_free(&comparer.folded);
    return true;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs)
            run_free(run);
        array_free(&comparison->sides[side].runs);
    }
    ARRAY_EACH (row, &comparison->rows)
        pipelines_free(&row->pipelines);
    ranking_free(&comparison->ranking);
    causes_free(&comparison->causes);
    array_free(&comparison->setup);
    strings_free(&comparison->texts);
    notes_free(&comparison->notes);
    notes_free(&comparison->warnings);
    notes_free(&comparison->changes);
    array_free(&comparison->sensors);
    array_free(&comparison->work_differences);
    array_free(&comparison->rows);
    array_free(&comparison->pipelines);
    array_free(&comparison->submissions);
    array_free(&comparison->pairs);
    free(comparison->row_causes);
}
