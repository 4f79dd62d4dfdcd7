#include "win/recorder/d3d12/poll.h"

#include "win/recorder/waits.h"

#define CLOSE_GAP_US 50 /* a loop that does more than this between looks is working, not waiting */
#define SPIN_US 100     /* a run this long is a spin, given enough looks */
#define SPIN_LOOKS 16
#define PREEMPTION_US 250000 /* the longest that a known spin may be kept from its next look */
#define LONG_SPIN_US 500000  /* from then on it may be a freeze */
#define SHORT_SLEEP_MS 2     /* between two looks, even one sleep this short is a wait for the fence */

static bool run_is_spin(const struct poll_run *run)
{
    return run->sleeps >= 2 || (run->looks >= SPIN_LOOKS && run->last - run->start >= ticks_from_us(SPIN_US));
}

static bool run_continues(const struct poll_run *run, uint64_t now)
{
    return run->looks && now - run->last <= ticks_from_us(run_is_spin(run) ? PREEMPTION_US : CLOSE_GAP_US);
}

static bool run_is_long(const struct poll_run *run)
{
    return run->looks && run->last - run->start > ticks_from_us(LONG_SPIN_US);
}

static void run_clear(struct poll_run *run)
{
    if (run_is_long(run))
        open_wait_stop_polling();
    *run = (struct poll_run){0};
}

static void write_held(struct poll *poll)
{
    if (poll->held.fence)
        recorder_write(&poll->held.head, sizeof(poll->held), NULL, 0);
    poll->held.fence = 0;
}

void poll_finish(struct poll *poll)
{
    const struct poll_run *run = &poll->run;

    write_held(poll);
    if (!run->looks)
        return;
    if (run_is_spin(run) && run->looks > 2) {
        struct dxp_call gave_up = {{DXP_CALL, .arg = DXP_CALL_FENCE_TIMEOUT, .ticks = run->start},
                                   run->last,
                                   .fence = run->watched[0].fence,
                                   .value = run->watched[0].value + 1};
        recorder_write(&gave_up.head, sizeof(gave_up), NULL, 0);
    } else if (run->sleeps) {
        waits_write_sleep(run->sleep_start, run->sleep_end);
    }
    run_clear(&poll->run);
}

/* Only a thread that renders is sure to make another call, which lets a held record go. */
static void end_spin(struct poll *poll, uint64_t fence, uint64_t value, uint64_t end)
{
    uint64_t start = poll->run.start;

    if (poll->held.fence == fence)
        start = poll->held.head.ticks;
    else
        write_held(poll);
    poll->held = (struct dxp_call){{DXP_CALL, .arg = DXP_CALL_FENCE_POLL, .ticks = start}, end, 0, fence, value};
    run_clear(&poll->run);
    if (!recorder_is_render_thread())
        write_held(poll);
}

static uint32_t run_find(const struct poll_run *run, uint64_t fence)
{
    uint32_t index = 0;

    while (index < run->fence_count && run->watched[index].fence != fence)
        index++;
    return index;
}

bool poll_look(struct poll *poll, uint64_t fence, uint64_t value, uint64_t start, uint64_t end)
{
    struct poll_run *run = &poll->run;
    uint32_t index = run_find(run, fence);
    bool goes_on = run_continues(run, start) && index < POLL_FENCE_LIMIT;
    bool changed = goes_on && index < run->fence_count && run->watched[index].value != value;
    bool spun =
        changed && (run_is_spin(run) || (run->sleeps && run->sleep_ms <= SHORT_SLEEP_MS) || run->looks >= SPIN_LOOKS);

    if (spun)
        end_spin(poll, fence, value, end);
    else if (changed || !goes_on)
        poll_finish(poll);

    if (!run->looks++)
        run->start = spun ? end : start;
    index = run_find(run, fence);
    run->fence_count += index == run->fence_count;
    run->watched[index].fence = fence;
    run->watched[index].value = value;
    run->last = run->last_look = end;
    if (run_is_long(run) && run_is_spin(run))
        open_wait_poll(run->start, run->watched[0].fence, run->watched[0].value + 1);
    return spun;
}

bool poll_sleep(struct poll *poll, uint32_t milliseconds, uint64_t start, uint64_t end)
{
    struct poll_run *run = &poll->run;

    if (!run_continues(run, start) || run->last != run->last_look) {
        poll_finish(poll);
        return false;
    }
    if (!run->sleeps++)
        run->sleep_start = start;
    run->last = run->sleep_end = end;
    run->sleep_ms = milliseconds;
    return true;
}
