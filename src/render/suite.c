#include "render/suite.h"

#include "base/json.h"
#include "base/text.h"
#include "render/diff/sentences.h"
#include "render/diff/work.h"
#include "render/document.h"

#include <math.h>

#define NAME_LIMIT 100

/* From the worst to the best. */
static const enum outcome outcomes[] = {OUTCOME_SLOWER, OUTCOME_UNCLEAR, OUTCOME_FASTER, OUTCOME_SAME};

static const char *gate_name(enum gate gate)
{
    static const char *const names[] = {[GATE_PASSED] = "passed", [GATE_FAILED] = "failed", [GATE_UNCLEAR] = "unclear"};

    return names[gate];
}

static const char *failure_text(enum suite_failure failure)
{
    static const char *const texts[] = {[SUITE_UNREADABLE] = "The capture cannot be read.",
                                        [SUITE_A_FAILED] = "A's replay failed.",
                                        [SUITE_B_FAILED] = "B's replay failed.",
                                        [SUITE_UNABLE] = "It could not be run."};

    return texts[failure];
}

static size_t count_with(const struct suite *suite, enum outcome outcome)
{
    size_t count = 0;

    ARRAY_EACH (entry, &suite->entries)
        count += entry->diff && entry->diff->comparison.verdict == outcome;
    return count;
}

static size_t count_failures(const struct suite *suite)
{
    size_t count = 0;

    ARRAY_EACH (entry, &suite->entries)
        count += !entry->diff;
    return count;
}

static enum outcome worst_outcome(const struct suite *suite)
{
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (count_with(suite, outcomes[i]) || (outcomes[i] == OUTCOME_UNCLEAR && count_failures(suite)))
            return outcomes[i];
    }
    return OUTCOME_UNCLEAR;
}

static void describe_counts(const struct suite *suite, struct buffer *out)
{
    size_t named = 0, other_work = 0;

    buffer_format(out, "Of %zu capture%s", suite->entries.count, text_plural(suite->entries.count));
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (count_with(suite, outcomes[i]))
            buffer_format(out, "%s %zu %s", named++ ? "," : ":", count_with(suite, outcomes[i]),
                          outcome_name(outcomes[i]));
    }
    if (count_failures(suite))
        buffer_format(out, "%s %zu without a result", named ? "," : ":", count_failures(suite));
    buffer_add_text(out, ".");
    ARRAY_EACH (entry, &suite->entries)
        other_work += entry->diff && entry->diff->comparison.same_work == TRISTATE_NO;
    if (other_work)
        buffer_format(out, " In %zu, B's work or images differ from A's.", other_work);
}

static const struct row *first_cause(const struct comparison *comparison)
{
    bool has_one = outcome_is_change(comparison->verdict) && comparison->rows.count &&
                   row_matters(comparison, comparison->rows.items);

    return has_one ? comparison->rows.items : NULL;
}

static void describe_remarks(const struct suite_entry *entry, struct buffer *out)
{
    const struct comparison *comparison = &entry->diff->comparison;
    const struct row *row = first_cause(comparison);

    work_describe_difference(comparison, out);
    if (comparison->is_unsound)
        buffer_format(out, "%sThe runs cannot be compared.", out->count ? " " : "");
    if (row) {
        buffer_add_text(out, out->count ? " " : "");
        cause_describe_title(&comparison->causes, row->cause, NAME_LIMIT, out);
        buffer_format(out, " (%s), %+.2f ms.", owner_name(causes_get(&comparison->causes, row->cause)->owner),
                      row->effect.value / NS_PER_MS);
    }
    if (entry->is_from_earlier)
        buffer_format(out, "%sFrom an earlier call.", out->count ? " " : "");
}

static void write_row(struct document *document, const struct suite *suite, const struct suite_entry *entry)
{
    const struct comparison *comparison = entry->diff ? &entry->diff->comparison : NULL;
    struct buffer remarks = {0};

    document_cell(document, "%s", entry->name);
    if (comparison) {
        document_cell(document, "%zu", entry->rounds);
        document_cell(document, "%.3f", comparison->measured.a.value / NS_PER_MS);
        document_cell(document, "%.3f", comparison->measured.b.value / NS_PER_MS);
        document_cell(document, "%+.1f%%", comparison->percent.value);
        document_cell(document, "%+.1f%% to %+.1f%%", comparison->percent.low, comparison->percent.high);
        describe_remarks(entry, &remarks);
    }
    for (int blank = 0; !comparison && blank < 5; blank++)
        document_cell(document, "-");
    document_cell(document, "%s", comparison ? outcome_name(comparison->verdict) : "no result");
    if (!isnan(suite->limit))
        document_cell(document, "%s", comparison ? gate_name(entry->gate) : "-");
    document_cell(document, "%s", comparison ? buffer_text(&remarks) : failure_text(entry->failure));
    array_free(&remarks);
}

void suite_text_write(FILE *out, const struct suite *suite, bool is_markdown)
{
    static const char *const header[] = {"capture", "runs", "A, ms", "B, ms", "B - A", "95%", "B is"};
    struct document document = {out, is_markdown};
    struct buffer text = {0};

    document_heading(&document, "B against A in each capture, by dxparity " DXPARITY_VERSION);
    describe_counts(suite, &text);
    buffer_add_text(&text, " Each capture's folder has its page, diff.html.");
    document_paragraph(&document, buffer_text(&text));
    document_open_table(&document, isnan(suite->limit) ? "lrrrrrll" : "lrrrrrlll");
    for (size_t i = 0; i < COUNT_OF(header); i++)
        document_cell(&document, "%s", header[i]);
    if (!isnan(suite->limit))
        document_cell(&document, "gate");
    document_cell(&document, "first cause");
    ARRAY_EACH (entry, &suite->entries)
        write_row(&document, suite, entry);
    document_close_table(&document);

    if (!is_markdown && count_failures(suite))
        document_heading(&document, "What failed");
    ARRAY_EACH (entry, &suite->entries) {
        if (is_markdown || !entry->error)
            continue;
        text.count = 0;
        buffer_format(&text, "%s: %s", entry->name, entry->error);
        document_item(&document, buffer_text(&text));
    }
    array_free(&text);
}

static void put_result(struct json *json, const struct comparison *comparison)
{
    const struct row *row = first_cause(comparison);
    struct buffer text = {0};

    json_number(json, "a_ms", comparison->measured.a.value / NS_PER_MS);
    json_number(json, "b_ms", comparison->measured.b.value / NS_PER_MS);
    json_number(json, "percent", comparison->percent.value);
    json_open_array(json, "percent_interval");
    json_number(json, NULL, comparison->percent.low);
    json_number(json, NULL, comparison->percent.high);
    json_close_array(json);
    if (comparison->same_work == TRISTATE_AUTO)
        json_text(json, "same_work", NULL);
    else
        json_bool(json, "same_work", comparison->same_work == TRISTATE_YES);
    comparison_describe_headline(comparison, &text);
    json_text(json, "headline", buffer_text(&text));
    json_text(json, "first_cause",
              row ? causes_text(&comparison->causes, causes_get(&comparison->causes, row->cause)->name) : NULL);
    array_free(&text);
}

void suite_json_write(FILE *out, const struct suite *suite)
{
    struct json json = {out};
    struct buffer text = {0};

    json_open_object(&json, NULL);
    json_text(&json, "verdict", outcome_name(worst_outcome(suite)));
    describe_counts(suite, &text);
    json_text(&json, "headline", buffer_text(&text));
    json_open_array(&json, "captures");
    ARRAY_EACH (entry, &suite->entries) {
        json_open_object(&json, NULL);
        json_text(&json, "name", entry->name);
        json_text(&json, "capture", entry->capture);
        json_text(&json, "folder", entry->folder);
        json_text(&json, "error", entry->error);
        json_text(&json, "verdict", entry->diff ? outcome_name(entry->diff->comparison.verdict) : NULL);
        json_text(&json, "gate", entry->diff && !isnan(suite->limit) ? gate_name(entry->gate) : NULL);
        json_uint(&json, "runs", entry->rounds);
        json_bool(&json, "from_earlier", entry->is_from_earlier);
        if (entry->diff)
            put_result(&json, &entry->diff->comparison);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    array_free(&text);
}
