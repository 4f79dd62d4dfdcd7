/* Slices on one Perfetto track must nest. A band is a set of sibling tracks of one name, its rows, that takes any. */
#pragma once

#include "render/perfetto/packets.h"
#include "timeline/query.h"

struct open_slice {
    struct interval time;
    uint64_t flows[3]; /* that arrive at its end, or 0 */
    bool keeps_end; /* its end must be written after all else of that time, so nothing follows it at once on its row */
};

struct band_row {
    uint64_t track;
    int64_t last_event;
    ARRAY(struct open_slice) open; /* the outermost first */
};

struct band {
    uint64_t parent;
    char *name; /* NULL in a zeroed band, which only band_close() takes */
    bool nests; /* a slice goes inside one that holds it. Otherwise all that overlap are side by side */
    ARRAY(struct band_row) rows;
    size_t turn; /* among the rows that are too many to search */
};

/* Makes an existing track the next row. */
void band_add_row(struct band *band, uint64_t track);

/* Opens the event that begins a slice, for the caller to describe and close. Returns NULL if it is an instant.
 * Slices that come in order of their start, the longest first, take the fewest rows. */
struct open_slice *band_open_event(struct band *band, struct perfetto_writer *writer, struct interval time);

/* Writes the ends that are still due, and frees the band. */
void band_close(struct band *band, struct perfetto_writer *writer);
