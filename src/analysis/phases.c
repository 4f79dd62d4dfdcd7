/* Cuts a run where its frame time changes abruptly. A slow drift, or a hitch, stays within its phase. */
#include "analysis/analyser.h"

#include <math.h>

/* Frames are judged in blocks, each without its longest and its shortest. The count is even, for frames that alternate.
 * A phase begins where so many blocks in a row all lie apart from as many before them, by this factor. */
#define BLOCK 6
#define BLOCKS_A_SIDE 2
#define LEAST_CHANGE 1.12

/* Neighbouring blocks of one phase differ by chance. A change is this many times the usual difference. */
#define ABOVE_NOISE 4

/* A block is capped if its frames are this close to one another, and to a usual cap. */
#define CAPPED_WITHIN 0.012

/* A pause is one frame of two seconds, or several slow ones that take a second together. */
#define PAUSE (2 * NS_PER_S)
#define SLOW_STRETCH NS_PER_S
#define SLOW_STRETCH_FRAMES 3
#define SLOW_FRAME (50 * NS_PER_MS)
#define SLOW_FACTOR 4

/* The first frames are start-up for as long as each is this far from those that follow. */
#define START_FACTOR 1.5
#define START_FRAMES 10

struct block {
    double level; /* a logarithm */
    bool is_capped;
};

static int64_t length_at(const struct process_summary *summary, size_t index)
{
    return time_max(frame_length(summary->frames.items[index].frame), 1);
}

static double median_of(const struct process_summary *summary, size_t first, size_t end)
{
    const size_t most = 1000, step = (end - first) / most | 1;
    time_list times = {0};

    for (size_t i = first; i < end; i += step)
        array_add(&times, length_at(summary, i));
    double median = times_distribution(&times).median;
    array_free(&times);
    return median;
}

static struct block measure_block(const struct process_summary *summary, size_t first)
{
    double sum = 0, least = INFINITY, most = 0;

    for (size_t i = first; i < first + BLOCK; i++) {
        double length = (double)length_at(summary, i);
        sum += length;
        least = length < least ? length : least;
        most = length > most ? length : most;
    }
    double mean = fmax((sum - least - most) / (BLOCK - 2), 1);
    return (struct block){log(mean),
                          most - least < 2 * CAPPED_WITHIN * mean && usual_cap_near(mean, CAPPED_WITHIN / 2)};
}

static double least_jump(const struct block *blocks, size_t count)
{
    const double unit = 1e6;
    time_list steps = {0};

    for (size_t i = 1; i < count; i += count / 1000 + 1)
        array_add(&steps, (int64_t)(unit * fabs(blocks[i].level - blocks[i - 1].level)));
    double noise = times_distribution(&steps).median / unit;
    array_free(&steps);
    return fmax(log(LEAST_CHANGE), ABOVE_NOISE * noise);
}

/* How far the blocks after `at` lie apart from those before it. The block at `at` may hold frames of both. */
static double jump_at(const struct block *blocks, size_t count, size_t at)
{
    const size_t capped_blocks = 4;
    double up = INFINITY, down = INFINITY;
    bool changes_cap = at >= capped_blocks && at + capped_blocks < count;

    for (size_t before = 1; before <= BLOCKS_A_SIDE; before++) {
        for (size_t after = 1; after <= BLOCKS_A_SIDE; after++) {
            up = fmin(up, blocks[at + after].level - blocks[at - before].level);
            down = fmin(down, blocks[at - before].level - blocks[at + after].level);
        }
    }
    for (size_t i = 1; changes_cap && i <= capped_blocks; i++)
        changes_cap = blocks[at - i].is_capped == blocks[at - 1].is_capped &&
                      blocks[at + i].is_capped != blocks[at - 1].is_capped;

    /* A cap that begins or ends shows a smaller change too. */
    return fmax(up, down) * (changes_cap ? 4 : 1);
}

/* The frame near block `at` that best parts the level before from the one after. */
static size_t place_change(const struct process_summary *summary, size_t first, const struct block *blocks, size_t at)
{
    double before = blocks[at - BLOCKS_A_SIDE].level, after = blocks[at + BLOCKS_A_SIDE].level, score = 0, best = 0;
    size_t change = first + (at - 1) * BLOCK;

    for (size_t i = change; i < first + (at + 2) * BLOCK; i++) {
        double level = log((double)length_at(summary, i));
        score += fabs(level - before) < fabs(level - after) ? 1 : -1;
        if (score > best) {
            best = score;
            change = i + 1;
        }
    }
    return change;
}

static bool is_mostly_capped(const struct process_summary *summary, size_t first, size_t end, double level)
{
    size_t close = 0;

    if (!usual_cap_near(level, CAPPED_WITHIN / 2))
        return false;
    for (size_t i = first; i < end; i++)
        close += fabs((double)length_at(summary, i) - level) < CAPPED_WITHIN * level;
    return close * 10 >= (end - first) * 8;
}

static void add_phase(struct process_summary *summary, size_t first, size_t end, enum phase_kind kind)
{
    if (first >= end)
        return;
    struct phase phase = {.first = first, .count = end - first, .level = median_of(summary, first, end), .kind = kind};
    struct phase *last = summary->phases.count ? array_last(&summary->phases) : NULL;

    phase.time = (struct interval){summary->frames.items[first].frame->start, summary->frames.items[end - 1].end};
    phase.is_capped = is_mostly_capped(summary, first, end, phase.level);
    if (last && kind == PHASE_STEADY && last->kind == kind && last->is_capped == phase.is_capped &&
        fabs(log(phase.level / last->level)) < log(LEAST_CHANGE) / 2) {
        last->count += phase.count;
        last->time.end = phase.time.end;
    } else {
        array_add(&summary->phases, phase);
    }
}

static void add_steady_phases(struct process_summary *summary, size_t first, size_t end)
{
    size_t count = (end - first) / BLOCK, start = first;
    struct block *blocks = xcalloc(count, sizeof(*blocks));

    for (size_t i = 0; i < count; i++)
        blocks[i] = measure_block(summary, first + i * BLOCK);
    double least = least_jump(blocks, count);
    for (size_t at = BLOCKS_A_SIDE; at + BLOCKS_A_SIDE < count; at++) {
        double jump = jump_at(blocks, count, at);
        if (jump < least ||
            (at + 1 + BLOCKS_A_SIDE < count && jump_at(blocks, count, at + 1) > 1.5 * jump &&
             (blocks[at + 1].level > blocks[at - 1].level) == (blocks[at + 2].level > blocks[at].level)))
            continue;
        size_t change = place_change(summary, first, blocks, at);
        if (change < start + BLOCK)
            continue;
        add_phase(summary, start, change, PHASE_STEADY);
        start = change;
    }
    add_phase(summary, start, end, PHASE_STEADY);
    free(blocks);
}

static size_t count_start(const struct process_summary *summary)
{
    size_t count = summary->frames.count, most = min_u64(START_FRAMES, count / 5), start = 0;
    double level = most ? median_of(summary, 1, min_u64(count, 2 * START_FRAMES)) : 0;

    while (start < most && fabs(log((double)length_at(summary, start) / level)) > log(START_FACTOR))
        start++;
    return start;
}

/* How many frames from `first` on make a pause; 0 if they do not. `*slow` is how many are slow. */
static size_t count_pause(const struct process_summary *summary, size_t first, size_t *slow)
{
    double least = fmax(SLOW_FRAME, SLOW_FACTOR * summary->frame_time.median);
    int64_t total = 0;

    for (*slow = 0; first + *slow < summary->frames.count && (double)length_at(summary, first + *slow) > least; ++*slow)
        total = time_sum(total, length_at(summary, first + *slow));
    bool is_pause = total >= (*slow >= SLOW_STRETCH_FRAMES ? SLOW_STRETCH : PAUSE);

    /* A long stretch of slow frames is a phase like any other. */
    return is_pause && *slow < (size_t)2 * BLOCKS_A_SIDE * BLOCK ? *slow : 0;
}

void phases_find(struct process_summary *summary)
{
    size_t start = summary->sampled ? 0 : count_start(summary), slow;

    add_phase(summary, 0, start, PHASE_START);
    for (size_t i = start; i < summary->frames.count; i += max_u64(slow, 1)) {
        size_t pause = count_pause(summary, i, &slow);
        if (!pause)
            continue;
        add_steady_phases(summary, start, i);
        add_phase(summary, i, i + pause, PHASE_PAUSE);
        start = i + pause;
    }
    add_steady_phases(summary, start, summary->frames.count);
    summary->frames_from = summary->frames.count ? summary->frames.items->frame->start : -TIME_LIMIT;
}
