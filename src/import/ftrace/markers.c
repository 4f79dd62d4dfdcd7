/* What programs write to trace_marker: atrace's and gpuvis's conventions, and else plain text. */
#include "base/sync_marker.h"
#include "base/text.h"
#include "import/ftrace/reader.h"

#define TEXT_LIMIT 4096
#define NAME_LIMIT 32 /* no name of Present is longer */

/* Whose number it is that pairs a span's two ends. */
enum scope {
    SCOPE_THREAD = 1,
    SCOPE_PROCESS,
    SCOPE_SYSTEM,
    SCOPE_COOKIE,
    SCOPE_LAST_PRESENT,
};

struct marker {
    struct ftrace *ftrace;
    struct ftrace_thread *thread;
    int64_t time;
};

static struct marker_place place_of(const struct marker *marker)
{
    return (struct marker_place){ftrace_thread_track(marker->ftrace, marker->thread), marker->ftrace->marker_provider,
                                 marker->time};
}

static uint32_t add_instant(const struct marker *marker, struct slice name)
{
    struct ftrace *ftrace = marker->ftrace;
    return markers_instant(&ftrace->markers, place_of(marker),
                           timeline_intern_part(ftrace->timeline, name.text, name.size));
}

/* Without switches or known losses, a CPU that begins late may just have had nothing to record. */
static bool may_lack_markers(const struct ftrace *ftrace, int64_t since)
{
    return !ftrace_is_whole_since(ftrace, since) && (ftrace->has_switches || ftrace->lost || ftrace->lost_in_all);
}

/* But a time there that is far longer than the last frame is more likely to span markers that were overwritten. */
static bool spans_gap(const struct ftrace *ftrace, uint32_t process, int64_t start, int64_t end)
{
    const size_t reach = 8;
    const struct process *owner = timeline_process(ftrace->timeline, process);

    for (size_t back = 1; !ftrace_is_whole_since(ftrace, start) && back <= min_u64(owner->frames.count, reach);
         back++) {
        const struct frame *last = &owner->frames.items[owner->frames.count - back];
        if (!(last->flags & FRAME_NO_LENGTH))
            return (end - start) / 2 > last->end - last->start;
    }
    return false;
}

/* A frame whose start may be missing gets no length, or every gap in the trace would be a hitch. */
static void add_present(struct ftrace *ftrace, uint32_t track, int64_t start, int64_t end)
{
    struct timeline *timeline = ftrace->timeline;
    uint32_t process = timeline_track(timeline, track)->process;
    uint32_t id = timeline_add_span(
        timeline, (struct span){start, spans_gap(ftrace, process, start, end) ? start : end, .track = track,
                                .name = timeline_intern(timeline, "Present"), .kind = SPAN_PRESENT});
    uint32_t previous = map_put(&ftrace->open_markers, SCOPE_LAST_PRESENT, track, id);
    int64_t from = previous ? timeline_span(timeline, previous)->start : start;
    bool is_whole =
        previous && from <= start && !may_lack_markers(ftrace, from) && !spans_gap(ftrace, process, from, start);

    timeline_add_frame(
        timeline, process,
        (struct frame){is_whole ? from : start, start, track, TIME_UNKNOWN, id, is_whole ? 0 : FRAME_NO_LENGTH});
}

/* The letters of a name, without a tag in brackets or arguments in parentheses. False if they are too many. */
static bool bare_name(struct slice text, char name[NAME_LIMIT])
{
    size_t count = 0;
    int depth = 0;

    for (size_t i = 0; i < text.size && count < NAME_LIMIT; i++) {
        char c = text.text[i];
        depth += (c == '(' || c == '[') - (depth && (c == ')' || c == ']'));
        if (!depth && (c | ' ') >= 'a' && (c | ' ') <= 'z')
            name[count++] = (char)(c | ' ');
    }
    name[min_u64(count, NAME_LIMIT - 1)] = 0;
    return count < NAME_LIMIT;
}

static bool names_present(struct slice name)
{
    static const char *const names[] = {"present",     "queuepresent",   "queuepresentkhr", "vkqueuepresentkhr",
                                        "swapbuffers", "eglswapbuffers", "glxswapbuffers"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (slice_is(name, names[i]))
            return true;
    }
    return false;
}

static bool names_present_with(const char *name, const char *word)
{
    struct slice rest = {name, strlen(name)};

    if (!slice_skip(&rest, word)) {
        if (!text_ends_with_nocase(name, word))
            return false;
        rest.size -= strlen(word);
    }
    return names_present(rest);
}

/* "Begin Present" and "End Present", in either order of words. Across a gap, the end may be a later Present's. */
static void pair_present(const struct marker *marker, struct slice text)
{
    struct ftrace_thread *thread = marker->thread;
    char name[NAME_LIMIT];

    if (!bare_name(text, name))
        return;
    if (names_present_with(name, "begin") || names_present_with(name, "start")) {
        thread->is_presenting = true;
        thread->present_start = marker->time;
    } else if (thread->is_presenting && (names_present_with(name, "end") || names_present_with(name, "stop"))) {
        thread->is_presenting = false;
        add_present(marker->ftrace, thread->track, thread->present_start,
                    may_lack_markers(marker->ftrace, thread->present_start) ? thread->present_start : marker->time);
    }
}

/* A span that is named as Present is one, unless it is a part of the one before, as a driver's within a layer's. */
static void add_spans_as_presents(struct ftrace *ftrace)
{
    struct timeline *timeline = ftrace->timeline;

    for (size_t i = 0, count = timeline->spans.count; i < count; i++) {
        const struct span *span = &timeline->spans.items[i];
        if (span->kind != SPAN_MARKER || span->end <= span->start || span->flags & SPAN_INCOMPLETE)
            continue;

        const char *text = timeline_text(timeline, span->name);
        uint32_t previous = map_get(&ftrace->open_markers, SCOPE_LAST_PRESENT, span->track);
        char name[NAME_LIMIT];
        if (bare_name((struct slice){text, strlen(text)}, name) && names_present((struct slice){name, strlen(name)}) &&
            (!previous || timeline_span(timeline, previous)->end <= span->start))
            add_present(ftrace, span->track, span->start, span->end);
    }
}

static uint64_t scope_key(enum scope scope, uint32_t owner)
{
    return (uint64_t)owner << 8 | scope;
}

static uint32_t begin_paired(const struct marker *marker, struct slice name, uint64_t key, uint64_t number)
{
    uint32_t id = add_instant(marker, name);

    timeline_span(marker->ftrace->timeline, id)->flags = SPAN_INCOMPLETE;
    map_put(&marker->ftrace->open_markers, key, number, id);
    return id;
}

static bool end_paired(const struct marker *marker, uint64_t key, uint64_t number)
{
    uint32_t id = map_put(&marker->ftrace->open_markers, key, number, 0);
    struct span *span = id ? timeline_span(marker->ftrace->timeline, id) : NULL;

    if (!span || !(span->flags & SPAN_INCOMPLETE))
        return false;
    span->end = time_max(marker->time, span->start + 1);
    span->flags = 0;
    return true;
}

static bool parse_real(struct slice text, double *value)
{
    char copy[64], *end;

    snprintf(copy, sizeof(copy), "%.*s", (int)text.size, text.text);
    *value = strtod(copy, &end);
    return end != copy;
}

static bool read_counter(const struct marker *marker, uint32_t process, struct slice text)
{
    struct timeline *timeline = marker->ftrace->timeline;
    struct slice name = slice_split(&text, '|');
    double value;

    if (!parse_real(text, &value))
        return false;
    timeline_add_sample(timeline, process,
                        timeline_text(timeline, timeline_intern_part(timeline, name.text, name.size)), "",
                        (struct sample){marker->time, value});
    return true;
}

/* "B|pid|name", "E|pid", "I|pid|name", "C|pid|name|value", and "S|pid|name|cookie" with "F|pid|name|cookie". */
static bool read_atrace(const struct marker *marker, struct slice text)
{
    struct ftrace *ftrace = marker->ftrace;
    struct slice letter = slice_split(&text, '|');
    uint64_t pid = 0;

    if (letter.size != 1 || !strchr("BEICSF", letter.text[0]))
        return false;
    bool has_pid = slice_number(&text, 10, &pid) && (slice_skip(&text, "|") || !text.size);
    if (letter.text[0] != 'E' && !(has_pid && text.size))
        return false;
    if (!marker->thread->tgid)
        marker->thread->tgid = pid;

    uint32_t process = ftrace_thread_process(ftrace, marker->thread);
    uint64_t cookie = hash_bytes(text.text, text.size);
    switch (letter.text[0]) {
    case 'B':
        markers_begin(&ftrace->markers, place_of(marker), timeline_intern_part(ftrace->timeline, text.text, text.size));
        break;
    case 'E':
        markers_end(&ftrace->markers, place_of(marker));
        break;
    case 'C':
        return read_counter(marker, process, text);
    case 'S':
        begin_paired(marker, slice_split(&text, '|'), scope_key(SCOPE_COOKIE, pid), cookie);
        break;
    case 'F':
        end_paired(marker, scope_key(SCOPE_COOKIE, pid), cookie);
        break;
    default:
        add_instant(marker, text);
    }
    return true;
}

/* A marker's text, from which gpuvis's "key=number" are cut one by one. */
struct variables {
    char text[TEXT_LIMIT];
    size_t size;
};

static bool take_variable(struct variables *variables, const char *key, double *value)
{
    char *text = variables->text;
    size_t start = slice_find((struct slice){text, variables->size}, key), end;

    if (start == SIZE_MAX || (start && !strchr(" (,:;", text[start - 1])))
        return false;
    struct slice number = slice_from((struct slice){text, variables->size}, start + strlen(key));
    for (end = start + strlen(key); end < variables->size && !strchr(" ),;", text[end]);)
        end++;
    if (!parse_real(number, value))
        return false;

    if (start && text[start - 1] == '(' && end < variables->size && text[end] == ')') {
        start--;
        end++;
    }
    start -= start && text[start - 1] == ' ';
    memmove(text + start, text + end, variables->size - end);
    variables->size -= end - start;
    return true;
}

static struct slice name_left(const struct variables *variables, struct slice whole)
{
    struct slice name = slice_trim((struct slice){variables->text, variables->size});
    return name.size ? name : whole;
}

static int64_t shifted(int64_t time, double ns)
{
    return time_sum(time, time_from_double(ns));
}

/* A negative length says that the span ends at the marker. */
static void add_timed(const struct marker *marker, struct slice name, double ns)
{
    uint32_t id = add_instant(marker, name);
    struct span *span = timeline_span(marker->ftrace->timeline, id);

    *(ns < 0 ? &span->start : &span->end) = shifted(marker->time, ns);
}

/* False unless the text makes or ends a span. An end whose beginning is missing stays as text. */
static bool read_span(const struct marker *marker, struct variables *variables, struct slice whole)
{
    struct ftrace *ftrace = marker->ftrace;
    uint64_t thread = scope_key(SCOPE_THREAD, marker->thread->tid);
    uint64_t process = scope_key(SCOPE_PROCESS, ftrace_thread_process(ftrace, marker->thread));
    double value;

    if (take_variable(variables, "lduration=", &value)) {
        add_timed(marker, name_left(variables, whole), value);
    } else if (take_variable(variables, "duration=", &value)) {
        add_timed(marker, name_left(variables, whole), value * NS_PER_MS);
    } else if (take_variable(variables, "begin_ctx=", &value)) {
        uint64_t number = time_from_double(value);
        map_put(&ftrace->open_markers, process, number,
                begin_paired(marker, name_left(variables, whole), thread, number));
    } else if (take_variable(variables, "begin_gctx=", &value)) {
        begin_paired(marker, name_left(variables, whole), SCOPE_SYSTEM, time_from_double(value));
    } else if (take_variable(variables, "end_ctx=", &value)) {
        return end_paired(marker, thread, time_from_double(value)) ||
               end_paired(marker, process, time_from_double(value));
    } else {
        return take_variable(variables, "end_gctx=", &value) &&
               end_paired(marker, SCOPE_SYSTEM, time_from_double(value));
    }
    return true;
}

/* In other text, "tid=" and "offset=" may mean anything, so they count only in the parentheses that gpuvis writes. */
static bool read_gpuvis(struct marker marker, struct slice text)
{
    struct variables variables;
    double value;

    if (text.size > TEXT_LIMIT || !memchr(text.text, '=', text.size))
        return false;
    bool is_span = slice_find(text, "duration=") != SIZE_MAX || slice_find(text, "ctx=") != SIZE_MAX;
    bool is_moved = slice_find(text, "(tid=") != SIZE_MAX || slice_find(text, "(offset=") != SIZE_MAX;
    if (!is_span && !is_moved)
        return false;

    memcpy(variables.text, text.text, variables.size = text.size);
    if (take_variable(&variables, "tid=", &value) && value >= 1 && value <= UINT32_MAX) {
        uint32_t tgid = marker.thread->tgid;
        marker.thread = ftrace_thread(marker.ftrace, (uint32_t)value);
        marker.thread->tgid = marker.thread->tgid ? marker.thread->tgid : tgid;
    }
    if (take_variable(&variables, "offset=", &value))
        marker.time = shifted(marker.time, value);
    if (read_span(&marker, &variables, text))
        return true;
    if (is_moved)
        add_instant(&marker, name_left(&variables, text));
    return is_moved;
}

void ftrace_on_marker(struct ftrace *ftrace, const struct ftrace_event *event)
{
    struct marker marker = {ftrace, ftrace_thread(ftrace, event->tid), event->time};
    struct slice text = slice_trim(event_string(event, FIELD_TEXT));

    struct slice rest = text;
    bool is_sync_point = slice_skip(&rest, SYNC_MARKER_PREFIX); /* merging needs these, whatever is filtered */
    if (!is_sync_point &&
        !markers_wants(&ftrace->markers, timeline_text(ftrace->timeline, ftrace->marker_provider), NULL))
        return;
    if (marker.thread->track && marker.thread->last_marker < ftrace->last_loss) {
        markers_abandon(&ftrace->markers, place_of(&marker));
        marker.thread->is_presenting = false;
    }
    marker.thread->last_marker = event->time;
    if (!read_atrace(&marker, text) && !read_gpuvis(marker, text)) {
        add_instant(&marker, text);
        pair_present(&marker, text);
    }
}

void ftrace_markers_finish(struct ftrace *ftrace)
{
    markers_finish(&ftrace->markers, ftrace->timeline->end);
    add_spans_as_presents(ftrace);
    map_free(&ftrace->open_markers);
}
