/* A program's ETW events, and the times at which their providers were turned down or up. */
#include "import/dxp/reader.h"

#include "base/text.h"
#include "decode/append.h"
#include "import/notes.h"

#include <math.h>

#define NAME_SHIFT 32

static uint32_t provider_number(const struct dxp_reader *reader, const uint8_t *guid)
{
    return map_get(&reader->etw.provider_ids, load_u64(guid), load_u64(guid + sizeof(uint64_t)));
}

static bool is_change(const char *key, uint8_t *guid)
{
    return text_starts_with(key, DXP_KEY_ETW_PROVIDER) && etw_parse_guid(key + strlen(DXP_KEY_ETW_PROVIDER), guid);
}

bool dxp_is_etw_change(const char *key)
{
    return is_change(key, (uint8_t[GUID_SIZE]){0});
}

void dxp_survey_etw_change(struct dxp_reader *reader, struct dxp_setting setting, uint64_t ticks)
{
    struct etw_changes *etw = &reader->etw;
    uint8_t guid[GUID_SIZE];

    if (!is_change(setting.key, guid))
        return;
    if (!provider_number(reader, guid)) {
        array_add(&etw->providers, (struct changed_provider){.key = setting.key});
        map_put(&etw->provider_ids, load_u64(guid), load_u64(guid + sizeof(uint64_t)), etw->providers.count);
    }
    array_add(&etw->providers.items[provider_number(reader, guid) - 1].changes,
              (struct etw_change){ticks, setting.value});
}

static int compare_changes(const void *first, const void *second)
{
    const struct etw_change *a = first, *b = second;
    return compare_u64(a->ticks, b->ticks);
}

void dxp_order_etw_changes(struct dxp_reader *reader)
{
    ARRAY_EACH (provider, &reader->etw.providers)
        array_sort(&provider->changes, compare_changes);
}

/* A span that is open at a change may lose its end, or be closed by the end of one whose beginning is lost.
 * `progress` is a value of `threads`. Returns how many changes have come by `ticks`. */
static uint32_t cut_spans(struct dxp_reader *reader, const struct changed_provider *provider, uint32_t thread,
                          uint64_t progress, uint64_t ticks)
{
    const struct etw_change *changes = provider->changes.items;
    uint32_t passed = (uint32_t)progress;
    size_t low = passed;

    for (size_t high = provider->changes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (changes[middle].ticks <= ticks)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > passed)
        markers_abandon(&reader->markers,
                        (struct marker_place){thread, progress >> NAME_SHIFT, dxp_time(reader, changes[passed].ticks)});
    return low;
}

static uint32_t add_event(struct dxp_reader *reader, const struct dxp_etw *record, struct cursor tail, uint32_t thread,
                          int64_t time)
{
    struct etw_event event = {
        .id = record->id,
        .task = record->task,
        .version = record->version,
        .channel = record->channel,
        .level = record->level,
        .opcode = record->opcode,
        .keyword = record->keyword,
        .is_string = record->flags & DXP_ETW_STRING,
        .pointer_size = record->flags & DXP_ETW_32_BIT ? 4 : 8,
    };

    memcpy(event.provider, record->provider, sizeof(event.provider));
    event.provider_metadata = cursor_take(&tail, record->provider_metadata_size);
    event.event_metadata = cursor_take(&tail, record->event_metadata_size);
    event.payload = cursor_take(&tail, cursor_left(&tail));
    return markers_add_etw(&reader->markers, reader->import->schemas, &event, thread, time);
}

void dxp_read_etw(struct dxp_reader *reader, const struct dxp_etw *record, struct cursor tail, uint32_t thread,
                  int64_t time)
{
    uint32_t number = provider_number(reader, record->provider);

    if (!number) {
        add_event(reader, record, tail, thread, time);
        return;
    }
    struct changed_provider *provider = &reader->etw.providers.items[number - 1];
    uint32_t passed =
        cut_spans(reader, provider, thread, map_get(&reader->etw.threads, thread, number), record->head.ticks);
    uint32_t name = add_event(reader, record, tail, thread, time);
    if (name)
        provider->name = name;
    map_put(&reader->etw.threads, thread, number, (uint64_t)provider->name << NAME_SHIFT | passed);
}

/* The setting stays at the last value that left events out, so that `diff` sees it even if they came back. */
static void note_provider(struct dxp_reader *reader, const struct changed_provider *provider)
{
    struct timeline *timeline = reader->timeline;
    const char *guid = provider->key + strlen(DXP_KEY_ETW_PROVIDER), *latest = NULL;
    double missing = 0, length = (double)time_max(timeline->end - timeline->start, 1);

    ARRAY_EACH (change, &provider->changes) {
        if (!strcmp(change->value, DXP_ETW_PROVIDER_WHOLE))
            continue;
        int64_t until = change == array_last(&provider->changes) ? timeline->end : dxp_time(reader, change[1].ticks);
        missing += (double)until - (double)dxp_time(reader, change->ticks);
        latest = change->value;
    }
    if (!latest)
        return;
    timeline_set(timeline, reader->process, provider->key, latest);
    import_note(timeline, IMPORT_PROVIDER_TURNED_DOWN,
                field_text(provider->name ? timeline_text(timeline, provider->name) : guid), field_text(latest),
                field_number(fmax(1, fmin(100, 100 * missing / length)), 0), field_text(guid));
}

void dxp_finish_etw(struct dxp_reader *reader)
{
    struct etw_changes *etw = &reader->etw;

    for (size_t i = 0; i < etw->threads.capacity; i++) {
        const struct map_entry *entry = &etw->threads.entries[i];
        if (entry->value)
            cut_spans(reader, &etw->providers.items[entry->key[1] - 1], entry->key[0], entry->value, UINT64_MAX);
    }
    ARRAY_EACH (provider, &etw->providers)
        note_provider(reader, provider);
}

void dxp_free_etw(struct dxp_reader *reader)
{
    ARRAY_EACH (provider, &reader->etw.providers)
        array_free(&provider->changes);
    array_free(&reader->etw.providers);
    map_free(&reader->etw.provider_ids);
    map_free(&reader->etw.threads);
}
