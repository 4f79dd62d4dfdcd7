#include "compare/memory.h"

#include "base/name_numbers.h"
#include "compare/comparison.h"

#include <math.h>

/* Two figures differ by this share of the larger, and by at least so much. */
#define LEAST_SHARE 0.05
#define LEAST_RATE_SHARE 0.25
#define LEAST_BYTES ((double)MIB)
#define LEAST_LENGTH_SHARE 0.1

/* One figure over a side's runs. */
struct spread {
    double sum, least, most;
    size_t count;
};

struct tally_of_holder {
    struct spread bytes[SIDES], rate[SIDES];
};

static double rate_of(struct growth growth)
{
    return growth.kind == GROWTH_UNKNOWN ? NAN : growth.rate;
}

void run_memory_measure(struct run_memory *memory, const struct timeline *timeline,
                        const struct process_summary *summary)
{
    const struct memory_summary *found = &summary->memory;
    struct interval time = summary->frames.count
                               ? (struct interval){summary->frames.items->end, array_last(&summary->frames)->end}
                               : (struct interval){0};

    *memory = (struct run_memory){
        .figures =
            {
                [MEMORY_PEAK] = found->peak,
                [MEMORY_GROWTH] = rate_of(found->growth),
                [MEMORY_FAILED_CREATIONS] = found->has_heaps ? (double)found->failed[FAILURE_OF_DIRECT3D] : NAN,
                [MEMORY_VULKAN_PEAK] = found->vulkan_peak,
                [MEMORY_VULKAN_GROWTH] = rate_of(found->vulkan_growth),
                [MEMORY_FALLEN_BACK] = found->fallen_back,
                [MEMORY_FAILED_ALLOCATIONS] = found->has_vulkan ? (double)found->failed[FAILURE_OF_VULKAN] : NAN,
            },
        .seconds = time_ms(interval_length(time)) / 1000,
        .has_lost_holders = timeline_process(timeline, summary->process)->memory.has_lost_holders,
    };
    ARRAY_EACH (share, &found->holders)
        array_add(&memory->holders, (struct run_holder){.name = xstrdup(timeline_text(timeline, share->holder->name)),
                                                        .key = xstrdup(timeline_text(timeline, share->holder->key)),
                                                        .is_heap = share->holder->is_heap,
                                                        .is_named = share->holder->is_named,
                                                        .bytes = (double)share->bytes,
                                                        .most_bytes = (double)share->most_bytes,
                                                        .rate = share->growth.rate});
}

void run_memory_free(struct run_memory *memory)
{
    ARRAY_EACH (holder, &memory->holders) {
        free(holder->name);
        free(holder->key);
    }
    array_free(&memory->holders);
}

static void spread_add(struct spread *spread, double value)
{
    spread->least = spread->count ? fmin(spread->least, value) : value;
    spread->most = spread->count ? fmax(spread->most, value) : value;
    spread->sum += value;
    spread->count++;
}

/* A run that is not in a spread counts as 0. */
static struct memory_change judge(const struct comparison *comparison, struct spread spreads[SIDES], double share,
                                  double least)
{
    struct memory_change change;

    for (size_t side = 0; side < SIDES; side++) {
        if (spreads[side].count < comparison->sides[side].runs.count)
            spread_add(&spreads[side], 0);
        change.sides[side] = spreads[side].sum / (double)comparison->sides[side].runs.count;
    }
    double difference = change.sides[1] - change.sides[0];
    if (isnan(difference))
        change.verdict = MEMORY_CANNOT_TELL;
    else if (fabs(difference) <= fmax(least, share * fmax(change.sides[0], change.sides[1])))
        change.verdict = MEMORY_SAME;
    else if (spreads[1].least > spreads[0].most)
        change.verdict = MEMORY_MORE;
    else
        change.verdict = spreads[1].most < spreads[0].least ? MEMORY_LESS : MEMORY_UNCLEAR;
    return change;
}

static void compare_figure(struct comparison *comparison, enum memory_figure figure)
{
    bool is_rate = figure == MEMORY_GROWTH || figure == MEMORY_VULKAN_GROWTH;
    bool is_count = figure == MEMORY_FAILED_CREATIONS || figure == MEMORY_FAILED_ALLOCATIONS;
    struct spread spreads[SIDES] = {0};

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            spread_add(&spreads[side], run->memory.figures[figure]);
            comparison->memory.is_known |= !isnan(run->memory.figures[figure]);
        }
    }
    comparison->memory.figures[figure] =
        judge(comparison, spreads, is_rate ? LEAST_RATE_SHARE : LEAST_SHARE, is_rate || is_count ? 0 : LEAST_BYTES);
}

/* Unnamed ones of one key may cover other sizes in each run, and the key covers them all. */
static void widen_name(struct holder_change *change, const struct run_holder *holder)
{
    if (!strcmp(change->name, holder->name))
        return;
    char *common = holder->is_named ? xcalloc(strlen(change->name) + 1, 1) : xstrdup(holder->key);
    if (holder->is_named)
        name_generalise(change->name, holder->name, common);
    free(change->name);
    change->name = common;
}

static double size_of_change(const struct holder_change *change)
{
    return fabs(change->bytes.sides[1] - change->bytes.sides[0]);
}

static int compare_changes(const void *left, const void *right)
{
    const struct holder_change *a = left, *b = right;
    double larger = size_of_change(b) - size_of_change(a);

    larger = larger ? larger : b->bytes.sides[1] - a->bytes.sides[1];
    return (larger > 0) - (larger < 0);
}

static void compare_holders(struct comparison *comparison)
{
    struct memory_comparison *memory = &comparison->memory;
    ARRAY(struct tally_of_holder) tallies = {0};
    struct intern keys = {0};

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            memory->has_lost_holders |= run->memory.has_lost_holders;
            ARRAY_EACH (holder, &run->memory.holders) {
                char *key = xformat("%d%d%s", holder->is_heap, holder->is_named, holder->key);
                size_t at = intern_add(&keys, key, strlen(key)) - 1;

                free(key);
                if (at >= tallies.count) {
                    array_add(&tallies, (struct tally_of_holder){0});
                    array_add(&memory->holders, (struct holder_change){holder, xstrdup(holder->name)});
                }
                widen_name(&memory->holders.items[at], holder);
                spread_add(&tallies.items[at].bytes[side], holder->bytes);
                spread_add(&tallies.items[at].rate[side], holder->rate);

                /* What streams is at any of its levels when the total peaks. */
                tallies.items[at].bytes[side].most = fmax(tallies.items[at].bytes[side].most, holder->most_bytes);
            }
        }
    }
    for (size_t i = 0; i < tallies.count; i++) {
        for (size_t side = 0; side < SIDES; side++)
            tallies.items[i].rate[side].sum += isnan(memory->figures[MEMORY_GROWTH].sides[side]) ? NAN : 0;
        memory->holders.items[i].bytes = judge(comparison, tallies.items[i].bytes, LEAST_SHARE, LEAST_BYTES);
        memory->holders.items[i].rate = judge(comparison, tallies.items[i].rate, LEAST_RATE_SHARE, 0);
    }
    array_sort(&memory->holders, compare_changes);
    array_free(&tallies);
    intern_free(&keys);
}

void memory_compare(struct comparison *comparison)
{
    struct memory_comparison *memory = &comparison->memory;
    struct spread lengths[SIDES] = {0};
    bool grows = true;

    for (enum memory_figure figure = 0; figure < MEMORY_FIGURES; figure++)
        compare_figure(comparison, figure);
    if (memory->figures[MEMORY_PEAK].verdict != MEMORY_CANNOT_TELL)
        compare_holders(comparison);
    for (size_t side = 0; side < SIDES; side++) {
        grows &=
            memory->figures[MEMORY_GROWTH].sides[side] > 0 || memory->figures[MEMORY_VULKAN_GROWTH].sides[side] > 0;
        ARRAY_EACH (run, &comparison->sides[side].runs)
            spread_add(&lengths[side], run->memory.seconds);
    }
    memory->lengths_differ = grows && memory_differs(judge(comparison, lengths, LEAST_LENGTH_SHARE, 0));
}

void memory_comparison_free(struct memory_comparison *memory)
{
    ARRAY_EACH (change, &memory->holders)
        free(change->name);
    array_free(&memory->holders);
}
