#include "win/proxy/summary.h"

#include "win/hook/log.h"

#include <stdatomic.h>
#include <windows.h>

#define DELAY_MS 1000
#define TICKS_PER_MS 10000

static _Atomic uint64_t queries, padded_queries, bytes, heaps;
static atomic_bool active, timer_is_set;
static TP_TIMER *timer;

static void write_line(void)
{
    if (active) {
        log_line("summary: %" PRIu64 " size queries, %" PRIu64 " padded, %" PRIu64 " bytes added, %" PRIu64
                 " heaps realigned",
                 queries, padded_queries, bytes, heaps);
    }
}

/* Under a lock, so that a later line never has older counts. */
static void write_in_order(void)
{
    static SRWLOCK lock = SRWLOCK_INIT;

    AcquireSRWLockExclusive(&lock);
    write_line();
    ReleaseSRWLockExclusive(&lock);
}

static void CALLBACK timer_fired(TP_CALLBACK_INSTANCE *instance, void *context, TP_TIMER *fired)
{
    (void)instance, (void)context, (void)fired;
    timer_is_set = false;
    write_in_order();
}

/* A count is written at once when it has doubled, and otherwise after a delay, even if no further call comes. */
static void count_changed(uint64_t count)
{
    if (is_power_of_two(count)) {
        write_in_order();
    } else if (timer && !atomic_exchange(&timer_is_set, true)) {
        ULARGE_INTEGER relative = {.QuadPart = -(LONGLONG)DELAY_MS * TICKS_PER_MS};
        SetThreadpoolTimer(timer, &(FILETIME){relative.LowPart, relative.HighPart}, 0, 0);
    }
}

void summary_start(void)
{
    timer = CreateThreadpoolTimer(timer_fired, NULL, NULL);
    active = true;
    write_in_order();
}

void summary_count_query(bool padded, uint64_t bytes_added)
{
    uint64_t count = ++queries;

    padded_queries += padded;
    bytes += bytes_added;
    count_changed(count);
}

void summary_count_heap(void)
{
    count_changed(++heaps);
}

void summary_abandon(void)
{
    active = false;
}

/* Without the lock: the other threads are dead by now, and one may have held it. */
void summary_finish(void)
{
    write_line();
}
