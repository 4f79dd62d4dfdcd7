/* An event's fields from its text: the kernel's "key=value", and the shorter forms of trace-cmd's plugins. */
#include "import/ftrace/reader.h"

#define COMM_REACH 128 /* how far the key after a task's name is looked for */

static void set_state(struct ftrace_event *event, struct slice state)
{
    uint64_t bits;

    if (slice_number(&state, 10, &bits))
        event_set_number(event, FIELD_PREV_STATE, bits);
    else if (slice_is(state, "R") || slice_is(state, "R+"))
        event_set_number(event, FIELD_PREV_STATE, 0);
    else if (state.size)
        event_set_number(event, FIELD_PREV_STATE, strchr("XZx", state.text[0]) ? STATE_ENDED : STATE_ASLEEP);
}

/* "engine=1:0", and "fence=7:9", which is the job's own the first time and the awaited one the second. */
static void set_pair(struct ftrace_event *event, enum ftrace_field field, struct slice value)
{
    enum ftrace_field first_field = field == FIELD_CLASS                  ? FIELD_CLASS
                                    : event_has(event, FIELD_JOB_CONTEXT) ? FIELD_CONTEXT
                                                                          : FIELD_JOB_CONTEXT;
    uint64_t first, second;

    if (slice_number(&value, 10, &first) && slice_skip(&value, ":") && slice_number(&value, 10, &second) &&
        !value.size) {
        event_set_number(event, first_field, first);
        event_set_number(event, first_field + 1, second);
    }
}

static void set_field(struct ftrace_event *event, enum ftrace_field field, struct slice value)
{
    uint32_t bit = UINT32_C(1) << field;
    struct slice rest = value;
    uint64_t number;

    if (field == FIELD_PREV_STATE)
        set_state(event, value);
    else if (!(bit & FIELDS_STRINGS) && slice_number(&rest, bit & FIELDS_ADDRESSES ? 16 : 10, &number) && !rest.size)
        event_set_number(event, field, number);
    else if (bit & (FIELDS_STRINGS | FIELDS_STRING_OR_NUMBER))
        event_set_string(event, field, value);
    else if (field == FIELD_CLASS || field == FIELD_FENCE_ADDRESS)
        set_pair(event, field, value);
}

/* A task's name may hold spaces, so it reaches to the key that follows it. */
static struct slice take_value(struct slice *text, enum ftrace_field field)
{
    struct slice start = {text->text, min_u64(text->size, COMM_REACH)};
    size_t end = field == FIELD_PREV_COMM   ? slice_find(start, " prev_pid=")
                 : field == FIELD_NEXT_COMM ? slice_find(start, " next_pid=")
                                            : SIZE_MAX;
    struct slice value = {text->text, end};

    if (end != SIZE_MAX) {
        *text = slice_from(*text, end);
        return value;
    }
    value = slice_split(text, ' ');
    value.size -= value.size && value.text[value.size - 1] == ',';
    return value;
}

static void parse_pairs(struct ftrace_event *event, struct slice text)
{
    while (text.size) {
        struct slice before = slice_split(&text, '=');
        size_t start = before.size;
        while (start && before.text[start - 1] != ' ')
            start--;

        enum ftrace_field field = ftrace_field_find(slice_from(before, start));
        struct slice value = take_value(&text, field);
        if (field != FIELD_COUNT)
            set_field(event, field, value);
    }
}

/* "name:pid [priority] rest", read from the right since the name may hold anything. */
static bool parse_task(struct slice text, struct slice *name, uint64_t *pid, struct slice *rest)
{
    size_t open = text.size, colon;

    while (open && text.text[open - 1] != '[')
        open--;
    for (colon = open; colon && text.text[colon - 1] != ':';)
        colon--;
    *name = (struct slice){text.text, colon ? colon - 1 : 0};
    *rest = slice_from(text, colon);
    if (!colon || !slice_number(rest, 10, pid) || !slice_skip(rest, " ["))
        return false;
    slice_split(rest, ']');
    *rest = slice_trim(*rest);
    return true;
}

static void parse_short_switch(struct ftrace_event *event, struct slice text)
{
    static const char arrow[] = " ==> ";
    size_t middle = slice_find(text, arrow);
    struct slice name, rest;
    uint64_t pid;

    if (middle == SIZE_MAX || !parse_task((struct slice){text.text, middle}, &name, &pid, &rest))
        return;
    event_set_string(event, FIELD_PREV_COMM, name);
    event_set_number(event, FIELD_PREV_PID, pid);
    set_state(event, rest);
    if (parse_task(slice_from(text, middle + strlen(arrow)), &name, &pid, &rest)) {
        event_set_string(event, FIELD_NEXT_COMM, name);
        event_set_number(event, FIELD_NEXT_PID, pid);
    }
}

/* trace-cmd puts the function that wrote the text, or its address, in front. */
static struct slice marker_text(const struct ftrace_meaning *meaning, struct slice text)
{
    struct slice rest = text;

    if (strcmp(meaning->name, "print") != 0)
        return text;
    struct slice writer = slice_split(&rest, ' ');
    if (slice_skip(&writer, "ip="))
        return slice_skip(&rest, "buf=") ? rest : text;
    return writer.size && writer.text[writer.size - 1] == ':' ? rest : text;
}

void ftrace_fields_parse(struct ftrace_event *event, const struct ftrace_meaning *meaning, struct slice text)
{
    struct slice name, rest;
    uint64_t pid;

    if (meaning->read == ftrace_on_marker)
        event_set_string(event, FIELD_TEXT, marker_text(meaning, text));
    else if (meaning->read == ftrace_on_switch && slice_find(text, "prev_pid=") == SIZE_MAX)
        parse_short_switch(event, text);
    else if (meaning->read == ftrace_on_waking && slice_find(text, " pid=") == SIZE_MAX &&
             parse_task(text, &name, &pid, &rest))
        event_set_number(event, FIELD_PID, pid);
    else
        parse_pairs(event, text);
}
