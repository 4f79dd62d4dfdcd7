/* The container of an .etl file: its header, its clock and its buffers. It is read twice: once in the order of the
 * file, and then in the order of time, with only those buffers in memory that overlap the moment. */
#pragma once

#include "import/etl/record.h"
#include "import/importer.h"

#define ETL_BYTES_A_WORD (ETL_RECORD_ALIGNMENT * UINT64_C(64)) /* of `wanted` */

struct etl_buffer {
    uint64_t offset;
    uint64_t first_ticks; /* of the earliest wanted record */
    size_t first_word;    /* of its bits in `wanted` */
    uint32_t stored;      /* bytes after its header, in the file */
    uint32_t size;        /* of its records, once decompressed */
    uint16_t cpu;
    bool is_compressed;
};

struct etl_visitor {
    void *user;
    /* Sees every record once, in the order of the file, and says whether it is wanted. */
    bool (*survey)(void *user, struct etl_record *record);
    /* Sees the wanted records in the order of time. */
    void (*read)(void *user, struct etl_record *record, int64_t time);
    /* Called now and then in both readings. False, with the error set, ends them. */
    bool (*check)(void *user);
};

struct etl_file {
    struct import *import;
    struct etl_visitor visitor;
    uint64_t zero_ticks;
    int64_t zero_time;
    double ns_per_tick;
    ARRAY(struct etl_buffer) buffers; /* those that hold a wanted record */
    ARRAY(uint64_t) wanted;           /* a bit for each place in those where a record can start */
    struct buffer packed;
    uint64_t records_size, records_stored; /* all records, and what they take in the file */
};

bool etl_file_recognises(struct cursor start);

/* The first reading. It gives the timeline its clock, its count of events, and notes on what is lost or damaged. */
bool etl_file_survey(struct etl_file *file);

/* The second. */
bool etl_file_merge(struct etl_file *file);

void etl_file_free(struct etl_file *file);

/* Replaces `records` by the buffer's, or by nothing if it does not decompress. `taken` gets the bytes of the file that
 * gave them. False if the file cannot be read. */
bool etl_file_load(struct etl_file *file, const struct etl_buffer *buffer, struct buffer *records, size_t *taken);

/* A record without a time counts as logged at the start. */
static inline int64_t etl_file_time(const struct etl_file *file, uint64_t ticks)
{
    double elapsed = ticks ? (double)(int64_t)(ticks - file->zero_ticks) * file->ns_per_tick : 0;

    return time_min(file->zero_time + time_from_double(elapsed + 0.5), TIME_LIMIT);
}
