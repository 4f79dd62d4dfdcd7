#include "render/diff/counters.h"

#include "compare/counters.h"
#include "render/counters.h"

#define COUNTERS_NAMED 5

void comparison_describe_counters(const struct comparison *comparison, struct buffer *out)
{
    counter_changes changes = counters_compare(comparison);
    size_t named = 0;

    ARRAY_EACH (change, &changes) {
        if (change->differs && named++ < COUNTERS_NAMED)
            buffer_format(out, "%s%s %s against %s",
                          named > 1 ? "; " : "The program's counters differ, A against B: ", change->name,
                          counter_value_text(change->means[0]).text, counter_value_text(change->means[1]).text);
    }
    if (named > COUNTERS_NAMED)
        buffer_format(out, "; and %s more", text_count(named - COUNTERS_NAMED).text);
    buffer_add_text(out, named ? "." : "");
    array_free(&changes);
}

void counter_changes_write_text(struct document *document, const struct comparison *comparison, size_t rows)
{
    counter_changes changes = counters_compare(comparison);

    if (!changes.count)
        return;
    document_heading(document, "The program's counters");
    document_open_table(document, "rrll");
    document_cells(document, (const char *[]){"mean in A", "in B", "", "counter", NULL});
    for (size_t i = 0; i < min_u64(changes.count, rows); i++) {
        const struct counter_change *change = &changes.items[i];
        document_cells(document, (const char *[]){counter_value_text(change->means[0]).text,
                                                  counter_value_text(change->means[1]).text,
                                                  change->differs ? "differs" : "", change->name, NULL});
    }
    document_close_cut_table(document, rows, changes.count);
    array_free(&changes);
}

void counter_changes_write_json(struct json *json, const struct comparison *comparison)
{
    counter_changes changes = counters_compare(comparison);

    json_open_array(json, "counters");
    ARRAY_EACH (change, &changes) {
        json_open_object(json, NULL);
        json_text(json, "name", change->name);
        json_number(json, "a", change->means[0]);
        json_number(json, "b", change->means[1]);
        json_bool(json, "differs", change->differs);
        json_close_object(json);
    }
    json_close_array(json);
    array_free(&changes);
}
