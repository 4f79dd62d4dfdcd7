/* The records inside a buffer of an .etl file, with each kind of header brought to one form. */
#pragma once

#include "decode/etw/etw.h"

#define ETL_RECORD_ALIGNMENT 8
#define ETL_NO_ID UINT32_MAX

enum etl_form {
    ETL_FORM_KERNEL,  /* system, compact and perfinfo headers: a group and an opcode */
    ETL_FORM_CLASSIC, /* classic and instance headers: a class's GUID and an opcode */
    ETL_FORM_EVENT,   /* a provider's GUID and an id */
    ETL_FORM_OPAQUE,  /* a WPP message, which only its program's symbols explain. It has no time */
};

struct etl_record {
    enum etl_form form;
    const uint8_t *header;
    const uint8_t *guid; /* NULL in the kernel's form */
    uint64_t ticks;
    uint32_t pid, tid; /* ETL_NO_ID if the header has none */
    uint16_t id;       /* or the opcode */
    uint16_t version, cpu;
    uint8_t group, pointer_size;
    struct cursor payload;
};

/* Steps over the next record. False at the end of the buffer, where `in->overrun` tells of damage. */
bool etl_record_next(struct cursor *in, struct etl_record *record);

/* A record with a GUID, as the decoders of markers take it. */
struct etw_event etl_record_event(const struct etl_record *record);

static inline uint64_t etl_pointer(struct etl_record *record)
{
    return record->pointer_size == sizeof(uint64_t) ? cursor_u64(&record->payload) : cursor_u32(&record->payload);
}

static inline uint32_t etl_u32(struct etl_record *record)
{
    return cursor_u32(&record->payload);
}

static inline uint64_t etl_u64(struct etl_record *record)
{
    return cursor_u64(&record->payload);
}

/* Steps over so many pointers and 32-bit words. */
static inline void etl_skip(struct etl_record *record, uint64_t pointers, uint64_t words)
{
    cursor_skip(&record->payload, pointers * record->pointer_size + words * sizeof(uint32_t));
}

/* True if the payload held all that was read from it. */
static inline bool etl_is_whole(const struct etl_record *record)
{
    return !record->payload.overrun;
}
