#include "render/diff/pacing.h"

#include "base/text.h"
#include "render/pacing.h"

/* What a player notices most comes first. Each takes B's value, and A's follows it. */
static const struct {
    enum figure_id id;
    const char *before, *after;
} clauses[] = {
    {FIGURE_DROPPED, "it drops", "% of its frames"},
    {FIGURE_LATENCY, "its latency is", " ms"},
    {FIGURE_DISPLAYED, "the screen changes every", " ms"},
    {FIGURE_HITCHES, NULL, " in 1,000 frames"},
    {FIGURE_P99, "its 99th percentile is", " ms"},
    {FIGURE_LOW_1, "its longest 1% of frames take", " ms"},
    {FIGURE_LOW_01, "its longest 0.1% of frames take", " ms"},
    {FIGURE_VARIATION, "one frame differs from the next by", " ms"},
    {FIGURE_DISPLAYED_VARIATION, "on the screen, one interval differs from the next by", " ms"},
};

/* One of the longest frames' figures speaks for all, and uneven or dropped frames make the screen uneven too. */
static void describe_figures(const struct comparison *comparison, bool is_worse, struct buffer *out)
{
    uint32_t figures = is_worse ? comparison->pacing_worse : comparison->pacing_better;
    bool has_begun = false, has_tail = false;

    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        enum figure_id id = clauses[i].id;
        const struct figure *figure = comparison_figure(comparison, id);
        const char *hitches = is_worse ? "it has more hitches," : "it has fewer hitches,";
        if (!(figures & FIGURE_BIT(id)) || (has_tail && figure_is_tail(id)) ||
            (id == FIGURE_DISPLAYED_VARIATION && figures & (FIGURE_BIT(FIGURE_VARIATION) | FIGURE_BIT(FIGURE_DROPPED))))
            continue;
        buffer_format(out, "%s%s %.1f%s against %s%.1f%s", has_begun ? "; " : "",
                      clauses[i].before ? clauses[i].before : hitches, figure->b.value * figure_kinds[id].unit,
                      clauses[i].after, has_begun ? "" : "A's ", figure->a.value * figure_kinds[id].unit,
                      id == FIGURE_DROPPED ? "%" : "");
        has_begun = true;
        has_tail |= figure_is_tail(id);
    }
    buffer_add_text(out, ". ");
}

void pacing_describe_changes(const struct comparison *comparison, struct buffer *out)
{
    if (comparison->pacing_worse) {
        buffer_add_text(out, "B's pacing is worse: ");
        describe_figures(comparison, true, out);
    }
    if (comparison->pacing_better) {
        buffer_add_text(out, comparison->pacing_worse ? "In other ways it is better: " : "B's pacing is better: ");
        describe_figures(comparison, false, out);
    }
}

void pacing_describe_patterns(const struct comparison *comparison, struct buffer *out)
{
    for (size_t side = 0; side < SIDES; side++) {
        const struct pattern *patterns = comparison->sides[side].patterns;
        size_t named = 0;
        for (enum pattern_kind kind = 0; kind < PATTERN_KINDS; kind++) {
            if (!patterns[kind].count)
                continue;
            buffer_format(out, named++ ? "; " : " In %c, ", (int)('A' + side));
            pattern_describe(kind, &patterns[kind], out);
        }
        buffer_add_text(out, named ? "." : "");
    }
}

static void put_keys(struct json *json, const char *key, uint32_t figures)
{
    json_open_array(json, key);
    for (enum figure_id id = 0; id < FIGURES; id++) {
        if (figures & FIGURE_BIT(id))
            json_text(json, NULL, figure_kinds[id].key);
    }
    json_close_array(json);
}

void pacing_write_changes(struct json *json, const struct comparison *comparison)
{
    struct buffer text = {0};

    json_open_object(json, "pacing");
    put_keys(json, "worse", comparison->pacing_worse);
    put_keys(json, "better", comparison->pacing_better);
    pacing_describe_changes(comparison, &text);
    json_text(json, "text", text.count ? text_trim(buffer_text(&text)) : NULL);
    json_close_object(json);
    array_free(&text);
}
