/* Instrumentation manifests: the XML that mc.exe compiles. */
#include "decode/etw/schemas.h"

#include "base/text.h"
#include "decode/xml.h"
#include "os/text_file.h"

#define MANIFEST_SIZE_LIMIT (32 * MIB)
#define STRING_REFERENCE "$(string."

static const char *const type_names[] = {
    [ETW_TYPE_WIDE_STRING] = "UnicodeString",
    [ETW_TYPE_STRING] = "AnsiString",
    [ETW_TYPE_I8] = "Int8",
    [ETW_TYPE_U8] = "UInt8",
    [ETW_TYPE_I16] = "Int16",
    [ETW_TYPE_U16] = "UInt16",
    [ETW_TYPE_I32] = "Int32",
    [ETW_TYPE_U32] = "UInt32",
    [ETW_TYPE_I64] = "Int64",
    [ETW_TYPE_U64] = "UInt64",
    [ETW_TYPE_FLOAT] = "Float",
    [ETW_TYPE_DOUBLE] = "Double",
    [ETW_TYPE_BOOL] = "Boolean",
    [ETW_TYPE_BINARY] = "Binary",
    [ETW_TYPE_GUID] = "GUID",
    [ETW_TYPE_POINTER] = "Pointer",
    [ETW_TYPE_FILETIME] = "FILETIME",
    [ETW_TYPE_SYSTEMTIME] = "SYSTEMTIME",
    [ETW_TYPE_SID] = "SID",
    [ETW_TYPE_HEX32] = "HexInt32",
    [ETW_TYPE_HEX64] = "HexInt64",
    [ETW_TYPE_COUNTED_WIDE_STRING] = "CountedUnicodeString",
    [ETW_TYPE_COUNTED_STRING] = "CountedAnsiString",
    [ETW_TYPE_COUNTED_BINARY] = "CountedBinary",
};

struct loader {
    struct etw_schemas *schemas;
    struct error *err;
    struct intern names;
    struct map strings;               /* by name */
    struct map maps, layouts, owners; /* of the current provider: by name; by a task's and an opcode's name */
    size_t provider_count;
};

struct field_list {
    size_t count;
    struct etw_field fields[ETW_FIELD_LIMIT];
};

#define fail_at(loader, element, format, ...) \
    error_set((loader)->err, "line %zu: " format, (element)->line, ##__VA_ARGS__)

static const char *attribute_or(const struct xml_element *element, const char *name, const char *absent)
{
    const char *value = xml_attribute(element, name);

    return value ? value : absent;
}

static uint32_t name_number(struct loader *loader, const char *name)
{
    return intern_add(&loader->names, name, strlen(name));
}

static void define(struct loader *loader, struct map *map, const char *name, const void *value)
{
    if (name)
        map_put(map, name_number(loader, name), 0, (uintptr_t)value);
}

static const void *look_up(struct loader *loader, const struct map *map, const char *name, size_t size)
{
    return (const void *)(uintptr_t)map_get(map, intern_add(&loader->names, name, size), 0);
}

/* "" if the element has no message, or if the string table lacks it. */
static const char *message_of(struct loader *loader, const struct xml_element *element)
{
    const char *message = attribute_or(element, "message", "");

    if (!text_starts_with(message, "$("))
        return etw_schemas_keep(loader->schemas, message);
    if (!text_starts_with(message, STRING_REFERENCE))
        return "";
    message += strlen(STRING_REFERENCE);
    message = look_up(loader, &loader->strings, message, strcspn(message, ")"));
    return message ? message : "";
}

/* English if there is any, else the first language. */
static void load_strings(struct loader *loader, const struct xml_element *localization)
{
    const struct xml_element *chosen = xml_child(localization, "resources");

    XML_EACH (resources, localization, "resources") {
        if (text_equal_nocase(attribute_or(resources, "culture", ""), "en-US"))
            chosen = resources;
    }
    XML_EACH (string, xml_child(chosen, "stringTable"), "string") {
        define(loader, &loader->strings, xml_attribute(string, "id"),
               etw_schemas_keep(loader->schemas, xml_attribute(string, "value")));
    }
}

static bool read_number(struct loader *loader, const struct xml_element *element, const char *name, uint64_t limit,
                        uint64_t *number)
{
    const char *text = attribute_or(element, name, "");

    return (text_to_u64(text, number) && *number <= limit) ||
           fail_at(loader, element, "<%s> has the %s \"%.100s\", which is not a number from 0 to %" PRIu64,
                   element->name, name, text, limit);
}

/* A value without a number or a message is shown as a number. */
static void load_map(struct loader *loader, const struct xml_element *element, bool of_bits)
{
    size_t count = 0;

    XML_EACH (item, element, "map")
        count++;
    struct etw_map *map = arena_alloc(&loader->schemas->arena, sizeof(*map) + count * sizeof(*map->items));
    map->of_bits = of_bits;
    XML_EACH (item, element, "map") {
        struct etw_map_item *next = &map->items[map->count];
        next->name = message_of(loader, item);
        map->count += *next->name && text_to_u64(attribute_or(item, "value", ""), &next->value);
    }
    etw_map_sort(map);
    define(loader, &loader->maps, xml_attribute(element, "name"), map);
}

static enum etw_type type_of(const char *in_type)
{
    for (size_t type = 0; type < COUNT_OF(type_names); type++) {
        if (type_names[type] && text_equal_nocase(type_names[type], in_type))
            return type;
    }
    return ETW_TYPE_UNKNOWN;
}

static enum etw_style style_of(const char *out_type)
{
    if (text_starts_with(out_type, "HexInt") || !strcmp(out_type, "HResult") || !strcmp(out_type, "NTSTATUS") ||
        !strcmp(out_type, "CodePointer"))
        return ETW_STYLE_HEX;
    if (!strcmp(out_type, "boolean"))
        return ETW_STYLE_BOOL;
    return !strcmp(out_type, "string") || !strcmp(out_type, "Utf8") ? ETW_STYLE_CHARACTER : ETW_STYLE_PLAIN;
}

/* A number, or the name of an earlier field. */
static bool read_extent(struct loader *loader, const struct field_list *list, const struct xml_element *element,
                        const char *name, struct etw_extent *extent)
{
    const char *text = xml_attribute(element, name);
    uint64_t number;

    if (!text)
        return true;
    if (text_to_u64(text, &number) && number <= UINT16_MAX) {
        *extent = (struct etw_extent){number ? ETW_EXTENT_FIXED : ETW_EXTENT_NONE, number};
        return true;
    }
    for (size_t i = list->count; i--;) {
        if (!strcmp((const char *)list->fields[i].name.data, text)) {
            *extent = (struct etw_extent){ETW_EXTENT_FIELD, i};
            return true;
        }
    }
    return fail_at(loader, element, "the %s \"%.100s\" is neither a number up to 65535 nor an earlier field", name,
                   text);
}

static bool read_fields(struct loader *loader, struct field_list *list, const struct xml_element *parent, int depth)
{
    for (const struct xml_element *element = parent->children; element; element = element->next) {
        bool is_struct = !strcmp(element->name, "struct");
        if (!is_struct && strcmp(element->name, "data") != 0)
            continue;
        if (list->count == ETW_FIELD_LIMIT || depth > ETW_DEPTH_LIMIT)
            return fail_at(loader, element, "a template has more than %d fields, or structs more than %d deep",
                           ETW_FIELD_LIMIT, ETW_DEPTH_LIMIT);

        const char *name = etw_schemas_keep(loader->schemas, xml_attribute(element, "name"));
        const char *in_type = attribute_or(element, "inType", ""), *map = attribute_or(element, "map", "");
        struct etw_field field = {
            .name = cursor_over(name, strlen(name)),
            .type = is_struct ? ETW_TYPE_STRUCT : type_of(xml_local_name(in_type)),
            .style = style_of(xml_local_name(attribute_or(element, "outType", ""))),
            .map = look_up(loader, &loader->maps, map, strlen(map)),
        };
        if (field.type == ETW_TYPE_UNKNOWN)
            return fail_at(loader, element, "the field \"%.100s\" has the unknown inType \"%.100s\"", name, in_type);
        if (!read_extent(loader, list, element, "count", &field.count) ||
            !read_extent(loader, list, element, "length", &field.length))
            return false;

        size_t index = list->count++;
        list->fields[index] = field;
        if (is_struct && !read_fields(loader, list, element, depth + 1))
            return false;
        list->fields[index].inner = list->count - index - 1;
    }
    return true;
}

static bool load_template(struct loader *loader, const struct xml_element *element)
{
    struct field_list list;

    list.count = 0;
    if (!read_fields(loader, &list, element, 0))
        return false;
    define(loader, &loader->layouts, xml_attribute(element, "tid"),
           etw_schemas_keep_layout(loader->schemas, list.fields, list.count));
    return true;
}

/* Notes that the event uses its task and opcode. True unless an event of another id is known to use both too. */
static bool claim_names(struct loader *loader, const struct xml_element *event, uint64_t id)
{
    const uint64_t several = UINT64_MAX, task = name_number(loader, attribute_or(event, "task", ""));
    const uint64_t opcode = name_number(loader, attribute_or(event, "opcode", "win:Info"));
    uint64_t owner = map_get(&loader->owners, task, opcode);
    bool is_alone = !owner || owner == id + 1;

    map_put(&loader->owners, task, opcode, is_alone ? id + 1 : several);
    return is_alone;
}

static bool load_event(struct loader *loader, const struct etw_provider *provider, const struct xml_element *event)
{
    const char *template = xml_attribute(event, "template"), *opcode = attribute_or(event, "opcode", "");
    struct etw_schema schema = {.message = message_of(loader, event), .task = "", .opcode = ""};
    uint64_t id, version = 0;

    if (!read_number(loader, event, "value", UINT16_MAX, &id) ||
        (xml_attribute(event, "version") && !read_number(loader, event, "version", UINT8_MAX, &version)))
        return false;
    if (template && !(schema.layout = look_up(loader, &loader->layouts, template, strlen(template))))
        return fail_at(loader, event, "event %" PRIu64 " uses the template \"%.100s\", which is not defined", id,
                       template);

    schema.id = id;
    schema.version = version;
    schema.symbol = etw_schemas_keep(loader->schemas, attribute_or(event, "name", xml_attribute(event, "symbol")));
    /* A task that many events share does not tell them apart, and their symbols do. */
    if (claim_names(loader, event, id) || !*schema.symbol) {
        bool is_plain = !strcmp(opcode, "win:Info") || !strcmp(opcode, "win:Start") || !strcmp(opcode, "win:Stop");
        schema.task = etw_schemas_keep(loader->schemas, xml_attribute(event, "task"));
        schema.opcode = is_plain ? "" : etw_schemas_keep(loader->schemas, xml_local_name(opcode));
    }
    etw_schemas_add(loader->schemas, provider, schema);
    return true;
}

bool etw_parse_guid(const char *text, uint8_t guid[GUID_SIZE])
{
    static const uint8_t order[GUID_SIZE] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};

    text += *text == '{';
    for (size_t i = 0; i < GUID_SIZE; i++, text += 2) {
        text += *text == '-';
        if (strspn(text, "0123456789abcdefABCDEF") < 2)
            return false;
        guid[order[i]] = strtoul((char[]){text[0], text[1], 0}, NULL, 16);
    }
    return !text[*text == '}'];
}

static bool load_provider(struct loader *loader, const struct xml_element *element)
{
    const char *guid_text = attribute_or(element, "guid", "");
    const struct xml_element *maps = xml_child(element, "maps"), *events = xml_child(element, "events");
    uint8_t guid[GUID_SIZE];
    uint64_t id;

    if (!etw_parse_guid(guid_text, guid))
        return fail_at(loader, element, "the provider's guid \"%.100s\" is not a GUID", guid_text);
    const struct etw_provider *provider =
        etw_schemas_add_provider(loader->schemas, guid, xml_attribute(element, "name"));
    loader->provider_count++;

    XML_EACH (map, maps, "valueMap")
        load_map(loader, map, false);
    XML_EACH (map, maps, "bitMap")
        load_map(loader, map, true);
    XML_EACH (template, xml_child(element, "templates"), "template") {
        if (!load_template(loader, template))
            return false;
    }
    XML_EACH (event, events, "event") {
        if (text_to_u64(attribute_or(event, "value", ""), &id))
            claim_names(loader, event, id);
    }
    XML_EACH (event, events, "event") {
        if (!load_event(loader, provider, event))
            return false;
    }
    return true;
}

/* Providers lie in <instrumentation><events>, which a component's manifest wraps in further elements. */
static bool load_below(struct loader *loader, const struct xml_element *parent)
{
    load_strings(loader, xml_child(parent, "localization"));
    for (const struct xml_element *element = parent->children; element; element = element->next) {
        bool is_provider = !strcmp(element->name, "provider") && !strcmp(parent->name, "events");
        bool loaded = is_provider ? load_provider(loader, element) : load_below(loader, element);

        map_free(&loader->maps);
        map_free(&loader->layouts);
        map_free(&loader->owners);
        if (!loaded)
            return false;
    }
    return true;
}

bool etw_schemas_load_manifest(struct etw_schemas *schemas, const char *path, struct error *err)
{
    char *text = file_read_text(path, MANIFEST_SIZE_LIMIT, err);
    struct loader loader = {.schemas = schemas, .err = err};
    struct arena arena = {0};

    if (!text)
        return false;
    const struct xml_element *document = xml_parse(text, &arena, err);
    bool loaded = document && load_below(&loader, document);
    if (!loaded)
        error_write_prefix(err, "%s", path);
    else if (!loader.provider_count)
        loaded = error_set(err, "%s is not an instrumentation manifest: it has no <provider> in <events>", path);

    map_free(&loader.strings);
    intern_free(&loader.names);
    arena_free(&arena);
    free(text);
    return loaded;
}
