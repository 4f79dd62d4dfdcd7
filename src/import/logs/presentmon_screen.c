/* What PresentMon's rows say of the screen. Its own columns are taken where a log has them, and the rest is derived. */
#include "import/logs/presentmon.h"

/* PresentMon ends a log with the frames that are still on their way, which then read as dropped. */
#define UNRESOLVED_WITHIN (250.0 * NS_PER_MS)

/* A row is missing before one whose stamp is this many of its frame times after the last, and a millisecond more. */
#define GAP_FACTOR 1.5
#define GAPS_ONE_IN 100

struct stream {
    const struct presentmon_row *last;
    struct presentmon_row *last_shown;
    double worst_latency;
};

static float if_known(double ns)
{
    return ns > 0 ? (float)ns : 0;
}

static enum frame_fate fate_of(const struct presentmon_row *row)
{
    if (row->stated_fate != FATE_UNKNOWN)
        return row->stated_fate;
    return row->until_displayed > 0 || row->between_displays > 0 || row->displayed_time > 0 ? FATE_SHOWN : FATE_DROPPED;
}

/* Without display tracking 1.x still writes Dropped, as 0, and CapFrameX writes zeros for the times. */
static bool tracks_display(const struct presentmon_log *log)
{
    ARRAY_EACH (row, &log->rows) {
        if (row->stated_fate == FATE_DROPPED || row->until_displayed > 0 || row->between_displays > 0 ||
            row->displayed_time > 0)
            return true;
    }
    return false;
}

static void measure_row(const struct presentmon_log *log, struct presentmon_row *row, struct stream *stream)
{
    struct frame_screen *screen = &row->screen;
    struct presentmon_row *before = stream->last_shown;
    double interval = row->between_displays, busy = row->cpu_busy;

    if (!log_has(busy) && stream->last)
        busy = row->length - stream->last->in_present;
    if (!log->has_display_changes && before)
        interval = (double)(row->time - before->time) + row->until_displayed - before->until_displayed;
    screen->latency = if_known(row->until_displayed - row->until_present);
    screen->display_latency = if_known(row->until_displayed + (log->stamps_start ? 0 : busy));
    if (log->has_displayed_times) {
        screen->interval = screen->displayed = if_known(row->displayed_time);
    } else {
        screen->interval = if_known(interval);
        if (before)
            before->screen.displayed = screen->interval;
    }
    stream->worst_latency = row->until_displayed > stream->worst_latency ? row->until_displayed : stream->worst_latency;
    stream->last_shown = row;
}

static void forget_unresolved(struct presentmon_log *log, const struct stream *streams, int64_t end)
{
    ARRAY_EACH (row, &log->rows) {
        const struct stream *stream = &streams[row->stream];
        double left = (double)(end - row->time);
        if ((!stream->last_shown || row > stream->last_shown) &&
            (left <= UNRESOLVED_WITHIN || left <= stream->worst_latency))
            row->screen.fate = FATE_UNKNOWN;
    }
}

uint64_t presentmon_find_screens(struct presentmon_log *log)
{
    if (!tracks_display(log))
        return 0;

    struct stream *streams = xcalloc(log->streams, sizeof(*streams));
    uint64_t dropped = 0, gaps = 0;
    int64_t end = -TIME_LIMIT;

    ARRAY_EACH (row, &log->rows) {
        struct stream *stream = &streams[row->stream];
        const struct presentmon_row *timed = log->stamps_start ? stream->last : row;
        row->screen.fate = fate_of(row);
        if (row->screen.fate == FATE_SHOWN)
            measure_row(log, row, stream);
        gaps += stream->last && !row->is_generated && !stream->last->is_generated &&
                (double)(row->time - stream->last->time) > GAP_FACTOR * timed->length + NS_PER_MS;
        stream->last = row;
        end = time_max(end, row->time);
    }
    forget_unresolved(log, streams, end);
    ARRAY_EACH (row, &log->rows)
        dropped += row->screen.fate == FATE_DROPPED;

    /* With --exclude_dropped the log has only holes where those frames were. */
    for (size_t i = 0; !dropped && gaps * GAPS_ONE_IN > log->rows.count && i < log->rows.count; i++)
        log->rows.items[i].screen.fate = FATE_UNKNOWN;
    free(streams);
    return dropped;
}
