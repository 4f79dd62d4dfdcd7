/* Writes the packets of a Perfetto trace, one at a time: tracks, and the events on them. Any text may be given. */
#pragma once

#include "base/buffer.h"
#include "base/intern.h"

/* The kinds of text that a trace holds once, and then refers to by number. */
enum perfetto_table {
    PERFETTO_CATEGORIES,
    PERFETTO_NAMES,
    PERFETTO_KEYS,
    PERFETTO_VALUES,
    PERFETTO_FUNCTIONS,
    PERFETTO_MODULES,
    PERFETTO_TABLES,
};

/* Set `stream` and `zero`, and zero the rest. */
struct perfetto_writer {
    FILE *stream;
    int64_t zero; /* the time that becomes timestamp 0. No event may be earlier */
    uint64_t tracks, packets, frames, stacks;
    struct intern tables[PERFETTO_TABLES];
    struct buffer packet, new_texts;
    size_t packet_opened, body_opened;
};

void perfetto_writer_free(struct perfetto_writer *writer);

/* Each adds a track and returns its id. A `parent` is such an id, or 0. */
uint64_t perfetto_add_process(struct perfetto_writer *writer, int32_t pid, const char *name);
uint64_t perfetto_add_thread(struct perfetto_writer *writer, int32_t pid, int32_t tid, const char *name);
uint64_t perfetto_add_track(struct perfetto_writer *writer, uint64_t parent, const char *name);
uint64_t perfetto_add_counter(struct perfetto_writer *writer, uint64_t parent, const char *name, const char *unit);

void perfetto_add_sample(struct perfetto_writer *writer, uint64_t counter, int64_t time, double value);

struct perfetto_frame {
    const char *module, *function;
};

/* Returns its id. The outermost frame comes first. */
uint64_t perfetto_add_stack(struct perfetto_writer *writer, const struct perfetto_frame *frames, size_t count);

void perfetto_add_cpu_sample(struct perfetto_writer *writer, uint32_t pid, uint32_t tid, int64_t time, uint64_t stack);

/* As TrackEvent.Type numbers them. */
enum perfetto_event {
    PERFETTO_BEGIN = 1,
    PERFETTO_END = 2,
    PERFETTO_INSTANT = 3,
    PERFETTO_COUNTER = 4,
};

/* Readers sort events by time, and keep the order of those that share one. */
void perfetto_event_open(struct perfetto_writer *writer, enum perfetto_event type, uint64_t track, int64_t time);
void perfetto_event_close(struct perfetto_writer *writer);

/* These describe the open event. An empty name is replaced by the category, and empty text is left out. */
void perfetto_event_name(struct perfetto_writer *writer, const char *category, const char *name);
void perfetto_event_text(struct perfetto_writer *writer, const char *key, const char *text);
void perfetto_event_integer(struct perfetto_writer *writer, const char *key, int64_t value);
void perfetto_event_real(struct perfetto_writer *writer, const char *key, double value);
void perfetto_event_flow_out(struct perfetto_writer *writer, uint64_t flow);
void perfetto_event_flow_in(struct perfetto_writer *writer, uint64_t flow);
