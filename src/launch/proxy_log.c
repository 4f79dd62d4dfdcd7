#include "launch/proxy_log.h"

#include "base/array.h"
#include "base/map.h"
#include "base/text.h"
#include "launch/notes.h"
#include "os/file.h"

#include <string.h>

#define READ_LIMIT (64 * MIB)
#define SHOWN_PROBLEMS 20
#define SHOWN_PROCESSES 20
#define LOADED "loaded in "
#define PADDING "padding: "
#define SUMMARY "summary: "
#define HIDDEN "hidden: "
#define VENDOR_LIBRARY "vendor library: "
#define RECORDING "recording to "
#define RING_STARTED "recorder: a ring has started"
#define RING_SAVED "recorder: the ring is saved to "
#define RING_ENDED "recorder: the ring has ended"
#define WAITING "recorder: waiting"

/* The texts point into the log. */
struct logged_process {
    const char *loaded, *padding, *summary;
    bool has_open_ring;
};

struct log_reader {
    ARRAY(struct logged_process) processes;
    struct map newest; /* by pid: the number of its process, from 1 */
    struct string_list recordings, hidden, vendor_libraries;
    uint64_t problems;
    bool has_waited;
};

static char *read_from(const char *path, uint64_t offset)
{
    struct input input;
    struct error absent = {0};

    if (!input_open(&input, path, &absent))
        return NULL;
    uint64_t size = input.size - (offset <= input.size ? offset : 0);
    if (size > READ_LIMIT)
        launch_note(LAUNCH_LONG_LOG, field_path(path), field_bytes(size));
    size = min_u64(size, READ_LIMIT);
    char *text = xcalloc(size + 1, 1);
    input_read(&input, input.size - size, text, size, &absent);
    input_close(&input);
    return text;
}

/* Wine soon gives a process's id to another, so the newest of that id is meant. */
static struct logged_process *find_process(struct log_reader *reader, uint64_t pid, bool starts)
{
    uint64_t number = map_get(&reader->newest, pid, 0);
    if (number && reader->processes.items && !(starts && reader->processes.items[number - 1].loaded))
        return &reader->processes.items[number - 1];
    array_add(&reader->processes, (struct logged_process){0});
    map_put(&reader->newest, pid, 0, reader->processes.count);
    return array_last(&reader->processes);
}

static void add_once(struct string_list *list, const char *text)
{
    if (list->count < SHOWN_PROBLEMS && !strings_contain(list, text))
        strings_add(list, text);
}

static void read_line(struct log_reader *reader, char *line)
{
    char *close = strstr(line, "] ");
    uint64_t pid;

    if (*line != '[' || !close)
        return;
    *close = 0;
    if (!text_to_u64(line + 1, &pid))
        return;

    const char *text = close + strlen("] ");
    struct logged_process *process = find_process(reader, pid, text_starts_with(text, LOADED));
    if (text_starts_with(text, LOADED))
        process->loaded = text;
    else if (text_starts_with(text, PADDING))
        process->padding = text;
    else if (text_starts_with(text, SUMMARY))
        process->summary = text + strlen(SUMMARY);
    else if (text_starts_with(text, HIDDEN))
        add_once(&reader->hidden, text);
    else if (text_starts_with(text, VENDOR_LIBRARY))
        add_once(&reader->vendor_libraries, text + strlen(VENDOR_LIBRARY));
    else if (text_starts_with(text, RECORDING))
        strings_add(&reader->recordings, text + strlen(RECORDING));
    else if (text_starts_with(text, RING_SAVED))
        strings_add(&reader->recordings, text + strlen(RING_SAVED));
    else if (text_starts_with(text, RING_STARTED))
        process->has_open_ring = true;
    else if (text_starts_with(text, RING_ENDED))
        process->has_open_ring = false;
    else if (text_starts_with(text, WAITING))
        reader->has_waited = true;
    else if ((text_starts_with(text, "warning: ") || text_starts_with(text, "error: ")) &&
             reader->problems++ < SHOWN_PROBLEMS)
        launch_note(LAUNCH_PROXY_PROBLEM, field_text(text));
}

static void report_process(const struct logged_process *process, bool records)
{
    if (records && !process->loaded)
        return; /* it used dxparity.h alone */
    launch_note(LAUNCH_PROXY_LOADED, field_text(process->loaded ? process->loaded : "loaded"));
    if (process->padding)
        launch_note(LAUNCH_LOG_LINE, field_text(process->padding));
    if (process->summary)
        launch_note(LAUNCH_LOG_LINE, field_text(process->summary));
    else if (!records)
        launch_note(LAUNCH_NO_TOTALS);
}

struct proxy_log_totals proxy_log_report(const char *path, uint64_t offset, bool records)
{
    struct log_reader reader = {0};
    char *text = read_from(path, offset), *rest = text;

    for (char *line; text && (line = text_next_line(&rest));)
        read_line(&reader, line);
    if (reader.problems > SHOWN_PROBLEMS)
        launch_note(LAUNCH_MORE_PROBLEMS, field_count(reader.problems - SHOWN_PROBLEMS));

    size_t count = reader.processes.count, hidden = count - min_u64(count, SHOWN_PROCESSES);
    if (hidden)
        launch_note(LAUNCH_MANY_PROCESSES, field_count(count));
    for (size_t i = hidden; i < count; i++)
        report_process(&reader.processes.items[i], records);
    ARRAY_EACH (line, &reader.hidden)
        launch_note(LAUNCH_LOG_LINE, field_text(*line));

    struct proxy_log_totals totals = {count, reader.recordings, reader.vendor_libraries, reader.has_waited};
    ARRAY_EACH (process, &reader.processes)
        totals.has_unsaved_ring |= process->has_open_ring;
    strings_free(&reader.hidden);
    map_free(&reader.newest);
    array_free(&reader.processes);
    free(text);
    return totals;
}
