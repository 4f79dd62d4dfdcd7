#include "compare/sights.h"

#include <math.h>

#define ANY_PLACE SIZE_MAX

/* Typical frames show the finding if they differ by this share of what the means do. */
#define TELLING_SHARE 0.25

typedef double frame_score(const struct run *run, size_t place);

static double measured_time(const struct run *run, size_t place)
{
    return run->measured[place];
}

static double kept_length(const struct run *run, size_t place)
{
    return (double)interval_length(run_kept_frame(run, place)->time);
}

/* What the 99th percentile and the hitches are of. */
static frame_score *tail_score(const struct comparison *comparison)
{
    return comparison->is_replay ? measured_time : kept_length;
}

struct search {
    frame_score *score;
    double target;
    int sign;     /* if it is not 0, the frame lies on that side of the target */
    size_t place; /* or ANY_PLACE */
};

static double score_at(const struct side *side, frame_score *score, struct run_place frame)
{
    return score(&side->runs.items[frame.run], frame.place);
}

static struct run_place find_nearest(const struct side *side, struct search search)
{
    bool is_free = search.place == ANY_PLACE;
    struct run_place best = {0, is_free ? 0 : search.place};
    double least = INFINITY;

    for (size_t i = 0; i < side->runs.count; i++) {
        const struct run *run = &side->runs.items[i];
        size_t end = is_free ? run->kept.count : search.place + 1;
        for (size_t place = is_free ? 0 : search.place; place < end; place++) {
            double distance = search.score(run, place) - search.target;
            if (distance * search.sign >= 0 && fabs(distance) < least) {
                least = fabs(distance);
                best = (struct run_place){i, place};
            }
        }
    }
    return best;
}

static struct run_place find_most(const struct side *side, frame_score *score)
{
    struct run_place best = {0};

    for (uint32_t i = 0; i < side->runs.count; i++) {
        for (uint32_t place = 0; place < side->runs.items[i].kept.count; place++) {
            if (score(&side->runs.items[i], place) > score_at(side, score, best))
                best = (struct run_place){i, place};
        }
    }
    return best;
}

static double value_of(const struct figure *figure, size_t side)
{
    return side ? figure->b.value : figure->a.value;
}

static struct run_place find_usual(const struct comparison *comparison, size_t side, int sign, size_t place)
{
    return find_nearest(&comparison->sides[side],
                        (struct search){measured_time, value_of(&comparison->measured, side), sign, place});
}

/* B's frame less A's, as a share of the difference of the means. */
static double share_shown(const struct comparison *comparison, const struct sight *sight)
{
    return (score_at(&comparison->sides[1], measured_time, sight->frames[1]) -
            score_at(&comparison->sides[0], measured_time, sight->frames[0])) /
           comparison->measured.delta.value;
}

/* Paired runs keep the same frames, so one place serves all. Twins that contradict the means come last. */
static struct sight find_typical_twins(const struct comparison *comparison)
{
    struct sight best = {SIGHT_TYPICAL, .side = SIDES}, sight = best;
    double least = INFINITY;

    for (size_t place = 0; place < comparison->sides[0].runs.items->kept.count; place++) {
        double distance = 0;
        for (size_t side = 0; side < SIDES; side++) {
            sight.frames[side] = find_usual(comparison, side, 0, place);
            distance += fabs(score_at(&comparison->sides[side], measured_time, sight.frames[side]) -
                             value_of(&comparison->measured, side));
        }
        distance += share_shown(comparison, &sight) < 0 ? comparison->measured.a.value : 0;
        if (distance < least) {
            least = distance;
            best = sight;
        }
    }
    return best;
}

static struct sight find_typical(const struct comparison *comparison)
{
    struct sight sight = {SIGHT_TYPICAL, .side = SIDES};
    int sign = comparison->measured.delta.value > 0 ? 1 : -1;

    if (comparison->is_paired)
        return find_typical_twins(comparison);
    for (size_t side = 0; side < SIDES; side++)
        sight.frames[side] = find_usual(comparison, side, 0, ANY_PLACE);

    /* Frames that lie beyond their means, seen from the other side, cannot contradict them. */
    if (share_shown(comparison, &sight) < 0) {
        for (size_t side = 0; side < SIDES; side++)
            sight.frames[side] = find_usual(comparison, side, side ? sign : -sign, ANY_PLACE);
    }
    return sight;
}

/* Beside the other side's twin, or else its typical frame. */
static void add_of_side(struct sights *sights, const struct comparison *comparison, enum sight_kind kind, size_t side,
                        struct run_place frame)
{
    struct sight sight = {kind, .side = side};

    sight.frames[side] = frame;
    sight.frames[!side] =
        comparison->is_paired ? find_usual(comparison, !side, 0, frame.place) : sights->all.items->frames[!side];
    array_add(&sights->all, sight);
}

static void add_of_both(struct sights *sights, const struct comparison *comparison, enum sight_kind kind,
                        struct run_place a, struct run_place b)
{
    if (comparison->is_paired) {
        add_of_side(sights, comparison, kind, 0, a);
        add_of_side(sights, comparison, kind, 1, b);
    } else {
        array_add(&sights->all, (struct sight){kind, {a, b}, SIDES});
    }
}

static void add_pairs(struct sights *sights, const struct comparison *comparison)
{
    const struct run *first = comparison->sides[0].runs.items;

    ARRAY_EACH (pair, &comparison->pairs) {
        struct sight sight = {SIGHT_PAIR, .side = SIDES};
        size_t place = 0;
        while (place + 1 < first->kept.count && (uint64_t)run_kept_frame(first, place)->number != pair->number)
            place++;
        for (size_t side = 0; side < SIDES; side++)
            sight.frames[side] =
                find_nearest(&comparison->sides[side], (struct search){measured_time, pair->times[side], 0, place});
        array_add(&sights->all, sight);
    }
}

static void add_hitches(struct sights *sights, const struct comparison *comparison, size_t index)
{
    const struct side *side = &comparison->sides[index];
    ARRAY(struct run_place) all = {0};
    ARRAY(struct keyed) order = {0};

    for (uint32_t i = 0; i < side->runs.count; i++) {
        const struct run *run = &side->runs.items[i];
        bool *is_hitch = run_find_hitches(run, run->measured, comparison->is_replay);
        for (uint32_t place = 0; place < run->kept.count; place++) {
            if (!is_hitch[place])
                continue;
            array_add(&order,
                      (struct keyed){time_key(-time_from_double(tail_score(comparison)(run, place))), all.count});
            array_add(&all, (struct run_place){i, place});
        }
        free(is_hitch);
    }
    sights->hitch_counts[index] = all.count;
    sort_keyed(order.items, order.count);
    order.count = min_u64(order.count, SIGHT_HITCH_LIMIT);
    ARRAY_EACH (entry, &order)
        entry->key = entry->index;
    sort_keyed(order.items, order.count);
    ARRAY_EACH (entry, &order)
        add_of_side(sights, comparison, SIGHT_HITCH, index, all.items[entry->index]);
    array_free(&order);
    array_free(&all);
}

/* Where the typical frames do not show the finding, it lies in the worst. */
static size_t find_opening(const struct sights *sights, const struct comparison *comparison)
{
    bool is_of_mean = outcome_is_change(comparison->verdict);
    enum outcome finding = is_of_mean ? comparison->verdict : comparison->hitches.verdict;

    if (!outcome_is_change(finding) || (is_of_mean && share_shown(comparison, sights->all.items) >= TELLING_SHARE))
        return 0;
    ARRAY_EACH (sight, &sights->all) {
        if (sight->kind == SIGHT_WORST && (sight->side == SIDES || sight->side == (finding == OUTCOME_SLOWER)))
            return sight - sights->all.items;
    }
    return 0;
}

void sights_choose(struct sights *sights, const struct comparison *comparison)
{
    const struct side *a = &comparison->sides[0], *b = &comparison->sides[1];
    const struct figure *p99 = &comparison->p99;

    *sights = (struct sights){0};
    array_add(&sights->all, find_typical(comparison));
    if (!isnan(p99->a.value))
        add_of_both(sights, comparison, SIGHT_P99,
                    find_nearest(a, (struct search){tail_score(comparison), p99->a.value, 0, ANY_PLACE}),
                    find_nearest(b, (struct search){tail_score(comparison), p99->b.value, 0, ANY_PLACE}));
    add_of_both(sights, comparison, SIGHT_WORST, find_most(a, measured_time), find_most(b, measured_time));
    if (comparison->measure == MEASURE_BUSY && !comparison->is_replay)
        add_of_both(sights, comparison, SIGHT_LONGEST, find_most(a, kept_length), find_most(b, kept_length));
    add_pairs(sights, comparison);
    for (size_t side = 0; side < SIDES && !isnan(comparison->hitches.a.value); side++)
        add_hitches(sights, comparison, side);
    sights->opening = find_opening(sights, comparison);
}
