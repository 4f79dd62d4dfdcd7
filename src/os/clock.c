#include "os/clock.h"

#ifdef _WIN32
#include <windows.h>

uint64_t clock_now_ns(void)
{
    LARGE_INTEGER now, frequency;

    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return now.QuadPart / frequency.QuadPart * NS_PER_S +
           now.QuadPart % frequency.QuadPart * NS_PER_S / frequency.QuadPart;
}

void clock_sleep_ns(uint64_t ns)
{
    Sleep(div_up(ns, NS_PER_MS));
}
#else
#include <time.h>

uint64_t clock_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

void clock_sleep_ns(uint64_t ns)
{
    nanosleep(&(struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)}, NULL);
}
#endif
