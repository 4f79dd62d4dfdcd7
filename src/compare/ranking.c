/* Which pipelines of the pass that stands out have changed, and which shader that points at. */
#include "compare/comparer.h"

#include "analysis/pipelines.h"
#include "base/buffer.h"

#include <math.h>
#include <string.h>

/* The chief pass has this many times the effect of the next cause. */
#define CLEAR_LEAD 1.5

/* A whole run may be slow, so a pipeline is measured against the factor by which the pass's others changed. Those of at
 * least this share of a pipeline's mean time vote on it. */
#define VOTER_SHARE 0.25
#define USUAL_QUANTILE 0.25
#define STANDS_OUT 1.2

/* Shares of the pass's change: what one that stands out has at least of the largest, and what all of them explain. */
#define LEAST_OF_LARGEST 0.2
#define LEAST_EXPLAINED 0.5

/* Of its change in the runs that found the pass, in which the machine may have been slower. */
#define LEAST_OF_FOUND 0.25

const struct row *comparison_chief_pass(const struct comparison *comparison)
{
    const struct row *first = comparison->rows.items;

    if (!comparison->rows.count || causes_get(&comparison->causes, first->cause)->kind != CAUSE_PASS ||
        !row_is_clear(first) || !row_matters(comparison, first) ||
        first->effect.value * comparison->measured.delta.value <= 0)
        return NULL;
    if (!isnan(first->excess.value) && !first->stands_out)
        return NULL;
    bool leads = comparison->rows.count == 1 || fabs(first->effect.value) >= CLEAR_LEAD * fabs(first[1].effect.value);
    return leads ? first : NULL;
}

static char *key_of(const struct causes *causes, uint32_t id)
{
    struct buffer key = {0};

    for (; id; id = causes_get(causes, id)->parent) {
        const struct cause *cause = causes_get(causes, id);
        buffer_format(&key, "%s\n", causes_text(causes, cause->key ? cause->key : cause->name));
    }
    return buffer_text(&key);
}

char *comparison_pass_key(const struct comparison *comparison, const struct row *row)
{
    return key_of(&comparison->causes, row->cause);
}

static uint32_t find_pass(const struct causes *causes, const char *wanted)
{
    uint32_t found = 0;

    for (uint32_t id = 1; !found && id <= causes->all.count; id++) {
        char *key = causes_get(causes, id)->kind == CAUSE_PASS ? key_of(causes, id) : NULL;
        found = key && !strcmp(key, wanted) ? id : 0;
        free(key);
    }
    return found;
}

/* For a pass that is faster in B the sides change places, so that all below is about a pass that slowed. */
struct ranker {
    const struct replicates *replicates;
    grouped_pipelines pipelines;
    size_t quick, slow; /* where each side's times start */
};

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* For each replicate. A lone pipeline has none to be measured against. For free(). */
static double *find_usual_factors(const struct ranker *ranker)
{
    size_t width = ranker->replicates->all.count;
    double *factors = xcalloc(width, sizeof(*factors)), mean = 0;
    ARRAY(double) votes = {0};

    ARRAY_EACH (pipeline, &ranker->pipelines)
        mean += pipeline->times ? pipeline->times[ranker->quick] / (double)ranker->pipelines.count : 0;
    for (size_t i = 0; i < width; i++) {
        votes.count = 0;
        ARRAY_EACH (pipeline, &ranker->pipelines) {
            if (pipeline->times && pipeline->times[ranker->quick] > VOTER_SHARE * mean)
                array_add(&votes, pipeline->times[ranker->slow + i] / fmax(pipeline->times[ranker->quick + i], 1));
        }
        array_sort(&votes, compare_numbers);
        factors[i] = votes.count > 1 ? fmax(votes.items[(size_t)(USUAL_QUANTILE * (double)votes.count)], 1) : 1;
    }
    array_free(&votes);
    return factors;
}

/* How much more it slowed than by the usual factor; 0 unless that is clear and large. */
static double excess_of(const struct ranker *ranker, const double *times, const double *factors)
{
    size_t width = ranker->replicates->all.count;
    double *values = xcalloc(width, sizeof(*values));

    for (size_t i = 0; i < width; i++)
        values[i] = times[ranker->slow + i] - factors[i] * times[ranker->quick + i];
    struct estimate excess = replicates_estimate(ranker->replicates, values);
    free(values);
    return excess.low > 0 && times[ranker->slow] > STANDS_OUT * factors[0] * times[ranker->quick] ? excess.value : 0;
}

/* None stands out unless together they explain the pass's change, here and in the runs that found the pass. */
static void add_pipelines(const struct comparer *comparer, const struct ranker *ranker, double change)
{
    struct pipeline_list *list = &comparer->comparison->ranking.pipelines;
    double *factors = find_usual_factors(ranker), *excesses = xcalloc(ranker->pipelines.count, sizeof(*excesses));
    double largest = 0, explained = 0, total = 0;

    for (size_t i = 0; i < ranker->pipelines.count; i++) {
        const double *times = ranker->pipelines.items[i].times;
        if (!times)
            continue;
        excesses[i] = excess_of(ranker, times, factors);
        largest = fmax(largest, excesses[i]);
        total += times[ranker->slow] - times[ranker->quick];
    }
    for (size_t i = 0; i < ranker->pipelines.count; i++) {
        excesses[i] = excesses[i] >= LEAST_OF_LARGEST * largest ? excesses[i] : 0;
        explained += excesses[i];
    }
    bool can_tell =
        explained >= fmax(LEAST_EXPLAINED * total, LEAST_OF_FOUND * change) && total >= LEAST_EXPLAINED * explained;
    for (size_t i = 0; i < ranker->pipelines.count; i++) {
        pipelines_add(list, comparer, &ranker->pipelines.items[i]);
        if (can_tell && excesses[i] > 0)
            array_last(&list->all)->stands_out = true;
    }
    free(excesses);
    free(factors);
}

/* How many of the pipelines that stand out, or of the others, have the shader. */
static size_t count_users(const struct pipeline_list *list, const char *shader, bool stands_out)
{
    size_t count = 0;

    ARRAY_EACH (pipeline, &list->all)
        count += pipeline->stands_out == stands_out && strstr(pipeline->name, shader);
    return count;
}

/* Adds those of its shaders that `least` pipelines which stand out have. With `is_exclusive`, no other may. */
static bool add_shaders(struct pipeline_ranking *ranking, const struct pipeline_change *pipeline, size_t least,
                        bool is_exclusive)
{
    struct string_list shaders = pipeline_shaders(pipeline->name);
    bool has_some = false;

    ARRAY_EACH (shader, &shaders) {
        if (count_users(&ranking->pipelines, *shader, true) < least ||
            (is_exclusive && count_users(&ranking->pipelines, *shader, false)))
            continue;
        has_some = true;
        if (!strings_contain(&ranking->shaders, *shader))
            strings_add(&ranking->shaders, *shader);
    }
    strings_free(&shaders);
    return has_some;
}

/* A shader that an unchanged pipeline has too is named only for want of another. */
static void name_shaders(struct pipeline_ranking *ranking)
{
    const struct pipeline_change *pipelines = ranking->pipelines.all.items;
    size_t count = count_users(&ranking->pipelines, "", true);

    ranking->is_shared = count > 1 && add_shaders(ranking, pipelines, count, true);
    for (size_t i = 0; !ranking->is_shared && i < min_u64(count, PIPELINES_NAMED); i++) {
        if (!add_shaders(ranking, &pipelines[i], 1, true))
            add_shaders(ranking, &pipelines[i], 1, false);
    }
}

void ranking_make(const struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    const struct causes *causes = &comparison->causes;
    const struct row *chief = comparison_chief_pass(comparison);
    uint32_t pass = chief ? chief->cause : 0;
    double change = chief ? chief->own.delta.value : 0;

    if (comparison->options.ranked_pass) {
        pass = find_pass(causes, comparison->options.ranked_pass);
        change = comparison->options.ranked_change;
    }
    if (!pass || !comparison->pipelines.count)
        return;

    uint32_t *is_within = xcalloc(causes->all.count + 1, sizeof(*is_within));
    for (uint32_t id = pass; id <= causes->all.count; id++)
        is_within[id] = id == pass || is_within[causes_get(causes, id)->parent];
    size_t width = comparer->replicates.all.count;
    struct ranker ranker = {&comparer->replicates, pipelines_gather(comparer, is_within), change < 0 ? width : 0,
                            change < 0 ? 0 : width};

    comparison->ranking.pass = xstrdup(causes_text(causes, causes_get(causes, pass)->name));
    comparison->ranking.is_faster = change < 0;
    add_pipelines(comparer, &ranker, fabs(change));
    pipelines_sort(&comparison->ranking.pipelines, change < 0);
    name_shaders(&comparison->ranking);
    pipelines_free_grouped(&ranker.pipelines);
    free(is_within);
}

void ranking_free(struct pipeline_ranking *ranking)
{
    pipelines_free(&ranking->pipelines);
    strings_free(&ranking->shaders);
    free(ranking->failure);
    free(ranking->pass);
    *ranking = (struct pipeline_ranking){0};
}
