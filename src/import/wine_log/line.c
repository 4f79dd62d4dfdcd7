/* The header is that of Wine's __wine_dbg_header(), which vkd3d-proton's vkd3d_dbg_printf() imitates. */
#include "import/wine_log/line.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SECONDS_DIGIT_LIMIT 9
#define SOURCE_SIZE_LIMIT 200

static const char *parse_time(const char *text, uint64_t *ms)
{
    size_t digits = strspn(text, DIGITS);

    if (!digits || digits > SECONDS_DIGIT_LIMIT || text[digits] != '.' || strspn(text + digits + 1, DIGITS) != 3 ||
        text[digits + 4] != ':')
        return text;
    *ms = 1000 * strtoull(text, NULL, 10) + strtoull(text + digits + 1, NULL, 10);
    return text + digits + 5;
}

static bool parse_id(const char **text, uint32_t *id)
{
    size_t digits = strspn(*text, DIGITS "abcdefABCDEF");

    if (digits < 4 || digits > 8 || (*text)[digits] != ':')
        return false;
    *id = strtoul(*text, NULL, 16);
    *text += digits + 1;
    return true;
}

bool log_line_parse(const char *text, struct log_line *line)
{
    uint32_t second;

    *line = (struct log_line){.ms = LINE_UNTIMED};
    text = parse_time(text + strspn(text, " \t"), &line->ms);
    if (!parse_id(&text, &line->tid))
        return false;
    if (parse_id(&text, &second)) {
        line->pid = line->tid;
        line->tid = second;
    }
    line->is_warning =
        text_starts_with(text, "err:") || text_starts_with(text, "fixme:") || text_starts_with(text, "warn:");
    if (!line->is_warning && !text_starts_with(text, "trace:") && !text_starts_with(text, "info:"))
        return false;

    size_t size = strcspn(text, " \r\n");
    line->source = text;
    line->source_size = min_u64(size - (text[size - 1] == ':'), SOURCE_SIZE_LIMIT);
    line->channel = strchr(text, ':') + 1;
    line->text = text + size + strspn(text + size, " ");
    return true;
}

bool log_line_is_dxvk_warning(const char *text)
{
    return text_starts_with(text, "warn:  ") || text_starts_with(text, "err:   ");
}
