/* Whether a side is clearly worse in what the mean does not show, and the patterns that its runs share. */
#include "compare/comparer.h"

#include <math.h>

/* A time that a player would notice differs by this share, beyond what the mean's own change explains, and by so much.
 */
#define LEAST_SHARE 0.1
#define LEAST_TIME (NS_PER_MS / 2.0)

/* Each figure is a further chance to be wrong, so they share one risk. Hitches have this part of it. */
#define HITCHES_PART 0.5

/* Runs have one pattern if its period differs by less than this. */
#define SAME_PERIOD 0.15

static bool is_sizeable(const struct comparison *comparison, enum figure_id id, const struct figure *figure)
{
    const struct figure *mean = comparison->is_replay ? &comparison->measured : &comparison->frame;
    bool is_worse = figure->delta.value > 0;
    double more = fmax(figure->a.value, figure->b.value), less = fmin(figure->a.value, figure->b.value);
    double factor = is_worse ? mean->b.value / fmax(mean->a.value, 1) : mean->a.value / fmax(mean->b.value, 1);

    if (id == FIGURE_HITCHES)
        return true;
    if (id == FIGURE_DROPPED)
        return more - less >= fmax(figure_kinds[id].slack, LEAST_SHARE * less);

    bool is_variation = id == FIGURE_VARIATION || id == FIGURE_DISPLAYED_VARIATION;
    double base = is_variation ? fmax(less, is_worse ? mean->a.value : mean->b.value) : less;
    double explained = less * fmax(factor, 1);

    /* Any other rate beats against the refresh otherwise: a frame that misses it makes two uneven steps. */
    if (id == FIGURE_DISPLAYED_VARIATION)
        explained += 2 * fabs(mean->delta.value);
    return more - explained >= fmax(LEAST_SHARE * base, LEAST_TIME);
}

/* With two runs a side the stricter interval is very wide, so it is enough that the usual one shows a doubling. */
static bool is_doubled(enum figure_id id, const struct figure *figure)
{
    return id != FIGURE_HITCHES && !figure_is_tail(id) &&
           (figure->delta.low > fmax(figure->a.value, 2 * figure_kinds[id].slack) ||
            -figure->delta.high > fmax(figure->b.value, 2 * figure_kinds[id].slack));
}

/* Above the display's rate a faster side drops more, and the screen gets no fewer frames for that. */
static bool drops_by_speed(const struct comparison *comparison)
{
    const struct figure *dropped = &comparison->dropped, *frame = &comparison->frame;

    if (fmax(dropped->a.value, dropped->b.value) >= 1 || fmin(frame->a.value, frame->b.value) <= 0)
        return false;
    double kept = log((1 - dropped->b.value) / (1 - dropped->a.value)), rate = log(frame->a.value / frame->b.value);
    return kept * rate < 0 && 2 * fabs(rate) > fabs(kept);
}

/* A hitch is long against its own neighbours, so a side that is slow all through hides frames that are hitches in the
 * other. That is so if most of those are no longer than twice the slow side's median. */
static bool hitches_by_speed(const struct comparison *comparison)
{
    bool b_has_more = comparison->hitches.verdict == OUTCOME_SLOWER;
    double slow_median = b_has_more ? comparison->median.a.value : comparison->median.b.value;
    size_t all = 0, hidden = 0;

    if (comparison->median.verdict != (b_has_more ? OUTCOME_FASTER : OUTCOME_SLOWER))
        return false;
    ARRAY_EACH (run, &comparison->sides[b_has_more].runs) {
        ARRAY_EACH (kept, &run->kept) {
            const struct run_frame *frame = &run->frames.items[*kept];
            all += frame->is_hitch;
            hidden += frame->is_hitch && (double)interval_length(frame->time) <= 2 * slow_median;
        }
    }
    return 2 * hidden > all;
}

static bool takes_part(const struct comparison *comparison, enum figure_id id)
{
    return figure_kinds[id].is_pacing && !isnan(comparison_figure(comparison, id)->a.value) &&
           (id != FIGURE_VARIATION || !sides_measure_apart(comparison));
}

static void find_changes(const struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    double others = 0;

    for (enum figure_id id = 0; id < FIGURES; id++)
        others += id != FIGURE_HITCHES && takes_part(comparison, id);
    for (enum figure_id id = 0; id < FIGURES; id++) {
        const struct figure *figure = comparison_figure(comparison, id);
        if (!takes_part(comparison, id) || !outcome_is_change(figure->verdict) || !is_sizeable(comparison, id, figure))
            continue;

        /* Where about one frame in 100 is a hitch, chance decides on which side of the percentile they fall. */
        if (id == FIGURE_P99 && comparison->low_1.verdict != figure->verdict)
            continue;
        double part = id == FIGURE_HITCHES ? HITCHES_PART : (1 - HITCHES_PART) / others;
        if (is_doubled(id, figure) ||
            estimate_is_clear(figure_measure(comparer, id, part * comparer->replicates.risk).delta))
            *(figure->verdict == OUTCOME_SLOWER ? &comparison->pacing_worse : &comparison->pacing_better) |=
                FIGURE_BIT(id);
    }
}

/* Time that moves from most frames into a few shortens the median, and is no gain. */
static void doubt_median(struct comparison *comparison)
{
    const uint32_t uneven = FIGURE_BIT(FIGURE_VARIATION) | FIGURE_BIT(FIGURE_HITCHES) | FIGURE_BIT(FIGURE_P99);
    const struct figure *mean = comparison->is_replay ? &comparison->measured : &comparison->frame;
    enum outcome verdict = comparison->median.verdict;

    if (outcome_is_change(verdict) && verdict != mean->verdict &&
        (verdict == OUTCOME_FASTER ? comparison->pacing_worse : comparison->pacing_better) & uneven)
        comparison->median.verdict = OUTCOME_UNCLEAR;
}

static bool are_alike(enum pattern_kind kind, const struct pattern *a, const struct pattern *b)
{
    if (!a->count || !b->count)
        return false;
    return kind == PATTERN_HITCH ? fabs(a->period - b->period) <= SAME_PERIOD * a->period : a->every == b->every;
}

static void find_patterns(struct side *side)
{
    for (enum pattern_kind kind = 0; kind < PATTERN_KINDS; kind++) {
        ARRAY_EACH (run, &side->runs) {
            size_t alike = 0;
            ARRAY_EACH (other, &side->runs)
                alike += are_alike(kind, &run->patterns[kind], &other->patterns[kind]);
            if (2 * alike > side->runs.count && !side->patterns[kind].count)
                side->patterns[kind] = run->patterns[kind];
        }
    }
}

static bool shows_screen(const struct side *side)
{
    ARRAY_EACH (run, &side->runs) {
        if (isnan(run->figures[FIGURE_DROPPED]) && isnan(run->figures[FIGURE_DISPLAYED]))
            return false;
    }
    return true;
}

void pacing_compare(const struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    bool a_shows = shows_screen(&comparison->sides[0]), b_shows = shows_screen(&comparison->sides[1]);

    if (outcome_is_change(comparison->dropped.verdict) && drops_by_speed(comparison)) {
        comparison_note(comparison, CAVEAT_DROPS_BY_SPEED, field_side(comparison->dropped.verdict == OUTCOME_SLOWER));
        comparison->dropped.verdict = OUTCOME_UNCLEAR;
    }
    if (outcome_is_change(comparison->hitches.verdict) && hitches_by_speed(comparison)) {
        comparison_note(comparison, CAVEAT_HITCHES_BY_SPEED, field_side(comparison->hitches.verdict == OUTCOME_SLOWER));
        comparison->hitches.verdict = OUTCOME_UNCLEAR;
    }
    if (a_shows != b_shows)
        comparison_note(comparison, CAVEAT_NO_SCREEN, field_side(a_shows));
    find_changes(comparer);
    doubt_median(comparison);

    /* A replay's frame times are the replayer's. */
    for (size_t side = 0; !comparison->is_replay && side < SIDES; side++)
        find_patterns(&comparison->sides[side]);
}
