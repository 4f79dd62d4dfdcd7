/* The trace's times against the program's. Every check rests on an order of events that must hold, such as that work
 * ends before its fence is seen, and none on how long anything takes. So a fast GPU, vsync or a busy machine changes
 * only how sharp a check is. */
#include "jobs/self_test/checks.h"

#include <math.h>
#include <string.h>

#define CPU_TOLERANCE (100 * NS_PER_US) /* for converting the recorder's counter to QueryPerformanceCounter */
#define RATE_TOLERANCE 0.01
#define RATE_RANGE_LIMIT 0.2              /* a wider range of possible rates shows nothing */
#define CLOCK_ERROR_LIMIT (5 * NS_PER_MS) /* a wider stated error would excuse anything */

/* The importer takes a GPU's rate from calibrations that are this far apart, so their error bends each length. */
#define CALIBRATION_SPACING (250 * NS_PER_MS)
#define PASS_TOLERANCE 0.02
#define TIMESTAMP_STEP NS_PER_US /* the coarsest that is expected of a GPU */

static bool require_same_clock(const struct evidence *evidence)
{
    if (evidence->timeline->clock != CLOCK_KIND_QPC)
        evidence_find(evidence, SELF_OTHER_CLOCK);
    return evidence->timeline->clock == CLOCK_KIND_QPC;
}

static bool is_own(const struct evidence *evidence, const struct span *span, enum span_kind kind)
{
    return span->kind == kind && span->process == evidence->process;
}

/* Of two frames, the GPU's time from the first's start to the second's end lies inside the CPU's, and the GPU's time
 * between them covers the CPU's. CountersAndQueries.md of DirectX-Specs lets the clock stop while the GPU is idle,
 * which the recorder does not allow for. */
void self_check_gpu_frequency(const struct evidence *evidence)
{
    const struct truth *truth = evidence->truth;
    size_t frames = min_u64(truth_count(truth, "in_flight"), truth_count(truth, "gpu_time"));
    double least = 0, most = INFINITY;

    if (frames < 2) {
        evidence_find(evidence, SELF_NO_TRUTH, field_text("timestamps"));
        return;
    }
    for (size_t i = 0; i < frames; i++) {
        struct interval cpu = truth_interval(truth_nth(truth, "in_flight", i), 0);
        struct interval gpu = truth_interval(truth_nth(truth, "gpu_time", i), 0);

        for (size_t j = i + 1; j < frames; j++) {
            struct interval later_cpu = truth_interval(truth_nth(truth, "in_flight", j), 0);
            struct interval later_gpu = truth_interval(truth_nth(truth, "gpu_time", j), 0);

            if (later_cpu.start <= cpu.end)
                continue;
            least = fmax(least, (double)(later_gpu.end - gpu.start) / (double)(later_cpu.end - cpu.start));
            most = fmin(most, (double)(later_gpu.start - gpu.end) / (double)(later_cpu.start - cpu.end));
        }
    }
    if (least > 1 + RATE_TOLERANCE)
        evidence_find(evidence, SELF_RATE_FAST, field_number(least, 3));
    else if (most < 1 - RATE_TOLERANCE)
        evidence_find(evidence, SELF_RATE_SLOW, field_number(most, 3));
    else
        evidence_find(evidence, most - least > RATE_RANGE_LIMIT ? SELF_RATE_UNCLEAR : SELF_RATE_FITS,
                      field_number(least, 3), field_number(most, 3));
}

void self_check_cpu_clock(const struct evidence *evidence)
{
    size_t made = truth_count(evidence->truth, "present"), seen = 0;
    int64_t outside = 0;

    if (!require_same_clock(evidence))
        return;
    /* One thread's spans are in order of time. */
    ARRAY_EACH (span, &evidence->timeline->spans) {
        if (!is_own(evidence, span, SPAN_PRESENT) || seen++ >= made)
            continue;
        struct interval around = truth_interval(truth_nth(evidence->truth, "present", seen - 1), 0);
        outside = time_max(outside, time_max(around.start - span->start, span->end - around.end));
    }
    if (seen != made)
        evidence_find(evidence, SELF_PRESENTS_UNPAIRED, field_count(seen), field_count(made));
    else if (outside > CPU_TOLERANCE)
        evidence_find(evidence, SELF_CPU_CLOCK_OFF, field_ms(outside));
    else
        evidence_find(evidence, SELF_CPU_CLOCK_FITS, field_count(seen), field_number(time_ms(CPU_TOLERANCE), 1));
}

/* From the first start to the last end of the work that was submitted in a frame. False if there is none. */
static bool find_frame_work(const struct evidence *evidence, size_t frame, struct interval *work)
{
    const struct truth_line *last = frame ? truth_nth(evidence->truth, "present", frame - 1) : NULL;
    const struct truth_line *own = truth_nth(evidence->truth, "present", frame);
    int64_t from = last ? truth_interval(last, 0).end : 0, to = own ? truth_interval(own, 0).start : 0;

    *work = (struct interval){TIME_LIMIT, -TIME_LIMIT};
    ARRAY_EACH (span, &evidence->timeline->spans) {
        if (!is_own(evidence, span, SPAN_WORK) || !span->origin)
            continue;
        int64_t submitted = timeline_span(evidence->timeline, span->origin)->start;
        if (submitted >= from && submitted < to)
            *work = (struct interval){time_min(work->start, span->start), time_max(work->end, span->end)};
    }
    return work->start <= work->end;
}

void self_check_gpu_clock(const struct evidence *evidence)
{
    size_t frames = truth_count(evidence->truth, "in_flight"), missing = 0;
    int64_t stated = evidence->timeline->clock_error;
    int64_t early = -TIME_LIMIT, late = -TIME_LIMIT; /* the most by which work lies outside its frame's flight */

    if (!require_same_clock(evidence))
        return;
    for (size_t i = 0; i < frames; i++) {
        struct interval flight = truth_interval(truth_nth(evidence->truth, "in_flight", i), 0), work;

        if (find_frame_work(evidence, i, &work)) {
            early = time_max(early, flight.start - work.start);
            late = time_max(late, work.end - flight.end);
        } else {
            missing++;
        }
    }
    if (!frames)
        evidence_find(evidence, SELF_NO_TRUTH, field_text("frames in flight"));
    else if (early > stated + CPU_TOLERANCE)
        evidence_find(evidence, SELF_GPU_CLOCK_EARLY, field_ms(early), field_ms(stated));
    else if (late > stated + CPU_TOLERANCE)
        evidence_find(evidence, SELF_GPU_CLOCK_LATE, field_ms(late), field_ms(stated));
    else if (missing)
        evidence_find(evidence, SELF_WORK_MISSING, field_count(missing), field_count(frames));
    else if (stated > CLOCK_ERROR_LIMIT)
        evidence_find(evidence, SELF_GPU_CLOCK_LOOSE, field_ms(stated));
    else
        evidence_find(evidence, SELF_GPU_CLOCK_FITS, field_ms(late), field_ms(-early), field_ms(stated));
}

/* An ETL also has the work of Present, and ends work when the kernel hears of it. So overlap is all that must hold. */
void self_check_gpu_work(const struct evidence *evidence)
{
    size_t frames = truth_count(evidence->truth, "in_flight"), missing = 0;

    if (!require_same_clock(evidence))
        return;
    for (size_t i = 0; i < frames; i++) {
        struct interval flight = truth_interval(truth_nth(evidence->truth, "in_flight", i), 0);
        bool has_work = false;

        ARRAY_EACH (span, &evidence->timeline->spans)
            has_work |= is_own(evidence, span, SPAN_WORK) && span->start <= flight.end && span->end >= flight.start;
        missing += !has_work;
    }
    if (!frames)
        evidence_find(evidence, SELF_NO_TRUTH, field_text("frames in flight"));
    else if (missing)
        evidence_find(evidence, SELF_WORK_MISSING, field_count(missing), field_count(frames));
    else
        evidence_find(evidence, SELF_WORK_IN_FRAMES, field_count(frames));
}

static int64_t time_of_pass(const struct evidence *evidence, const char *name)
{
    int64_t total = 0;

    ARRAY_EACH (span, &evidence->timeline->spans) {
        if (is_own(evidence, span, SPAN_PASS) && !strcmp(timeline_text(evidence->timeline, span->name), name))
            total = time_sum(total, (int64_t)span->value);
    }
    return total;
}

static int64_t time_in_flight(const struct truth *truth)
{
    int64_t total = 0;

    for (size_t i = 0; i < truth_count(truth, "in_flight"); i++)
        total = time_sum(total, interval_length(truth_interval(truth_nth(truth, "in_flight", i), 0)));
    return total;
}

/* The program has a timestamp on each side of each of the recorder's, so it knows the least and the most of a pass. A
 * pass that opens a list has no most but its frames' whole flight. */
void self_check_pass_times(const struct evidence *evidence)
{
    double share = PASS_TOLERANCE + 2 * (double)evidence->timeline->clock_error / CALIBRATION_SPACING;
    int64_t steps = TIMESTAMP_STEP * (int64_t)truth_count(evidence->truth, "present"), longest = 0;
    size_t passes = 0;

    ARRAY_EACH (line, &evidence->truth->lines) {
        const char *name = truth_subject(line, "pass.");

        if (!name)
            continue;
        struct interval range = truth_interval(line, 0);
        int64_t total = time_of_pass(evidence, name);
        if (!range.end)
            range.end = time_in_flight(evidence->truth);
        if ((double)(total + steps) < (double)range.start * (1 - share) ||
            (double)(total - steps) > (double)range.end * (1 + share)) {
            evidence_find(evidence, SELF_PASS_OFF, field_text(name), field_ms(total), field_ms(range.start),
                          field_ms(range.end));
            return;
        }
        longest = time_max(longest, range.start);
        passes++;
    }
    if (longest <= steps)
        evidence_find(evidence, SELF_PASSES_UNTIMED);
    else if (evidence->timeline->clock_error > CLOCK_ERROR_LIMIT)
        evidence_find(evidence, SELF_GPU_CLOCK_LOOSE, field_ms(evidence->timeline->clock_error));
    else
        evidence_find(evidence, SELF_PASSES_FIT, field_count(passes));
}
