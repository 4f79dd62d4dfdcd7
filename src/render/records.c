#include "render/records.h"

#include "render/sentences.h"

#define FRAMES (1u << RECORD_FRAME)
#define PASSES (1u << RECORD_PASS)
#define STALLS (1u << RECORD_STALL)

/* From a pass to its work, its packet and the call that submitted it. */
#define ORIGIN_STEPS 3

const struct record_heading record_headings[RECORD_COLUMNS] = {
    [COLUMN_PID] = {"pid", ALL_RECORDS},
    [COLUMN_PROCESS] = {"process", ALL_RECORDS},
    [COLUMN_FRAME] = {"frame", ALL_RECORDS},
    [COLUMN_NAME] = {"name", PASSES},
    [COLUMN_START] = {"start_ms", ALL_RECORDS},
    [COLUMN_LENGTH] = {"ms", ALL_RECORDS},
    [COLUMN_GPU_BUSY] = {"gpu_busy_ms", FRAMES},
    [COLUMN_CPU_BUSY] = {"cpu_busy_ms", FRAMES},
    [COLUMN_WAIT_GPU] = {"wait_gpu_ms", FRAMES},
    [COLUMN_WAIT_SYNC] = {"wait_sync_ms", FRAMES},
    [COLUMN_WAIT_DISPLAY] = {"wait_display_ms", FRAMES},
    [COLUMN_WAIT_UNKNOWN] = {"wait_unknown_ms", FRAMES},
    [COLUMN_TRACK] = {"track", PASSES | STALLS},
    [COLUMN_DEPTH] = {"depth", PASSES},
    [COLUMN_KIND] = {"kind", STALLS},
    [COLUMN_REASON] = {"reason", STALLS},
    [COLUMN_BLOCKER_PID] = {"blocked_by_pid", STALLS},
    [COLUMN_BLOCKER_NAME] = {"blocked_by_name", STALLS},
    [COLUMN_CAUSE] = {"cause", STALLS},
    [COLUMN_DROPPED] = {"dropped", FRAMES},
    [COLUMN_DISPLAYED] = {"displayed_ms", FRAMES},
    [COLUMN_LATENCY] = {"latency_ms", FRAMES},
    [COLUMN_DISPLAY_LATENCY] = {"display_latency_ms", FRAMES},
};

struct walk {
    const struct analysis *analysis;
    const struct timeline *timeline;
    const struct process_summary **summaries; /* by process */
    record_visitor *visit;
    void *context;
};

const char *record_kind_name(enum record_kind kind)
{
    return (const char *const[RECORD_KINDS]){"frame", "pass", "stall"}[kind];
}

bool records_include(const struct analysis *analysis, uint32_t process, int64_t time)
{
    const struct analysis_options *options = &analysis->options;

    return time >= options->range.start && time <= options->range.end &&
           (!process || !options->process || process == options->process);
}

static struct record_cell number_cell(uint64_t number)
{
    return (struct record_cell){CELL_NUMBER, (int64_t)number};
}

static struct record_cell time_cell(int64_t time)
{
    return (struct record_cell){time == TIME_UNKNOWN ? CELL_EMPTY : CELL_TIME, time};
}

static struct record_cell text_cell(const char *text)
{
    return (struct record_cell){CELL_TEXT, .text = text};
}

static struct record record_make(const struct timeline *timeline, enum record_kind kind, uint32_t process,
                                 struct interval time)
{
    struct record record = {kind, process, time};

    record.cells[COLUMN_PID] = number_cell(timeline_process(timeline, process)->pid);
    record.cells[COLUMN_PROCESS] = text_cell(timeline_text(timeline, timeline_process(timeline, process)->name));
    record.cells[COLUMN_START] = time_cell(time.start - timeline->start);
    record.cells[COLUMN_LENGTH] = time_cell(interval_length(time));
    return record;
}

static void add_screen(struct record *record, const struct frame_screen *screen)
{
    if (screen->fate != FATE_UNKNOWN)
        record->cells[COLUMN_DROPPED] = number_cell(screen->fate == FATE_DROPPED);
    record->cells[COLUMN_DISPLAYED] = time_cell(screen_time(screen->displayed));
    record->cells[COLUMN_LATENCY] = time_cell(screen_time(screen->latency));
    record->cells[COLUMN_DISPLAY_LATENCY] = time_cell(screen_time(screen->display_latency));
}

static void visit_frame(const struct walk *walk, uint32_t process, const struct frame_summary *entry)
{
    const struct frame *frame = entry->frame;
    bool has_length = !(frame->flags & FRAME_NO_LENGTH);
    struct record record = record_make(walk->timeline, RECORD_FRAME, process,
                                       (struct interval){has_length ? frame->start : frame->end, frame->end});

    record.cells[COLUMN_FRAME] = number_cell(entry->number);
    record.cells[COLUMN_GPU_BUSY] = time_cell(has_length ? entry->gpu_busy : TIME_UNKNOWN);
    add_screen(&record, &entry->screen);
    if (!has_length) {
        record.cells[COLUMN_LENGTH].type = CELL_EMPTY;
    } else if (timeline_process(walk->timeline, process)->shows_waits) {
        record.cells[COLUMN_CPU_BUSY] = time_cell(entry->use[USE_CPU] - entry->idle);
        record.cells[COLUMN_WAIT_GPU] = time_cell(entry->use[USE_GPU]);
        record.cells[COLUMN_WAIT_SYNC] = time_cell(entry->use[USE_SYNC]);
        record.cells[COLUMN_WAIT_DISPLAY] = time_cell(entry->use[USE_DISPLAY]);
        record.cells[COLUMN_WAIT_UNKNOWN] = time_cell(entry->use[USE_UNKNOWN]);
    }
    walk->visit(walk->context, &record);
}

static void visit_frames(const struct walk *walk)
{
    ARRAY_EACH (summary, &walk->analysis->processes) {
        for (size_t first = 0, other = 0; first + other < summary->frame_count;) {
            bool is_first = first < summary->firsts.count && summary->firsts.items[first].number == first + other + 1;
            visit_frame(walk, summary->process,
                        is_first ? &summary->firsts.items[first++] : &summary->frames.items[other++]);
        }
    }
}

/* The number of the process's frame that was under way at `time`. */
static struct record_cell frame_cell(const struct process_summary *summary, int64_t time)
{
    size_t at = summary ? array_search(&summary->frames, end, time + 1) : 0;

    if (!summary || at == summary->frames.count || summary->frames.items[at].frame->start > time)
        return (struct record_cell){CELL_EMPTY};
    return number_cell(summary->frames.items[at].number);
}

static void visit_pass(const struct walk *walk, const struct span *pass)
{
    const struct timeline *timeline = walk->timeline;
    struct record record = record_make(timeline, RECORD_PASS, pass->process, span_interval(pass));
    struct track_title title = timeline_track_title(timeline, pass->track);
    const struct span *source = pass;

    for (int i = 0; i < ORIGIN_STEPS && source->origin; i++)
        source = timeline_span(timeline, source->origin);
    record.cells[COLUMN_FRAME] = frame_cell(walk->summaries[pass->process], source->start);
    record.cells[COLUMN_NAME] = text_cell(timeline_text(timeline, pass->name));
    record.cells[COLUMN_LENGTH] = time_cell((int64_t)pass->value);
    record.cells[COLUMN_TRACK] = text_cell(title.text);
    record.cells[COLUMN_DEPTH] = number_cell(pass->lane);
    walk->visit(walk->context, &record);
}

static void visit_passes(const struct walk *walk)
{
    ARRAY(struct keyed) order = {0};

    ARRAY_EACH (span, &walk->timeline->spans) {
        if (span->kind == SPAN_PASS && span_layer(span) == LAYER_MARKS && !(span->flags & SPAN_INCOMPLETE) &&
            walk->summaries[span->process] && records_include(walk->analysis, span->process, span->start))
            array_add(&order, (struct keyed){time_key(span->start), timeline_span_id(walk->timeline, span)});
    }
    sort_keyed(order.items, order.count);
    ARRAY_EACH (item, &order)
        visit_pass(walk, timeline_span(walk->timeline, item->index));
    array_free(&order);
}

static void visit_stalls(const struct walk *walk)
{
    const struct timeline *timeline = walk->timeline;
    struct buffer cause = {0};

    ARRAY_EACH (stall, &walk->analysis->stalls) {
        struct record record = record_make(timeline, RECORD_STALL, stall->process, stall->time);
        struct track_title title = timeline_track_title(timeline, timeline_span(timeline, stall->span)->track);

        cause.count = 0;
        stall_describe(walk->analysis, stall, true, &cause);
        record.cells[COLUMN_FRAME] = frame_cell(walk->summaries[stall->process], stall->time.start);
        record.cells[COLUMN_TRACK] = text_cell(title.text);
        record.cells[COLUMN_KIND] = text_cell(stall_kind_name(stall->kind));
        record.cells[COLUMN_REASON] = text_cell(stall_reason_name(stall->reason));
        if (stall->blocker)
            record.cells[COLUMN_BLOCKER_PID] = number_cell(timeline_process(timeline, stall->blocker)->pid);
        record.cells[COLUMN_BLOCKER_NAME] = text_cell(timeline_text(timeline, stall->blocker_name));
        record.cells[COLUMN_CAUSE] = text_cell(buffer_text(&cause));
        walk->visit(walk->context, &record);
    }
    array_free(&cause);
}

void records_visit(const struct analysis *analysis, enum record_kind kind, record_visitor *visit, void *context)
{
    static void (*const walks[RECORD_KINDS])(const struct walk *) = {visit_frames, visit_passes, visit_stalls};
    struct walk walk = {analysis, analysis->timeline, NULL, visit, context};

    walk.summaries = xcalloc(walk.timeline->processes.count + 1, sizeof(const struct process_summary *));
    ARRAY_EACH (summary, &analysis->processes)
        walk.summaries[summary->process] = summary;
    walks[kind](&walk);
    free(walk.summaries);
}
