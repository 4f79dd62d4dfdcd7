/* Gathers causes into rows, gives each its intervals, and finds what all passes have in common. */
#include "compare/comparer.h"

#include <math.h>

/* Shares of the measured time. */
#define LEAST_EFFECT 0.002
#define LEAST_HIDDEN 0.01

/* A change is hidden if less than this share of it reaches the frame. */
#define HIDDEN_SHARE 0.1

/* A nested cause has a row of its own if its effect is this share of all effects, and if its factor of change is not
 * within this share of its parent's change. */
#define OWN_ROW_SHARE 0.1
#define LIKE_PARENT 0.25

/* A parent such as "Frame", which holds this share of its kind's time and mostly in children, names nothing. */
#define WRAPPER_SHARE 0.9

/* Passes of at least this share of the GPU's time vote on the common factor, and so many of them must agree in sign. */
#define VOTER_SHARE 0.005
#define LEAST_VOTERS 3
#define AGREEING_SHARE 0.75
#define STANDS_OUT 1.2

/* For each cause, one number for each replicate. */
struct table {
    double *effects, *times; /* `times` has A's and then B's */
    size_t width;
};

static double *effects_of(const struct table *table, uint32_t cause)
{
    return &table->effects[cause * table->width];
}

static double *times_of(const struct table *table, uint32_t cause, size_t side)
{
    return &table->times[(cause * (size_t)SIDES + side) * table->width];
}

static struct table fill_table(const struct comparer *comparer)
{
    const struct causes *causes = &comparer->comparison->causes;
    size_t count = causes->all.count + 1, width = comparer->replicates.all.count;
    struct table table = {xcalloc(count, width * sizeof(double)), xcalloc(count * SIDES, width * sizeof(double)),
                          width};
    double *effects = xcalloc(count, sizeof(*effects));

    for (size_t i = 0; i < width; i++) {
        const struct replicate *replicate = &comparer->replicates.all.items[i];
        attribute_difference(causes, replicate, effects);
        for (uint32_t id = 1; id < count; id++) {
            effects_of(&table, id)[i] = effects[id];
            for (size_t side = 0; side < SIDES; side++)
                times_of(&table, id, side)[i] = attribute_total(replicate, side, id);
        }
    }
    free(effects);
    return table;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of the passes' factors, in each replicate. False if they do not change together. */
static bool find_common_factor(struct comparer *comparer, const struct table *table, double *factors)
{
    struct comparison *comparison = comparer->comparison;
    const struct replicate *centre = comparer->replicates.all.items;
    ARRAY(uint32_t) voters = {0};
    ARRAY(double) votes = {0};
    double least = 1 + comparison->options.threshold / 100, agreeing = 0;

    for (uint32_t id = 1; id <= comparison->causes.all.count; id++) {
        if (cause_where(&comparison->causes, id) == WHERE_GPU && *times_of(table, id, 1) > 0 &&
            *times_of(table, id, 0) > VOTER_SHARE * centre->means[0][FIGURE_GPU_BUSY])
            array_add(&voters, id);
    }
    for (size_t i = table->width; voters.count >= LEAST_VOTERS && i-- > 0;) {
        votes.count = 0;
        array_reserve(&votes, voters.count);
        ARRAY_EACH (id, &voters)
            array_add(&votes, times_of(table, *id, 1)[i] / fmax(times_of(table, *id, 0)[i], 1));
        array_sort(&votes, compare_numbers);
        factors[i] = (votes.items[(votes.count - 1) / 2] + votes.items[votes.count / 2]) / 2;
    }
    ARRAY_EACH (vote, &votes)
        agreeing += factors[0] > 1 ? *vote > least : *vote < 1 / least;

    struct estimate factor = replicates_estimate(&comparer->replicates, factors);
    bool is_common =
        votes.count && agreeing >= AGREEING_SHARE * (double)votes.count && (factor.low > 1 || factor.high < 1);
    comparison->common_factor = is_common ? factor : (struct estimate){NAN, NAN, NAN};
    array_free(&votes);
    array_free(&voters);
    return is_common;
}

/* The causes that merely wrap all of their kind, by id. For free(). */
static bool *find_wrappers(const struct causes *causes, const struct table *table)
{
    double *inside = xcalloc(causes->all.count + 1, sizeof(*inside)), kinds[CAUSE_KINDS] = {0};
    bool *wraps = xcalloc(causes->all.count + 1, sizeof(*wraps));

    for (uint32_t id = causes->all.count; id > 0; id--) {
        double own = *times_of(table, id, 0) + *times_of(table, id, 1);
        if (causes_get(causes, id)->kind == CAUSE_PASS_PIPELINE)
            continue;
        inside[causes_get(causes, id)->parent] += own + inside[id];
        kinds[causes_get(causes, id)->kind] += own;
    }
    for (uint32_t id = 1; id <= causes->all.count; id++) {
        double own = *times_of(table, id, 0) + *times_of(table, id, 1);
        wraps[id] = own + inside[id] > WRAPPER_SHARE * kinds[causes_get(causes, id)->kind] && inside[id] > own;
    }
    free(inside);
    return wraps;
}

/* `whole` has each cause's time in A and in B, with all that is inside it. */
static bool changes_with_parent(const double (*whole)[SIDES], uint32_t id, uint32_t parent)
{
    double rest_a = whole[parent][0] - whole[id][0], rest_b = whole[parent][1] - whole[id][1];

    if (whole[id][0] <= 0 || rest_a < OWN_ROW_SHARE * whole[id][0])
        return false;
    return fabs(whole[id][1] / whole[id][0] - rest_b / rest_a) <= LIKE_PARENT * fabs(rest_b / rest_a - 1);
}

static void move_into(const struct table *table, uint32_t id, uint32_t parent)
{
    for (size_t i = 0; i < table->width; i++) {
        effects_of(table, parent)[i] += effects_of(table, id)[i];
        for (size_t side = 0; side < SIDES; side++)
            times_of(table, parent, side)[i] += times_of(table, id, side)[i];
    }
}

/* A pass that is slower all through is one finding, not one for each of its hundred children. */
static void gather_children(struct comparer *comparer, const struct table *table)
{
    const struct causes *causes = &comparer->comparison->causes;
    uint32_t *rows = comparer->comparison->row_causes;
    double(*whole)[SIDES] = xcalloc(causes->all.count + 1, sizeof(*whole)), all_effects = 0;
    bool *wraps = find_wrappers(causes, table);

    for (uint32_t id = causes->all.count; id > 0; id--) {
        all_effects += fabs(*effects_of(table, id));
        for (size_t side = 0; side < SIDES && causes_get(causes, id)->kind != CAUSE_PASS_PIPELINE; side++)
            whole[causes_get(causes, id)->parent][side] += whole[id][side] += *times_of(table, id, side);
    }
    for (uint32_t id = causes->all.count; id > 0; id--) {
        uint32_t parent = causes_get(causes, id)->parent;
        double change = fabs(*times_of(table, id, 1) - *times_of(table, id, 0));
        bool joins =
            parent && !wraps[parent] && causes_get(causes, id)->owner == causes_get(causes, parent)->owner &&
            (change <= OWN_ROW_SHARE * all_effects || changes_with_parent((const double(*)[SIDES])whole, id, parent));
        rows[id] = joins ? parent : id;
        if (joins)
            move_into(table, id, parent);
    }
    for (uint32_t id = 1; id <= causes->all.count; id++)
        rows[id] = rows[rows[id]];
    for (uint32_t id = 1; id <= causes->all.count; id++)
        rows[id] = rows[comparer->folded.items[id]];
    free(wraps);
    free(whole);
}

static void measure_excess(const struct comparer *comparer, const struct table *table, const double *factors,
                           struct row *row)
{
    double *excess = xcalloc(table->width, sizeof(*excess)), expected = factors[0] * row->own.a.value;

    for (size_t i = 0; i < table->width; i++)
        excess[i] = times_of(table, row->cause, 1)[i] - factors[i] * times_of(table, row->cause, 0)[i];
    row->excess = replicates_estimate(&comparer->replicates, excess);
    row->stands_out = estimate_is_clear(row->excess) &&
                      (row->own.b.value > STANDS_OUT * expected || expected > STANDS_OUT * row->own.b.value);
    free(excess);
}

static int compare_effects(const void *a, const void *b)
{
    double first = fabs(((const struct row *)a)->effect.value), second = fabs(((const struct row *)b)->effect.value);
    return compare_numbers(&second, &first);
}

static int compare_changes(const void *a, const void *b)
{
    double first = fabs(((const struct row *)a)->own.delta.value),
           second = fabs(((const struct row *)b)->own.delta.value);
    return compare_numbers(&second, &first);
}

static row_list *list_of(struct comparison *comparison, uint32_t id)
{
    switch (causes_get(&comparison->causes, id)->kind) {
    case CAUSE_PIPELINE:
        return &comparison->pipelines;
    case CAUSE_SUBMISSION:
        return comparison->is_paired ? &comparison->submissions : NULL;
    default:
        return cause_where(&comparison->causes, id) != WHERE_NONE ? &comparison->rows : NULL;
    }
}

/* A table that only one side fills compares nothing. */
static bool both_sides_have(const row_list *rows)
{
    double a = 0, b = 0;

    ARRAY_EACH (row, rows) {
        a += row->own.a.value;
        b += row->own.b.value;
    }
    return a > 0 && b > 0;
}

static void find_unexplained(struct comparer *comparer, const struct table *table)
{
    double *rest = xcalloc(table->width, sizeof(*rest));

    for (size_t i = 0; i < table->width; i++) {
        const struct replicate *replicate = &comparer->replicates.all.items[i];
        rest[i] = replicate->means[1][FIGURE_MEASURED] - replicate->means[0][FIGURE_MEASURED];
        ARRAY_EACH (row, &comparer->comparison->rows)
            rest[i] -= effects_of(table, row->cause)[i];
    }
    comparer->comparison->unexplained = replicates_estimate(&comparer->replicates, rest);
    free(rest);

    struct comparison *comparison = comparer->comparison;
    comparison->layers[OWNER_UNKNOWN] = comparison->unexplained.value;
    ARRAY_EACH (row, &comparison->rows)
        comparison->layers[causes_get(&comparison->causes, row->cause)->owner] += row->effect.value;
}

void rank_causes(struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    struct table table = fill_table(comparer);
    double *factors = xcalloc(table.width, sizeof(*factors));
    bool is_common = find_common_factor(comparer, &table, factors);

    comparison->row_causes = xcalloc(comparison->causes.all.count + 1, sizeof(uint32_t));
    gather_children(comparer, &table);
    for (uint32_t id = 1; id <= comparison->causes.all.count; id++) {
        row_list *list = list_of(comparison, id);
        if (!list || comparison->row_causes[id] != id || (!*times_of(&table, id, 0) && !*times_of(&table, id, 1)))
            continue;
        struct row row = {
            id,
            replicates_figure(&comparer->replicates, times_of(&table, id, 0), comparison->options.threshold),
            replicates_estimate(&comparer->replicates, effects_of(&table, id)),
            {NAN, NAN, NAN}};
        if (is_common && cause_where(&comparison->causes, id) == WHERE_GPU)
            measure_excess(comparer, &table, factors, &row);
        array_add(list, row);
    }
    if (comparison->pipelines.count && !both_sides_have(&comparison->pipelines)) {
        comparison->pipelines.count = 0;
        comparison_note(comparison, CAVEAT_ONE_SIDE_PER_PIPELINE);
    }
    find_unexplained(comparer, &table);
    array_sort(&comparison->rows, compare_changes);
    array_sort(&comparison->rows, compare_effects);
    array_sort(&comparison->pipelines, compare_changes);
    array_sort(&comparison->submissions, compare_changes);
    free(factors);
    free(table.effects);
    free(table.times);
}

bool row_is_hidden(const struct comparison *comparison, const struct row *row)
{
    double change = fabs(row->own.delta.value);

    return outcome_is_change(row->own.verdict) && cause_where(&comparison->causes, row->cause) != WHERE_WAIT &&
           change >= LEAST_HIDDEN * comparison->measured.a.value && fabs(row->effect.value) < HIDDEN_SHARE * change;
}

bool row_matters(const struct comparison *comparison, const struct row *row)
{
    double least = row_is_hidden(comparison, row) ? LEAST_HIDDEN : LEAST_EFFECT;

    return fabs(row->effect.value) > least * comparison->measured.a.value;
}
