#include "win/recorder/clock.h"

#include <windows.h>

#define SAMPLE_TRIES 5
#define RATE_INTERVALS_PER_S 2000
#define UNIX_EPOCH_AS_FILETIME UINT64_C(116444736000000000)
#define NS_PER_FILETIME 100

static struct dxp_clock origin;
static _Atomic uint64_t ticks_per_second;

static uint64_t unix_ns(void)
{
    FILETIME now;

    GetSystemTimePreciseAsFileTime(&now);
    return (((uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) - UNIX_EPOCH_AS_FILETIME) * NS_PER_FILETIME;
}

struct dxp_clock clock_sample(void)
{
    struct dxp_clock clock = {.head.type = DXP_CLOCK};
    uint64_t narrowest = UINT64_MAX;
    LARGE_INTEGER counter, frequency;

    /* The quickest try is the one that no interrupt fell into. */
    for (int i = 0; i < SAMPLE_TRIES; i++) {
        uint64_t before = recorder_ticks();
        QueryPerformanceCounter(&counter);
        uint64_t width = recorder_ticks() - before, time_of_day = unix_ns();
        uint64_t whole = recorder_ticks() - before;

        if (whole <= narrowest) {
            narrowest = whole;
            clock.head.ticks = before + width / 2;
            clock.counter = counter.QuadPart;
            clock.unix_ns = time_of_day;
        }
    }
    QueryPerformanceFrequency(&frequency);
    clock.frequency = frequency.QuadPart;
    if (origin.frequency && clock.counter > origin.counter && clock.head.ticks > origin.head.ticks) {
        double seconds = (double)(clock.counter - origin.counter) / (double)clock.frequency;
        atomic_store(&ticks_per_second, (uint64_t)((double)(clock.head.ticks - origin.head.ticks) / seconds));
    }
    return clock;
}

struct dxp_clock clock_sample_after(const struct dxp_clock *earlier)
{
    struct dxp_clock clock;

    do
        clock = clock_sample();
    while (clock.counter - earlier->counter <= clock.frequency / RATE_INTERVALS_PER_S);
    return clock;
}

void clock_start(void)
{
    origin = clock_sample();
    clock_sample_after(&origin);
}

uint64_t recorder_ticks_per_second(void)
{
    return atomic_load_explicit(&ticks_per_second, memory_order_relaxed);
}
