#include "render/pacing.h"

#include "base/text.h"

#include <math.h>

/* A pattern in a smaller share of the frames is said to be in part of the run. */
#define THROUGHOUT 0.8

static void describe_ordinal(uint32_t number, struct buffer *out)
{
    static const char *const words[] = {"", "", "second", "third", "fourth", "fifth", "sixth"};
    static const char *const endings[] = {"th", "st", "nd", "rd"};

    if (number < COUNT_OF(words))
        buffer_add_text(out, words[number]);
    else
        buffer_format(out, "%u%s", number,
                      number % 10 < COUNT_OF(endings) && number % 100 / 10 != 1 ? endings[number % 10] : "th");
}

void pattern_describe(enum pattern_kind kind, const struct pattern *pattern, struct buffer *out)
{
    double usual = pattern->usual / NS_PER_MS, longer = pattern->longer / NS_PER_MS;

    if (kind == PATTERN_HITCH) {
        buffer_format(out, "a hitch of %.1f ms comes every %.2f s", longer, pattern->period / NS_PER_S);
    } else if (kind != PATTERN_DROPPED && pattern->every == 2) {
        buffer_format(out, "%s alternate between %.1f and %.1f ms",
                      kind == PATTERN_LONG ? "frames" : "displayed intervals", usual, longer);
    } else {
        buffer_add_text(out, "every ");
        describe_ordinal(pattern->every, out);
        if (kind == PATTERN_DROPPED)
            buffer_add_text(out, " frame is dropped");
        else
            buffer_format(out, " %s %.1f ms, against %.1f",
                          kind == PATTERN_LONG ? "frame takes" : "displayed interval is", longer, usual);
    }
    if (pattern->share < THROUGHOUT)
        buffer_format(out, ", in %.0f%% of the run", 100 * pattern->share);
}

void patterns_write_json(struct json *json, const struct pattern patterns[PATTERN_KINDS])
{
    static const char *const names[PATTERN_KINDS] = {[PATTERN_LONG] = "long-frame",
                                                     [PATTERN_DROPPED] = "dropped-frame",
                                                     [PATTERN_HELD] = "held-frame",
                                                     [PATTERN_HITCH] = "periodic-hitch"};
    struct buffer text = {0};

    json_open_array(json, "patterns");
    for (enum pattern_kind kind = 0; kind < PATTERN_KINDS; kind++) {
        const struct pattern *pattern = &patterns[kind];
        if (!pattern->count)
            continue;
        json_open_object(json, NULL);
        json_text(json, "kind", kind == PATTERN_LONG && pattern->every == 2 ? "alternating" : names[kind]);
        json_uint(json, "every_frames", pattern->every);
        json_number(json, "period_ms", pattern->period / NS_PER_MS);
        json_number(json, "usual_ms", kind == PATTERN_DROPPED ? NAN : pattern->usual / NS_PER_MS);
        json_number(json, "long_ms", kind == PATTERN_DROPPED ? NAN : pattern->longer / NS_PER_MS);
        json_uint(json, "repeats", pattern->count);
        json_number(json, "percent_of_frames", 100 * pattern->share);
        text.count = 0;
        pattern_describe(kind, pattern, &text);
        json_text(json, "text", buffer_text(&text));
        json_close_object(json);
    }
    json_close_array(json);
    array_free(&text);
}

static double dropped_percent(const struct smoothness *smoothness)
{
    uint64_t known = smoothness->shown + smoothness->dropped;

    return known ? 100 * (double)smoothness->dropped / (double)known : NAN;
}

static double fps_of(double time)
{
    return time > 0 ? NS_PER_S / time : NAN;
}

static void put_distribution(struct json *json, const char *key, const struct distribution *times)
{
    if (isnan(times->mean)) {
        json_text(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    json_number(json, "mean", times->mean / NS_PER_MS);
    json_number(json, "median", times->median / NS_PER_MS);
    json_number(json, "p99", times->p99 / NS_PER_MS);
    json_number(json, "worst", times->worst / NS_PER_MS);
    json_close_object(json);
}

void pacing_write_json(struct json *json, const struct process_summary *summary)
{
    const struct smoothness *smoothness = &summary->smoothness;
    double dropped = dropped_percent(smoothness);

    json_number(json, "low_1_percent_fps", fps_of(smoothness->low_1));
    json_number(json, "low_01_percent_fps", fps_of(smoothness->low_01));
    put_distribution(json, "variation_ms", &smoothness->variation);
    json_number(json, "dropped_frames", isnan(dropped) ? NAN : (double)smoothness->dropped);
    json_number(json, "dropped_percent", dropped);
    put_distribution(json, "displayed_ms", &smoothness->displayed);
    put_distribution(json, "displayed_variation_ms", &smoothness->displayed_variation);
    put_distribution(json, "latency_ms", &smoothness->latency);
    put_distribution(json, "display_latency_ms", &smoothness->display_latency);
    patterns_write_json(json, smoothness->patterns);
}

static void write_row(struct document *document, const char *title, const struct distribution *times)
{
    const double values[] = {times->mean, times->median, times->p99, times->worst};

    if (isnan(times->mean))
        return;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        document_cell(document, "%.2f", values[i] / NS_PER_MS);
    document_cell(document, "%s", title);
}

static void write_table(struct document *document, const struct process_summary *summary)
{
    const struct smoothness *smoothness = &summary->smoothness;

    document_open_table(document, "rrrrl");
    document_cells(document, (const char *[]){"mean ms", "median", "99th", "worst", "Pacing", NULL});
    write_row(document, "Variation from frame to frame", &smoothness->variation);
    write_row(document, summary->generated_frames ? "Displayed interval, with generated frames" : "Displayed interval",
              &smoothness->displayed);
    write_row(document, "Variation on the screen", &smoothness->displayed_variation);
    write_row(document, "Latency from Present", &smoothness->latency);
    write_row(document, "Latency from the frame's start", &smoothness->display_latency);
    document_close_table(document);
}

static void write_item(struct document *document, struct buffer *text)
{
    if (text->count)
        document_item(document, buffer_text(text));
    text->count = 0;
}

static void describe_dropped(const struct smoothness *smoothness, struct buffer *out)
{
    if (!isnan(dropped_percent(smoothness)))
        buffer_format(out, "Dropped: %s of %s frames (%.1f%%).", text_count(smoothness->dropped).text,
                      text_count(smoothness->dropped + smoothness->shown).text, dropped_percent(smoothness));
}

static void describe_patterns(const struct smoothness *smoothness, struct buffer *out)
{
    for (enum pattern_kind kind = 0; kind < PATTERN_KINDS; kind++) {
        if (!smoothness->patterns[kind].count)
            continue;
        buffer_format(out, "%sA steady pattern: ", out->count ? " " : "");
        pattern_describe(kind, &smoothness->patterns[kind], out);
        buffer_add_text(out, ".");
    }
}

void pacing_write_text(struct document *document, const struct process_summary *summary)
{
    const struct smoothness *smoothness = &summary->smoothness;
    struct buffer text = {0};

    if (isnan(smoothness->variation.mean))
        return;
    write_table(document, summary);
    if (smoothness->low_1 > 0)
        buffer_format(&text, "1%% low: %.1f fps.", fps_of(smoothness->low_1));
    if (smoothness->low_01 > 0)
        buffer_format(&text, " 0.1%% low: %.1f fps.", fps_of(smoothness->low_01));
    write_item(document, &text);
    describe_dropped(smoothness, &text);
    write_item(document, &text);
    describe_patterns(smoothness, &text);
    write_item(document, &text);
    array_free(&text);
}

void pacing_describe_faults(const struct process_summary *summary, struct buffer *out)
{
    if (summary->smoothness.dropped)
        describe_dropped(&summary->smoothness, out);
    describe_patterns(&summary->smoothness, out);
}
