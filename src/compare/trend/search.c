/* Terms are added one by one, and after each the others may move. That goes on past the first term that does not pay,
 * since one step that is not yet fitted makes another look like noise. */
#include "compare/trend/search.h"

#include <math.h>

/* In gaps between points. A shorter rise is steps, except that a whole series may be one gap shorter. */
#define LEAST_RAMP 4
#define LONG_RAMP 8

/* A shape with two ends is tried at so many places a side, and then each end at all. */
#define GRID 24
#define NARROW_BOX 8 /* these are tried everywhere */

#define MISSES 3      /* terms in a row that do not pay */
#define UNEXPLAINED 2 /* times the rough variance: with more left, there is more to find */
#define MOVING_ROUNDS 3
#define LEAST_SAVING 1e-6

static const struct candidate no_candidate = {.gain = -1};

struct priced {
    struct model model;
    double cost, squares;
};

struct searcher {
    struct regression *regression;
    struct costs *costs;
    bool has_ramps;
};

static void try_term(const struct regression *regression, struct candidate *best, struct term term)
{
    double gain = regression_gain(regression, term);

    if (gain > best->gain)
        *best = (struct candidate){term, gain};
}

struct candidate search_step(const struct regression *regression)
{
    struct candidate best = no_candidate;

    for (size_t i = 1; i < regression->points->count; i++)
        try_term(regression, &best, (struct term){SHAPE_STEP, i, i});
    return best;
}

/* At either end it is a step, and beside another it is a box. */
static struct candidate search_spike(const struct regression *regression, const struct model *model)
{
    struct candidate best = no_candidate;

    for (size_t i = 1; i + 1 < regression->points->count; i++) {
        bool has_neighbour = false;
        for (const struct term *term = model->terms; term < model->terms + model->count; term++)
            has_neighbour |= term->shape == SHAPE_SPIKE && (term->first == i - 1 || term->first == i + 1);
        if (!has_neighbour)
            try_term(regression, &best, (struct term){SHAPE_SPIKE, i, i});
    }
    return best;
}

/* Where the two ends of a shape may lie, both inclusive. */
struct ends {
    enum shape shape;
    size_t first[2], last[2], least_length;
};

static void try_ends(const struct regression *regression, struct candidate *best, const struct ends *ends, size_t first,
                     size_t last)
{
    if (last >= first + ends->least_length && last >= ends->last[0] && last <= ends->last[1])
        try_term(regression, best, (struct term){ends->shape, first, last});
}

static struct candidate search_ends(const struct regression *regression, struct ends ends)
{
    size_t stride = div_up(regression->points->count, GRID);
    struct candidate best = no_candidate;

    for (size_t first = ends.first[0]; first <= ends.first[1]; first++) {
        for (size_t length = 0; ends.shape == SHAPE_BOX && stride > 1 && length <= NARROW_BOX; length++)
            try_ends(regression, &best, &ends, first, first + length);
        for (size_t back = 0; (first - ends.first[0]) % stride == 0 && back <= ends.last[1]; back += stride)
            try_ends(regression, &best, &ends, first, ends.last[1] - back);
    }
    for (int round = 0; stride > 1 && best.gain >= 0 && round < 2; round++) {
        for (size_t first = ends.first[0]; first <= ends.first[1]; first++)
            try_ends(regression, &best, &ends, first, best.term.last);
        for (size_t last = ends.last[0]; last <= ends.last[1]; last++)
            try_ends(regression, &best, &ends, best.term.first, last);
    }
    return best;
}

struct candidate search_long_ramp(const struct regression *regression, size_t point)
{
    size_t end = regression->points->count - 1;

    if (end < LEAST_RAMP - 1)
        return no_candidate;
    return search_ends(regression, (struct ends){SHAPE_RAMP, {0, point - 1}, {point, end}, min_u64(LONG_RAMP, end)});
}

static void keep_cheaper(struct priced *best, const struct priced *other)
{
    if (other->cost < best->cost - LEAST_SAVING)
        *best = *other;
}

static void consider(struct searcher *searcher, const struct model *fitted, struct candidate candidate,
                     struct priced *best)
{
    struct priced next = {*fitted, .squares = searcher->regression->squares - candidate.gain};
    struct term term = candidate.term;

    if (candidate.gain < 0 || fitted->count + (term.shape == SHAPE_BOX) >= TERM_LIMIT)
        return;
    if (term.shape == SHAPE_BOX) {
        struct term revert = {SHAPE_STEP, term.last, term.last};
        term = (struct term){SHAPE_STEP, term.first, term.first};
        if (regression_gain(searcher->regression, term) < 0 || regression_gain(searcher->regression, revert) < 0)
            return;
        next.model.terms[next.model.count++] = revert;
    }
    next.model.terms[next.model.count++] = term;
    next.cost = cost_of(searcher->costs, &next.model, next.squares);
    keep_cheaper(best, &next);
}

static struct priced price(struct searcher *searcher, const struct model *model)
{
    regression_fit(searcher->regression, model);

    double squares = searcher->regression->squares;
    bool is_sound = searcher->regression->rank == model->count + 1;
    return (struct priced){*model, is_sound ? cost_of(searcher->costs, model, squares) : INFINITY, squares};
}

/* The cheapest model that has one more term, or with `may_box` two steps that undo each other. */
static struct priced extend(struct searcher *searcher, const struct model *model, bool may_box)
{
    const struct regression *regression = searcher->regression;
    size_t end = regression->points->count - 1;
    struct priced best = {.cost = INFINITY};

    regression_fit(searcher->regression, model);
    consider(searcher, model, search_step(regression), &best);
    consider(searcher, model, search_spike(regression, model), &best);
    if (may_box)
        consider(searcher, model, search_ends(regression, (struct ends){SHAPE_BOX, {1, end}, {1, end}, 2}), &best);
    if (searcher->has_ramps && end >= LEAST_RAMP - 1) {
        const struct ends ramps[] = {{SHAPE_RAMP, {0, 0}, {end, end}, 0},
                                     {SHAPE_RAMP, {0, 0}, {1, end - 1}, LEAST_RAMP},
                                     {SHAPE_RAMP, {1, end}, {end, end}, LEAST_RAMP},
                                     {SHAPE_RAMP, {1, end}, {1, end - 1}, LEAST_RAMP}};
        for (size_t i = 0; i < COUNT_OF(ramps); i++)
            consider(searcher, model, search_ends(regression, ramps[i]), &best);
    }
    return best.cost < INFINITY ? price(searcher, &best.model) : best;
}

static int compare_terms(const void *a, const void *b)
{
    return compare_u64(((const struct term *)a)->first, ((const struct term *)b)->first);
}

static void sort_terms(struct model *model)
{
    sort_stable(model->terms, model->count, sizeof(*model->terms), compare_terms);
}

/* Puts the best one term in the place of each `width` neighbours. With `may_drop`, also none. */
static void replace_terms(struct searcher *searcher, struct priced *current, size_t width, bool may_drop)
{
    for (size_t i = 0; i + width <= current->model.count; i++) {
        sort_terms(&current->model);

        struct model fewer = current->model;
        for (size_t removed = 0; removed < width; removed++)
            model_remove(&fewer, i);
        struct priced other = extend(searcher, &fewer, false);
        keep_cheaper(current, &other);
        if (may_drop) {
            other = price(searcher, &fewer);
            keep_cheaper(current, &other);
        }
    }
}

static struct priced grow(struct searcher *searcher)
{
    const struct noise *noise = &searcher->costs->noise;
    struct priced current = price(searcher, &(struct model){0}), best = current;

    for (int misses = 0; misses < MISSES;) {
        current = extend(searcher, &current.model, true);
        if (current.cost == INFINITY)
            break;
        for (int round = 0; round < MOVING_ROUNDS; round++) {
            double before = current.cost;
            replace_terms(searcher, &current, 1, false);
            if (current.cost == before)
                break;
        }

        double freedom = (double)(searcher->costs->points - 1 - current.model.count);
        bool has_more = current.squares > UNEXPLAINED * freedom * fmax(noise->rough, noise->least);
        misses = current.cost < best.cost || has_more ? 0 : misses + 1;
        keep_cheaper(&best, &current);
    }
    return best;
}

static void settle(struct searcher *searcher, struct priced *current)
{
    for (double before = INFINITY; current->cost < before;) {
        before = current->cost;
        replace_terms(searcher, current, 1, true);
        replace_terms(searcher, current, 2, true);

        struct priced more = extend(searcher, &current->model, true);
        keep_cheaper(current, &more);
    }
}

/* A ramp is the best single term for a staircase, and would then hide its steps. So one search starts without any. */
struct model search_model(struct regression *regression, struct costs *costs, double *ramps_save)
{
    struct searcher searcher = {regression, costs};
    struct priced best = grow(&searcher);

    *ramps_save = best.cost;
    searcher.has_ramps = true;
    settle(&searcher, &best);

    struct priced other = grow(&searcher);
    settle(&searcher, &other);
    keep_cheaper(&best, &other);
    *ramps_save -= best.cost;
    sort_terms(&best.model);
    return best.model;
}
