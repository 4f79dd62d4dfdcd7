/* Which frames are compared. Replays of one capture draw the same frames, so each can be set against its twin. */
#include "base/text.h"
#include "compare/comparer.h"

#include <math.h>
#include <string.h>

#define PAIRS_LISTED 5

static const struct run *first_run(const struct comparison *comparison)
{
    return comparison->sides[0].runs.items;
}

static bool replay_one_capture(const struct comparison *comparison, bool *is_certain)
{
    const char *capture = NULL;

    *is_certain = true;
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            const char *own = run_setting(run, SETTING_REPLAY);
            if (!run->is_replay || (own && capture && strcmp(own, capture) != 0))
                return false;
            capture = own ? own : capture;
            *is_certain &= own != NULL;
        }
    }
    return true;
}

size_t pairing_find_frame(const struct run *run, int64_t number)
{
    size_t at = array_search(&run->frames, number, number);

    return at >= run->warm_up && at < run->frames.count && run->frames.items[at].number == number ? at
                                                                                                  : run->frames.count;
}

enum match {
    MATCH_WHOLE,
    MATCH_MISSING,
    MATCH_UNLIKE,
    MATCHES,
};

static enum match match_frame(const struct comparison *comparison, const struct run_frame *frame)
{
    enum match match = MATCH_WHOLE;

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            size_t at = pairing_find_frame(run, frame->number);
            if (at == run->frames.count)
                return MATCH_MISSING;
            if (!comparison->is_coarse && run->frames.items[at].submissions != frame->submissions)
                match = MATCH_UNLIKE;
        }
    }
    return match;
}

static void keep_pairs(struct comparison *comparison)
{
    ARRAY_EACH (frame, &first_run(comparison)->frames) {
        if (match_frame(comparison, frame) != MATCH_WHOLE)
            continue;
        comparison->paired_submissions += comparison->is_coarse ? 0 : frame->submissions;
        for (size_t side = 0; side < SIDES; side++) {
            ARRAY_EACH (run, &comparison->sides[side].runs)
                array_add(&run->kept, pairing_find_frame(run, frame->number));
        }
    }
}

static void note_short_runs(struct comparison *comparison)
{
    uint64_t least = UINT64_MAX, most = 0;

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            least = min_u64(least, array_last(&run->frames)->number);
            most = max_u64(most, array_last(&run->frames)->number);
        }
    }
    if (least < most)
        comparison_note(comparison, CAVEAT_SHORT_RUN, field_count(least), field_count(most));
}

static bool try_pairing(struct comparison *comparison, bool is_certain)
{
    size_t counts[MATCHES] = {0};

    ARRAY_EACH (frame, &first_run(comparison)->frames)
        counts[match_frame(comparison, frame)]++;
    if (counts[MATCH_WHOLE] < LEAST_FRAMES || counts[MATCH_UNLIKE] > (is_certain ? counts[MATCH_WHOLE] : 0))
        return false;
    keep_pairs(comparison);
    note_short_runs(comparison);
    if (counts[MATCH_UNLIKE])
        comparison_note(comparison, CAVEAT_UNLIKE_FRAMES, field_count(counts[MATCH_UNLIKE]));
    return true;
}

static bool set_warm_up(struct side *side, bool keeps_all, struct error *err)
{
    ARRAY_EACH (run, &side->runs) {
        if (side->warm_up > (int64_t)(run->frames.count - LEAST_FRAMES))
            return error_set(err, "--warm-up leaves too little of %s, which has %s frames", run->paths.items[0],
                             text_count(run->frames.count).text);
        size_t start = run->phases.items->kind == PHASE_START && !keeps_all ? run->phases.items->count : 0;
        run->warm_up = side->warm_up < 0 ? start : (size_t)side->warm_up;
    }
    return true;
}

bool pairing_choose_frames(struct comparison *comparison, struct error *err)
{
    enum tristate choice = comparison->options.pair;
    bool is_certain, is_one_capture = replay_one_capture(comparison, &is_certain);

    for (size_t side = 0; side < SIDES; side++) {
        if (!set_warm_up(&comparison->sides[side], comparison->options.keeps_all_phases, err))
            return false;
    }
    comparison->is_one_capture = is_one_capture && is_certain;
    if (choice == TRISTATE_YES || (choice == TRISTATE_AUTO && is_one_capture)) {
        comparison->is_paired = try_pairing(comparison, is_certain || choice == TRISTATE_YES);
        comparison->is_one_capture |= is_one_capture && comparison->is_paired;
        if (comparison->is_paired)
            return true;
        if (choice == TRISTATE_YES)
            return error_set(
                err, "the runs cannot be paired: too few frames have the same number and as many submissions in all");
        comparison_note(comparison, CAVEAT_UNPAIRED);
    } else if (choice == TRISTATE_AUTO && comparison->is_replay) {
        comparison_warn(comparison, CAVEAT_OTHER_CAPTURES);
    }

    phases_choose(comparison);
    return true;
}

static int compare_pairs(const void *left, const void *right)
{
    const struct frame_pair *a = left, *b = right;
    double first = fabs(a->times[1] - a->times[0]), second = fabs(b->times[1] - b->times[0]);

    return (second > first) - (second < first);
}

/* On entry `submission` is the pair's place among the kept frames. */
static void find_submission(const struct comparer *comparer, struct frame_pair *pair)
{
    const struct comparison *comparison = comparer->comparison;
    double *deltas = xcalloc(comparison->causes.all.count + 1, sizeof(*deltas));
    double direction = pair->times[1] > pair->times[0] ? 1 : -1;

    for (size_t side = 0; side < SIDES; side++) {
        size_t runs = comparison->sides[side].runs.count;
        for (size_t run = 0; run < runs; run++) {
            ARRAY_EACH (share, &comparer->series[side][run].shares) {
                if (share->frame == pair->submission &&
                    causes_get(&comparison->causes, share->cause)->kind == CAUSE_SUBMISSION)
                    deltas[share->cause] += (side ? share->total : -share->total) / (double)runs;
            }
        }
    }
    pair->submission = 0;
    for (uint32_t id = 1; id <= comparison->causes.all.count; id++)
        pair->submission = direction * deltas[id] > direction * deltas[pair->submission] ? id : pair->submission;
    pair->submission_delta = deltas[pair->submission];
    free(deltas);
}

void pairing_find_extremes(struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    const struct run *first = first_run(comparison);

    for (size_t i = 0; i < first->kept.count; i++) {
        struct frame_pair pair = {first->frames.items[first->kept.items[i]].number, .submission = i};
        for (size_t side = 0; side < SIDES; side++) {
            size_t runs = comparison->sides[side].runs.count;
            for (size_t run = 0; run < runs; run++)
                pair.times[side] += comparer->series[side][run].values[FIGURE_MEASURED][i] / (double)runs;
        }
        if (pair.times[0] != pair.times[1])
            array_add(&comparison->pairs, pair);
    }
    array_sort(&comparison->pairs, compare_pairs);
    comparison->pairs.count = min_u64(comparison->pairs.count, PAIRS_LISTED);
    ARRAY_EACH (pair, &comparison->pairs)
        find_submission(comparer, pair);
}
