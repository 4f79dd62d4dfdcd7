#include "render/perfetto/packets.h"

#include "render/console.h"
#include "render/perfetto/protobuf.h"

#include <string.h>

/* Field numbers, from protos/perfetto/trace in Perfetto's sources. */
enum {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACK_DESCRIPTOR = 60,
    PACKET_PERF_SAMPLE = 66,

    SAMPLE_PID = 2,
    SAMPLE_TID = 3,
    SAMPLE_CALLSTACK_IID = 4,
    CALLSTACK_FRAME_IDS = 2,
    FRAME_FUNCTION_NAME_ID = 2,
    FRAME_MAPPING_ID = 3,
    MAPPING_PATH_STRING_IDS = 7,

    DESCRIPTOR_UUID = 1,
    DESCRIPTOR_NAME = 2,
    DESCRIPTOR_PROCESS = 3,
    DESCRIPTOR_THREAD = 4,
    DESCRIPTOR_PARENT_UUID = 5,
    DESCRIPTOR_COUNTER = 8,

    PROCESS_PID = 1,
    PROCESS_NAME = 6,
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,
    COUNTER_UNIT = 3,
    COUNTER_UNIT_NAME = 6,

    EVENT_CATEGORY_IIDS = 3,
    EVENT_DEBUG_ANNOTATIONS = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK_UUID = 11,
    EVENT_DOUBLE_COUNTER_VALUE = 44,
    EVENT_FLOW_IDS = 47,
    EVENT_TERMINATING_FLOW_IDS = 48,

    ANNOTATION_NAME_IID = 1,
    ANNOTATION_INT_VALUE = 4,
    ANNOTATION_DOUBLE_VALUE = 5,
    ANNOTATION_STRING_VALUE_IID = 17,

    INTERNED_EVENT_CATEGORIES = 1,
    INTERNED_EVENT_NAMES = 2,
    INTERNED_ANNOTATION_NAMES = 3,
    INTERNED_FUNCTION_NAMES = 5,
    INTERNED_FRAMES = 6,
    INTERNED_CALLSTACKS = 7,
    INTERNED_MAPPING_PATHS = 17,
    INTERNED_MAPPINGS = 19,
    INTERNED_ANNOTATION_STRING_VALUES = 29,
    ENTRY_IID = 1,
    ENTRY_TEXT = 2,
};

#define ONLY_SEQUENCE 1
#define SEQUENCE_STATE_CLEARED 1
#define SEQUENCE_NEEDS_STATE 2
#define UNIT_SIZE_BYTES 3

/* A query's results reach a terminal as they are, so text is escaped as for one. That also makes it valid UTF-8. */
static void add_text(struct buffer *out, uint32_t field, const char *text)
{
    if (!*text)
        return;
    size_t opened = protobuf_open(out, field);
    console_escape(out, text, strlen(text));
    protobuf_close(out, opened);
}

static void packet_open(struct perfetto_writer *writer)
{
    writer->packet.count = writer->new_texts.count = 0;
    writer->packet_opened = protobuf_open(&writer->packet, TRACE_PACKET);
    protobuf_number(&writer->packet, PACKET_SEQUENCE_ID, ONLY_SEQUENCE);
    protobuf_number(&writer->packet, PACKET_SEQUENCE_FLAGS,
                    writer->packets++ ? SEQUENCE_NEEDS_STATE : SEQUENCE_STATE_CLEARED);
}

/* For a packet without a body. */
static void packet_write(struct perfetto_writer *writer)
{
    struct buffer *out = &writer->packet;

    if (writer->new_texts.count) {
        size_t opened = protobuf_open(out, PACKET_INTERNED_DATA);
        buffer_add(out, writer->new_texts.items, writer->new_texts.count);
        protobuf_close(out, opened);
    }
    protobuf_close(out, writer->packet_opened);
    fwrite(out->items, 1, out->count, writer->stream);
}

static void packet_close(struct perfetto_writer *writer)
{
    protobuf_close(&writer->packet, writer->body_opened);
    packet_write(writer);
}

/* The packet that first uses a text defines it. */
static uint32_t text_number(struct perfetto_writer *writer, enum perfetto_table table, const char *text)
{
    static const uint32_t fields[PERFETTO_TABLES] = {INTERNED_EVENT_CATEGORIES, INTERNED_EVENT_NAMES,
                                                     INTERNED_ANNOTATION_NAMES, INTERNED_ANNOTATION_STRING_VALUES,
                                                     INTERNED_FUNCTION_NAMES,   INTERNED_MAPPING_PATHS};
    size_t known = writer->tables[table].strings.count;
    uint32_t number = intern_add(&writer->tables[table], text, strlen(text));

    if (number > known) {
        size_t opened = protobuf_open(&writer->new_texts, fields[table]);
        protobuf_number(&writer->new_texts, ENTRY_IID, number);
        add_text(&writer->new_texts, ENTRY_TEXT, text);
        protobuf_close(&writer->new_texts, opened);
    }
    return number;
}

static void track_open(struct perfetto_writer *writer, uint64_t parent, const char *name)
{
    packet_open(writer);
    writer->body_opened = protobuf_open(&writer->packet, PACKET_TRACK_DESCRIPTOR);
    protobuf_number(&writer->packet, DESCRIPTOR_UUID, ++writer->tracks);
    if (parent)
        protobuf_number(&writer->packet, DESCRIPTOR_PARENT_UUID, parent);
    add_text(&writer->packet, DESCRIPTOR_NAME, name);
}

/* Ends a track, and the message in it that tells its kind. */
static uint64_t track_close(struct perfetto_writer *writer, size_t kind_opened)
{
    protobuf_close(&writer->packet, kind_opened);
    packet_close(writer);
    return writer->tracks;
}

uint64_t perfetto_add_process(struct perfetto_writer *writer, int32_t pid, const char *name)
{
    track_open(writer, 0, "");
    size_t opened = protobuf_open(&writer->packet, DESCRIPTOR_PROCESS);
    protobuf_number(&writer->packet, PROCESS_PID, pid);
    add_text(&writer->packet, PROCESS_NAME, name);
    return track_close(writer, opened);
}

uint64_t perfetto_add_thread(struct perfetto_writer *writer, int32_t pid, int32_t tid, const char *name)
{
    track_open(writer, 0, "");
    size_t opened = protobuf_open(&writer->packet, DESCRIPTOR_THREAD);
    protobuf_number(&writer->packet, THREAD_PID, pid);
    protobuf_number(&writer->packet, THREAD_TID, tid);
    add_text(&writer->packet, THREAD_NAME, name);
    return track_close(writer, opened);
}

uint64_t perfetto_add_track(struct perfetto_writer *writer, uint64_t parent, const char *name)
{
    track_open(writer, parent, name);
    packet_close(writer);
    return writer->tracks;
}

uint64_t perfetto_add_counter(struct perfetto_writer *writer, uint64_t parent, const char *name, const char *unit)
{
    track_open(writer, parent, name);
    size_t opened = protobuf_open(&writer->packet, DESCRIPTOR_COUNTER);
    if (!strcmp(unit, "bytes"))
        protobuf_number(&writer->packet, COUNTER_UNIT, UNIT_SIZE_BYTES);
    else
        add_text(&writer->packet, COUNTER_UNIT_NAME, unit);
    return track_close(writer, opened);
}

void perfetto_event_open(struct perfetto_writer *writer, enum perfetto_event type, uint64_t track, int64_t time)
{
    packet_open(writer);
    protobuf_number(&writer->packet, PACKET_TIMESTAMP, time - writer->zero);
    writer->body_opened = protobuf_open(&writer->packet, PACKET_TRACK_EVENT);
    protobuf_number(&writer->packet, EVENT_TYPE, type);
    protobuf_number(&writer->packet, EVENT_TRACK_UUID, track);
}

void perfetto_event_close(struct perfetto_writer *writer)
{
    packet_close(writer);
}

void perfetto_add_sample(struct perfetto_writer *writer, uint64_t counter, int64_t time, double value)
{
    perfetto_event_open(writer, PERFETTO_COUNTER, counter, time);
    protobuf_double(&writer->packet, EVENT_DOUBLE_COUNTER_VALUE, value);
    perfetto_event_close(writer);
}

/* A module's mapping has the number of its name. */
static void add_frame(struct perfetto_writer *writer, struct perfetto_frame frame)
{
    struct buffer *out = &writer->new_texts;
    size_t known = writer->tables[PERFETTO_MODULES].strings.count;
    uint32_t module = text_number(writer, PERFETTO_MODULES, frame.module);
    uint32_t function = text_number(writer, PERFETTO_FUNCTIONS, frame.function);

    if (module > known) {
        size_t mapping = protobuf_open(out, INTERNED_MAPPINGS);
        protobuf_number(out, ENTRY_IID, module);
        protobuf_number(out, MAPPING_PATH_STRING_IDS, module);
        protobuf_close(out, mapping);
    }
    size_t opened = protobuf_open(out, INTERNED_FRAMES);
    protobuf_number(out, ENTRY_IID, ++writer->frames);
    protobuf_number(out, FRAME_FUNCTION_NAME_ID, function);
    protobuf_number(out, FRAME_MAPPING_ID, module);
    protobuf_close(out, opened);
}

uint64_t perfetto_add_stack(struct perfetto_writer *writer, const struct perfetto_frame *frames, size_t count)
{
    uint64_t first = writer->frames + 1;

    packet_open(writer);
    for (size_t i = 0; i < count; i++)
        add_frame(writer, frames[i]);
    size_t opened = protobuf_open(&writer->new_texts, INTERNED_CALLSTACKS);
    protobuf_number(&writer->new_texts, ENTRY_IID, ++writer->stacks);
    for (size_t i = 0; i < count; i++)
        protobuf_number(&writer->new_texts, CALLSTACK_FRAME_IDS, first + i);
    protobuf_close(&writer->new_texts, opened);
    packet_write(writer);
    return writer->stacks;
}

void perfetto_add_cpu_sample(struct perfetto_writer *writer, uint32_t pid, uint32_t tid, int64_t time, uint64_t stack)
{
    packet_open(writer);
    protobuf_number(&writer->packet, PACKET_TIMESTAMP, time - writer->zero);
    writer->body_opened = protobuf_open(&writer->packet, PACKET_PERF_SAMPLE);
    protobuf_number(&writer->packet, SAMPLE_PID, pid);
    protobuf_number(&writer->packet, SAMPLE_TID, tid);
    protobuf_number(&writer->packet, SAMPLE_CALLSTACK_IID, stack);
    packet_close(writer);
}

void perfetto_event_name(struct perfetto_writer *writer, const char *category, const char *name)
{
    protobuf_number(&writer->packet, EVENT_CATEGORY_IIDS, text_number(writer, PERFETTO_CATEGORIES, category));
    protobuf_number(&writer->packet, EVENT_NAME_IID, text_number(writer, PERFETTO_NAMES, *name ? name : category));
}

static size_t annotation_open(struct perfetto_writer *writer, const char *key)
{
    size_t opened = protobuf_open(&writer->packet, EVENT_DEBUG_ANNOTATIONS);

    protobuf_number(&writer->packet, ANNOTATION_NAME_IID, text_number(writer, PERFETTO_KEYS, key));
    return opened;
}

void perfetto_event_text(struct perfetto_writer *writer, const char *key, const char *text)
{
    if (!*text)
        return;
    size_t opened = annotation_open(writer, key);
    protobuf_number(&writer->packet, ANNOTATION_STRING_VALUE_IID, text_number(writer, PERFETTO_VALUES, text));
    protobuf_close(&writer->packet, opened);
}

void perfetto_event_integer(struct perfetto_writer *writer, const char *key, int64_t value)
{
    size_t opened = annotation_open(writer, key);

    protobuf_number(&writer->packet, ANNOTATION_INT_VALUE, value);
    protobuf_close(&writer->packet, opened);
}

void perfetto_event_real(struct perfetto_writer *writer, const char *key, double value)
{
    size_t opened = annotation_open(writer, key);

    protobuf_double(&writer->packet, ANNOTATION_DOUBLE_VALUE, value);
    protobuf_close(&writer->packet, opened);
}

void perfetto_event_flow_out(struct perfetto_writer *writer, uint64_t flow)
{
    protobuf_fixed64(&writer->packet, EVENT_FLOW_IDS, flow);
}

void perfetto_event_flow_in(struct perfetto_writer *writer, uint64_t flow)
{
    protobuf_fixed64(&writer->packet, EVENT_TERMINATING_FLOW_IDS, flow);
}

void perfetto_writer_free(struct perfetto_writer *writer)
{
    for (size_t i = 0; i < PERFETTO_TABLES; i++)
        intern_free(&writer->tables[i]);
    array_free(&writer->packet);
    array_free(&writer->new_texts);
}
