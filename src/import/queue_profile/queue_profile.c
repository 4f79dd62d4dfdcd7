/* Sorts the events of a VKD3D_QUEUE_PROFILE by their lane, which their pid and tid name. */
#include "import/queue_profile/queue_profile.h"

#include "base/text.h"
#include "import/logs/text.h"
#include "import/notes.h"
#include "import/queue_profile/json.h"

#include <ctype.h>
#include <string.h>

#define QUEUE_LIMIT 4096

struct reader {
    struct profile profile;
    struct timeline *timeline;
    struct map queue_ids, submissions;
    uint64_t unknown;
    struct import *import;
};

/* What follows the prefix in any letter case, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++) {
        if (tolower((unsigned char)*text) != tolower((unsigned char)*prefix))
            return NULL;
    }
    return text;
}

static uint64_t number_after(const char *text, char mark, int base)
{
    const char *at = strrchr(text, mark);
    return at ? strtoull(at + 1, NULL, base) : 0;
}

/* "FENCE VALUE" */
static void read_fence(const char *text, uint64_t *fence, uint64_t *value)
{
    *fence = strtoull(text, NULL, 16);
    *value = number_after(text, ' ', 10);
}

static uint32_t add_call(struct reader *reader, const char *thread, enum span_kind kind, const char *name,
                         const char *detail, struct interval time)
{
    struct timeline *timeline = reader->timeline;
    uint32_t track = timeline_add_track(timeline, TRACK_THREAD, reader->profile.process, strtoull(thread, NULL, 0));

    return timeline_add_span(
        timeline, (struct span){time.start, time.end, .track = track, .name = timeline_intern(timeline, name),
                                .detail = detail ? timeline_intern(timeline, detail) : 0, .kind = kind});
}

/* A queue is known by the id of its submission thread. False past the limit. */
static bool find_queue(struct reader *reader, uint64_t thread, uint32_t *index)
{
    struct profile *profile = &reader->profile;
    struct timeline *timeline = reader->timeline;
    uint64_t id = profile->queues.items ? map_get(&reader->queue_ids, thread, 0) : 0;

    if (!id) {
        if (!import_require_at_most(reader->import, profile->queues.count + 1, QUEUE_LIMIT, "queues"))
            return false;
        struct profile_queue queue = {timeline_add_track(timeline, TRACK_QUEUE, profile->process, thread),
                                      timeline_add_track(timeline, TRACK_ENGINE, profile->process, thread)};
        timeline_track(timeline, queue.track)->name = timeline_track(timeline, queue.engine)->name =
            timeline_intern(timeline, "queue");
        uint32_t worker = timeline_add_track(timeline, TRACK_THREAD, profile->process, thread);
        timeline_track(timeline, worker)->label = timeline_intern(timeline, "vkd3d_queue");
        array_add(&profile->queues, queue);
        map_put(&reader->queue_ids, thread, 0, id = profile->queues.count);
    }
    *index = id - 1;
    return true;
}

/* "family 0, DIRECT, tid 0x0124, prio 0, VKQUEUE". A second queue of a type is told apart by its thread. */
static void describe_queue(struct reader *reader, struct profile_queue *queue, const char *lane)
{
    struct timeline *timeline = reader->timeline;
    struct track *track = timeline_track(timeline, queue->track), *engine = timeline_track(timeline, queue->engine);
    char type[16] = "";

    if (queue->vk_queue)
        return;
    queue->vk_queue = number_after(lane, ',', 16);
    queue->vk_queue = queue->vk_queue ? queue->vk_queue : queue->track;
    if (sscanf(lane, "%*[^,], %15[A-Za-z_]", type) != 1 || !strcmp(type, "tid"))
        return;
    for (char *letter = type; *letter; letter++)
        *letter = (char)(*letter == '_' ? ' ' : tolower((unsigned char)*letter));
    track->name = engine->name = timeline_intern_format(timeline, "%s queue", type);
    if (map_put(&reader->queue_ids, track->name, 1, 1))
        track->label = engine->label = timeline_intern_format(timeline, "0x%04" PRIx64, track->number);
}

static struct operation *add_operation(struct reader *reader, uint32_t queue, enum operation_kind kind,
                                       struct interval time)
{
    array_add(&reader->profile.operations,
              (struct operation){time, TIME_UNKNOWN, TIME_UNKNOWN, time.start, .queue = queue, .kind = kind});
    return array_last(&reader->profile.operations);
}

/* A submission has an event in each of four lanes, which its number joins. */
static struct operation *find_submission(struct reader *reader, uint32_t queue, const char *name)
{
    uint64_t number = number_after(name, '#', 10), id = map_get(&reader->submissions, queue, number);

    if (id)
        return &reader->profile.operations.items[id - 1];
    map_put(&reader->submissions, queue, number, reader->profile.operations.count + 1);
    return add_operation(reader, queue, OPERATION_NONE, (struct interval){0});
}

static bool read_gpu_lane(struct reader *reader, uint32_t queue, const char *name, struct interval time)
{
    const char *signal = after(name, "SIGNAL "), *wait = after(name, "WAIT ");

    if (after(name, "SUBMIT #") || after(name, "SPARSE #")) {
        struct operation *submission = find_submission(reader, queue, name);
        submission->kind = OPERATION_SUBMIT;
        submission->time = time;
        submission->work_start = time.start;
        submission->name =
            timeline_intern(reader->timeline, after(name, "SUBMIT") ? "ExecuteCommandLists" : "UpdateTileMappings");
    } else if (signal || wait) {
        struct operation *operation = add_operation(reader, queue, signal ? OPERATION_SIGNAL : OPERATION_WAIT, time);
        read_fence(signal ? signal : wait, &operation->fence, &operation->value);
    } else if (after(name, "PRESENT ")) {
        add_operation(reader, queue, OPERATION_BLIT, time)->value = number_after(name, '=', 10);
    } else {
        return false;
    }
    return true;
}

/* "event: HANDLE, fence: FENCE, value VALUE" */
static bool read_event_wait(struct reader *reader, const char *name, struct interval time)
{
    struct profile_wait wait = {time};
    const char *fence = strrchr(name, ':');

    if (!fence)
        return false;
    read_fence(fence + 1, &wait.fence, &wait.value);
    array_add(&reader->profile.event_waits, wait);
    return true;
}

static bool read_queue_event(struct reader *reader, const struct profile_event *event, uint32_t queue,
                             struct interval time)
{
    if (after(event->tid, "family ")) {
        describe_queue(reader, &reader->profile.queues.items[queue], event->tid);
        return read_gpu_lane(reader, queue, event->name, time);
    }
    if (text_equal_nocase(event->tid, "event"))
        return read_event_wait(reader, event->name, time);
    if (text_equal_nocase(event->tid, "cpu")) {
        find_submission(reader, queue, event->name)->called = time.start;
    } else if (text_equal_nocase(event->tid, "overhead")) {
        /* vkd3d-proton times no overhead of a SPARSE, and prints that of whatever last used its slot. */
        if (time.end > time.start && !after(event->name, "SPARSE"))
            find_submission(reader, queue, event->name)->handed = time.end;
    } else if (text_equal_nocase(event->tid, "regions")) {
        char name[64];
        snprintf(name, sizeof(name), "vkd3d_queue: %s", event->name);
        add_call(reader, event->pid, SPAN_CALL, name, NULL, time);
        if (text_equal_nocase(event->name, "WAIT BEFORE SIGNAL") || text_equal_nocase(event->name, "CPU WAIT"))
            add_operation(reader, queue, OPERATION_HOLD, time);
        else if (text_equal_nocase(event->name, "CALLBACK"))
            add_operation(reader, queue, OPERATION_CALLBACK, time);
    } else {
        return text_equal_nocase(event->tid, "submit"); /* the time between two lanes that are read */
    }
    return true;
}

static void read_cpu_signal(struct reader *reader, const struct profile_event *event, const char *fence,
                            struct interval time)
{
    struct fence_signal signal = {.time = time.start,
                                  .id = add_call(reader, event->tid, SPAN_SIGNAL, "Signal", NULL, time)};

    read_fence(fence, &signal.fence, &signal.value);
    timeline_span(reader->timeline, signal.id)->value = signal.value;
    array_add(&reader->profile.signals, signal);
    array_add(&reader->profile.cpu_signals, (struct fence_signal){0, time_key(time.start), time.start, signal.id});
}

/* The wait for a present ends when its image is on the screen. */
static void read_present_wait(struct reader *reader, const char *name, struct interval time)
{
    struct timeline *timeline = reader->timeline;
    uint32_t display = timeline_add_track(timeline, TRACK_DISPLAY, 0, 0);

    timeline_track(timeline, display)->name = timeline_intern(timeline, "display");
    array_add(&reader->profile.flips,
              timeline_add_span(timeline, (struct span){time.end, time.end, number_after(name, '=', 10), display,
                                                        timeline_intern(timeline, "Flip"), .kind = SPAN_FLIP,
                                                        .flags = SPAN_INFERRED, .process = reader->profile.process}));
}

/* False for an event that this reader does not know. */
static bool read_event(struct reader *reader, const struct profile_event *event, struct interval time)
{
    const char *lane = event->pid, *signal = after(event->name, "SIGNAL ");
    uint64_t thread;
    uint32_t queue;

    if (text_to_u64(lane, &thread))
        return after(lane, "0x") && find_queue(reader, thread, &queue) && read_queue_event(reader, event, queue, time);
    if (text_equal_nocase(lane, "shared fence"))
        return read_event_wait(reader, event->name, time);
    if (!after(event->tid, "0x") && !text_equal_nocase(lane, "present"))
        return false;

    if (text_equal_nocase(lane, "present"))
        read_present_wait(reader, event->name, time);
    else if (text_equal_nocase(lane, "IDXGISwapChain::Present()"))
        array_add(&reader->profile.presents, add_call(reader, event->tid, SPAN_PRESENT, "Present", NULL, time));
    else if (text_equal_nocase(lane, "pso"))
        add_call(reader, event->tid, SPAN_COMPILE, "Pipeline creation", event->name, time);
    else if (text_equal_nocase(lane, "ID3DLowLatencyDevice::LatencySleep()"))
        add_call(reader, event->tid, SPAN_SLEEP, "LatencySleep", NULL, time);
    else if (text_equal_nocase(lane, "cpu signal") && signal)
        read_cpu_signal(reader, event, signal, time);
    else if (*lane && text_equal_nocase(event->phase, "i"))
        add_call(reader, event->tid, SPAN_CALL, lane, event->name, time);
    else
        return false;
    return true;
}

static int64_t from_us(double us)
{
    return time_from_double(us * NS_PER_US + 0.5);
}

static bool read_events(struct reader *reader, char *text)
{
    struct timeline *timeline = reader->timeline;
    struct profile_event event;
    uint64_t anchors = 0;

    for (enum profile_status status; (status = profile_next_event(&text, &event)) != PROFILE_END;) {
        if (!import_is_within_limits(reader->import))
            return false;
        if (status == PROFILE_CUT) {
            import_note(timeline, IMPORT_PROFILE_CUT_SHORT);
        } else if (status == PROFILE_DAMAGED || event.dur < 0) {
            timeline->lost++;
        } else if (text_equal_nocase(event.name, "dummy") && !event.ts) {
            /* VKD3D_QUEUE_PROFILE_ABSOLUTE writes this, at the time when the machine started. */
            timeline->clock = CLOCK_KIND_QPC;
            anchors++;
        } else if ((timeline->events && import_skips(reader->import, from_us(event.ts))) ||
                   read_event(reader, &event, (struct interval){from_us(event.ts), from_us(event.ts + event.dur)})) {
            timeline_count_event(timeline, from_us(event.ts));
        } else if (error_is_set(reader->import->err)) {
            return false;
        } else {
            reader->unknown++;
        }
    }
    if (!timeline->events)
        return error_set(reader->import->err, "%s: %s", reader->import->input.path,
                         reader->unknown ? "it is a Chrome trace, but none of its events is vkd3d-proton's"
                                         : "this queue profile holds no whole event: the game submitted nothing, or "
                                           "ended before vkd3d-proton had written any");
    timeline->events += anchors + reader->unknown;
    return true;
}

static void add_notes(const struct reader *reader)
{
    struct timeline *timeline = reader->timeline;

    import_note(timeline, IMPORT_PROFILE_UPPER_BOUNDS);
    if (timeline->lost)
        import_note(timeline, IMPORT_PROFILE_DAMAGED, field_count(timeline->lost));
    if (reader->unknown)
        import_note(timeline, IMPORT_PROFILE_UNKNOWN_EVENTS, field_count(reader->unknown));
}

static bool read_profile(struct import *import)
{
    struct timeline *timeline = import->timeline;
    struct text_file file = {&import->input};
    char *text = text_file_read(&file, import->input.size, import->err);

    if (!text)
        return false;
    if (file.is_cut_short)
        import_note(timeline, IMPORT_ENDS_IN_ZEROS, field_path(import->input.path));

    struct reader reader = {{timeline, timeline_add_process(timeline, 0)}, timeline, .import = import};
    struct profile *profile = &reader.profile;
    bool ok = read_events(&reader, text);

    free(text);
    if (ok) {
        timeline_set(timeline, profile->process, SETTING_MEASURED_AT,
                     "vkd3d-proton: inside the program's call of Present");
        add_notes(&reader);
        profile_link(profile);
    }
    array_free(&profile->queues);
    array_free(&profile->operations);
    array_free(&profile->event_waits);
    array_free(&profile->presents);
    array_free(&profile->flips);
    array_free(&profile->signals);
    array_free(&profile->cpu_signals);
    map_free(&reader.queue_ids);
    map_free(&reader.submissions);
    return ok;
}

/* A device that was never used leaves only the opening bracket. */
static bool recognises(const char *start)
{
    return (strlen(start) <= strlen("[\r\n") && *start == '[') ||
           log_text_holds(start, (const char *const[]){"{", "\"ph\":", "\"pid\":", NULL});
}

const struct importer queue_profile_importer = {.recognises_text = recognises, .read = read_profile};
