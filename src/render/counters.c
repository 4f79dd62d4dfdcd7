#include "render/counters.h"

#include <math.h>

#define COUNTERS_NAMED 3 /* beside a hitch, unless more stand out */
#define GROUPED_FROM 1000
#define GROUPED_BELOW 1e15

struct short_text counter_value_text(double value)
{
    struct short_text result = {"-"};

    if (fabs(value) >= GROUPED_FROM && fabs(value) < GROUPED_BELOW)
        snprintf(result.text, sizeof(result.text), "%s%.30s", value < 0 ? "-" : "",
                 text_count(llround(fabs(value))).text);
    else if (isfinite(value))
        snprintf(result.text, sizeof(result.text), "%.4g", value);
    return result;
}

static const char *name_of(const struct timeline *timeline, const struct counter_summary *counter)
{
    return timeline_text(timeline, timeline_track(timeline, counter->track)->name);
}

void counters_write_text(struct document *document, const struct timeline *timeline,
                         const struct process_summary *summary, size_t rows)
{
    if (!summary->counters.count)
        return;
    document_open_table(document, "rrrrrl");
    document_cells(document, (const char *[]){"mean", "least", "most", "last", "times set", "Counter", NULL});
    for (size_t i = 0; i < min_u64(summary->counters.count, rows); i++) {
        const struct counter_summary *counter = &summary->counters.items[i];
        document_cells(document,
                       (const char *[]){counter_value_text(counter->mean).text, counter_value_text(counter->least).text,
                                        counter_value_text(counter->most).text, counter_value_text(counter->last).text,
                                        text_count(counter->count).text, name_of(timeline, counter), NULL});
    }
    document_close_cut_table(document, rows, summary->counters.count);
}

void counters_write_json(struct json *json, const struct timeline *timeline, const struct process_summary *summary)
{
    json_open_array(json, "counters");
    ARRAY_EACH (counter, &summary->counters) {
        json_open_object(json, NULL);
        json_text(json, "name", name_of(timeline, counter));
        json_uint(json, "count", counter->count);
        json_number(json, "mean", counter->mean);
        json_number(json, "least", counter->least);
        json_number(json, "most", counter->most);
        json_number(json, "last", counter->last);
        json_close_object(json);
    }
    json_close_array(json);
}

void hitch_describe_counters(const struct timeline *timeline, const struct hitch *hitch, struct buffer *out)
{
    for (size_t i = 0; i < hitch->counters.count && (i < COUNTERS_NAMED || hitch->counters.items[i].stands_out); i++) {
        const struct hitch_counter *counter = &hitch->counters.items[i];
        buffer_format(out, "%s%s %s", i ? ", " : "Counters: ", timeline_text(timeline, counter->name),
                      counter_value_text(counter->value).text);
        if (counter->stands_out)
            buffer_format(out, " (usually %s)", counter_value_text(counter->usual).text);
    }
    buffer_add_text(out, hitch->counters.count ? "." : "");
}

void hitch_write_counters_json(struct json *json, const struct timeline *timeline, const struct hitch *hitch)
{
    if (!hitch->counters.count)
        return;
    json_open_array(json, "counters");
    ARRAY_EACH (counter, &hitch->counters) {
        json_open_object(json, NULL);
        json_text(json, "name", timeline_text(timeline, counter->name));
        json_number(json, "value", counter->value);
        json_number(json, "usual", counter->usual);
        json_bool(json, "stands_out", counter->stands_out);
        json_close_object(json);
    }
    json_close_array(json);
}
