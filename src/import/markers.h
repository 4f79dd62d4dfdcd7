/* Turns a program's own events into markers, whichever format brought them. */
#pragma once

#include "import/importer.h"

/* A zeroed one with its timeline set is ready. */
struct markers {
    struct timeline *timeline;
    struct map innermost;        /* thread's track and provider -> the open span, whose `origin` is the one around it */
    struct map unknown_versions; /* provider, and an event's id with its version -> how many */
    struct etw_text text;
    const char *const *providers; /* as in import_options */

    unsigned compression; /* how many times the file's events are larger than the file; may be 0 */
    int64_t text_debt;    /* what decoding has made, less what the events have earned */
    uint64_t undecoded;
    bool has_hidden_text;
};

static inline struct markers markers_for(const struct import *import)
{
    return (struct markers){import->timeline, .text.hidden = import->hidden_texts, .providers = import->providers};
}

static inline bool markers_filters(const struct markers *markers)
{
    return markers->providers && *markers->providers;
}

/* Whether the provider of this name, or of this GUID if there is one, is among those asked for. */
bool markers_wants(const struct markers *markers, const char *name, const uint8_t *guid);

/* A few bytes can stand for pages of text, so decoding has a budget, to which each event adds by its size in the file.
 * False if that is spent: then the event counts as not decoded. */
bool markers_afford(struct markers *markers, size_t event_size);

static inline void markers_charge(struct markers *markers, uint64_t text_size)
{
    markers->text_debt += (int64_t)text_size;
}

/* Where and when an event happened. `provider` is a name, and keeps spans of different providers apart. */
struct marker_place {
    uint32_t track, provider;
    int64_t time;
};

/* These two return the span's id. */
uint32_t markers_instant(struct markers *markers, struct marker_place place, uint32_t name);
uint32_t markers_begin(struct markers *markers, struct marker_place place, uint32_t name);

/* Ends the innermost open span. False if there is none. */
bool markers_end(struct markers *markers, struct marker_place place);

/* Decodes an ETW event of the thread `track`, and adds the marker, counter, frame or thread name that it stands for.
 * Returns its provider's name, or 0 if it is left out. */
uint32_t markers_add_etw(struct markers *markers, const struct etw_schemas *schemas, const struct etw_event *event,
                         uint32_t track, int64_t time);

/* Ends the open spans of one thread as incomplete, since their ends may have been lost. */
void markers_abandon(struct markers *markers, struct marker_place place);

/* Ends every open span at `time`, as incomplete, notes what was not decoded, and frees the rest. */
void markers_finish(struct markers *markers, int64_t time);
