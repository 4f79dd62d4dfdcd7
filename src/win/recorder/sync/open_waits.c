#include "win/recorder/sync/open_waits.h"

#include "win/recorder/recorder.h"

#include <windows.h>

#define WAIT_LIMIT 256
#define LEAST_AGE_US 1000000
#define REPEAT_US 500000
#define POLL_GAP_US 1000000

struct open_wait {
    _Alignas(64) _Atomic uint32_t tid; /* 0 while it is free */
    uint32_t kind;
    _Atomic uint64_t start;     /* 0 while the rest is not set */
    _Atomic uint64_t polled_at; /* 0 for a thread that is blocked */
    uint64_t fence, value;
};

static struct open_wait waits[WAIT_LIMIT];
static struct dxp_open_wait written[WAIT_LIMIT]; /* the recorder's thread's: what it last said of each, if anything */

static struct open_wait *claim(void)
{
    uint32_t tid = GetCurrentThreadId();

    for (uint32_t i = 0; i < WAIT_LIMIT; i++) {
        struct open_wait *wait = &waits[(tid / 4 + i) % WAIT_LIMIT];
        uint32_t holder = 0;

        if (atomic_compare_exchange_strong(&wait->tid, &holder, tid))
            return wait;
    }
    return NULL;
}

struct open_wait *open_wait_begin(enum dxp_wait_kind kind, uint64_t start, uint64_t fence, uint64_t value)
{
    struct open_wait *wait = claim();

    if (wait) {
        wait->kind = kind;
        wait->fence = fence;
        wait->value = value;
        atomic_store_explicit(&wait->start, start, memory_order_release);
    }
    return wait;
}

void open_wait_end(struct open_wait *wait)
{
    if (wait) {
        atomic_store_explicit(&wait->start, 0, memory_order_release);
        atomic_store_explicit(&wait->polled_at, 0, memory_order_release);
        atomic_store_explicit(&wait->tid, 0, memory_order_release);
    }
}

static struct open_wait *find_poll(void)
{
    uint32_t tid = GetCurrentThreadId();

    for (uint32_t i = 0; i < WAIT_LIMIT; i++) {
        struct open_wait *wait = &waits[(tid / 4 + i) % WAIT_LIMIT];

        if (wait->tid == tid && wait->polled_at)
            return wait;
    }
    return NULL;
}

void open_wait_poll(uint64_t start, uint64_t fence, uint64_t value)
{
    struct open_wait *wait = find_poll();

    if (!wait || wait->start != start) {
        open_wait_end(wait);
        wait = open_wait_begin(DXP_WAIT_FENCE, start, fence, value);
    }
    if (wait)
        wait->polled_at = recorder_ticks();
}

void open_wait_stop_polling(void)
{
    open_wait_end(find_poll());
}

/* Its kind is 0 unless it is open, and long. */
static struct dxp_open_wait read_wait(const struct open_wait *wait, uint64_t now)
{
    uint64_t start = wait->start, polled_at = wait->polled_at;
    struct dxp_open_wait record = {
        {DXP_OPEN_WAIT, .arg = wait->kind, .ticks = now}, start, wait->fence, wait->value, wait->tid};
    bool is_open = start && start == wait->start && (!polled_at || polled_at + ticks_from_us(POLL_GAP_US) > now);

    if (!is_open || start + ticks_from_us(LEAST_AGE_US) > now)
        record.head.arg = 0;
    return record;
}

static void survey(uint64_t repeat_ticks)
{
    uint64_t now = recorder_ticks();

    for (size_t i = 0; recorder_session() && i < WAIT_LIMIT; i++) {
        struct dxp_open_wait record = read_wait(&waits[i], now), *earlier = &written[i];

        if (earlier->head.arg && (!record.head.arg || record.start != earlier->start)) {
            earlier->head = (struct dxp_head){DXP_OPEN_WAIT, .ticks = now - 1};
            recorder_write(&earlier->head, sizeof(*earlier), NULL, 0);
        }
        if (record.head.arg && (!earlier->head.arg || now - earlier->head.ticks >= repeat_ticks)) {
            *earlier = record;
            recorder_write(&earlier->head, sizeof(*earlier), NULL, 0);
        }
    }
}

static void tick(void)
{
    survey(ticks_from_us(REPEAT_US));
}

static void stopping(bool exiting)
{
    (void)exiting;
    survey(0);
}

void open_waits_start(void)
{
    static struct recorder_client client = {.tick = tick, .stopping = stopping};

    recorder_add_client(&client);
}
