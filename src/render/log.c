#include "render/log.h"

#include "base/text.h"

#define WARNINGS_NAMED 3 /* beside a hitch */

void log_write_text(struct document *document, const struct timeline *timeline, const log_counts *counts, size_t rows)
{
    if (!counts->count)
        return;
    document_open_table(document, "rrl");
    document_cells(document, (const char *[]){"first at ms", "count", "Warning in the log", NULL});
    for (size_t i = 0; i < min_u64(counts->count, rows); i++) {
        const struct span *first = timeline_span(timeline, counts->items[i].first);
        document_cell(document, "%.0f", time_ms(first->start - timeline->start));
        document_cell(document, "%s", text_count(counts->items[i].count).text);
        document_cell(document, "%s: %s", timeline_text(timeline, first->name), timeline_text(timeline, first->detail));
    }
    document_close_cut_table(document, rows, counts->count);
}

void log_write_json(struct json *json, const struct timeline *timeline, const log_counts *counts, bool is_of_hitch)
{
    if (!counts->count)
        return;
    json_open_array(json, "log");
    ARRAY_EACH (count, counts) {
        const struct span *first = timeline_span(timeline, count->first);
        json_open_object(json, NULL);
        json_text(json, "source", timeline_text(timeline, first->name));
        json_text(json, "text", timeline_text(timeline, first->detail));
        json_number(json, "start_ms", time_ms(first->start - timeline->start));
        json_uint(json, "count", count->count);
        if (is_of_hitch)
            json_bool(json, "stands_out", count->stands_out);
        json_close_object(json);
    }
    json_close_array(json);
}

void hitch_describe_log(const struct timeline *timeline, const struct hitch *hitch, struct buffer *out)
{
    size_t named = 0;

    ARRAY_EACH (count, &hitch->log) {
        const struct span *first = timeline_span(timeline, count->first);
        if (!count->stands_out || named++ >= WARNINGS_NAMED)
            continue;
        buffer_add_text(out, named > 1 ? "; " : "In the log: ");
        if (count->count > 1)
            buffer_format(out, "%s x ", text_count(count->count).text);
        buffer_format(out, "%s: %s", timeline_text(timeline, first->name), timeline_text(timeline, first->detail));
    }
    if (named > WARNINGS_NAMED)
        buffer_format(out, "; and %s more", text_count(named - WARNINGS_NAMED).text);
    buffer_add_text(out, named ? "." : "");
}
