/* A stall and its chain of causes, as one sentence. */
#include "render/sentences.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define LEAST_BUSY (NS_PER_MS / 10)

struct writer {
    const struct analysis *analysis;
    const struct timeline *timeline;
    uint32_t process; /* the one last spoken of */
    bool numbers;
    struct buffer *out;
};

const char *stall_kind_name(enum stall_kind kind)
{
    return (const char *[]){"present", "cpu-cpu", "cpu-gpu", "gpu-gpu"}[kind];
}

const char *stall_reason_name(enum stall_reason reason)
{
    return (const char *[]){"fence", "queue", "vsync", "limiter", "compile", "unknown"}[reason];
}

const char *time_use_name(enum time_use use)
{
    return (const char *[]){"cpu", "gpu", "sync", "display", "unknown"}[use];
}

static void say(struct writer *writer, const char *text)
{
    buffer_add_text(writer->out, text);
}

static void say_name(struct writer *writer, const char *before, uint32_t name, const char *after)
{
    say(writer, before);
    say(writer, timeline_text(writer->timeline, name));
    say(writer, after);
}

/* A marker may print a value that differs in each frame, which must not split a group of stalls. */
static void say_marker(struct writer *writer, const char *before, const struct span *marker)
{
    const char *name = timeline_text(writer->timeline, marker->name);
    bool hides_numbers = !writer->numbers && marker->end == marker->start;

    say(writer, before);
    while (hides_numbers && *name) {
        size_t plain = strcspn(name, "0123456789"), digits = strspn(name + plain, "0123456789.");
        buffer_add(writer->out, name, plain);
        say(writer, digits ? "N" : "");
        name += plain + digits;
    }
    say(writer, name);
    say(writer, "\"");
}

static void say_owner(struct writer *writer, const struct span *span)
{
    if (!span->process || span->process == writer->process)
        return;

    const struct process *process = timeline_process(writer->timeline, span->process);
    buffer_format(writer->out, " of pid %" PRIu64, process->pid);
    if (process->name)
        say_name(writer, " (", process->name, ")");
    writer->process = span->process;
}

static void say_track(struct writer *writer, const struct span *span)
{
    if (timeline_track(writer->timeline, span->track)->kind != TRACK_THREAD)
        say(writer, "the ");
    say(writer, timeline_track_title(writer->timeline, span->track).text);
    say_owner(writer, span);
}

static void say_fence(struct writer *writer, const struct span *span)
{
    bool has_value = writer->numbers && span->value;

    if (span->object)
        say_name(writer, "fence \"", span->object, has_value ? "\" to reach" : "\"");
    else
        say(writer, has_value ? "fence" : span->value ? "a fence" : "the GPU");
    if (has_value) {
        say(writer, " ");
        say(writer, text_decimal(span->value, 0).text);
    }
}

static void say_length(struct writer *writer, const char *before, int64_t length, const char *after)
{
    say(writer, before);
    if (length && writer->numbers) {
        say(writer, " ");
        say(writer, text_fixed(time_ms(length), 1).text);
        say(writer, " ms");
    }
    say(writer, after);
}

/* "waited 1.2 ms for fence 41". The length is given for the stall itself, and is 0 for the waits behind it. */
static void say_waiting(struct writer *writer, const struct span *span, int64_t length)
{
    switch (span->kind) {
    case SPAN_PRESENT:
        say_length(writer, length ? "Present blocked" : " was blocked in Present", length, "");
        break;
    case SPAN_LATENCY_WAIT:
        say_length(writer, " waited", length, " for the swap chain to want a frame");
        break;
    case SPAN_SLEEP:
        say_length(writer, " slept", length, "");
        break;
    case SPAN_COMPILE:
        say_length(writer, length && writer->numbers ? " spent" : " spent time", length, " creating a pipeline");
        break;
    case SPAN_BLOCKED:
        if (span->flags & SPAN_PREEMPTED)
            say_length(writer, " waited", length, " for a free CPU");
        else
            say_length(writer, " was blocked", length, "");
        break;
    default:
        say_length(writer, span->flags & SPAN_SPINS ? " polled" : " waited", length, " for ");
        say_fence(writer, span);
        say(writer, span->flags & SPAN_TIMED_OUT ? " and gave up" : "");
    }
}

static void say_work(struct writer *writer, const struct link *link, const struct span *span, bool follows_present)
{
    say(writer, follows_present ? ": the GPU was still busy with " : ", behind ");
    if (span->kind == SPAN_PASS)
        say_name(writer, span->object ? "inferred pass \"" : "pass ", span->name, span->object ? "\"" : "");
    else if (span->kind == SPAN_WORK && span->flags & SPAN_OF_RUNTIME)
        say_name(writer, "\"", span->name, "\"");
    else if (span->object)
        say_name(writer, "command list \"", span->object, "\"");
    else
        say(writer, span->kind == SPAN_QUEUE_PRESENT ? "a present" : "work");
    say_owner(writer, span);
    say(writer, " on ");
    say_track(writer, span);
    if (link->kind == LINK_UNTIMED_WORK && span->kind != SPAN_QUEUE_PRESENT)
        say(writer, ", which was not timed");
    if (link->kind == LINK_SLOW_START)
        say(writer,
            ". The time passed before its first timestamp, in the driver or behind work that the trace does not show");
    if (link->compiles)
        say(writer, ". That was slow and used a pipeline for the first time: probably a shader compile");
}

static void say_pacing(struct writer *writer, const struct link *link)
{
    say(writer, link->is_guessed ? ": it was probably held by " : ": it was held by ");
    say(writer, link->kind == LINK_VSYNC ? "vsync" : "a frame limiter");
    if (link->kind == LINK_LIMITER && link->limiter)
        buffer_format(writer->out, " (%s)", link->limiter);
}

static void say_unexplained(struct writer *writer, const struct span *previous, const struct span *wait)
{
    if (wait && wait->kind == SPAN_BLOCKED)
        say(writer, ". What it waited for is unexplained: the trace ties it to no fence, queue or thread");
    else if (wait && wait->cause)
        say(writer, ": unexplained. Its queue was not busy, and neither vsync nor a limiter shows");
    else if (wait)
        say(writer, ": unexplained. The trace does not show its queue, and neither vsync nor a limiter shows");
    else
        say(writer, previous->cause ? ". The rest is unexplained"
                                    : ". The trace holds no signal of it, so the rest is unexplained");
}

static void say_link(struct writer *writer, const struct link *link, const struct span *previous)
{
    const struct span *span = link->span ? timeline_span(writer->timeline, link->span) : NULL;
    bool follows_present = previous->kind == SPAN_PRESENT || previous->kind == SPAN_LATENCY_WAIT;

    if (link->kind == LINK_VSYNC || link->kind == LINK_LIMITER) {
        say_pacing(writer, link);
    } else if (link->kind == LINK_RUNTIME) {
        say(writer, link->is_guessed ? ". Meanwhile the runtime's " : ". The time went by in the runtime, on ");
        say(writer, timeline_track_title(writer->timeline, link->other).text);
        say(writer, link->is_guessed ? " was at work, which is probably the cause" : "");
    } else if (span && (link->kind == LINK_DRIVER || link->kind == LINK_UNTIMED_WAIT)) {
        say_name(writer, link->kind == LINK_DRIVER ? ". The time went by in the driver: " : ". The time went by in ",
                 span->name, ", on ");
        say_track(writer, span);
        say(writer, link->kind == LINK_DRIVER ? "" : ", which may have waited for work that was not timed");
    } else if (link->kind == LINK_TIMEOUT) {
        say(writer, " until the wait timed out");
    } else if (link->kind == LINK_UNEXPLAINED || !span) {
        say_unexplained(writer, previous, span);
    } else if (link->kind == LINK_WORK || link->kind == LINK_SLOW_START || link->kind == LINK_UNTIMED_WORK) {
        say_work(writer, link, span, follows_present);
    } else if (link->kind == LINK_QUEUE_WAITED) {
        say(writer, follows_present ? ": " : ", while ");
        say_track(writer, span);
        say_waiting(writer, span, 0);
    } else if (link->kind == LINK_HELD) {
        say(writer, follows_present ? ": the work of " : ", while the work of ");
        say_track(writer, span);
        say(writer, " waited to start");
    } else if (link->kind == LINK_LATE) {
        say(writer, ", while ");
        say_track(writer, span);
        say(writer, " was idle until it was given more");
        if (span->origin) {
            say(writer, " by ");
            say_track(writer, timeline_span(writer->timeline, span->origin));
        }
    } else if (link->kind == LINK_SIGNALLED) {
        if (link->is_guessed)
            say(writer, ", probably for ");
        else
            say(writer, previous->kind == SPAN_BLOCKED ? " until woken by " : ", to be signalled by ");
        say_track(writer, span);
    } else if (link->kind == LINK_THREAD_WAITED) {
        say(writer, previous->kind == SPAN_MARKER ? " and" : ", which");
        say_waiting(writer, span, 0);
    } else if (link->kind == LINK_WAKE_UP) {
        say(writer, ", mostly after ");
        say_track(writer, span);
        say(writer, " had woken it, as when no core is free");
    } else if (link->kind == LINK_DELIVERY) {
        say(writer, ". The work of ");
        say_track(writer, span);
        say(writer, " had long ended: the time went to something untimed, such as presenting or delivering the signal");
    } else {
        bool is_stalled_thread =
            previous->kind == SPAN_SLEEP || previous->kind == SPAN_COMPILE || previous->kind == SPAN_BLOCKED;
        say(writer, is_stalled_thread ? " " : ", which was ");
        say_marker(writer, link->kind == LINK_BETWEEN ? "between markers \"" : "in marker \"", span);
        if (link->kind == LINK_BETWEEN)
            say_marker(writer, " and \"", timeline_span(writer->timeline, link->other));
    }
}

void stall_describe(const struct analysis *analysis, const struct stall *stall, bool numbers, struct buffer *out)
{
    struct writer writer = {analysis, analysis->timeline, stall->process, numbers, out};
    const struct span *previous = timeline_span(analysis->timeline, stall->span);
    size_t start = out->count;

    if (previous->kind != SPAN_PRESENT)
        say_track(&writer, previous);
    say_waiting(&writer, previous, interval_length(stall->time));
    out->items[start] = (char)toupper((unsigned char)out->items[start]);

    for (size_t i = 0; i < stall->link_count; i++) {
        const struct link *link = &analysis->links.items[stall->first_link + i];
        say_link(&writer, link, previous);
        previous = link->span ? timeline_span(analysis->timeline, link->span) : previous;
    }
    say(&writer, ".");
    if (numbers && stall->busy >= LEAST_BUSY)
        buffer_format(out, " For the first %.1f ms it still had earlier packets.", time_ms(stall->busy));
}
