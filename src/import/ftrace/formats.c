#include "import/ftrace/formats.h"

#define ID_COUNT (UINT16_MAX + 1)
#define NO_MEANING UINT32_MAX

static bool number_after(struct slice line, const char *key, uint32_t *value)
{
    struct slice rest = slice_from(line, slice_find(line, key));
    uint64_t number;

    if (!slice_skip(&rest, key))
        return false;
    rest = slice_trim(rest);
    if (!slice_number(&rest, 10, &number) || number > UINT32_MAX)
        return false;
    *value = number;
    return true;
}

/* "field:char comm[16]; offset:8; size:16; signed:1;" */
static bool parse_field(struct slice line, struct slice *name, struct field_layout *layout)
{
    line = slice_trim(line);
    if (!slice_skip(&line, "field:"))
        return false;

    struct slice declaration = slice_trim(slice_split(&line, ';'));
    if (!number_after(line, "offset:", &layout->offset) || !number_after(line, "size:", &layout->size))
        return false;

    bool is_array = declaration.size && declaration.text[declaration.size - 1] == ']';
    struct slice rest = declaration;
    if (is_array)
        declaration = slice_split(&rest, '[');
    size_t start = declaration.size;
    while (start && declaration.text[start - 1] != ' ' && declaration.text[start - 1] != '*')
        start--;
    *name = slice_from(declaration, start);
    layout->form = slice_skip(&declaration, "__data_loc")                         ? FORM_DATA_LOC
                   : slice_skip(&declaration, "__rel_loc")                        ? FORM_REL_LOC
                   : is_array || !layout->size || layout->size > sizeof(uint64_t) ? FORM_CHARS
                                                                                  : FORM_NUMBER;
    return true;
}

bool ftrace_format_field(struct slice format, const char *name, struct field_layout *layout)
{
    while (format.size) {
        struct field_layout found = {0};
        struct slice found_name;
        if (parse_field(slice_split(&format, '\n'), &found_name, &found) && slice_is(found_name, name)) {
            *layout = found;
            return true;
        }
    }
    return false;
}

/* A field of another type than its meaning expects is left out, and the layout is then unknown. */
static void add_fields(struct event_layout *event, struct slice format)
{
    uint32_t seen = 0;

    ftrace_format_field(format, "common_pid", &event->tid);
    ftrace_format_field(format, "common_flags", &event->flags);
    while (format.size) {
        struct field_layout layout;
        struct slice name;
        if (!parse_field(slice_split(&format, '\n'), &name, &layout))
            continue;
        layout.field = ftrace_field_find(name);

        uint32_t bit = UINT32_C(1) << layout.field;
        bool fits = bit & FIELDS_STRING_OR_NUMBER || (layout.form == FORM_NUMBER) == !(bit & FIELDS_STRINGS);
        if (layout.field != FIELD_COUNT && fits && !(seen & bit)) {
            seen |= bit;
            array_add(&event->fields, layout);
        }
    }
}

void ftrace_formats_add(struct ftrace_formats *formats, struct slice format)
{
    struct slice name = slice_split(&format, '\n');
    uint32_t id;

    if (!slice_skip(&name, "name:") || !number_after(slice_split(&format, '\n'), "ID:", &id) || id >= ID_COUNT)
        return;
    if (!formats->layout_ids)
        formats->layout_ids = xcalloc(ID_COUNT, sizeof(*formats->layout_ids));
    if (formats->layout_ids[id])
        return;

    struct event_layout layout = {ftrace_meaning_find(slice_trim(name))};
    formats->layout_ids[id] = layout.meaning ? formats->layouts.count + 1 : NO_MEANING;
    if (layout.meaning) {
        add_fields(&layout, format);
        array_add(&formats->layouts, layout);
    }
}

static uint64_t read_number(struct cursor *record, const struct field_layout *layout)
{
    cursor_seek(record, layout->offset);
    return layout->size == sizeof(uint32_t) ? cursor_u32(record) : cursor_uint(record, layout->size);
}

static void read_field(struct cursor record, const struct field_layout *layout, struct ftrace_event *event)
{
    uint64_t offset = layout->offset, size = layout->size;

    if (layout->form != FORM_CHARS) {
        uint64_t number = read_number(&record, layout);
        if (layout->form == FORM_NUMBER) {
            if (!record.overrun)
                event_set_number(event, layout->field, number);
            return;
        }
        offset = (number & UINT16_MAX) + (layout->form == FORM_REL_LOC ? offset + size : 0);
        size = number >> 16 & UINT16_MAX;
    }
    cursor_seek(&record, offset);
    size = layout->size ? size : cursor_left(&record);

    const char *text = (const char *)cursor_bytes(&record, size);
    if (text && !record.overrun)
        event_set_string(event, layout->field, (struct slice){text, strnlen(text, size)});
}

const struct ftrace_meaning *ftrace_formats_decode(struct ftrace_formats *formats, struct cursor record,
                                                   struct ftrace_event *event)
{
    struct cursor head = record;
    uint32_t id = formats->layout_ids ? formats->layout_ids[cursor_u16(&head)] : 0;

    formats->undescribed += !id;
    if (!id || id == NO_MEANING)
        return NULL;

    const struct event_layout *layout = &formats->layouts.items[id - 1];
    event->tid = read_number(&head, &layout->tid);
    event->in_interrupt = read_number(&head, &layout->flags) & FLAGS_INTERRUPT;
    ARRAY_EACH (field, &layout->fields)
        read_field(record, field, event);
    return layout->meaning;
}

void ftrace_formats_free(struct ftrace_formats *formats)
{
    ARRAY_EACH (layout, &formats->layouts)
        array_free(&layout->fields);
    array_free(&formats->layouts);
    free(formats->layout_ids);
}
