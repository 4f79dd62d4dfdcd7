#include "render/doctor.h"

#include "base/json.h"
#include "base/text.h"
#include "render/console.h"
#include "render/redact.h"

#include <string.h>

static const char *const status_names[] = {
    [FINDING_OK] = "ok", [FINDING_NOTE] = "note", [FINDING_WARNING] = "warning", [FINDING_PROBLEM] = "problem"};

static size_t count_status(const struct findings *findings, enum finding_status status)
{
    size_t count = 0;

    ARRAY_EACH (finding, findings)
        count += finding->status == status;
    return count;
}

void findings_print_text(const struct findings *findings)
{
    struct buffer scratch = {0};
    size_t problems = count_status(findings, FINDING_PROBLEM), warnings = count_status(findings, FINDING_WARNING);

    ARRAY_EACH (finding, findings) {
        if (finding == findings->items || strcmp(finding->area, finding[-1].area) != 0)
            console_print("%s\n", finding->area);
        console_print("  %-8s %s: %s\n", status_names[finding->status], finding->name,
                      redact_home(finding->text, &scratch));
        if (finding->advice)
            console_print("%11s-> %s\n", "", finding->advice);
        if (finding->command)
            console_print("%14s%s\n", "", redact_home(finding->command, &scratch));
    }
    console_print("\n%zu problem%s and %zu warning%s.\n", problems, text_plural(problems), warnings,
                  text_plural(warnings));
    array_free(&scratch);
}

void findings_print_json(const struct findings *findings)
{
    struct json json = {stdout};
    struct buffer scratch = {0};

    json_open_object(&json, NULL);
    json_uint(&json, "problems", count_status(findings, FINDING_PROBLEM));
    json_uint(&json, "warnings", count_status(findings, FINDING_WARNING));
    json_open_array(&json, "findings");
    ARRAY_EACH (finding, findings) {
        json_open_object(&json, NULL);
        json_text(&json, "area", finding->area);
        json_text(&json, "name", finding->name);
        json_text(&json, "status", status_names[finding->status]);
        json_text(&json, "text", redact_home(finding->text, &scratch));
        json_text(&json, "advice", finding->advice);
        json_text(&json, "command", redact_home(finding->command, &scratch));
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    array_free(&scratch);
}
