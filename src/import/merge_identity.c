/* Decides which processes and threads of several traces are the same ones. */
#include "import/merge.h"

#include "base/text.h"

#include <string.h>

#define LINUX_NAME_LIMIT 15 /* the kernel cuts a task's name */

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
    char cut[LINUX_NAME_LIMIT + 1];

    snprintf(cut, sizeof(cut), "%s", strlen(a) > strlen(b) ? a : b);
    return text_equal_nocase(a, b) || text_equal_nocase(cut, strlen(a) > strlen(b) ? b : a);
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

static enum likeness find_likest(struct member member, const struct source_ids *among, uint32_t *found)
{
    enum likeness best = UNLIKE;
    bool is_tied = false;

    for (uint32_t id = 1; id <= among->source->timeline.processes.count; id++) {
        struct member other = {among, id};
        enum likeness likeness = among < member.ids ? compare_members(other, member) : compare_members(member, other);
        if (likeness >= best)
            is_tied = likeness == best;
        if (likeness > best) {
            best = likeness;
            *found = id;
        }
    }
    return is_tied ? UNLIKE : best;
}

/* Each of the two must be the other's best match. Returns the merged process, or 0. */
static uint32_t find_earlier(const struct source_ids *all, struct member member)
{
    for (const struct source_ids *earlier = all; earlier < member.ids; earlier++) {
        uint32_t id = 0, back = 0;
        if (find_likest(member, earlier, &id) && find_likest((struct member){earlier, id}, member.ids, &back) &&
            back == member.id)
            return earlier->processes[id];
    }
    return 0;
}

static void add_process(struct timeline *merged, const struct source_ids *all, struct member member)
{
    const struct timeline *timeline = &member.ids->source->timeline;
    const struct process *from = process_of(member);
    uint32_t id = find_earlier(all, member);

    if (!id) {
        array_add(&merged->processes, (struct process){.pid = from->pid});
        id = merged->processes.count;
    }
    struct process *to = timeline_process(merged, member.ids->processes[member.id] = id);
    to->pid = to->pid ? to->pid : from->pid;
    to->name = to->name ? to->name : member.ids->strings[from->name];
    to->linux_pid = to->linux_pid ? to->linux_pid : from->linux_pid;
    to->shows_waits |= from->shows_waits;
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
        for (uint32_t id = 1; id <= timeline->processes.count; id++)
            add_process(merged, all, (struct member){ids, id});
        for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
            if (timeline_track(timeline, id)->kind == TRACK_THREAD)
                add_thread(merged, ids, id, &threads);
        }
    }
    map_free(&threads);
}
