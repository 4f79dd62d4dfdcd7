#include "win/recorder/waits.h"

#include "win/recorder/ending.h"
#include "win/recorder/recorder.h"
#include "win/recorder/sync/hooks.h"
#include "win/recorder/sync/wakes.h"

#define LEAST_WAIT_US 100         /* less is the cost of the call, or a yield, of which a loop makes millions */
#define YIELD_GAP_US 50           /* a loop that does more than this between yields is working */
#define TICKS_BETWEEN_PATCHES 100 /* of the recorder's thread: a game goes on loading DLLs */
#define YIELDER_COUNT 256
#define HOLDER_SHARE 4 /* a thread is blamed for a lock if it had it for this part of the wait */

static _Atomic(const struct wait_observer *) the_observer;

/* By thread. Two that share an entry only cut each other's loops short. */
static struct yield_loop {
    _Alignas(64) uint32_t tid;
    uint64_t start, end;
} yield_loops[YIELDER_COUNT];

void waits_observe(const struct wait_observer *observer)
{
    the_observer = observer;
}

bool wait_was_ended_by(const struct wait *wait, HANDLE handle)
{
    return wait->result < wait->count && (wait->for_all || wait->handles[wait->result] == handle);
}

static bool lasts(uint64_t start, uint64_t end, uint64_t microseconds)
{
    return end >= start + ticks_from_us(microseconds);
}

void waits_write_sleep(uint64_t start, uint64_t end)
{
    struct dxp_call record = {{DXP_CALL, .arg = DXP_CALL_SLEEP, .ticks = start}, end};

    if (lasts(start, end, LEAST_WAIT_US))
        recorder_write(&record.head, sizeof(record), NULL, 0);
}

/* A loop is written when the thread next waits or yields, since nothing marks its end. */
static void follow_yields(const struct wait *wait, bool is_yield)
{
    uint32_t tid = GetCurrentThreadId();
    struct yield_loop *entry = &yield_loops[tid / 4 % YIELDER_COUNT], loop = *entry;

    if (loop.tid == tid && is_yield && !lasts(loop.end, wait->start, YIELD_GAP_US)) {
        entry->end = wait->end;
        return;
    }
    if (loop.tid == tid && lasts(loop.start, loop.end, LEAST_WAIT_US)) {
        struct dxp_thread_wait record = {{DXP_THREAD_WAIT, .arg = DXP_WAIT_YIELDS, .ticks = loop.start}, loop.end};
        recorder_write(&record.head, sizeof(record), NULL, 0);
    }
    if (is_yield || loop.tid == tid)
        *entry = (struct yield_loop){is_yield ? tid : 0, wait->start, wait->end};
}

static bool is_lock(const struct wait *wait)
{
    return wait->kind == DXP_WAIT_SRW_LOCK || wait->kind == DXP_WAIT_CRITICAL_SECTION;
}

static void for_each_object(const struct wait *wait, void (*action)(const volatile void *object))
{
    for (DWORD i = 0; i < wait->count; i++)
        action(wait->handles[i]);
    if (wait->address)
        action(wait->address);
    if (wait->lock)
        action(wait->lock);
}

void wait_begin(struct wait *wait)
{
    const struct wait_observer *observer = the_observer;

    if (!wait->handles || wait->count > MAXIMUM_WAIT_OBJECTS)
        wait->count = 0;
    if (!recorder_session())
        return;
    wait->start = recorder_ticks();
    if (wait->milliseconds)
        for_each_object(wait, wakes_watch);
    if (observer && wait->count) {
        DWORD error = GetLastError();
        observer->before(wait);
        SetLastError(error);
    }
    if (!wait->open && wait->kind && wait->milliseconds && (is_lock(wait) || recorder_is_render_thread()))
        wait->open = open_wait_begin(wait->kind, wait->start, 0, 0);
}

static struct wake find_handles_waker(const struct wait *wait)
{
    struct wake latest = {0};

    for (DWORD i = 0; i < wait->count; i++) {
        if (!wait_was_ended_by(wait, wait->handles[i]))
            continue;
        struct wake wake = wakes_find(wait->handles[i], wait->start, 0);
        if (!wake.tid && !wait->for_all)
            wake = (struct wake){wait->end, GetThreadId(wait->handles[i])}; /* a thread that ended */
        if (wake.tid && wake.ticks > latest.ticks)
            latest = wake;
    }
    return latest;
}

static struct wake find_waker(const struct wait *wait)
{
    if (!wait->address)
        return find_handles_waker(wait);

    /* Others may slip in and out of a lock while its waiter is being woken. */
    struct wake wake =
        wakes_find(wait->address, wait->start, is_lock(wait) ? (wait->end - wait->start) / HOLDER_SHARE : 0);
    struct wake release = wait->lock && wake.tid ? wakes_find(wait->lock, wake.ticks, 0) : (struct wake){0};
    return release.tid == wake.tid ? release : wake;
}

static void write_wait(const struct wait *wait)
{
    bool timed_out = wait->result == WAIT_TIMEOUT;
    struct wake wake = timed_out ? (struct wake){0} : find_waker(wait);
    struct dxp_thread_wait record = {{DXP_THREAD_WAIT, .arg = wait->kind, .ticks = wait->start},
                                     wait->end,
                                     wake.tid ? wake.ticks : 0,
                                     wake.tid,
                                     timed_out};

    recorder_write(&record.head, sizeof(record), NULL, 0);
}

DWORD wait_end(struct wait *wait, DWORD result)
{
    const struct wait_observer *observer = the_observer;

    if (!wait->start)
        return result;
    DWORD error = GetLastError();
    wait->end = recorder_ticks();
    wait->result = result;
    open_wait_end(wait->open);
    if (wait->milliseconds)
        for_each_object(wait, wakes_unwatch);
    if (recorder_session() && !(observer && observer->after(wait))) {
        if (!wait->kind || wait->milliseconds)
            follow_yields(wait, !wait->milliseconds);
        if (!wait->kind && wait->milliseconds)
            waits_write_sleep(wait->start, wait->end);
        else if (wait->milliseconds && lasts(wait->start, wait->end, LEAST_WAIT_US))
            write_wait(wait);
    }
    SetLastError(error);
    return result;
}

static void patch(void)
{
    static const struct hook_table *const tables[] = {&handle_hooks, &lock_hooks, &ending_hooks, NULL};

    patch_game(tables);
}

static void patch_now_and_then(void)
{
    static unsigned ticks;

    if (++ticks % TICKS_BETWEEN_PATCHES == 0)
        patch();
}

void waits_install(void)
{
    static struct recorder_client client = {.tick = patch_now_and_then};
    static atomic_bool has_client;

    patch();
    if (atomic_exchange(&has_client, true))
        return;
    recorder_setting(DXP_KEY_WAITS, "all");
    recorder_add_client(&client);
    open_waits_start();
    ending_watch();
}
