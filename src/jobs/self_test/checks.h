/* The checks of a run that has finished. Each makes exactly one finding. */
#pragma once

#include "analysis/analysis.h"
#include "jobs/self_test/notes.h"
#include "jobs/self_test/truth.h"

struct evidence {
    const struct truth *truth;
    const struct truth *plain; /* of the same example without dxparity */

    /* Of a run that was recorded or traced. */
    const struct timeline *timeline;
    const struct analysis *analysis;
    uint32_t process;
    const char *provider; /* of the markers that the program counts. Runtimes and drivers have their own */
    bool is_etl;

    struct notes *finding;
};

/* Takes a kind of note and its fields. */
#define evidence_find(evidence, ...) notes_add((evidence)->finding, SELF_NOTE(__VA_ARGS__))

static inline struct field field_ms(int64_t ns)
{
    return field_number(time_ms(ns), 3);
}

/* The two times of a line that start at number `first`. */
static inline struct interval truth_interval(const struct truth_line *line, size_t first)
{
    return (struct interval){(int64_t)min_u64(line->numbers[first], TIME_LIMIT),
                             (int64_t)min_u64(line->numbers[first + 1], TIME_LIMIT)};
}

/* outputs.c */
void self_check_sizes(const struct evidence *evidence);
void self_check_reference_image(const struct evidence *evidence);
void self_check_same_images(const struct evidence *evidence);

/* counts.c */
void self_check_counts(const struct evidence *evidence);

/* clocks.c */
void self_check_gpu_frequency(const struct evidence *evidence);
void self_check_cpu_clock(const struct evidence *evidence);
void self_check_gpu_clock(const struct evidence *evidence);
void self_check_gpu_work(const struct evidence *evidence);
void self_check_pass_times(const struct evidence *evidence);

/* stalls.c */
void self_check_thread_stall(const struct evidence *evidence);
void self_check_queue_stall(const struct evidence *evidence);
void self_check_sleep_stall(const struct evidence *evidence);
