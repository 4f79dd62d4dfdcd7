/* Which phases are compared. Loading screens, menus and pauses last as long as the disk or the player takes, so a mean
 * over them compares their lengths. Each run gets a reference, the level at which the game itself mostly runs, and its
 * other phases are judged against that and against the other side's. docs/dev/analysis.md gives the reasons. */
#include "compare/comparer.h"

#include <math.h>

/* Factors between frame times. */
#define SAME_LEVEL 1.12
#define SAME_SCREEN 1.05
#define NEAR_GAME 1.25
#define SCENE_RANGE 2
#define SCREEN_BELOW 0.3
#define STALLED_ABOVE 4
#define SLOW_FRAME (50.0 * NS_PER_MS)

/* A level is the likelier to be the game's the more time is spent near it, and the longer its frames are, up to a
 * point. It is less likely if it is capped, very slow, or where the run begins. */
#define NEAR_IN_TIME 1.45
#define HEAVY_FRAME (30.0 * NS_PER_MS)
#define HEAVINESS 0.7
#define CAPPED_WEIGHT 0.2
#define SLOW_WEIGHT 0.2
#define FIRST_WEIGHT 0.4
#define AS_LONG_WEIGHT 1.5 /* of two phases together */
#define CANDIDATES 32

/* A run of more phases than this is free play, whose scenes cannot be matched one by one. */
#define MATCHED_PHASES 12
#define SAME_LENGTH 1.1

/* In mid-run, a shorter change is the machine's noise. */
#define LEAST_SCREEN (0.5 * NS_PER_S)

/* Less of a run's time than this does not turn a verdict. */
#define TELLING_SHARE 0.1

struct candidate {
    const struct phase *phase;
    double score;
};

typedef ARRAY(struct candidate) candidate_list;

struct chooser {
    struct comparison *comparison;
    size_t *references[SIDES]; /* by run: in its phases */
};

static const struct phase *reference_of(const struct chooser *chooser, size_t side, size_t run)
{
    return &chooser->comparison->sides[side].runs.items[run].phases.items[chooser->references[side][run]];
}

static bool is_within(double a, double b, double factor)
{
    return a <= b * factor && b <= a * factor;
}

static double length_of(const struct phase *phase)
{
    return (double)interval_length(phase->time);
}

/* A benchmark's scene lasts for a set time, or for a set number of frames. */
static bool are_as_long(const struct phase *a, const struct phase *b)
{
    return is_within(length_of(a), length_of(b), SAME_LENGTH) ||
           is_within((double)a->count, (double)b->count, SAME_LENGTH);
}

static double score_of(const struct run *run, const struct phase *phase)
{
    double near = 0, weight = pow(fmin(phase->level, HEAVY_FRAME), HEAVINESS);
    bool is_first = true;

    for (const struct phase *other = run->phases.items; other < run->phases.items + run->phases.count; other++) {
        if (other->kind != PHASE_STEADY)
            continue;
        if (other->is_capped == phase->is_capped && is_within(other->level, phase->level, NEAR_IN_TIME))
            near += length_of(other) * (is_first ? FIRST_WEIGHT : 1) *
                    (is_within(other->level, phase->level, SAME_LEVEL) ? 1 : 0.5);
        is_first = false;
    }
    return near * weight * (phase->is_capped ? CAPPED_WEIGHT : 1) * (phase->level >= SLOW_FRAME ? SLOW_WEIGHT : 1);
}

static int compare_candidates(const void *a, const void *b)
{
    double first = ((const struct candidate *)a)->score, second = ((const struct candidate *)b)->score;
    return (first < second) - (first > second);
}

/* The longest phases. */
static candidate_list find_candidates(const struct run *run)
{
    candidate_list all = {0};

    for (const struct phase *phase = run->phases.items; phase < run->phases.items + run->phases.count; phase++)
        array_add(&all, (struct candidate){phase, phase->kind == PHASE_STEADY ? length_of(phase) : -1});
    array_sort(&all, compare_candidates);
    all.count = min_u64(all.count, CANDIDATES);
    ARRAY_EACH (candidate, &all)
        candidate->score = candidate->score < 0 ? 0 : score_of(run, candidate->phase);
    return all;
}

static struct candidate best_beside(const candidate_list *candidates, const struct phase *other)
{
    double level = other->level;
    struct candidate best = {other, -1};

    ARRAY_EACH (candidate, candidates) {
        double own = candidate->phase->level, score = candidate->score * pow(fmin(own / level, level / own), HEAVINESS);
        score *= are_as_long(candidate->phase, other) ? AS_LONG_WEIGHT : 1;
        best = score > best.score ? (struct candidate){candidate->phase, score} : best;
    }
    return best;
}

/* The two first runs choose together, and the others follow their side's first. */
static void find_references(struct chooser *chooser)
{
    const struct side *sides = chooser->comparison->sides;
    candidate_list of_a = find_candidates(sides[0].runs.items), of_b = find_candidates(sides[1].runs.items);
    const struct phase *firsts[SIDES] = {sides[0].runs.items->phases.items, sides[1].runs.items->phases.items};
    double best = 0;

    ARRAY_EACH (a, &of_a) {
        struct candidate b = best_beside(&of_b, a->phase);
        if (a->score * b.score > best) {
            best = a->score * b.score;
            firsts[0] = a->phase;
            firsts[1] = b.phase;
        }
    }
    for (size_t side = 0; side < SIDES; side++) {
        chooser->references[side] = xcalloc(sides[side].runs.count, sizeof(size_t));
        chooser->references[side][0] = firsts[side] - sides[side].runs.items->phases.items;
        for (size_t run = 1; run < sides[side].runs.count; run++) {
            candidate_list candidates = find_candidates(&sides[side].runs.items[run]);
            chooser->references[side][run] =
                best_beside(&candidates, firsts[side]).phase - sides[side].runs.items[run].phases.items;
            array_free(&candidates);
        }
    }
    array_free(&of_a);
    array_free(&of_b);
}

static bool is_like(const struct phase *phase, const struct phase *reference)
{
    return phase->kind == PHASE_STEADY && phase->is_capped == reference->is_capped &&
           is_within(phase->level, reference->level, SAME_LEVEL);
}

/* What the other side has that answers to a phase. */
struct match {
    bool in_length; /* in every run, on the same side of the reference: the same scene, whatever its frame time */
    bool in_level;  /* in some run */
    bool in_factor; /* against the reference, in some run */
};

static struct match find_match(const struct chooser *chooser, size_t side, const struct phase *phase,
                               const struct phase *reference)
{
    const struct side *others = &chooser->comparison->sides[!side];
    struct match match = {.in_length = true};

    for (size_t i = 0; i < others->runs.count; i++) {
        const struct run *run = &others->runs.items[i];
        const struct phase *theirs = reference_of(chooser, !side, i);
        bool has_length = false;
        for (const struct phase *other = run->phases.items;
             run->phases.count <= MATCHED_PHASES && other <= array_last(&run->phases); other++) {
            if (other->kind != phase->kind || other == theirs)
                continue;
            has_length |= (other < theirs) == (phase < reference) && !is_like(other, theirs) &&
                          are_as_long(other, phase) &&
                          is_within(other->level / theirs->level, phase->level / reference->level, SCENE_RANGE);
            match.in_level |= is_within(other->level, phase->level, SAME_SCREEN) || phase->kind == PHASE_PAUSE;
            match.in_factor |= is_within(other->level / theirs->level, phase->level / reference->level, SAME_SCREEN);
        }
        match.in_length &= has_length;
    }
    return match;
}

enum choice {
    CHOICE_KEEP,
    CHOICE_LEAVE,
    CHOICE_DOUBT, /* it is left out, but the other side has nothing like it */
};

/* `has_begun`: a phase like the reference has come before. */
static enum choice choose(const struct chooser *chooser, size_t side, size_t index, const struct phase *phase,
                          bool has_begun)
{
    const struct run *run = &chooser->comparison->sides[side].runs.items[index];
    const struct phase *reference = reference_of(chooser, side, index), *theirs = reference_of(chooser, !side, 0);
    double factor = phase->level / reference->level;

    if (phase == reference || phase->kind == PHASE_START || is_like(phase, reference))
        return CHOICE_KEEP;

    struct match match = find_match(chooser, side, phase, reference);
    enum choice leave = match.in_level || match.in_factor ? CHOICE_LEAVE : CHOICE_DOUBT;
    if (phase->kind == PHASE_PAUSE || (phase->level >= SLOW_FRAME && factor > STALLED_ABOVE))
        return has_begun ? leave : CHOICE_LEAVE;
    if (is_like(phase, theirs) && !match.in_level)
        return CHOICE_KEEP;
    if (factor < SCREEN_BELOW || (phase->is_capped && !reference->is_capped))
        return factor > 1 && has_begun ? leave : CHOICE_LEAVE;
    if (run->phases.count > MATCHED_PHASES)
        return has_begun || is_within(factor, 1, SCENE_RANGE) ? CHOICE_KEEP : leave;
    if (match.in_length || (has_begun && !match.in_level && length_of(phase) < LEAST_SCREEN && factor < SCENE_RANGE))
        return CHOICE_KEEP;
    if (leave == CHOICE_LEAVE)
        return CHOICE_LEAVE;
    if (!has_begun)
        return is_within(factor, 1, NEAR_GAME) ? CHOICE_KEEP : CHOICE_DOUBT;

    /* A run that slows down for good has not paused. */
    return is_within(factor, 1, SCENE_RANGE) || (factor > 1 && phase == array_last(&run->phases)) ? CHOICE_KEEP
                                                                                                  : CHOICE_DOUBT;
}

static void doubt(struct comparison *comparison, size_t side, const struct run *run, const struct phase *phase,
                  const struct phase *reference)
{
    double all = (double)(array_last(&run->frames)->time.end - run->frames.items->time.start);
    bool is_slow = phase->level > reference->level,
         *may_be = is_slow == (side == 1) ? &comparison->may_be_slower : &comparison->may_be_faster;

    if (*may_be || (phase->kind != PHASE_PAUSE && length_of(phase) < TELLING_SHARE * all))
        return;
    *may_be = true;
    comparison_warn(comparison, CAVEAT_UNMATCHED_PHASE, field_side(side), field_number(length_of(phase) / NS_PER_S, 1),
                    field_number(time_ms(phase->time.start - run->origin) / 1000, 1),
                    field_number(phase->level / NS_PER_MS, 1));
}

static void keep_frames(struct run *run, size_t first, size_t end)
{
    for (size_t i = max_u64(first, run->warm_up); i < end; i++)
        array_add(&run->kept, i);
}

static void choose_in_run(const struct chooser *chooser, size_t side, size_t index)
{
    struct run *run = &chooser->comparison->sides[side].runs.items[index];
    const struct phase *reference = reference_of(chooser, side, index);
    bool has_begun = false;

    ARRAY_EACH (phase, &run->phases) {
        enum choice choice = chooser->comparison->options.keeps_all_phases
                                 ? CHOICE_KEEP
                                 : choose(chooser, side, index, phase, has_begun);
        has_begun |= is_like(phase, reference);
        if (!has_begun && chooser->comparison->sides[side].warm_up >= 0)
            choice = CHOICE_KEEP;
        if (choice == CHOICE_KEEP)
            keep_frames(run, phase->first, phase->first + phase->count);
        else if (phase->first + phase->count > run->warm_up)
            array_add(&run->left_out, *phase);
        if (choice == CHOICE_DOUBT && phase->first + phase->count > run->warm_up)
            doubt(chooser->comparison, side, run, phase, reference);
    }
    if (run->kept.count < LEAST_FRAMES) {
        run->kept.count = run->left_out.count = 0;
        keep_frames(run, 0, run->frames.count);
    }
}

void phases_choose(struct comparison *comparison)
{
    struct chooser chooser = {comparison};

    find_references(&chooser);
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t run = 0; run < comparison->sides[side].runs.count; run++)
            choose_in_run(&chooser, side, run);
    }
    free(chooser.references[0]);
    free(chooser.references[1]);
}
