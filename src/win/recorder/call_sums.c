#include "win/recorder/call_sums.h"

#include <string.h>
#include <windows.h>

#define SLOW_US 50

/* A reader can place quick calls no better than their record's period, so a record holds only so much. */
#define TOTAL_US 100
#define PERIOD_US 2000

static _Atomic(struct call_sums *) all_sums;

void call_sums_register(struct call_sums *sums)
{
    sums->next = atomic_load(&all_sums);
    while (!atomic_compare_exchange_weak(&all_sums, &sums->next, sums))
        continue;
}

static void write_sums(const struct call_sums *sums)
{
    struct dxp_quick_calls record = {{DXP_QUICK_CALLS, .arg = sums->tid, .ticks = sums->end}, sums->start};
    struct dxp_call_sum used[DXP_METHODS];
    size_t count = 0;

    if (!record.start || sums->session != recorder_session())
        return;
    for (size_t method = 0; method < DXP_METHODS; method++) {
        if (sums->methods[method].calls)
            used[count++] = sums->methods[method];
    }
    recorder_write(&record.head, sizeof(record), used, count * sizeof(*used));
}

static void flush(struct call_sums *sums)
{
    write_sums(sums);
    sums->start = sums->total = 0;
    memset(sums->methods, 0, sizeof(sums->methods));
}

void call_sums_add(struct call_sums *sums, enum dxp_method method, uint64_t start, uint64_t end)
{
    uint64_t ticks_per_us = ticks_from_us(1);
    struct dxp_call_sum *sum = &sums->methods[method];

    if (end < start)
        return;
    if (end - start >= SLOW_US * ticks_per_us) {
        struct dxp_slow_call record = {{DXP_SLOW_CALL, .arg = method, .ticks = start}, end};

        recorder_write(&record.head, sizeof(record), NULL, 0);
        return;
    }
    if (sums->start && (sums->session != recorder_session() || end - sums->start > PERIOD_US * ticks_per_us))
        flush(sums);
    if (!sums->start) {
        sums->session = recorder_session();
        sums->tid = GetCurrentThreadId();
        sums->start = start;
    }
    sum->method = method;
    sum->calls++;
    sum->ticks += end - start;
    sums->total += end - start;
    sums->end = end;
    if (sums->total >= TOTAL_US * ticks_per_us || sum->calls == UINT16_MAX)
        flush(sums);
}

void call_sums_finish(void)
{
    static uint32_t finished_session;

    if (finished_session == recorder_session())
        return;
    finished_session = recorder_session();
    for (const struct call_sums *sums = atomic_load(&all_sums); sums; sums = sums->next)
        write_sums(sums);
}
