/* --truth FILE: what an example knows of its own run, for `dxparity doctor --self-test` to hold a recording against.
 * docs/dev/examples.md lists the keys. It is a file because Proton may drop a program's output. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum truth_count {
    COUNT_DRAWS,
    COUNT_DISPATCHES,
    COUNT_BARRIERS,
    COUNT_DESCRIPTORS,
    COUNT_LISTS,
    COUNT_PASSES,
    COUNT_QUEUE_SIGNALS,
    COUNT_QUEUE_WAITS,
    COUNT_PRESENTS,
    COUNT_MARKERS,
    COUNT_KINDS,
};

/* Exits if it cannot. From here on a crash is written down, and ends the program without a dialog. */
void truth_open(const char *path);
bool truth_is_open(void);

/* One line, which is in the file when this returns. Like all below, it writes nothing without truth_open(). */
void truth_write(const char *format, ...) __attribute__((format(__MINGW_PRINTF_FORMAT, 1, 2)));

/* Any thread may call it. */
void truth_count(enum truth_count kind);

/* QueryPerformanceCounter, in nanoseconds. */
uint64_t truth_now(void);

/* Writes the counts, and that the program got to its end. */
void truth_finish(void);
