/* The threads that a kernel trace names, and their tracks. */
#include "import/ftrace/reader.h"

struct ftrace_thread *ftrace_thread(struct ftrace *ftrace, uint32_t tid)
{
    uint64_t id = map_get(&ftrace->thread_ids, tid, 0);

    if (!id) {
        array_add(&ftrace->threads, arena_alloc(&ftrace->arena, sizeof(struct ftrace_thread)));
        (*array_last(&ftrace->threads))->tid = tid;
        map_put(&ftrace->thread_ids, tid, 0, id = ftrace->threads.count);
    }
    return ftrace->threads.items[id - 1];
}

void ftrace_thread_name(struct ftrace_thread *thread, struct slice name)
{
    size_t size = min_u64(name.size, sizeof(thread->name) - 1);

    if (size && !slice_is(name, "<...>")) {
        memcpy(thread->name, name.text, size);
        thread->name[size] = 0;
    }
}

uint32_t ftrace_thread_track(struct ftrace *ftrace, struct ftrace_thread *thread)
{
    if (!thread->track) {
        uint32_t process = timeline_add_process(ftrace->timeline, thread->tgid ? thread->tgid : thread->tid);
        thread->track = timeline_add_track(ftrace->timeline, TRACK_THREAD, process, thread->tid);
    }
    return thread->track;
}

uint32_t ftrace_thread_process(struct ftrace *ftrace, struct ftrace_thread *thread)
{
    uint32_t track = ftrace_thread_track(ftrace, thread);
    return timeline_track(ftrace->timeline, track)->process;
}
