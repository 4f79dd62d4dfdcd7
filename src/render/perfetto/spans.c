#include "render/perfetto/spans.h"

#include "render/records.h"

/* The keys name a span's `object` and `value`. A value without a key is not written. */
static const struct {
    const char *category, *object_key, *value_key;
} kinds[SPAN_KINDS] = {
    [SPAN_MARKER] = {"marker", "provider"},
    [SPAN_FRAME_MARK] = {"frame_mark"},
    [SPAN_CALL] = {"call"},
    [SPAN_RECORD] = {"record"},
    [SPAN_SUBMIT] = {"submit"},
    [SPAN_COMPILE] = {"compile"},
    [SPAN_PRESENT] = {"present", NULL, "swap_chain"},
    [SPAN_SIGNAL] = {"signal", "fence", "value"},
    [SPAN_WAIT] = {"wait", "fence", "value"},
    [SPAN_LATENCY_WAIT] = {"latency_wait"},
    [SPAN_SLEEP] = {"sleep"},
    [SPAN_BLOCKED] = {"blocked"},
    [SPAN_RUNNING] = {"running", NULL, "cpu"},
    [SPAN_OFF_CPU] = {"off_cpu"},
    [SPAN_DRIVER_CALL] = {"vulkan_call"},
    [SPAN_DRIVER_WAIT] = {"vulkan_wait"},
    [SPAN_PACKET] = {"packet"},
    [SPAN_QUEUE_PRESENT] = {"queue_present"},
    [SPAN_QUEUE_WAIT] = {"queue_wait", "fence", "value"},
    [SPAN_QUEUE_SIGNAL] = {"queue_signal", "fence", "value"},
    [SPAN_WORK] = {"gpu_work"},
    [SPAN_PASS] = {"pass", NULL, "gpu_ns"},
    [SPAN_VSYNC] = {"vsync"},
    [SPAN_FLIP] = {"flip"},
};

static const struct {
    enum span_flag flag;
    const char *key;
} flag_keys[] = {
    {SPAN_INFERRED, "inferred"}, {SPAN_INCOMPLETE, "incomplete"}, {SPAN_NEW_PIPELINE, "new_pipeline"},
    {SPAN_SPINS, "spins"},       {SPAN_TIMED_OUT, "timed_out"},   {SPAN_PREEMPTED, "preempted"},
    {SPAN_UNTIMED, "untimed"},
};

/* Three flows can arrive at a span. Their ids are its own times FLOWS_IN, plus one of these. */
enum {
    FLOW_ORIGIN,
    FLOW_CAUSE,
    FLOW_HANDOVER,
    FLOWS_IN
};

struct span_writer {
    struct perfetto_tracks *tracks;
    const struct timeline *timeline;
    uint32_t *place;                  /* by span: where it is in the order of writing, from 1; 0 if it is left out */
    uint32_t *first_flow, *next_flow; /* the flows that leave each span, as lists */
};

struct placed {
    int64_t start, end;
    uint32_t id;
    uint8_t rank;
};

/* At one time: what issues before what it issues, and what holds before what it holds. */
static int compare_placed(const void *left, const void *right)
{
    const struct placed *a = left, *b = right;

    return a->start != b->start ? compare_i64(a->start, b->start)
           : a->rank != b->rank ? a->rank - b->rank
                                : compare_i64(b->end, a->end);
}

static struct placed span_placed(const struct timeline *timeline, const struct span *span)
{
    uint8_t rank = 2 * timeline_track(timeline, span->track)->kind + (span->kind == SPAN_PASS);

    return (struct placed){span->start, span->end, timeline_span_id(timeline, span), rank};
}

/* The call of Vulkan that handed a packet over leads to its work, or to the packet if it has none. */
static uint32_t find_handover(const struct timeline *timeline, const struct span *span)
{
    if (span->kind == SPAN_WORK)
        return timeline_handover(timeline, span->origin);
    if (span->cause && timeline_span(timeline, span->cause)->kind == SPAN_WORK)
        return 0;
    return timeline_handover(timeline, timeline_span_id(timeline, span));
}

/* The span that a flow leaves, or 0 if there is none to draw. */
static uint32_t flow_source(const struct span_writer *writer, uint32_t flow)
{
    uint32_t id = flow / FLOWS_IN;
    const struct span *span = timeline_span(writer->timeline, id);
    uint32_t source = flow % FLOWS_IN == FLOW_ORIGIN ? span->origin : span->cause;

    if (flow % FLOWS_IN == FLOW_HANDOVER)
        source = find_handover(writer->timeline, span);
    if (!source || source == id || !writer->place[source])
        return 0;
    const struct span *from = timeline_span(writer->timeline, source);
    /* A packet's cause is its own work, to which a flow already leads. */
    if (from->kind == SPAN_WORK && from->origin == id)
        return 0;
    /* Perfetto takes a flow's direction from the order of its events, so none can lead back in time. */
    return writer->place[source] < writer->place[id] || (from->start <= span->end && span->start < span->end) ? source
                                                                                                              : 0;
}

static void link_flows(struct span_writer *writer, uint32_t id)
{
    for (uint32_t flow = id * FLOWS_IN; flow < (id + 1) * FLOWS_IN; flow++) {
        uint32_t source = flow_source(writer, flow);
        if (source) {
            writer->next_flow[flow] = writer->first_flow[source];
            writer->first_flow[source] = flow;
        }
    }
}

/* A flow from what began later, as a signal does after the wait for it, arrives at the slice's end. */
static void write_flows(const struct span_writer *writer, uint32_t id, struct open_slice *slice)
{
    for (uint32_t flow = writer->first_flow[id]; flow; flow = writer->next_flow[flow])
        perfetto_event_flow_out(&writer->tracks->writer, flow);
    for (uint32_t i = 0; i < FLOWS_IN; i++) {
        uint32_t flow = id * FLOWS_IN + i, source = flow_source(writer, flow);
        if (source && writer->place[source] < writer->place[id]) {
            perfetto_event_flow_in(&writer->tracks->writer, flow);
        } else if (source && slice) {
            slice->flows[i] = flow;
            slice->keeps_end |= timeline_span(writer->timeline, source)->start == slice->time.end;
        }
    }
}

static void write_annotations(struct perfetto_writer *out, const struct timeline *timeline, const struct span *span)
{
    const char *object_key = kinds[span->kind].object_key, *value_key = kinds[span->kind].value_key;

    perfetto_event_text(out, "detail", timeline_text(timeline, span->detail));
    perfetto_event_text(out, object_key ? object_key : "object", timeline_text(timeline, span->object));
    if (value_key && (!object_key || span->object || span->value))
        perfetto_event_integer(out, value_key, (int64_t)span->value);
    if (span->sync_interval)
        perfetto_event_integer(out, "sync_interval", span->sync_interval - 1);
    if (span->process != timeline_track(timeline, span->track)->process) {
        const struct process *process = timeline_process(timeline, span->process);
        perfetto_event_integer(out, "pid", (int64_t)process->pid);
        perfetto_event_text(out, "process", timeline_text(timeline, process->name));
    }
    if (span->kind == SPAN_WORK && span->flags & SPAN_OF_RUNTIME)
        perfetto_event_integer(out, "of_runtime", 1);
    for (size_t i = 0; span->flags && i < COUNT_OF(flag_keys); i++) {
        if (span->flags & flag_keys[i].flag)
            perfetto_event_integer(out, flag_keys[i].key, 1);
    }
}

static void write_span(const struct span_writer *writer, uint32_t id)
{
    static const enum track_band bands[LAYER_COUNT] = {[LAYER_MARKS] = BAND_MARKS,
                                                       [LAYER_INSTANTS] = BAND_MARKS,
                                                       [LAYER_ACTIVITY] = BAND_ACTIVITY,
                                                       [LAYER_SCHEDULE] = BAND_SCHEDULE};
    const struct span *span = timeline_span(writer->timeline, id);
    struct perfetto_writer *out = &writer->tracks->writer;
    enum layer layer = span_layer(span);
    struct band *band = perfetto_track_band(writer->tracks, span->track, bands[layer]);
    struct open_slice *slice = band_open_event(band, out, span_interval(span));

    perfetto_event_name(out,
                        span->kind == SPAN_PASS && layer == LAYER_INSTANTS ? "gpu_marker" : kinds[span->kind].category,
                        timeline_text(writer->timeline, span->name));
    write_annotations(out, writer->timeline, span);
    write_flows(writer, id, slice);
    perfetto_event_close(out);
}

void perfetto_write_spans(struct perfetto_tracks *tracks, const struct analysis *analysis)
{
    const struct timeline *timeline = analysis->timeline;
    size_t ids = timeline->spans.count + 1;
    struct span_writer writer = {tracks, timeline};
    ARRAY(struct placed) order = {0};

    ARRAY_EACH (span, &timeline->spans) {
        if (records_include(analysis, span->process, span->start))
            array_add(&order, span_placed(timeline, span));
    }
    array_sort(&order, compare_placed);

    writer.place = xcalloc(ids, sizeof(uint32_t));
    writer.first_flow = xcalloc(ids, sizeof(uint32_t));
    writer.next_flow = xcalloc(ids * FLOWS_IN, sizeof(uint32_t));
    ARRAY_EACH (item, &order)
        writer.place[item->id] = item - order.items + 1;
    ARRAY_EACH (item, &order)
        link_flows(&writer, item->id);
    ARRAY_EACH (item, &order)
        write_span(&writer, item->id);
    array_free(&order);
    free(writer.place);
    free(writer.first_flow);
    free(writer.next_flow);
}
