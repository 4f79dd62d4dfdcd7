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
    if (!gates_find(comparison, err) || !measure_choose(comparison, err) || !pairing_choose_frames(comparison, err))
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
    figures_find(&comparer);
    pacing_compare(&comparer);
    gates_measure(&comparer);
    rank_causes(&comparer);
    pipelines_give_rows(&comparer);
    ranking_make(&comparer);
    places_find(comparison);
    average_translations(comparison);
    if (comparison->is_paired)
        pairing_find_extremes(&comparer);
    setup_compare(comparison);
    sensors_compare(comparison);
    memory_compare(comparison);
    caveats_add(comparison);
    work_compare(comparison);
    verdict_give(comparison);

    for (size_t side = 0; side < SIDES; side++) {
        for (size_t run = 0; run < comparison->sides[side].runs.count; run++) {
            struct series *series = &comparer.series[side][run];
            comparison->sides[side].runs.items[run].measured = series->values[FIGURE_MEASURED];
            series->values[FIGURE_MEASURED] = NULL;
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
    memory_comparison_free(&comparison->memory);
    array_free(&comparison->work_differences);
    array_free(&comparison->rows);
    array_free(&comparison->pipelines);
    array_free(&comparison->submissions);
    array_free(&comparison->pairs);
    array_free(&comparison->gates);
    free(comparison->row_causes);
}
