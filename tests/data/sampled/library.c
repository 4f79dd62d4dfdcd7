/* Functions that take a tenth of a second or so, in this order in the file. MARK names one more export. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport) __attribute__((noipa))
#else
#define EXPORT __attribute__((noipa))
#endif

#define REPEAT(count) for (volatile int i = 0; i < (count); i++)

static char bytes[2][1 << 16];
static volatile size_t size = sizeof(bytes[0]);
static void *volatile block;
static volatile double number = 0.7;

EXPORT void heavy(void)
{
    REPEAT(100000000);
}

EXPORT void innocent(void)
{
}

__attribute__((noipa)) static void hidden(void)
{
    REPEAT(100000000);
}

EXPORT void via_hidden(void)
{
    hidden();
}

EXPORT void copies(void)
{
    REPEAT(50000)
    block = memcpy(bytes[0], bytes[1], size);
}

EXPORT void allocates(void)
{
    REPEAT(3000000)
    {
        block = malloc(size / 16);
        free(block);
    }
}

EXPORT void computes(void)
{
    REPEAT(5000000)
    number = pow(number, 0.9);
}

#ifndef _WIN32
EXPORT void spins(void)
{
    struct timespec now;

    REPEAT(3000000)
    clock_gettime(CLOCK_MONOTONIC, &now);
}

EXPORT void formats(void)
{
    REPEAT(1000000)
    snprintf(bytes[0], size, "%d %s", i, "text");
}
#endif

#ifdef MARK
EXPORT void MARK(void)
{
}
#endif
