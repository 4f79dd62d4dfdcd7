/* What a segment's summary and digest are made of, for those who write them and those who skip by them. */
#pragma once

#include "base/cursor.h"
#include "record/dxp.h"

/* Whether records of any later time may need it, so that it goes into the digest. */
static inline bool dxp_is_lasting(uint32_t type)
{
    return type < DXP_MARK || type == DXP_QUEUE || type == DXP_PIPELINE || type == DXP_CALIBRATION;
}

static inline size_t dxp_padded_size(const struct dxp_head *record)
{
    return round_up(record->size, DXP_RECORD_ALIGNMENT);
}

/* For records that this process wrote, which are whole and aligned. */
#define DXP_EACH_RECORD(record, records, size)                      \
    for (const struct dxp_head *(record) = (const void *)(records); \
         (const char *)(record) < (const char *)(records) + (size); \
         (record) = (const void *)((const char *)(record) + dxp_padded_size(record)))

/* The recording of a command list that the record is part of, or 0. Such a list may be submitted for hours. */
static inline uint64_t dxp_recording_of(const struct dxp_head *record)
{
    size_t offset = 0;

    if (record->type == DXP_LIST)
        offset = offsetof(struct dxp_list, recording);
    else if (record->type == DXP_LIST_EVENT)
        offset = offsetof(struct dxp_event, object);
    else if (record->type == DXP_STRETCH)
        offset = offsetof(struct dxp_stretch, recording);
    return offset && offset + sizeof(uint64_t) <= record->size ? load_u64((const char *)record + offset) : 0;
}
