#include "render/self_test.h"

#include "render/document.h"
#include "render/note.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *text, *key;
} status_names[] = {
    [SELF_CHECK_OK] = {"ok", "ok"},
    [SELF_CHECK_FAILED] = {"FAILED", "failed"},
    [SELF_CHECK_NOT_CHECKED] = {"not checked", "not_checked"},
};

static bool is_separator(char letter)
{
    return letter == '/' || letter == '\\';
}

/* "/tmp", "C:\Users" and "\\server" start a path. The slash in "GTX 1080/PCIe" does not. */
static const char *find_path(const char *text)
{
    for (const char *at = text; *at; at++) {
        bool has_drive = isalpha((unsigned char)at[0]) && at[1] == ':' && is_separator(at[2]);
        bool starts_word = at == text || !isalnum((unsigned char)at[-1]);

        if (starts_word && (has_drive || (is_separator(at[0]) && at[1] && at[1] != ' ')))
            return at;
    }
    return NULL;
}

/* An error or a log's line may hold any path, and a path may hold spaces. So all goes from the first path's start to
 * the end of the clause that has the last separator. The result lasts until `out` changes. */
static const char *without_paths(const char *text, struct buffer *out)
{
    const char *start = find_path(text), *last = start;

    out->count = 0;
    buffer_add(out, text, start ? (size_t)(start - text) : strlen(text));
    if (start) {
        for (const char *at = start; *at; at++)
            last = is_separator(*at) ? at : last;
        buffer_format(out, "PATH%s", last + strcspn(last, ":\""));
    }
    return buffer_text(out);
}

static const char *describe(const struct note *note, struct buffer *out)
{
    struct buffer whole = {0};

    note_describe(note, PATHS_SHAREABLE, &whole);
    without_paths(buffer_text(&whole), out);
    array_free(&whole);
    return buffer_text(out);
}

static size_t count_checks(const struct self_test *test, enum self_check_status status)
{
    size_t count = 0;

    ARRAY_EACH (check, &test->checks)
        count += check->status == status;
    return count;
}

/* How many checks one row stands for: all of a run that was not made, and otherwise one. */
static size_t row_length(const struct self_test *test, size_t first)
{
    const struct self_check *checks = test->checks.items;
    size_t end = first + 1;

    if (checks[first].status != SELF_CHECK_NOT_CHECKED || (first && !strcmp(checks[first - 1].run, checks[first].run)))
        return 1;
    while (end < test->checks.count && !strcmp(checks[end].run, checks[first].run))
        end++;
    return end - first;
}

static void print_checks(struct document *document, const struct self_test *test, struct buffer *scratch)
{
    document_open_table(document, "lll");
    document_cell(document, "Check");
    document_cell(document, "Result");
    document_cell(document, "Finding");
    for (size_t i = 0; i < test->checks.count; i += row_length(test, i)) {
        const struct self_check *check = &test->checks.items[i];

        document_cell(document, "%s.%s", check->run, row_length(test, i) > 1 ? "*" : check->name);
        document_cell(document, "%s", status_names[check->status].text);
        document_cell(document, "%s", describe(check->finding.items, scratch));
    }
    document_close_table(document);
}

static void print_verdict(struct document *document, const struct self_test *test)
{
    static const char *const verdicts[] = {
        [SELF_TEST_PASSED] = "Passed",
        [SELF_TEST_FAILED] = "Failed",
        [SELF_TEST_INCOMPLETE] = "Incomplete, since not all of Direct3D 12 could be checked",
    };
    struct buffer text = {0};
    const char *separator = " (";

    buffer_format(&text, "%s: %zu ok, %zu not checked, %zu failed", verdicts[test->verdict],
                  count_checks(test, SELF_CHECK_OK), count_checks(test, SELF_CHECK_NOT_CHECKED),
                  count_checks(test, SELF_CHECK_FAILED));
    ARRAY_EACH (check, &test->checks) {
        if (check->status == SELF_CHECK_FAILED) {
            buffer_format(&text, "%s%s.%s", separator, check->run, check->name);
            separator = ", ";
        }
    }
    buffer_add_text(&text, test->verdict == SELF_TEST_FAILED ? ")." : ".");
    document_paragraph(document, buffer_text(&text));
    array_free(&text);
}

void self_test_print_text(const struct self_test *test)
{
    struct document document = {.out = stdout};
    struct buffer scratch = {0};

    document_open_table(&document, "ll");
    document_cell(&document, "dxparity");
    document_cell(&document, "%s", DXPARITY_VERSION);
    ARRAY_EACH (setting, &test->machine) {
        document_cell(&document, "%s", setting->key);
        document_cell(&document, "%s", without_paths(setting->value, &scratch));
    }
    document_close_table(&document);
    print_checks(&document, test, &scratch);
    if (test->warnings.count)
        document_heading(&document, "Warnings");
    ARRAY_EACH (warning, &test->warnings)
        document_item(&document, describe(warning, &scratch));
    print_verdict(&document, test);
    array_free(&scratch);
}

/* In the order of the text. A nested note's fields take its place. */
static void write_fields(struct json *json, const struct note *note, struct buffer *scratch)
{
    for (const struct field *field = note->fields; field < note->fields + NOTE_FIELD_LIMIT && field->type; field++) {
        if (field->type == NOTE_NESTED)
            write_fields(json, field->note, scratch);
        else if (field->type == NOTE_NUMBER)
            json_number(json, NULL, field->number);
        else if (field->type == NOTE_TEXT || field->type == NOTE_PATH)
            json_text(json, NULL, without_paths(field->text, scratch));
        else
            json_uint(json, NULL, field->whole);
    }
}

static void write_check(struct json *json, const struct self_check *check, struct buffer *scratch)
{
    const struct note *finding = check->finding.items;
    char *id = xformat("%s.%s", check->run, check->name);

    json_open_object(json, NULL);
    json_text(json, "id", id);
    json_text(json, "status", status_names[check->status].key);
    json_text(json, "finding", finding->kind->id);
    json_open_array(json, "fields");
    write_fields(json, finding, scratch);
    json_close_array(json);
    json_text(json, "text", describe(finding, scratch));
    json_close_object(json);
    free(id);
}

void self_test_print_json(const struct self_test *test)
{
    static const char *const verdicts[] = {
        [SELF_TEST_PASSED] = "passed", [SELF_TEST_FAILED] = "failed", [SELF_TEST_INCOMPLETE] = "incomplete"};
    struct json json = {stdout};
    struct buffer scratch = {0};

    json_open_object(&json, NULL);
    json_text(&json, "version", DXPARITY_VERSION);
    json_text(&json, "verdict", verdicts[test->verdict]);
    for (enum self_check_status status = 0; status < COUNT_OF(status_names); status++)
        json_uint(&json, status_names[status].key, count_checks(test, status));
    json_open_object(&json, "machine");
    ARRAY_EACH (setting, &test->machine)
        json_text(&json, setting->key, without_paths(setting->value, &scratch));
    json_close_object(&json);
    json_open_array(&json, "checks");
    ARRAY_EACH (check, &test->checks)
        write_check(&json, check, &scratch);
    json_close_array(&json);
    json_open_array(&json, "warnings");
    ARRAY_EACH (warning, &test->warnings)
        json_text(&json, NULL, describe(warning, &scratch));
    json_close_array(&json);
    json_close_object(&json);
    array_free(&scratch);
}
