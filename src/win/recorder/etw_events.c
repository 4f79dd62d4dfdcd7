/* A program's ETW events as DXP_ETW records. */
#include "win/recorder/etw_sources.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

#define EVENT_SIZE_LIMIT UINT16_MAX /* ETW's own */
#define SMALL_EVENT_SIZE 1024
#define TRACELOGGING_CHANNEL 11
#define OWN_PROVIDER_NAME "dxparity"

/* The low byte of a data descriptor's Reserved. */
enum data_type {
    DATA_PAYLOAD,
    DATA_EVENT_METADATA,
    DATA_PROVIDER_METADATA,
};

struct part {
    const void *data;
    size_t size;
};

struct parts {
    struct part provider, event;
    uint64_t payload_size;
};

static bool names_own_provider(struct part traits)
{
    return traits.size >= sizeof(uint16_t) + sizeof(OWN_PROVIDER_NAME) &&
           !memcmp((const char *)traits.data + sizeof(uint16_t), OWN_PROVIDER_NAME, sizeof(OWN_PROVIDER_NAME));
}

static uint8_t type_of(const struct etw_call *call, ULONG index)
{
    bool is_typed = call->has_typed_data || call->descriptor->Channel == TRACELOGGING_CHANNEL;

    return is_typed ? (uint8_t)call->data[index].Reserved : DATA_PAYLOAD;
}

static struct part part_of(const struct etw_call *call, ULONG index)
{
    const void *data = (const void *)(uintptr_t)call->data[index].Ptr;

    return (struct part){data, data ? call->data[index].Size : 0};
}

static struct parts find_parts(const struct etw_call *call)
{
    struct parts parts = {.provider = {call->traits, call->traits ? *(const uint16_t *)call->traits : 0}};

    for (ULONG i = 0; i < call->count; i++) {
        struct part part = part_of(call, i);
        uint8_t type = type_of(call, i);

        if (type == DATA_PAYLOAD)
            parts.payload_size += part.size;
        else if (type == DATA_EVENT_METADATA)
            parts.event = part;
        else if (type == DATA_PROVIDER_METADATA && part.size)
            parts.provider = part;
    }
    return parts;
}

static char *put(char *out, struct part part)
{
    if (part.size)
        memcpy(out, part.data, part.size);
    return out + part.size;
}

static void write_record(const struct etw_call *call, const struct parts *parts, char *tail)
{
    const EVENT_DESCRIPTOR *event = call->descriptor;
    struct dxp_etw record = {
        .head = {.type = DXP_ETW, .ticks = recorder_ticks()},
        .id = event->Id,
        .version = event->Version,
        .channel = event->Channel,
        .level = event->Level,
        .opcode = event->Opcode,
        .task = event->Task,
        .keyword = event->Keyword,
        .provider_metadata_size = parts->provider.size,
        .event_metadata_size = parts->event.size,
        .flags = (call->is_string ? DXP_ETW_STRING : 0) | (sizeof(void *) == sizeof(uint32_t) ? DXP_ETW_32_BIT : 0),
    };
    char *end = put(put(tail, parts->provider), parts->event);

    for (ULONG i = 0; i < call->count; i++) {
        if (type_of(call, i) == DATA_PAYLOAD)
            end = put(end, part_of(call, i));
    }
    if (call->provider)
        memcpy(record.provider, call->provider, sizeof(record.provider));
    recorder_write(&record.head, sizeof(record), tail, end - tail);
}

/* recorder_note() takes a lock, which is too much for every event. */
static void note_once(atomic_bool *noted, const char *sentence)
{
    if (!atomic_load_explicit(noted, memory_order_relaxed) && !atomic_exchange(noted, true))
        recorder_note("%s", sentence);
}

static bool is_well_formed(const struct etw_call *call)
{
    return (call->data || !call->count) && call->count <= MAX_EVENT_DATA_DESCRIPTORS;
}

static void write_event(struct etw_source *source, const struct etw_call *call)
{
    static atomic_bool noted_unknown, noted_size, noted_memory;
    char small_tail[SMALL_EVENT_SIZE];

    if (!is_well_formed(call))
        return;
    struct parts parts = find_parts(call);
    uint64_t size = parts.payload_size + parts.provider.size + parts.event.size;
    if (!call->provider && names_own_provider(parts.provider))
        return;
    if (!etw_source_admit(source, call->descriptor, parts.payload_size))
        return;
    if (!call->provider)
        note_once(&noted_unknown, "an ETW provider registered before the proxy was loaded, so its GUID is not known");
    if (size > EVENT_SIZE_LIMIT) {
        note_once(&noted_size, "ETW events of more than 64 KiB are left out, as ETW leaves them out");
        return;
    }

    char *tail = size <= sizeof(small_tail) ? small_tail : malloc(size);
    if (tail)
        write_record(call, &parts, tail);
    else
        note_once(&noted_memory, "large ETW events were left out for lack of memory");
    if (tail != small_tail)
        free(tail);
}

static void refuse_event(struct etw_source *source, const struct etw_call *call)
{
    if (is_well_formed(call))
        etw_source_refuse(source, call->descriptor, find_parts(call).payload_size);
}

static struct etw_sink sink = {
    .session = &recorder_current_session,
    .find = etw_source_find,
    .asked = etw_source_asked,
    .write = write_event,
    .refuse = refuse_event,
};

static BOOL CALLBACK set_up(INIT_ONCE *once, void *refresh, void **context)
{
    (void)once, (void)context;
    if (!etw_choice_is_off(recorder_etw_choice()) && etw_sources_start(refresh))
        sink.unseen = etw_source_find(&(GUID){0}, NULL);
    return TRUE;
}

__declspec(dllexport) etw_attach_function dxparity_etw_attach;

const struct etw_sink *dxparity_etw_attach(void (*refresh)(void))
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;

    if (!recorder_start())
        return NULL;
    InitOnceExecuteOnce(&once, set_up, refresh, NULL);
    return sink.unseen ? &sink : NULL;
}
