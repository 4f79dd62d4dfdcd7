#include "render/perfetto/rows.h"

/* Perfetto gives up on a track at a depth of 255. */
#define DEPTH_LIMIT 250

/* Further rows are tried one at a time, so that a pile of overlapping slices does not take quadratic time. */
#define ROWS_SEARCHED 64

static void end_slices(struct band_row *row, struct perfetto_writer *writer, int64_t until)
{
    for (; row->open.count && array_last(&row->open)->time.end <= until; row->open.count--) {
        const struct open_slice *slice = array_last(&row->open);
        perfetto_event_open(writer, PERFETTO_END, row->track, slice->time.end);
        for (size_t i = 0; i < COUNT_OF(slice->flows); i++) {
            if (slice->flows[i])
                perfetto_event_flow_in(writer, slice->flows[i]);
        }
        perfetto_event_close(writer);
        row->last_event = slice->time.end;
    }
}

#define FIT_NOT INT64_MIN
#define FIT_FREE (INT64_MIN + 1)

/* The higher, the better: the start of the slice that would hold this one, or else one of the above. */
static int64_t row_fit(const struct band *band, const struct band_row *row, struct interval time)
{
    size_t depth = row->open.count;

    if (time.start < row->last_event)
        return FIT_NOT;
    for (; depth && row->open.items[depth - 1].time.end <= time.start; depth--) {
        if (row->open.items[depth - 1].keeps_end && row->open.items[depth - 1].time.end == time.start)
            return FIT_NOT;
    }
    if (!depth)
        return FIT_FREE;
    struct interval outer = row->open.items[depth - 1].time;
    return band->nests && depth < DEPTH_LIMIT && time.end <= outer.end ? outer.start : FIT_NOT;
}

void band_add_row(struct band *band, uint64_t track)
{
    array_add(&band->rows, (struct band_row){track, INT64_MIN});
}

static struct band_row *choose_row(struct band *band, struct perfetto_writer *writer, struct interval time)
{
    struct band_row *best = NULL;
    int64_t best_fit = FIT_NOT;

    for (size_t i = 0; i < min_u64(band->rows.count, ROWS_SEARCHED) && (band->nests || !best); i++) {
        int64_t fit = row_fit(band, &band->rows.items[i], time);
        if (fit > best_fit) {
            best_fit = fit;
            best = &band->rows.items[i];
        }
    }
    if (best)
        return best;
    if (band->rows.count > ROWS_SEARCHED) {
        best = &band->rows.items[ROWS_SEARCHED + band->turn % (band->rows.count - ROWS_SEARCHED)];
        band->turn = best - band->rows.items - ROWS_SEARCHED + 1;
        if (row_fit(band, best, time) != FIT_NOT)
            return best;
    }
    band_add_row(band, perfetto_add_track(writer, band->parent, band->name));
    return array_last(&band->rows);
}

struct open_slice *band_open_event(struct band *band, struct perfetto_writer *writer, struct interval time)
{
    struct band_row *row = choose_row(band, writer, time);
    bool is_instant = time.end <= time.start;

    end_slices(row, writer, time.start);
    row->last_event = time.start;
    perfetto_event_open(writer, is_instant ? PERFETTO_INSTANT : PERFETTO_BEGIN, row->track, time.start);
    if (is_instant)
        return NULL;
    array_add(&row->open, (struct open_slice){time});
    return array_last(&row->open);
}

void band_close(struct band *band, struct perfetto_writer *writer)
{
    ARRAY_EACH (row, &band->rows) {
        end_slices(row, writer, INT64_MAX);
        array_free(&row->open);
    }
    array_free(&band->rows);
    free(band->name);
}
