/* Whether the sides did the same work, and what follows for the gate. */
#include "compare/comparer.h"

#include <math.h>

/* Means that are closer would read alike. */
#define LEAST_SHOWN_CHANGE 0.1

const struct work_names *work_names(enum work_kind kind)
{
    static const struct work_names names[WORK_KINDS] = {
        [WORK_DRAWS] = {"draws", "draw", "draws"},
        [WORK_DISPATCHES] = {"dispatches", "dispatch", "dispatches"},
        [WORK_COPIES] = {"copies", "copy", "copies"},
        [WORK_CLEARS] = {"clears", "clear", "clears"},
        [WORK_RAYS] = {"ray_dispatches", "ray-tracing dispatch", "ray-tracing dispatches"},
        [WORK_BUILDS] = {"acceleration_builds", "acceleration-structure build", "acceleration-structure builds"},
        [WORK_META_COMMANDS] = {"meta_commands", "meta command", "meta commands"},
        [WORK_INDIRECT_CALLS] = {"indirect_calls", "indirect call", "indirect calls"},
        [WORK_SWAP_CHAIN] = {"swap_chain", "swap chain", "swap chain sizes"},
        [WORK_TARGETS] = {"targets", "render target", "render target sizes"},
        [WORK_SHADERS] = {"shaders", "shader", "shaders"},
        [WORK_FAILED_PIPELINES] = {"failed_pipelines", "failed pipeline creation", "failed pipeline creations"},
        [WORK_FAILED_RESOURCES] = {"failed_resources", "failed resource creation", "failed resource creations"},
        [WORK_FAILED_CLOSES] = {"failed_closes", "failed Close", "failed Closes"},
        [WORK_FAILED_PRESENTS] = {"failed_presents", "failed Present", "failed Presents"},
    };

    return &names[kind];
}

static bool is_set(enum work_kind kind)
{
    return kind >= WORK_FIRST_SET && kind < WORK_FIRST_FAILURE;
}

static struct field field_amount(double value, const char *zero)
{
    if (!value)
        return field_text(zero);
    if (fabs(value - round(value)) < 1e-6 && value > 0)
        return field_count(time_from_double(round(value)));
    return field_number(value, value < 1 ? 2 : 1);
}

#define SIZE_NOTE(key) NOTE_FROM(caveats, CAVEAT_SIZE, field_id((key) >> 16), field_id((key)&UINT16_MAX))
#define add_part(parts, ...) notes_add(parts, NOTE_FROM(caveats, __VA_ARGS__))

static void describe(const struct work_difference *difference, struct notes *parts)
{
    const struct work_names *names = work_names(difference->kind);
    const double *values = difference->values;
    const uint32_t *keys = difference->keys;
    struct field noun = field_text(fabs(values[1] - 1) < 1e-6 ? names->one : names->many);
    bool is_size = is_set(difference->kind) && difference->kind != WORK_SHADERS;

    if (difference->kind >= WORK_FIRST_FAILURE)
        add_part(parts, CAVEAT_WORK_FAILURES, field_amount(values[1], "no"), noun, field_amount(values[0], "none"));
    else if (!is_set(difference->kind) && fabs(values[1] - values[0]) >= LEAST_SHOWN_CHANGE)
        add_part(parts, CAVEAT_WORK_COUNT, field_amount(values[1], "no"), noun, field_amount(values[0], "none"));
    else if (is_size && keys[0] && keys[1])
        add_part(parts, CAVEAT_WORK_SIZE, field_text(names->one), field_note(SIZE_NOTE(keys[1])),
                 field_note(SIZE_NOTE(keys[0])));
    else if (is_size && (keys[0] || keys[1]))
        add_part(parts, CAVEAT_WORK_ONE_SIDE, field_text(names->one), field_note(SIZE_NOTE(keys[0] | keys[1])),
                 field_side(keys[1]));
    else if (difference->frames)
        add_part(parts, CAVEAT_WORK_FRAMES, field_text(names->many), field_count(difference->frames));
    else
        add_part(parts, CAVEAT_WORK_OTHER, field_text(names->many));
}

/* `said` holds the parts before `next`. */
static void warn(struct comparison *comparison, const struct notes *parts, size_t next, const struct note *said)
{
    if (next == parts->count)
        comparison_warn(comparison, CAVEAT_OTHER_WORK, field_note(said));
    else
        warn(comparison, parts, next + 1,
             NOTE_FROM(caveats, CAVEAT_WORK_LIST, field_note(said), field_note(&parts->items[next])));
}

static uint32_t pixels_of(uint32_t key)
{
    return (key >> 16) * (key & UINT16_MAX);
}

/* Other shaders in place of one's own are not less work, but fewer are. */
static bool does_less(const struct work_difference *difference, size_t side)
{
    if (difference->kind >= WORK_FIRST_FAILURE)
        return difference->values[side] > difference->values[!side];
    if (difference->kind == WORK_SHADERS)
        return difference->values[!side] && !difference->values[side];
    if (is_set(difference->kind))
        return pixels_of(difference->keys[side]) < pixels_of(difference->keys[!side]);
    return difference->values[side] < difference->values[!side];
}

void work_compare(struct comparison *comparison)
{
    struct notes later = comparison->warnings, parts = {0};
    bool has_work = work_find_differences(comparison);

    ARRAY_EACH (difference, &comparison->work_differences) {
        describe(difference, &parts);
        comparison->may_do_less |= comparison->is_one_capture || does_less(difference, 1);
        comparison->a_did_less |= comparison->is_one_capture && does_less(difference, 0);
    }
    comparison->warnings = (struct notes){0};
    if (parts.count)
        warn(comparison, &parts, 1, parts.items);
    if (comparison->options.images_differ) {
        comparison_warn(comparison, CAVEAT_OTHER_IMAGES);
        comparison->may_do_less = true;
    }
    comparison->work_warnings = comparison->warnings.count;

    /* One indirect call may stand for any number of draws. Only a capture gives both sides the same input for it. */
    if (comparison->work_warnings)
        comparison->same_work = TRISTATE_NO;
    else if (has_work && (comparison->is_one_capture || !comparison->has_indirect_work))
        comparison->same_work = TRISTATE_YES;
    notes_add_all(&comparison->warnings, &later);
    notes_free(&later);
    notes_free(&parts);
}
