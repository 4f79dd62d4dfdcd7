#include "import/markers.h"

#include "base/text.h"
#include "decode/append.h"
#include "import/notes.h"

/* How far out a span of the same name is looked for, when an event ends one by name. */
#define NESTING_TRIES 16

#define VERSION_BITS 8
#define UNENDED_TIMES 3
#define UNENDED_NAMED 20

/* Real events give text of a few times their size. */
#define TEXT_PER_BYTE 32
#define TEXT_ADVANCE (32 * MIB)
#define EVENT_HEADER_SIZE 80
#define USUAL_COMPRESSION 8 /* an event earns less only if it is packed more tightly than this */

/* Windows' tools print a GUID in braces. */
bool markers_wants(const struct markers *markers, const char *name, const uint8_t *guid)
{
    struct buffer text = {0};
    bool wanted = !markers_filters(markers);

    if (!wanted && guid)
        append_guid(&text, guid);
    for (const char *const *provider = markers->providers; !wanted && *provider; provider++)
        wanted = text_equal_nocase(*provider, name) || (guid && text_contains_nocase(*provider, buffer_text(&text)));
    array_free(&text);
    return wanted;
}

bool markers_afford(struct markers *markers, size_t event_size)
{
    uint64_t earned = (EVENT_HEADER_SIZE + (uint64_t)event_size) * TEXT_PER_BYTE;

    if (markers->compression > USUAL_COMPRESSION)
        earned = earned * USUAL_COMPRESSION / markers->compression;
    markers->text_debt -= (int64_t)earned;

    bool can = markers->text_debt <= (int64_t)TEXT_ADVANCE;
    markers->undecoded += !can;
    return can;
}

uint32_t markers_instant(struct markers *markers, struct marker_place place, uint32_t name)
{
    return timeline_add_span(markers->timeline,
                             (struct span){place.time, place.time, .track = place.track, .name = name,
                                           .object = place.provider, .kind = SPAN_MARKER});
}

uint32_t markers_begin(struct markers *markers, struct marker_place place, uint32_t name)
{
    uint32_t id = markers_instant(markers, place, name);

    timeline_span(markers->timeline, id)->origin = map_put(&markers->innermost, place.track, place.provider, id);
    return id;
}

/* A span keeps some length, or it would be taken for an instant. */
static uint32_t close_span(struct timeline *timeline, uint32_t id, int64_t time, uint8_t flags)
{
    struct span *span = timeline_span(timeline, id);

    span->end = time_max(time, span->start + 1);
    span->flags |= flags;
    return span->origin;
}

bool markers_end(struct markers *markers, struct marker_place place)
{
    uint32_t id = map_get(&markers->innermost, place.track, place.provider);

    if (id)
        map_put(&markers->innermost, place.track, place.provider, close_span(markers->timeline, id, place.time, 0));
    return id;
}

/* ETW's spans need not nest, so one of the same name is preferred to the innermost. */
static bool end_by_name(struct markers *markers, struct marker_place place, uint32_t name)
{
    struct timeline *timeline = markers->timeline;
    uint32_t inner = map_get(&markers->innermost, place.track, place.provider);

    for (int i = 0; inner && timeline_span(timeline, inner)->name != name && i < NESTING_TRIES; i++) {
        uint32_t outer = timeline_span(timeline, inner)->origin;
        if (outer && timeline_span(timeline, outer)->name == name) {
            timeline_span(timeline, inner)->origin = close_span(timeline, outer, place.time, 0);
            return true;
        }
        inner = outer;
    }
    return markers_end(markers, place);
}

static void count_unknown_version(struct markers *markers, uint32_t provider, const struct etw_event *event)
{
    uint64_t key = (uint64_t)event->id << VERSION_BITS | event->version;

    map_put(&markers->unknown_versions, provider, key, map_get(&markers->unknown_versions, provider, key) + 1);
}

static void note_unknown_versions(const struct markers *markers)
{
    for (size_t i = 0; i < markers->unknown_versions.capacity; i++) {
        const struct map_entry *entry = &markers->unknown_versions.entries[i];

        if (entry->value)
            import_note(markers->timeline, IMPORT_UNKNOWN_EVENT_VERSION,
                        field_text(timeline_text(markers->timeline, entry->key[0])),
                        field_id((unsigned)(entry->key[1] >> VERSION_BITS)), field_id((uint8_t)entry->key[1]),
                        field_count(entry->value));
    }
}

uint32_t markers_add_etw(struct markers *markers, const struct etw_schemas *schemas, const struct etw_event *event,
                         uint32_t track, int64_t time)
{
    struct timeline *timeline = markers->timeline;
    struct etw_text *text = &markers->text;
    uint32_t id = 0;

    if (!markers_afford(markers, event->event_metadata.size + event->payload.size))
        return 0;
    etw_decode(schemas, event, text);
    markers_charge(markers, text->cost);
    if (text->role <= ETW_END && !markers_wants(markers, text->provider.items, event->provider))
        return 0;

    struct marker_place place = {track, timeline_intern_part(timeline, text->provider.items, text->provider.count),
                                 time};
    uint32_t name = timeline_intern_part(timeline, text->name.items, text->name.count);

    if (text->has_unknown_version)
        count_unknown_version(markers, place.provider, event);
    if (text->role == ETW_COUNTER)
        timeline_add_sample(timeline, timeline_track(timeline, track)->process, timeline_text(timeline, name), "",
                            (struct sample){time, text->value});
    else if (text->role == ETW_FRAME)
        timeline_add_span(timeline, (struct span){time, time, .track = track,
                                                  .name = timeline_intern(timeline, "Frame"), .kind = SPAN_FRAME_MARK});
    else if (text->role == ETW_THREAD_NAME)
        timeline_track(timeline, track)->label = name;
    else if (text->role == ETW_BEGIN)
        id = markers_begin(markers, place, name);
    else if (text->role != ETW_END || !end_by_name(markers, place, name))
        id = markers_instant(markers, place, name);
    if (id)
        timeline_span(timeline, id)->detail =
            text->fields.count ? intern_add(&timeline->strings, text->fields.items, text->fields.count) : 0;
    markers->has_hidden_text |= text->has_hidden;
    return place.provider;
}

void markers_abandon(struct markers *markers, struct marker_place place)
{
    for (uint32_t id = map_put(&markers->innermost, place.track, place.provider, 0); id;)
        id = close_span(markers->timeline, id, place.time, SPAN_INCOMPLETE);
}

/* A marker that is begun over and over and never ended would swallow the run. It is kept as an instant. */
static void close_open_spans(struct markers *markers, int64_t time)
{
    struct timeline *timeline = markers->timeline;
    struct map counts = {0};
    span_ids open = {0};
    size_t most_notes = timeline->notes.count + UNENDED_NAMED;

    for (size_t i = 0; i < markers->innermost.capacity; i++) {
        for (uint32_t id = markers->innermost.entries[i].value; id;
             id = close_span(timeline, id, time, SPAN_INCOMPLETE)) {
            const struct span *span = timeline_span(timeline, id);
            array_add(&open, id);
            map_put(&counts, span->track, span->name, map_get(&counts, span->track, span->name) + 1);
        }
    }
    ARRAY_EACH (id, &open) {
        struct span *span = timeline_span(timeline, *id);
        uint64_t count = map_get(&counts, span->track, span->name);
        if (count >= UNENDED_TIMES)
            span->end = span->start;
        if ((count >= UNENDED_TIMES || span->end - span->start > NS_PER_S) && timeline->notes.count < most_notes)
            import_note(timeline, IMPORT_UNENDED_MARKER, field_text(timeline_text(timeline, span->name)),
                        field_count(count));
    }
    array_free(&open);
    map_free(&counts);
}

void markers_finish(struct markers *markers, int64_t time)
{
    close_open_spans(markers, time);
    note_unknown_versions(markers);
    if (markers->undecoded)
        import_note(markers->timeline, IMPORT_TOO_MUCH_MARKER_TEXT, field_count(markers->undecoded));
    if (markers->has_hidden_text)
        import_note(markers->timeline, IMPORT_HIDDEN_EVENT_TEXT);
    map_free(&markers->unknown_versions);
    map_free(&markers->innermost);
    etw_text_free(&markers->text);
}
