/* Decides which processes and threads of several traces are the same ones. */
#include "merge/merge.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define LINUX_NAME_LIMIT 15 /* the kernel cuts a task's name */
#define NAME_REACH 256      /* letters that are compared */
#define PAIR_LIMIT 25000000

/* From the weakest evidence to the strongest. */
enum likeness {
    UNLIKE,
    ONLY_PRESENTER, /* a log or a profile that names no process */
    SAME_NAME,      /* in traces that may number processes differently */
    SAME_EVENTS,
    SAME_PID,
    SAME_LINUX_PID,
};

struct member {
    const struct source_ids *ids;
    uint32_t id;
};

static const struct process *process_of(struct member member)
{
    return timeline_process(&member.ids->source->timeline, member.id);
}

static const char *name_of(struct member member)
{
    return timeline_text(&member.ids->source->timeline, process_of(member)->name);
}

static bool names_agree(const char *a, const char *b)
{
    size_t same = 0;

    while (same < NAME_REACH && a[same] && tolower((unsigned char)a[same]) == tolower((unsigned char)b[same]))
        same++;
    return same == NAME_REACH || (same == LINUX_NAME_LIMIT ? !a[same] || !b[same] : !a[same] && !b[same]);
}

static bool is_twin(struct member a, struct member b)
{
    const struct source *source = a.ids->source;
    return source->twin_path == b.ids->source->path && source->process == a.id && source->twin_process == b.id;
}

static bool may_present(struct member member)
{
    return member.ids->presents[member.id] || process_of(member)->frames.count ||
           member.ids->source->timeline.processes.count == 1;
}

/* Wine's small pids are also those of kernel threads, so an equal pid needs a name that does not speak against it. */
static enum likeness compare_members(struct member a, struct member b)
{
    const struct process *p = process_of(a), *q = process_of(b);
    const struct source *ours = a.ids->source, *theirs = b.ids->source;
    bool are_named = p->name && q->name, same_name = are_named && names_agree(name_of(a), name_of(b));

    if (p->linux_pid && q->linux_pid)
        return p->linux_pid == q->linux_pid ? SAME_LINUX_PID : UNLIKE;
    if ((p->linux_pid && p->linux_pid == q->pid) || (q->linux_pid && q->linux_pid == p->pid))
        return SAME_LINUX_PID;
    if (p->pid && p->pid == q->pid && (same_name || !are_named))
        return SAME_PID;
    if (is_twin(a, b) || is_twin(b, a))
        return SAME_EVENTS;
    if (same_name && (ours->own_clock != theirs->own_clock || !p->pid || !q->pid))
        return SAME_NAME;
    return (!p->pid || !q->pid) && may_present(a) && may_present(b) ? ONLY_PRESENTER : UNLIKE;
}

/* A process's best match in another trace. */
struct likest {
    enum likeness likeness;
    uint32_t id; /* 0 if there is none, or several are as good */
};

static void consider(struct likest *best, enum likeness likeness, uint32_t id)
{
    if (likeness >= best->likeness)
        *best = (struct likest){likeness, likeness > best->likeness ? id : 0};
}

/* Each of the two must be the other's best match. The first source that has one for a process counts. */
static void match_processes(const struct source_ids *earlier, const struct source_ids *ids)
{
    size_t count = ids->source->timeline.processes.count, earlier_count = earlier->source->timeline.processes.count;
    struct likest *ours = xcalloc(count + 1, sizeof(*ours)), *theirs = xcalloc(earlier_count + 1, sizeof(*theirs));

    for (uint32_t id = 1; id <= count; id++) {
        for (uint32_t other = 1; other <= earlier_count; other++) {
            enum likeness likeness = compare_members((struct member){earlier, other}, (struct member){ids, id});
            consider(&ours[id], likeness, other);
            consider(&theirs[other], likeness, id);
        }
    }
    for (uint32_t id = 1; id <= count; id++) {
        if (!ids->processes[id] && theirs[ours[id].id].id == id)
            ids->processes[id] = earlier->processes[ours[id].id];
    }
    free(ours);
    free(theirs);
}

bool merge_can_identify(const struct source *sources, size_t count, struct error *err)
{
    for (const struct source *b = sources; b < sources + count; b++) {
        for (const struct source *a = sources; a < b; a++) {
            uint64_t ours = a->timeline.processes.count, theirs = b->timeline.processes.count;
            if (ours * theirs > PAIR_LIMIT)
                return error_set(err, "cannot merge the %s processes of %s with the %s of %s: the limit is %s pairs",
                                 text_count(ours).text, a->path, text_count(theirs).text, b->path,
                                 text_count(PAIR_LIMIT).text);
        }
    }
    return true;
}

static void add_process(struct timeline *merged, struct member member)
{
    const struct timeline *timeline = &member.ids->source->timeline;
    const struct process *from = process_of(member);
    uint32_t id = member.ids->processes[member.id];

    if (!id) {
        array_add(&merged->processes, (struct process){.pid = from->pid});
        id = merged->processes.count;
    }
    struct process *to = timeline_process(merged, member.ids->processes[member.id] = id);
    to->pid = to->pid ? to->pid : from->pid;
    to->name = to->name ? to->name : member.ids->strings[from->name];
    to->linux_pid = to->linux_pid ? to->linux_pid : from->linux_pid;
    to->shows_waits |= from->shows_waits;
    to->recorded_until = to->times_calls ? to->recorded_until : from->recorded_until;
    to->times_calls |= from->times_calls;
    to->times_driver |= from->times_driver;
    to->is_unclosed |= from->is_unclosed;
    to->is_compositor |= from->is_compositor;
    ARRAY_EACH (setting, &from->settings) {
        const char *key = timeline_text(timeline, setting->key);
        if (!timeline_setting(merged, id, key) && strcmp(key, SETTING_MEASURED_AT) != 0)
            timeline_set(merged, id, key, timeline_text(timeline, setting->value));
    }
}

/* `threads` has the merged tracks by process and numbering, and by number. A process's first pid names its own
 * numbering; a trace that gives it another pid counts as Linux does. */
static void add_thread(struct timeline *merged, const struct source_ids *ids, uint32_t id, struct map *threads)
{
    const struct timeline *timeline = &ids->source->timeline;
    const struct track *from = timeline_track(timeline, id);
    uint32_t process = ids->processes[from->process];
    uint64_t pid = process ? timeline_process(timeline, from->process)->pid : 0;
    uint64_t own_key = (uint64_t)process << 1, linux_key = own_key | 1;
    uint64_t key = pid && pid != timeline_process(merged, process)->pid ? linux_key : own_key;
    uint32_t track = map_get(threads, key, from->number);

    if (!track) {
        array_add(&merged->tracks, (struct track){TRACK_THREAD, process, from->number});
        map_put(threads, key, from->number, track = merged->tracks.count);
    }
    struct track *to = timeline_track(merged, ids->tracks[id] = track);
    to->label = to->label ? to->label : ids->strings[from->label];
    if (from->linux_tid)
        map_put(threads, linux_key, to->linux_tid = from->linux_tid, track);
}

void merge_identify(struct timeline *merged, struct source_ids *all, size_t count)
{
    struct map threads = {0};

    for (const struct source_ids *ids = all; ids < all + count; ids++) {
        const struct timeline *timeline = &ids->source->timeline;
        ARRAY_EACH (span, &timeline->spans)
            ids->presents[merge_owner(timeline, span)] |= span->kind == SPAN_PRESENT;
        for (uint32_t id = 1; id <= timeline->strings.strings.count; id++)
            ids->strings[id] = timeline_intern(merged, timeline_text(timeline, id));
        for (const struct source_ids *earlier = all; earlier < ids; earlier++)
            match_processes(earlier, ids);
        for (uint32_t id = 1; id <= timeline->processes.count; id++)
            add_process(merged, (struct member){ids, id});
        for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
            if (timeline_track(timeline, id)->kind == TRACK_THREAD)
                add_thread(merged, ids, id, &threads);
        }
    }
    map_free(&threads);
}
