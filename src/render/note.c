#include "render/note.h"

#include "base/text.h"

#include <string.h>

static void add_field(struct buffer *out, const struct field *field, enum path_form paths)
{
    switch (field->type) {
    case NOTE_NONE:
        break;
    case NOTE_TEXT:
        redact_text(out, field->text, paths);
        break;
    case NOTE_PATH:
        buffer_add_text(out, redact_path(field->text, paths));
        break;
    case NOTE_COUNT:
        buffer_add_text(out, text_count(field->whole).text);
        break;
    case NOTE_ID:
        buffer_format(out, "%" PRIu64, field->whole);
        break;
    case NOTE_BYTES:
        buffer_add_text(out, text_bytes(field->whole).text);
        break;
    case NOTE_NUMBER:
        buffer_format(out, "%.*f", field->decimals, field->number);
        break;
    case NOTE_NESTED:
        note_describe(field->note, paths, out);
        break;
    }
}

/* `form` is "s}", or "is|are}". */
static void add_number_form(struct buffer *out, const char *form, bool is_one)
{
    size_t first = strcspn(form, "|}"), whole = strcspn(form, "}");

    if (first == whole)
        buffer_add(out, form, is_one ? 0 : whole);
    else if (is_one)
        buffer_add(out, form, first);
    else
        buffer_add(out, form + first + 1, whole - first - 1);
}

void note_describe(const struct note *note, enum path_form paths, struct buffer *out)
{
    const struct field *field = note->fields;
    const char *text = note->kind->text;
    bool is_one = false;

    for (const char *open; (open = strchr(text, '{')); text = strchr(open, '}') + 1) {
        buffer_add(out, text, open - text);
        if (open[1] != '}') {
            add_number_form(out, open + 1, is_one);
            continue;
        }
        if (field->type == NOTE_COUNT)
            is_one = field->whole == 1;
        add_field(out, field++, paths);
    }
    buffer_add_text(out, text);
}

void notes_write_json(struct json *json, const char *key, const struct notes *notes, enum path_form paths)
{
    struct buffer text = {0};

    json_open_array(json, key);
    ARRAY_EACH (note, notes) {
        text.count = 0;
        note_describe(note, paths, &text);
        json_text(json, NULL, buffer_text(&text));
    }
    json_close_array(json);
    array_free(&text);
}
