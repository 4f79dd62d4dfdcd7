#include "decode/etw/schemas.h"

#define ANY_VERSION 0x100

static uint64_t event_key(uint16_t id, uint16_t version)
{
    return (uint64_t)id << 16 | version;
}

static void *pointer_at(const struct map *map, uint64_t key, uint64_t subkey)
{
    return (void *)(uintptr_t)map_get(map, key, subkey);
}

const char *etw_schemas_keep(struct etw_schemas *schemas, const char *text)
{
    size_t size = text ? cut_size(text, strlen(text), ETW_NAME_LIMIT) : 0;

    return intern_get(&schemas->texts, intern_add(&schemas->texts, text, size));
}

const struct etw_layout *etw_schemas_keep_layout(struct etw_schemas *schemas, const struct etw_field *fields,
                                                 size_t count)
{
    struct etw_layout *layout = arena_alloc(&schemas->arena, sizeof(*layout) + count * sizeof(*fields));

    layout->count = count;
    memcpy(layout->fields, fields, count * sizeof(*fields));
    return layout;
}

const struct etw_provider *etw_schemas_provider(const struct etw_schemas *schemas, const uint8_t guid[GUID_SIZE])
{
    return pointer_at(&schemas->providers, load_u64(guid), load_u64(guid + sizeof(uint64_t)));
}

const struct etw_provider *etw_schemas_add_provider(struct etw_schemas *schemas, const uint8_t guid[GUID_SIZE],
                                                    const char *name)
{
    struct etw_provider *provider = (struct etw_provider *)etw_schemas_provider(schemas, guid);

    if (!provider) {
        provider = arena_alloc(&schemas->arena, sizeof(*provider));
        map_put(&schemas->providers, load_u64(guid), load_u64(guid + sizeof(uint64_t)), (uintptr_t)provider);
    }
    if (!provider->name || (name && *name))
        provider->name = etw_schemas_keep(schemas, name);
    return schemas->latest = provider;
}

void etw_schemas_list_guids(const struct etw_schemas *schemas, struct string_list *guids)
{
    for (size_t i = 0; i < schemas->providers.capacity; i++) {
        const struct map_entry *entry = &schemas->providers.entries[i];
        struct buffer text = {0};

        if (!entry->value)
            continue;
        append_guid(&text, (const uint8_t *)entry->key);
        strings_take(guids, buffer_text(&text));
    }
}

void etw_schemas_add(struct etw_schemas *schemas, const struct etw_provider *provider, struct etw_schema schema)
{
    struct etw_schema *kept = arena_alloc(&schemas->arena, sizeof(*kept));
    const uint64_t owner = (uintptr_t)provider;

    *kept = schema;
    map_put(&schemas->events, owner, event_key(schema.id, schema.version), (uintptr_t)kept);
    map_put(&schemas->events, owner, event_key(schema.id, ANY_VERSION), (uintptr_t)kept);
}

const struct etw_schema *etw_schemas_find(const struct etw_schemas *schemas, const struct etw_provider *provider,
                                          uint16_t id, uint8_t version)
{
    return pointer_at(&schemas->events, (uintptr_t)provider, event_key(id, version));
}

bool etw_schemas_has_event(const struct etw_schemas *schemas, const struct etw_provider *provider, uint16_t id)
{
    return pointer_at(&schemas->events, (uintptr_t)provider, event_key(id, ANY_VERSION));
}

static int compare_items(const void *a, const void *b)
{
    return compare_u64(((const struct etw_map_item *)a)->value, ((const struct etw_map_item *)b)->value);
}

void etw_map_sort(struct etw_map *map)
{
    sort_stable(map->items, map->count, sizeof(*map->items), compare_items);
}

void etw_schemas_free(struct etw_schemas *schemas)
{
    map_free(&schemas->providers);
    map_free(&schemas->events);
    map_free(&schemas->maps);
    intern_free(&schemas->texts);
    arena_free(&schemas->arena);
    *schemas = (struct etw_schemas){0};
}
