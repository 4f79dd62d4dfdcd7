#include "decode/etw/etw.h"

#include "base/utf.h"
#include "decode/etw/schemas.h"
#include "decode/etw/tracelogging.h"

#define OWN_PROVIDER_NAME "dxparity"
#define PLAIN_STRING_LEAST 2 /* characters: a small number is also one character and a zero */

static void append_value(struct buffer *name, const struct buffer *fields, const struct etw_values *values,
                         size_t index)
{
    if (index < values->count)
        buffer_add(name, fields->items + values->items[index].start, values->items[index].size);
    else
        append_text(name, "?");
}

/* FormatMessage's syntax, on one line. */
static void append_message(struct etw_text *text, const char *at, const struct etw_values *values)
{
    while (*at && text->name.count <= ETW_NAME_LIMIT) {
        size_t plain = strcspn(at, "%");
        buffer_add(&text->name, at, plain);
        at += plain;
        if (!*at || !*++at || *at == '0')
            return;
        if (*at < '1' || *at > '9') {
            buffer_add(&text->name, strchr("nrtb", *at) ? " " : at, 1);
            at++;
            continue;
        }
        size_t number = *at++ - '0';
        if (*at >= '0' && *at <= '9')
            number = number * 10 + *at++ - '0';
        append_value(&text->name, &text->fields, values, number - 1);

        size_t format = *at == '!' ? strspn(at + 1, "-+#.*0123456789hlIwcCdiuxXsSpfeg") : 0; /* as in %1!d! */
        if (format && at[format + 1] == '!')
            at += format + 2;
    }
}

static void decode_by_schema(const struct etw_schema *schema, const struct etw_event *event, struct etw_text *text)
{
    const struct etw_layout *layout = schema->layout;
    struct etw_values values;

    etw_fields_append(text, layout ? layout->fields : NULL, layout ? layout->count : 0, event, &values);
    text->cost += strlen(schema->message);
    append_message(text, schema->message, &values);
    while (text->name.count && strchr(" \r\n", *array_last(&text->name)))
        text->name.count--;
    if (!text->name.count && layout && layout->count == 1 && values.count && etw_field_is_string(layout->fields))
        append_value(&text->name, &text->fields, &values, 0);
    if (text->name.count)
        return;

    append_text(&text->name, *schema->task || (*schema->opcode && !*schema->symbol) ? schema->task : schema->symbol);
    if (*schema->opcode && (*schema->task || !*schema->symbol)) {
        append_text(&text->name, *schema->task ? " " : "");
        append_text(&text->name, schema->opcode);
    }
}

/* One zero, at the end, after text of which at least half is ASCII: most pairs of bytes are some character. */
static bool append_plain_string(struct buffer *name, struct cursor payload, enum unit unit)
{
    size_t size = cursor_left(&payload), characters = 0, ascii = 0;
    struct cursor string = take_string(&payload, unit);
    bool is_plain = string.size + unit == size;

    if (!is_plain)
        return false;
    append_string(name, string, unit);
    is_plain = unit == UNIT_WIDE || name->count == string.size; /* Latin-1 would have grown */
    for (const char *at = buffer_text(name), *end = at + name->count; is_plain && at < end; characters++) {
        uint32_t code = utf8_next(&at, end);
        is_plain = code != UTF_REPLACEMENT && (!utf_is_control(code) || code == '\t' || code == '\r' || code == '\n');
        ascii += code < 0x80;
    }
    if (!is_plain || characters < PLAIN_STRING_LEAST || ascii * 2 < characters)
        name->count = 0;
    return name->count;
}

/* The usual case of the above, without decoding. */
static bool append_ascii_string(struct buffer *name, struct cursor payload)
{
    size_t size = cursor_left(&payload), length = 0;
    const uint8_t *bytes = cursor_bytes(&payload, size);

    if (size <= PLAIN_STRING_LEAST || bytes[size - 1])
        return false;
    while (bytes[length] >= ' ' && bytes[length] <= '~')
        length++;
    if (length == size - 1)
        buffer_add(name, bytes, length);
    return length == size - 1;
}

static void decode_string(const struct etw_event *event, struct etw_text *text)
{
    append_string(&text->name, event->payload, UNIT_WIDE);
    etw_text_hide(text, &text->name, 0);
}

static void decode_unknown(const struct etw_event *event, struct etw_text *text)
{
    if (!cursor_left(&event->payload))
        return;
    if (!text->has_unknown_version && (append_ascii_string(&text->name, event->payload) ||
                                       append_plain_string(&text->name, event->payload, UNIT_WIDE) ||
                                       append_plain_string(&text->name, event->payload, UNIT_NARROW))) {
        etw_text_hide(text, &text->name, 0);
        return;
    }
    append_text(&text->fields, "data=");
    size_t start = text->fields.count;
    append_bytes(&text->fields, event->payload);
    etw_text_hide(text, &text->fields, start);
}

/* dxparity.h's events have a name as their first field, and a counter's has its value after that.
 * False for any other event. */
static bool decode_own(struct cursor payload, struct etw_text *text)
{
    static const char *const kinds[] = {
        [ETW_INSTANT] = "Mark",    [ETW_BEGIN] = "Begin", [ETW_END] = "End",
        [ETW_COUNTER] = "Counter", [ETW_FRAME] = "Frame", [ETW_THREAD_NAME] = "ThreadName",
    };

    for (size_t role = 0; role < COUNT_OF(kinds); role++) {
        if (strcmp(buffer_text(&text->name), kinds[role]) != 0)
            continue;
        struct cursor name = take_string(&payload, UNIT_NARROW);
        uint64_t value = cursor_u64(&payload);
        memcpy(&text->value, &value, sizeof(value));
        text->role = role;
        if (name.size) {
            text->name.count = 0;
            append_string(&text->name, name, UNIT_NARROW);
        }
        return true;
    }
    return false;
}

static void decode_tracelogging(const struct etw_event *event, struct etw_text *text)
{
    struct tracelogging schema;
    struct etw_values values;

    tracelogging_parse(&schema, event->event_metadata);
    append_string(&text->name, schema.name, UNIT_NARROW);
    if (strcmp(buffer_text(&text->provider), OWN_PROVIDER_NAME) != 0 || !decode_own(event->payload, text))
        etw_fields_append(text, schema.fields, schema.count, event, &values);
}

/* A recording has no GUID for a provider that registered before the proxy loaded. A lone manifest is meant for it. */
static const struct etw_provider *provider_of(const struct etw_schemas *schemas, const struct etw_event *event)
{
    static const uint8_t unknown[GUID_SIZE];

    if (schemas->providers.count == 1 && !memcmp(event->provider, unknown, GUID_SIZE))
        return schemas->latest;
    return etw_schemas_provider(schemas, event->provider);
}

static void name_provider(const struct etw_provider *provider, const struct etw_event *event, struct buffer *name)
{
    append_string(name, tracelogging_provider_name(event->provider_metadata), UNIT_NARROW);
    if (!name->count && provider)
        append_text(name, provider->name);
    if (!name->count)
        append_guid(name, event->provider);
}

void etw_decode(const struct etw_schemas *schemas, const struct etw_event *event, struct etw_text *text)
{
    const struct etw_provider *provider = provider_of(schemas, event);
    const struct etw_schema *schema = provider ? etw_schemas_find(schemas, provider, event->id, event->version) : NULL;

    text->provider.count = text->name.count = text->fields.count = 0;
    text->role = event->opcode == ETW_OPCODE_START  ? ETW_BEGIN
                 : event->opcode == ETW_OPCODE_STOP ? ETW_END
                                                    : ETW_INSTANT;
    text->value = 0;
    text->cost = 0;
    text->has_hidden = false;
    text->has_unknown_version = provider && !schema && !event->is_string && !cursor_left(&event->event_metadata) &&
                                etw_schemas_has_event(schemas, provider, event->id);
    name_provider(provider, event, &text->provider);

    if (event->is_string)
        decode_string(event, text);
    else if (cursor_left(&event->event_metadata))
        decode_tracelogging(event, text);
    else if (schema)
        decode_by_schema(schema, event, text);
    else
        decode_unknown(event, text);

    if (!text->name.count) {
        append_text(&text->name, "event ");
        append_decimal(&text->name, event->id);
    }
    text->cost += text->provider.count + text->name.count + text->fields.count;
    text->name.count = cut_size(text->name.items, text->name.count, ETW_NAME_LIMIT);
    buffer_text(&text->provider);
    buffer_text(&text->name);
    buffer_text(&text->fields);
}

void etw_text_free(struct etw_text *text)
{
    array_free(&text->provider);
    array_free(&text->name);
    array_free(&text->fields);
}
