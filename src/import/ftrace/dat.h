/* A trace.dat: ftrace_dat.c reads what describes it, and ftrace_rings.c its CPUs' rings. */
#pragma once

#include "base/buffer.h"
#include "base/decompress.h"
#include "import/ftrace/formats.h"
#include "import/ftrace/reader.h"

/* The pages of one CPU of one instance. */
struct dat_ring {
    uint32_t cpu, page_size;
    uint64_t offset, end; /* of what is not yet read, in the file */
    bool is_packed;

    struct buffer piece;
    struct cursor pages, entries, record;
    uint64_t ticks, lost;
    int64_t time; /* of `record` */
};

struct dat {
    struct import *import;
    struct ftrace ftrace;
    struct ftrace_formats formats;
    ARRAY(struct dat_ring) rings;

    uint32_t page_size;
    struct field_layout commit, data;     /* of a page's header */
    uint32_t tick_multiplier, tick_shift; /* to nanoseconds; 0 if ticks are that already */
    uint64_t time_offset;

    enum codec codec;
    struct decompressor decompressor;
    struct buffer packed;
    uint64_t held;         /* bytes in all pieces */
    uint64_t decompressed; /* bytes from all compressed blocks so far */
    uint64_t empty;        /* bytes in pages without an entry */
};

/* Replaces what `out` holds with bytes of the file. */
bool dat_read(struct dat *dat, uint64_t offset, uint64_t size, struct buffer *out);

/* Likewise for the compressed block at `*offset`, and steps past it. */
bool dat_unpack(struct dat *dat, uint64_t *offset, struct buffer *out);

/* Hands on the events of all rings in order of time. */
bool dat_read_rings(struct dat *dat);

void dat_free_rings(struct dat *dat);
