#include "base/json.h"

#include "base/text.h"
#include "base/utf.h"

#include <string.h>

#define LONGEST_LETTER 6 /* as an escape */
#define DEEPEST_INDENT 32
#define SHORT_NUMBER_LIMIT 1e20

/* A line is gathered first, since every call of stdio takes a lock. */
struct line {
    FILE *out;
    size_t size;
    char text[512];
};

static void flush(struct line *line)
{
    fwrite(line->text, 1, line->size, line->out);
    line->size = 0;
}

/* Returns where `size` bytes fit. */
static char *reserve(struct line *line, size_t size)
{
    if (size > sizeof(line->text) - line->size)
        flush(line);
    return line->text + line->size;
}

/* Of text that is shorter than a line. */
static void add(struct line *line, const char *text, size_t size)
{
    memcpy(reserve(line, size), text, size);
    line->size += size;
}

static bool is_plain(char letter)
{
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '<';
}

static void add_letter(struct line *line, uint32_t code)
{
    char *out = reserve(line, LONGEST_LETTER + 1);

    if (code == '"' || code == '\\')
        add(line, (char[]){'\\', (char)code}, 2);
    else if (utf_is_control(code) || code == '<')
        line->size += snprintf(out, LONGEST_LETTER + 1, "\\u%04x", (uint16_t)code);
    else
        line->size += utf8_put(out, code);
}

static void add_quoted(struct line *line, const char *text)
{
    add(line, "\"", 1);
    for (const char *end = text + strlen(text); text < end;) {
        size_t plain = 0;
        while (plain < sizeof(line->text) && is_plain(text[plain]))
            plain++;
        add(line, text, plain);
        text += plain;
        if (text < end)
            add_letter(line, utf8_next(&text, end));
    }
    add(line, "\"", 1);
}

static void start_line(struct line *line, const struct json *json, bool has_comma, bool has_break)
{
    static const char indent[DEEPEST_INDENT + 2] = "\n                                ";

    line->out = json->out;
    line->size = 0;
    add(line, ",", has_comma);
    add(line, indent, has_break ? 1 + min_u64(2 * (uint64_t)json->depth, DEEPEST_INDENT) : 0);
}

/* Writes `text` as it is, or quoted. */
static void write_value(struct json *json, const char *key, const char *text, bool is_string)
{
    struct line line;

    start_line(&line, json, json->depth && json->needs_comma, json->depth);
    if (key) {
        add_quoted(&line, key);
        add(&line, ": ", 2);
    }
    if (is_string)
        add_quoted(&line, text);
    else
        add(&line, text, strlen(text));
    flush(&line);
    json->needs_comma = true;
}

static void open_bracket(struct json *json, const char *key, char bracket)
{
    write_value(json, key, (char[]){bracket, 0}, false);
    json->depth++;
    json->needs_comma = false;
}

static void close_bracket(struct json *json, char bracket)
{
    struct line line;

    json->depth--;
    start_line(&line, json, false, json->needs_comma);
    add(&line, (char[]){bracket, '\n'}, json->depth ? 1 : 2);
    flush(&line);
    json->needs_comma = true;
}

void json_open_object(struct json *json, const char *key)
{
    open_bracket(json, key, '{');
}

void json_close_object(struct json *json)
{
    close_bracket(json, '}');
}

void json_open_array(struct json *json, const char *key)
{
    open_bracket(json, key, '[');
}

void json_close_array(struct json *json)
{
    close_bracket(json, ']');
}

void json_text(struct json *json, const char *key, const char *text)
{
    write_value(json, key, text ? text : "null", text);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
    write_value(json, key, text_decimal(value, 0).text, false);
}

void json_number(struct json *json, const char *key, double value)
{
    char digits[400];

    if (value > -SHORT_NUMBER_LIMIT && value < SHORT_NUMBER_LIMIT)
        memcpy(digits, text_fixed(value, 6).text, sizeof(struct short_text));
    else
        snprintf(digits, sizeof(digits), "%.6f", value);
    size_t length = strlen(digits);
    while (digits[length - 1] == '0')
        length--;
    digits[length - (digits[length - 1] == '.')] = 0;
    write_value(json, key, __builtin_isfinite(value) ? digits + !strcmp(digits, "-0") : "null", false);
}

void json_bool(struct json *json, const char *key, bool value)
{
    write_value(json, key, value ? "true" : "false", false);
}
