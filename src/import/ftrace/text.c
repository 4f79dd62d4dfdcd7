/* ftrace as text: the kernel's `trace` and `trace_pipe`, and the output of `trace-cmd report`. A line is
 *     name-tid (tgid) [cpu] flags seconds: event: fields
 * in which the tgid and the flags may be absent. */
#include "base/text.h"
#include "import/ftrace/reader.h"
#include "import/notes.h"

#define HEAD_LIMIT 128 /* how far into a line its CPU is looked for */
#define COMM_LIMIT 15

struct line {
    struct slice comm, name, fields;
    uint64_t tid, tgid, cpu;
    int64_t time;
    bool in_interrupt, has_seconds;
};

struct text_reader {
    struct ftrace ftrace;
    uint64_t events, unread, line, first_unread;
    uint64_t pending_loss;
    bool counts_ticks;
};

/* What precedes the CPU, from the right. */
static bool parse_task(struct slice text, struct line *line)
{
    size_t at;

    text = slice_trim(text);
    line->tgid = 0;
    if (text.size && text.text[text.size - 1] == ')') {
        for (at = text.size; at && text.text[at - 1] != '(';)
            at--;
        struct slice tgid = slice_trim(slice_from(text, at));
        slice_number(&tgid, 10, &line->tgid);
        text = slice_trim((struct slice){text.text, at ? at - 1 : 0});
    }
    for (at = text.size; at && text.text[at - 1] != '-';)
        at--;
    struct slice tid = slice_from(text, at);
    if (!at || !slice_number(&tid, 10, &line->tid) || tid.size)
        return false;

    /* trace-cmd puts an instance's name in front. */
    line->comm = (struct slice){text.text, at - 1};
    size_t colon = line->comm.size > COMM_LIMIT ? slice_find(line->comm, ": ") : SIZE_MAX;
    if (colon != SIZE_MAX)
        line->comm = slice_trim(slice_from(line->comm, colon + 1));
    return true;
}

static bool parse_time(struct slice text, struct line *line)
{
    uint64_t seconds, fraction = 0;

    if (!slice_number(&text, 10, &seconds))
        return false;
    line->has_seconds = slice_skip(&text, ".");
    for (int64_t unit = NS_PER_S / 10; text.size && text.text[0] >= '0' && text.text[0] <= '9'; unit /= 10) {
        fraction += (text.text[0] - '0') * unit;
        text = slice_from(text, 1);
    }
    line->time = (int64_t)(min_u64(seconds, TIME_LIMIT / NS_PER_S - 1) * NS_PER_S + fraction);
    return slice_is(text, ":");
}

/* Letters such as "d.h1.", or in the raw format of trace-cmd "-0x9". */
static bool flags_show_interrupt(struct slice flags)
{
    uint64_t bits;

    if (slice_skip(&flags, "-0x"))
        return slice_number(&flags, 16, &bits) && bits & FLAGS_INTERRUPT;
    return flags.size > 2 && flags.text[2] && strchr("hHsSzZ", flags.text[2]);
}

/* From the CPU on: "[003] flags", or in the latency format of trace-cmd "3flags". */
static bool parse_rest(struct slice text, struct line *line)
{
    bool has_bracket = slice_skip(&text, "[");

    if (!slice_number(&text, 10, &line->cpu) || line->cpu >= FTRACE_CPU_LIMIT ||
        (has_bracket && !slice_skip(&text, "]")))
        return false;
    text = slice_trim(text);

    struct slice word = slice_split(&text, ' ');
    line->in_interrupt = false;
    if (!parse_time(word, line)) {
        line->in_interrupt = flags_show_interrupt(word);
        text = slice_trim(text);
        if (!parse_time(slice_split(&text, ' '), line))
            return false;
    }
    text = slice_trim(text);
    if (slice_skip(&text, "(+")) { /* trace-cmd's --ts-diff */
        slice_split(&text, ')');
        text = slice_trim(text);
    }
    line->name = slice_split(&text, ':');
    line->fields = slice_trim(text);
    return true;
}

static bool parse_line(struct slice text, struct line *line)
{
    text = slice_trim(text);
    for (size_t at = 0; at < min_u64(text.size, HEAD_LIMIT); at++) {
        char c = text.text[at];
        bool may_be_cpu = c == '[' || (c >= '0' && c <= '9' && at && text.text[at - 1] == ' ');
        if (may_be_cpu && parse_rest(slice_from(text, at), line) && parse_task((struct slice){text.text, at}, line))
            return true;
    }
    return false;
}

/* Lines end in LF, CR LF or CR. */
static struct slice next_line(const char **text)
{
    struct slice line = {*text, strcspn(*text, "\r\n")};

    *text += line.size;
    *text += text_starts_with(*text, "\r\n") ? 2 : **text != 0;
    return line;
}

static bool recognises(const char *start)
{
    struct line line;

    while (*start) {
        struct slice next = next_line(&start);
        if (slice_skip(&next, "# tracer: ") || parse_line(next, &line))
            return true;
    }
    return false;
}

static void survey_comment(struct text_reader *reader, struct slice text)
{
    uint64_t kept, written;

    if (slice_skip(&text, "# entries-in-buffer/entries-written: ") && slice_number(&text, 10, &kept) &&
        slice_skip(&text, "/") && slice_number(&text, 10, &written)) {
        reader->ftrace.lost_in_all = written > kept ? written - kept : 0;
        reader->ftrace.nothing_overwritten = kept && written == kept;
    } else if (slice_skip(&text, "# trace_clock: ")) {
        /* `run --kernel` writes this. It drains the rings as they fill, and is told of every loss. */
        reader->ftrace.nothing_overwritten = true;
        ftrace_set_clock(&reader->ftrace, slice_trim(text));
    }
}

/* The first pass learns each thread's process, which a later line may be the first to tell, and where CPUs begin. */
static void survey_line(struct text_reader *reader, struct slice text)
{
    struct line line;

    if (!parse_line(text, &line)) {
        survey_comment(reader, text);
        return;
    }
    reader->events++;
    reader->counts_ticks |= !line.has_seconds;
    ftrace_cpu_seen(&reader->ftrace, line.cpu, line.time);

    struct ftrace_thread *thread = ftrace_thread(&reader->ftrace, line.tid);
    thread->tgid = line.tgid ? line.tgid : thread->tgid;
    ftrace_thread_name(thread, line.comm);
}

/* The kernel writes "CPU:1 [LOST 5 EVENTS]", and trace-cmd "CPU:1 [5 EVENTS DROPPED]". Both may omit the number. */
static void read_other_line(struct text_reader *reader, struct slice text)
{
    uint64_t count = 1;

    text = slice_trim(text);
    if (slice_find(text, "CPU:") != SIZE_MAX && slice_find(text, "EVENTS") != SIZE_MAX) {
        slice_split(&text, '[');
        slice_skip(&text, "LOST ");
        slice_number(&text, 10, &count);
        reader->pending_loss += min_u64(count, UINT32_MAX);
    } else if (text.size && !slice_skip(&text, "#") && !slice_skip(&text, "cpus=") &&
               !slice_skip(&text, "version = ") && !slice_skip(&text, "CPU ") && !slice_skip(&text, "=> ") &&
               !reader->unread++) {
        reader->first_unread = reader->line;
    }
}

static void read_line(struct text_reader *reader, struct slice text)
{
    struct ftrace_event event;
    struct line line;

    if (!parse_line(text, &line)) {
        read_other_line(reader, text);
        return;
    }
    if (reader->pending_loss)
        ftrace_lose(&reader->ftrace, reader->pending_loss, line.time);
    reader->pending_loss = 0;

    const struct ftrace_meaning *meaning = ftrace_meaning_find(line.name);
    event_start(&event, line.time, line.cpu);
    event.tid = line.tid;
    event.in_interrupt = line.in_interrupt;
    if (meaning)
        ftrace_fields_parse(&event, meaning, line.fields);
    ftrace_add(&reader->ftrace, meaning, &event);
}

static bool each_line(struct import *import, struct text_reader *reader,
                      void (*visit)(struct text_reader *, struct slice))
{
    struct text_file file = {&import->input};

    reader->line = 0;
    for (char *lines; !error_is_set(import->err) && (lines = import_lines(import, &file)); free(lines)) {
        for (const char *rest = lines; *rest && ftrace_is_within_limits(&reader->ftrace);) {
            reader->line++;
            visit(reader, next_line(&rest));
        }
    }
    return !error_is_set(import->err) && ftrace_is_within_limits(&reader->ftrace);
}

static bool read_lines(struct import *import, struct text_reader *reader)
{
    if (!each_line(import, reader, survey_line))
        return false;
    if (!reader->events)
        return error_set(import->err,
                         "%s is ftrace text, but has no line of the form \"name-tid [cpu] seconds: event:\"",
                         import->input.path);
    if (reader->counts_ticks)
        return error_set(import->err, "%s has times that are not seconds: record with the trace clock mono",
                         import->input.path);
    ftrace_begin(&reader->ftrace);
    if (!each_line(import, reader, read_line))
        return false;
    reader->ftrace.lost += reader->pending_loss;
    if (reader->unread)
        import_note(import->timeline, IMPORT_UNREAD_LINES, field_count(reader->unread), field_id(reader->first_unread));
    return true;
}

static bool read_text(struct import *import)
{
    struct text_reader reader = {0};

    ftrace_init(&reader.ftrace, import);
    bool ok = read_lines(import, &reader);
    ftrace_finish(&reader.ftrace);
    return ok;
}

const struct importer ftrace_text_importer = {.recognises_text = recognises, .read = read_text};
