/* Where the sides' work differs. Replays of one capture must agree in every frame. Other runs never do, so there a
 * difference must be large, and beyond what the runs show among themselves. */
#include "compare/comparer.h"

#include <math.h>
#include <string.h>

/* Of a run's frames, for a kind of work to be compared. */
#define KNOWN_SHARE 0.9

/* With fewer runs a side, each is cut into parts that stand in for them. */
#define ENOUGH_RUNS 3
#define PARTS 4

/* Of the greater count. */
#define COUNT_SHARE 0.1
#define COUNT_SHARE_OF_FEW_RUNS 0.25

/* In a frame. Streaming makes copies come and go. */
#define LEAST_COUNT 0.9
#define LEAST_COPIES 4

/* A size or a pipeline is one side's alone if each of its runs has it in most frames, and the other's hardly ever. */
#define USUAL_SHARE 0.75
#define RARE_SHARE 0.05
#define SHADER_SHARE 0.1 /* of the usual pipelines */

static const struct frame_work *kept_work(const struct run *run, size_t place, enum work_kind kind)
{
    const struct frame_work *work = run->work ? &run->work[run->kept.items[place]] : NULL;

    return work && work->known & WORK_BIT(kind) ? work : NULL;
}

static bool run_shows(const struct run *run, enum work_kind kind)
{
    size_t known = 0;

    if (kind >= WORK_FIRST_FAILURE)
        return run->failures.known & WORK_BIT(kind);
    for (size_t i = 0; i < run->kept.count; i++)
        known += kept_work(run, i, kind) != NULL;
    return known && (double)known >= KNOWN_SHARE * (double)run->kept.count;
}

static bool all_show(const struct comparison *comparison, enum work_kind kind)
{
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            if (!run_shows(run, kind))
                return false;
        }
    }
    return true;
}

static double count_of(const struct comparison *comparison, const struct frame_work *work, enum work_kind kind)
{
    bool parts_rays = kind == WORK_DISPATCHES && comparison->compared_work & WORK_BIT(WORK_RAYS);

    return (double)work->counts[kind] - (parts_rays ? (double)work->counts[WORK_RAYS] : 0);
}

struct spread {
    double sum, count, least, most;
    double time; /* of the mean frame, summed likewise */
};

static void spread_add(struct spread *spread, double value)
{
    spread->least = spread->count ? fmin(spread->least, value) : value;
    spread->most = fmax(spread->most, value);
    spread->sum += value;
    spread->count++;
}

static struct spread spread_of_counts(const struct comparison *comparison, size_t side, enum work_kind kind)
{
    size_t parts = comparison->sides[side].runs.count < ENOUGH_RUNS ? PARTS : 1;
    struct spread spread = {0};

    ARRAY_EACH (run, &comparison->sides[side].runs) {
        for (size_t part = 0; part < parts; part++) {
            double sum = 0, time = 0, frames = 0;
            for (size_t i = part * run->kept.count / parts; i < (part + 1) * run->kept.count / parts; i++) {
                const struct frame_work *work = kept_work(run, i, kind);
                if (!work)
                    continue;
                sum += count_of(comparison, work, kind);
                time += (double)interval_length(run->frames.items[run->kept.items[i]].time);
                frames++;
            }
            if (frames) {
                spread_add(&spread, sum / frames);
                spread.time += time / frames;
            }
        }
    }
    return spread;
}

static bool counts_differ(const struct comparison *comparison, struct work_difference *difference)
{
    struct spread a = spread_of_counts(comparison, 0, difference->kind);
    struct spread b = spread_of_counts(comparison, 1, difference->kind);
    size_t runs = min_u64(comparison->sides[0].runs.count, comparison->sides[1].runs.count);
    double share = runs < ENOUGH_RUNS ? COUNT_SHARE_OF_FEW_RUNS : COUNT_SHARE;
    double *means = difference->values;

    means[0] = a.sum / a.count;
    means[1] = b.sum / b.count;
    double change = means[1] - means[0], least = difference->kind == WORK_COPIES ? LEAST_COPIES : LEAST_COUNT;
    bool lie_apart = a.most < b.least || b.most < a.least;
    if (!lie_apart || fabs(change) < fmax(least, share * fmax(means[0], means[1])) ||
        fabs(change) < (a.most - a.least + b.most - b.least) / 2)
        return false;

    /* A game streams by the second, so a longer frame holds more copies. */
    double rate_a = a.sum / fmax(a.time, 1), rate_b = b.sum / fmax(b.time, 1);
    return difference->kind != WORK_COPIES || copysign(1, change) * (rate_b - rate_a) > share * fmax(rate_a, rate_b);
}

static bool has_key(const struct top_keys *set, uint32_t key)
{
    for (size_t i = 0; i < TOP_KEYS; i++) {
        if (set->keys[i] == key)
            return true;
    }
    return false;
}

/* A full set may have had no room for it. */
static bool may_have_key(const struct top_keys *set, uint32_t key)
{
    return key < set->keys[TOP_KEYS - 1] || has_key(set, key);
}

/* The share of each run's frames that pass the test. */
static struct spread spread_of_key(const struct side *side, enum work_kind kind, uint32_t key,
                                   bool (*test)(const struct top_keys *, uint32_t))
{
    struct spread spread = {0};

    ARRAY_EACH (run, &side->runs) {
        double passed = 0, frames = 0;
        for (size_t i = 0; i < run->kept.count; i++) {
            const struct frame_work *work = kept_work(run, i, kind);
            frames += work != NULL;
            passed += work && test(&work->sets[kind - WORK_FIRST_SET], key);
        }
        spread_add(&spread, passed / frames);
    }
    return spread;
}

/* What most frames have is in one of a few that are spread over the run. */
static struct top_keys likely_keys(const struct run *run, enum work_kind kind)
{
    struct top_keys keys = {0};

    for (size_t part = 0; part < PARTS; part++) {
        const struct frame_work *work = kept_work(run, (2 * part + 1) * run->kept.count / PARTS / 2, kind);
        if (work)
            top_keys_add_all(&keys, &work->sets[kind - WORK_FIRST_SET]);
    }
    return keys;
}

static bool sets_differ(const struct comparison *comparison, struct work_difference *difference)
{
    enum work_kind kind = difference->kind;
    double usual = 0;

    for (size_t side = 0; side < SIDES; side++) {
        struct top_keys likely = likely_keys(comparison->sides[side].runs.items, kind);
        for (const uint32_t *key = likely.keys; key < likely.keys + TOP_KEYS && *key; key++) {
            if (spread_of_key(&comparison->sides[side], kind, *key, has_key).least < USUAL_SHARE)
                continue;
            usual++;
            if (spread_of_key(&comparison->sides[!side], kind, *key, may_have_key).most > RARE_SHARE)
                continue;
            difference->values[side]++;
            difference->keys[side] = max_u64(difference->keys[side], *key);
        }
    }
    return difference->values[0] + difference->values[1] > (kind == WORK_SHADERS ? SHADER_SHARE * usual : 0);
}

/* A longer run has more of a call that keeps failing, so only some against none counts. */
static bool failures_differ(const struct comparison *comparison, struct work_difference *difference)
{
    struct spread spreads[SIDES] = {0}, *a = &spreads[0], *b = &spreads[1];

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs)
            spread_add(&spreads[side], (double)run->failures.counts[difference->kind - WORK_FIRST_FAILURE]);
        difference->values[side] = spreads[side].sum / spreads[side].count;
    }
    if (comparison->is_one_capture)
        return difference->values[0] != difference->values[1];
    return (a->least && !b->most) || (b->least && !a->most);
}

static bool frames_agree(const struct frame_work *a, const struct frame_work *b, const struct comparison *comparison,
                         enum work_kind kind)
{
    if (kind < WORK_FIRST_SET)
        return count_of(comparison, a, kind) == count_of(comparison, b, kind);
    return !memcmp(&a->sets[kind - WORK_FIRST_SET], &b->sets[kind - WORK_FIRST_SET], sizeof(struct top_keys)) &&
           (kind != WORK_SHADERS || a->shader_sum == b->shader_sum);
}

/* Also a frame that pairing leaves out for its number of submissions. False unless every run shows it. */
static bool compare_twins(const struct comparison *comparison, int64_t number, struct work_difference *sums)
{
    struct work_difference more = *sums;
    const struct frame_work *first = NULL;
    bool differs = false;

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            size_t at = pairing_find_frame(run, number);
            if (at == run->frames.count || !(run->work[at].known & WORK_BIT(sums->kind)))
                return false;
            first = first ? first : &run->work[at];
            differs |= !frames_agree(first, &run->work[at], comparison, sums->kind);
            if (sums->kind < WORK_FIRST_SET)
                more.values[side] +=
                    count_of(comparison, &run->work[at], sums->kind) / (double)comparison->sides[side].runs.count;
        }
    }
    more.frames += differs;
    *sums = more;
    return true;
}

static bool twins_differ(const struct comparison *comparison, struct work_difference *difference)
{
    double frames = 0;

    ARRAY_EACH (frame, &comparison->sides[0].runs.items->frames)
        frames += compare_twins(comparison, frame->number, difference);
    if (!frames)
        return difference->kind < WORK_FIRST_SET ? counts_differ(comparison, difference)
                                                 : sets_differ(comparison, difference);
    for (size_t side = 0; side < SIDES; side++)
        difference->values[side] /= frames;
    if (difference->frames && difference->kind >= WORK_FIRST_SET)
        sets_differ(comparison, difference);
    return difference->frames;
}

static bool differs(const struct comparison *comparison, struct work_difference *difference)
{
    if (difference->kind >= WORK_FIRST_FAILURE)
        return failures_differ(comparison, difference);
    if (comparison->is_one_capture)
        return twins_differ(comparison, difference);
    return difference->kind < WORK_FIRST_SET ? counts_differ(comparison, difference)
                                             : sets_differ(comparison, difference);
}

static bool has_any(const struct comparison *comparison, enum work_kind kind)
{
    return comparison->compared_work & WORK_BIT(kind) &&
           (spread_of_counts(comparison, 0, kind).sum || spread_of_counts(comparison, 1, kind).sum);
}

bool work_find_differences(struct comparison *comparison)
{
    bool has_work = false;

    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++)
        comparison->compared_work |= all_show(comparison, kind) ? WORK_BIT(kind) : 0;
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++) {
        struct work_difference difference = {kind};
        if (comparison->compared_work & WORK_BIT(kind) && differs(comparison, &difference))
            array_add(&comparison->work_differences, difference);
        has_work |= kind < WORK_FIRST_SET && has_any(comparison, kind);
    }
    comparison->has_indirect_work = has_any(comparison, WORK_INDIRECT_CALLS);
    return has_work;
}
