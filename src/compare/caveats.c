/* Notes on what limits a comparison. */
#include "base/text.h"
#include "compare/comparer.h"

#include <math.h>
#include <string.h>

/* Under this many frames, the 99th percentile rests on too few. */
#define TAIL_FRAMES 500

/* A sleep that gives way by this share of the frame, while the frame stays as long, is a limiter's. */
#define GIVING_SHARE 0.02

#define OWN_POINT "the program's call of Present"

static const char *point_of(const struct run *run)
{
    const char *point = run_setting(run, SETTING_MEASURED_AT);
    return point ? point : OWN_POINT;
}

/* Without the tool's name. */
static const char *place_of(const struct run *run)
{
    const char *colon = strstr(point_of(run), ": ");
    return colon ? colon + 2 : point_of(run);
}

static const char *program_of(const struct run *run)
{
    return *run->process ? run->process : "an unnamed process";
}

static const char *system_of(const struct run *run)
{
    return run_setting(run, "os") ? run_setting(run, "os") : "an unknown system";
}

/* A log without a pid is named after its file, which tells nothing. */
static void note_programs(struct comparison *comparison, const struct run *a, const struct run *b)
{
    bool names_differ = !text_equal_nocase(a->process, b->process);

    if (!a->pid || !b->pid)
        return;
    if (*a->process && *b->process) {
        if (names_differ)
            comparison_warn(comparison, CAVEAT_OTHER_PROGRAMS, field_text(a->process), field_text(b->process));
    } else if (names_differ || strcmp(system_of(a), system_of(b)) != 0) {
        comparison_warn(comparison, CAVEAT_UNNAMED_PROGRAM, field_text(program_of(a)), field_text(system_of(a)),
                        field_text(program_of(b)), field_text(system_of(b)));
    }
}

bool sides_measure_apart(const struct comparison *comparison)
{
    return strcmp(place_of(comparison->sides[0].runs.items), place_of(comparison->sides[1].runs.items)) != 0;
}

static void note_sources(struct comparison *comparison)
{
    const struct run *a = comparison->sides[0].runs.items, *b = comparison->sides[1].runs.items;

    if (sides_measure_apart(comparison))
        comparison_note(comparison, CAVEAT_OTHER_POINTS, field_text(point_of(a)), field_text(point_of(b)));
    note_programs(comparison, a, b);
    if (!comparison->is_coarse && a->has_gpu != b->has_gpu)
        comparison_note(comparison, CAVEAT_NO_GPU_TIMES, field_side(a->has_gpu));
}

static bool has_note(const struct side *side, const struct note *note)
{
    ARRAY_EACH (run, &side->runs) {
        if (notes_contain(&run->notes, note))
            return true;
    }
    return false;
}

static void note_side(struct comparison *comparison, size_t index)
{
    const struct side *side = &comparison->sides[index];

    ARRAY_EACH (run, &side->runs) {
        if (run->sampled)
            comparison_note(comparison, CAVEAT_SAMPLED, field_side(index));
        if (run->generated_frames)
            comparison_note(comparison, CAVEAT_GENERATED_FRAMES, field_side(index));
        if (!run->shows_waits && !run->has_calls && !run->has_gpu)
            comparison_note(comparison, CAVEAT_ONLY_FRAME_TIMES, field_side(index));
        else if (!run->shows_waits)
            comparison_note(comparison, CAVEAT_NO_WAITS, field_side(index));
        for (const struct run *other = side->runs.items; other < run; other++) {
            if (other->frames.count == run->frames.count && other->pid == run->pid &&
                !memcmp(&array_last(&other->frames)->time, &array_last(&run->frames)->time, sizeof(struct interval)))
                comparison_warn(comparison, CAVEAT_COPIED_RUNS, field_side(index));
        }
        for (size_t i = 0; i < run->notes.count && comparison->notes.count < NOTE_LIMIT; i++) {
            const struct note *note = &run->notes.items[i];
            bool is_shared = has_note(&comparison->sides[!index], note);
            comparison_note(comparison, CAVEAT_OF_SIDE, is_shared ? field_text("A and B") : field_side(index),
                            field_note(note));
        }
    }
}

static void note_runs(struct comparison *comparison)
{
    bool one_a = comparison->sides[0].runs.count == 1, one_b = comparison->sides[1].runs.count == 1;
    size_t frames = min_u64(comparison->sides[0].runs.items->kept.count, comparison->sides[1].runs.items->kept.count);
    const char *which = one_a ? "of A" : "of B";

    if (one_a || one_b)
        comparison_warn(comparison, CAVEAT_ONE_RUN, field_text(one_a && one_b ? "a side" : which),
                        field_number(comparison->options.run_noise, fmod(comparison->options.run_noise, 1) != 0));
    if (frames < TAIL_FRAMES && !isnan(comparison->p99.a.value))
        comparison_note(comparison, CAVEAT_FEW_FRAMES, field_count(frames));
}

static void note_own_limiter(struct comparison *comparison)
{
    if (comparison->measure != MEASURE_FRAME || outcome_is_change(comparison->measured.verdict))
        return;
    ARRAY_EACH (row, &comparison->rows) {
        if (row->cause == FIXED_SLEEP && estimate_is_clear(row->own.delta) &&
            fabs(row->own.delta.value) > GIVING_SHARE * comparison->frame.a.value)
            comparison_note(comparison, CAVEAT_OWN_LIMITER);
    }
}

void caveats_add(struct comparison *comparison)
{
    note_runs(comparison);
    note_sources(comparison);
    note_own_limiter(comparison);
    for (size_t side = 0; side < SIDES; side++)
        note_side(comparison, side);
}
