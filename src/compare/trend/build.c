#include "compare/trend/build.h"

#include "base/text.h"
#include "compare/notes.h"

#include <string.h>

static bool are_equal(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

static void add_change(setting_changes *changes, const char *key, const char *from, const char *to)
{
    if (!are_equal(from, to))
        array_add(changes, (struct setting_change){xstrdup(key), from ? xstrdup(from) : NULL, to ? xstrdup(to) : NULL});
}

static const struct setting_change *find_change(const setting_changes *changes, const char *key)
{
    ARRAY_EACH (change, changes) {
        if (!strcmp(change->key, key))
            return change;
    }
    return NULL;
}

static void free_changes(setting_changes *changes)
{
    ARRAY_EACH (change, changes) {
        free(change->key);
        free(change->from);
        free(change->to);
    }
    array_free(changes);
}

void build_follow(struct build *build, const struct build *previous)
{
    ARRAY_EACH (own, &build->from_first) {
        const struct setting_change *earlier = find_change(&previous->from_first, own->key);
        add_change(&build->from_previous, own->key, earlier ? earlier->to : own->from, own->to);
    }
    ARRAY_EACH (earlier, &previous->from_first) {
        if (!find_change(&build->from_first, earlier->key))
            add_change(&build->from_previous, earlier->key, earlier->to, earlier->from);
    }
}

/* A log without a pid is named after its file, which tells nothing. */
static void take_setup(struct build *build, const struct comparison *comparison)
{
    const struct run *first = comparison->sides[0].runs.items, *own = comparison->sides[1].runs.items;

    if (first->pid && own->pid && !text_equal_nocase(first->process, own->process))
        add_change(&build->from_first, "program", first->process, own->process);
    if (run_setting(first, SETTING_REPLAY) && run_setting(own, SETTING_REPLAY))
        add_change(&build->from_first, "capture", run_setting(first, SETTING_REPLAY), run_setting(own, SETTING_REPLAY));
    ARRAY_EACH (difference, &comparison->setup) {
        if (!difference->is_minor)
            add_change(&build->from_first, difference->key, difference->values[0], difference->values[1]);
    }
}

static bool is_of_side(const struct note *note, size_t side)
{
    return note->fields[0].type == NOTE_TEXT && !strcmp(note->fields[0].text, field_side(side).text);
}

static void take_warning(struct build *build, struct note note)
{
    note.fields[0] = field_text(build->name);
    notes_add(&build->warnings, &note);
}

static void take_warnings(struct build *build, const struct comparison *comparison, size_t side)
{
    ARRAY_EACH (note, &comparison->warnings) {
        if (is_of_side(note, side))
            take_warning(build, *note);
    }
    ARRAY_EACH (note, &comparison->notes) {
        if (note->kind == &caveats[CAVEAT_UNLIKE_RUNS] && is_of_side(note, side))
            take_warning(build, *note);
    }
}

bool side_is_unsound(const struct comparison *comparison, size_t side)
{
    ARRAY_EACH (note, &comparison->warnings) {
        bool is_fatal = note->kind == &caveats[CAVEAT_CRASHED] || note->kind == &caveats[CAVEAT_FROZE] ||
                        note->kind == &caveats[CAVEAT_NO_WORK];
        if (is_fatal && is_of_side(note, side))
            return true;
    }
    ARRAY_EACH (run, &comparison->sides[side].runs) {
        if (run->has_no_rate)
            return true;
    }
    return false;
}

const char *side_label(const struct side *side, bool *is_mixed)
{
    const char *label = run_setting(side->runs.items, SETTING_LABEL);

    *is_mixed = false;
    ARRAY_EACH (run, &side->runs)
        *is_mixed |= !are_equal(run_setting(run, SETTING_LABEL), label);
    return *is_mixed ? NULL : label;
}

void build_measure(struct build *build, struct comparison *comparison, size_t side)
{
    const struct side *own = &comparison->sides[side];

    build->means = xcalloc(QUANTITIES, sizeof(*build->means));
    build->firsts = xcalloc(QUANTITIES, sizeof(*build->firsts));
    quantities_take(comparison, side, build->means);
    for (size_t figure = 0; figure < QUANTITIES; figure++) {
        const struct figure *both = figure_in(comparison, figure);
        build->firsts[figure] = both ? both->a.value : comparison->measured.a.value;
    }
    ARRAY_EACH (run, &own->runs)
        array_add(&build->run_times, run->figures[FIGURE_MEASURED]);
    build->frames = side_frames(own);
    build->paired_frames = comparison->is_paired ? own->runs.items->kept.count : 0;
    build->is_left_out = side_is_unsound(comparison, side);
    take_warnings(build, comparison, side);
    if (side) {
        build->does_other_work = comparison->same_work == TRISTATE_NO;
        take_setup(build, comparison);
    }
}

void comparison_shed_frames(struct comparison *comparison)
{
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            for (enum measure measure = 0; measure < MEASURES; measure++) {
                array_free(&run->shares[measure]);
                array_free(&run->steps[measure]);
            }
            ARRAY_EACH (sensor, &run->sensors)
                array_free(&sensor->samples);
            array_free(&run->frames);
            array_free(&run->kept);
            array_free(&run->latency);
            array_free(&run->cpu_samples);
            free(run->work);
            free(run->measured);
            run->work = NULL;
            run->measured = NULL;
        }
    }
}

void build_free(struct build *build)
{
    free(build->name);
    strings_free(&build->paths);
    free(build->means);
    free(build->firsts);
    array_free(&build->run_times);
    free_changes(&build->from_first);
    free_changes(&build->from_previous);
    notes_free(&build->warnings);
}
