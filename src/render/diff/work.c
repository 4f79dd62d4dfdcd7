#include "render/diff/work.h"

#include "render/note.h"

#include <math.h>

void work_describe_difference(const struct comparison *comparison, struct buffer *out)
{
    for (size_t i = 0; i < comparison->work_warnings; i++) {
        buffer_add_text(out, i ? " " : "");
        note_describe(&comparison->warnings.items[i], PATHS_SHAREABLE, out);
    }
}

void work_describe_coverage(const struct comparison *comparison, struct buffer *out)
{
    size_t named = 0;

    if (comparison->same_work == TRISTATE_AUTO) {
        buffer_format(out, "The traces do not show whether the sides do the same work%s.",
                      comparison->has_indirect_work ? ": what indirect calls execute is not seen" : "");
        return;
    }
    if (comparison->same_work == TRISTATE_YES)
        buffer_add_text(out, "The sides do the same work, by their calls of Direct3D.");
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++) {
        if (comparison->compared_work & WORK_BIT(kind))
            continue;
        if (!named++)
            buffer_format(out, "%sWork that could not be compared: ", comparison->same_work == TRISTATE_YES ? " " : "");
        buffer_format(out, "%s%s", named > 1 ? ", " : "", work_names(kind)->many);
    }
    buffer_add_text(out, named ? "." : "");
    if (comparison->has_indirect_work && comparison->same_work == TRISTATE_YES)
        buffer_add_text(out, " What indirect calls execute is not seen.");
}

const char *work_gate_reason(const struct comparison *comparison)
{
    if (!comparison->may_do_less)
        return NULL;
    if (!comparison->work_differences.count)
        return "B's images differ from A's, so its time passes no gate";
    return comparison->is_one_capture ? "the sides do not do the same work of one capture, so the gate cannot tell"
                                      : "B does less work than A, so its time passes no gate";
}

static void put_size(struct json *json, const char *key, uint32_t size)
{
    if (!size)
        return;
    json_open_array(json, key);
    json_uint(json, NULL, size >> 16);
    json_uint(json, NULL, size & UINT16_MAX);
    json_close_array(json);
}

static void put_difference(struct json *json, const struct work_difference *difference)
{
    json_open_object(json, NULL);
    json_text(json, "kind", work_names(difference->kind)->id);
    json_number(json, "a", difference->values[0]);
    json_number(json, "b", difference->values[1]);
    json_number(json, "frames", difference->frames ? (double)difference->frames : NAN);
    if (difference->kind != WORK_SHADERS) {
        put_size(json, "a_size", difference->keys[0]);
        put_size(json, "b_size", difference->keys[1]);
    }
    json_close_object(json);
}

static void put_sentences(struct json *json, const char *key, const struct comparison *comparison,
                          void (*describe)(const struct comparison *, struct buffer *))
{
    struct buffer text = {0};

    describe(comparison, &text);
    json_text(json, key, text.count ? buffer_text(&text) : NULL);
    array_free(&text);
}

void work_write_json(struct json *json, const struct comparison *comparison)
{
    if (comparison->same_work == TRISTATE_AUTO)
        json_text(json, "same_work", NULL);
    else
        json_bool(json, "same_work", comparison->same_work == TRISTATE_YES);
    json_open_object(json, "work");
    json_open_array(json, "differences");
    ARRAY_EACH (difference, &comparison->work_differences)
        put_difference(json, difference);
    json_close_array(json);
    json_open_array(json, "not_compared");
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++) {
        if (!(comparison->compared_work & WORK_BIT(kind)))
            json_text(json, NULL, work_names(kind)->id);
    }
    json_close_array(json);
    put_sentences(json, "text", comparison, work_describe_difference);
    put_sentences(json, "coverage_text", comparison, work_describe_coverage);
    json_close_object(json);
}
