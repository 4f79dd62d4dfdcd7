#include "import/etl/record.h"

#define READ_AHEAD 512
#define END_OF_RECORDS UINT32_MAX
#define MARK_HEADER 0xc0
#define MARK_MESSAGE 0x90

#define KERNEL_COUNTERS(word) ((word) >> 8 & 7)
#define KERNEL_HAS_PEBS(word) ((word) >> 15)

#define EVENT_HAS_ITEMS 0x1
#define EVENT_IS_STRING 0x4
#define ITEM_HEAD_SIZE 8
#define ITEM_SCHEMA 11
#define ITEM_PROVIDER_TRAITS 12

enum header_size {
    SIZE_LEAST = 8,
    SIZE_PERFINFO = 16,
    SIZE_COMPACT = 24,
    SIZE_SYSTEM = 32,
    SIZE_CLASSIC = 48,
    SIZE_INSTANCE = 72,
    SIZE_EVENT = 80,
};

enum header_offset {
    AT_KIND = 2,
    AT_MARK = 3,
    AT_TID = 8,
    AT_PID = 12,
    AT_TIME = 16,
    AT_GUID = 24,
    KERNEL_SIZE = 4,
    KERNEL_OPCODE = 6,
    KERNEL_GROUP = 7,
    PERFINFO_TIME = 8,
    CLASSIC_OPCODE = 4,
    CLASSIC_VERSION = 6,
    EVENT_FLAGS = 4,
    EVENT_ID = 40,
    EVENT_VERSION = 42,
    EVENT_CHANNEL = 43,
    EVENT_LEVEL = 44,
    EVENT_OPCODE = 45,
    EVENT_TASK = 46,
    EVENT_KEYWORD = 48,
};

/* The file's own pointer size says nothing of a record's: a 32-bit recorder logs a 64-bit kernel. */
static const struct header_kind {
    uint32_t form, size, pointer_size;
} header_kinds[UINT8_MAX + 1] = {
    [0x01] = {ETL_FORM_KERNEL, SIZE_SYSTEM, 4},    [0x02] = {ETL_FORM_KERNEL, SIZE_SYSTEM, 8},
    [0x03] = {ETL_FORM_KERNEL, SIZE_COMPACT, 4},   [0x04] = {ETL_FORM_KERNEL, SIZE_COMPACT, 8},
    [0x10] = {ETL_FORM_KERNEL, SIZE_PERFINFO, 4},  [0x11] = {ETL_FORM_KERNEL, SIZE_PERFINFO, 8},
    [0x0a] = {ETL_FORM_CLASSIC, SIZE_CLASSIC, 4},  [0x14] = {ETL_FORM_CLASSIC, SIZE_CLASSIC, 8},
    [0x0b] = {ETL_FORM_CLASSIC, SIZE_INSTANCE, 4}, [0x15] = {ETL_FORM_CLASSIC, SIZE_INSTANCE, 8},
    [0x12] = {ETL_FORM_EVENT, SIZE_EVENT, 4},      [0x13] = {ETL_FORM_EVENT, SIZE_EVENT, 8},
};

static uint16_t load_u16(const uint8_t *at)
{
    return at[0] | at[1] << 8;
}

/* Steps over an event's extended data, and gives `event` what it wants of that, if there is one. */
static void read_items(struct cursor *in, struct etw_event *event)
{
    for (bool more = true; more && !in->overrun;) {
        uint16_t size = cursor_u16(in), type = cursor_u16(in);
        more = cursor_u16(in) & 1;
        uint16_t length = cursor_u16(in);
        struct cursor item = cursor_take(in, (uint64_t)size - ITEM_HEAD_SIZE);

        if (event && type == ITEM_SCHEMA)
            event->event_metadata = cursor_take(&item, length);
        else if (event && type == ITEM_PROVIDER_TRAITS)
            event->provider_metadata = cursor_take(&item, length);
    }
}

static void read_header(struct etl_record *record, struct header_kind kind)
{
    const uint8_t *at = record->header;
    bool has_ids = kind.size > SIZE_PERFINFO;

    record->tid = has_ids ? load_u32(at + AT_TID) : ETL_NO_ID;
    record->pid = has_ids ? load_u32(at + AT_PID) : ETL_NO_ID;
    record->ticks = kind.form == ETL_FORM_OPAQUE ? 0 : load_u64(at + (has_ids ? AT_TIME : PERFINFO_TIME));
    record->guid = kind.size >= SIZE_CLASSIC ? at + AT_GUID : NULL;
    if (kind.form == ETL_FORM_EVENT) {
        record->id = load_u16(at + EVENT_ID);
        record->version = at[EVENT_VERSION];
        if (at[EVENT_FLAGS] & EVENT_HAS_ITEMS)
            read_items(&record->payload, NULL);
    } else if (kind.form == ETL_FORM_CLASSIC) {
        record->id = at[CLASSIC_OPCODE];
        record->version = load_u16(at + CLASSIC_VERSION);
    } else {
        uint16_t word = load_u16(at);
        record->id = at[KERNEL_OPCODE];
        record->group = at[KERNEL_GROUP];
        record->version = at[0];
        cursor_skip(&record->payload, (KERNEL_COUNTERS(word) + KERNEL_HAS_PEBS(word)) * sizeof(uint64_t));
    }
}

bool etl_record_next(struct cursor *in, struct etl_record *record)
{
    size_t left = cursor_left(in);

    if (left < SIZE_LEAST || load_u32(in->data + in->offset) == END_OF_RECORDS)
        return false;

    const uint8_t *at = in->data + in->offset;
    __builtin_prefetch(at + min_u64(left, READ_AHEAD));
    struct header_kind kind = {0};
    if (at[AT_MARK] == MARK_HEADER)
        kind = header_kinds[at[AT_KIND]];
    else if (at[AT_MARK] == MARK_MESSAGE)
        kind = (struct header_kind){ETL_FORM_OPAQUE, SIZE_LEAST};

    size_t size = load_u16(kind.form == ETL_FORM_KERNEL ? at + KERNEL_SIZE : at);
    if (!kind.size || size < kind.size || size > left) {
        in->overrun = true;
        return false;
    }
    in->offset += min_u64(round_up(size, ETL_RECORD_ALIGNMENT), left);
    record->form = kind.form;
    record->header = at;
    record->pointer_size = kind.pointer_size;
    record->payload = cursor_over(at + kind.size, size - kind.size);
    read_header(record, kind);
    return true;
}

struct etw_event etl_record_event(const struct etl_record *record)
{
    const uint8_t *at = record->header;
    struct cursor body = cursor_over(record->payload.data, record->payload.size);
    struct etw_event event = {.id = record->id, .version = record->version, .pointer_size = record->pointer_size};

    memcpy(event.provider, record->guid, sizeof(event.provider));
    if (record->form == ETL_FORM_EVENT) {
        event.channel = at[EVENT_CHANNEL];
        event.level = at[EVENT_LEVEL];
        event.opcode = at[EVENT_OPCODE];
        event.task = load_u16(at + EVENT_TASK);
        event.keyword = load_u64(at + EVENT_KEYWORD);
        event.is_string = at[EVENT_FLAGS] & EVENT_IS_STRING;
        if (at[EVENT_FLAGS] & EVENT_HAS_ITEMS)
            read_items(&body, &event);
    } else {
        event.opcode = record->id;
    }
    event.payload = cursor_take(&body, cursor_left(&body));
    return event;
}
