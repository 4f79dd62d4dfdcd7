#include "render/diff/sentences.h"

#include "base/text.h"

#include <math.h>

#define NEARLY_FULL 0.95

/* The innermost so many. Thousands of rows may repeat them. */
#define PARENTS_NAMED 16

const char *outcome_name(enum outcome verdict)
{
    static const char *const names[] = {
        [OUTCOME_SAME] = "same", [OUTCOME_SLOWER] = "slower", [OUTCOME_FASTER] = "faster"};

    return names[verdict];
}

void comparison_describe_verdict(const struct comparison *comparison, struct buffer *out)
{
    const struct figure *time = &comparison->measured;
    const struct estimate *percent = &comparison->percent;

    if (time->verdict != OUTCOME_SAME)
        buffer_format(out, "B is %s: ", outcome_name(time->verdict));
    else
        buffer_add_text(out, comparison->is_conclusive ? "A and B are the same: "
                                                       : "A and B are the same as far as this noise lets one tell: ");
    buffer_format(out, "%s %.2f ms against A's %.2f, which is %+.1f%% (95%% interval: %+.1f%% to %+.1f%%).",
                  comparison->measure == MEASURE_BUSY ? "a frame's busy time is" : "a frame takes",
                  time->b.value / NS_PER_MS, time->a.value / NS_PER_MS, percent->value, percent->low, percent->high);
    if (time->verdict == OUTCOME_SAME && estimate_is_clear(time->delta))
        buffer_format(out, " That is under the threshold of %g%%.", comparison->options.threshold);
    if (!comparison->is_conclusive)
        buffer_add_text(out, " More or longer runs would tell more.");
    if (comparison->hitches.verdict != OUTCOME_SAME)
        buffer_format(out, " B has %s hitches.", comparison->hitches.verdict == OUTCOME_SLOWER ? "more" : "fewer");
    if (comparison->p99.verdict != OUTCOME_SAME && comparison->p99.verdict != time->verdict)
        buffer_format(out, " Its 99th percentile is %s.",
                      comparison->p99.verdict == OUTCOME_SLOWER ? "worse" : "better");
}

void comparison_describe_method(const struct comparison *comparison, struct buffer *out)
{
    if (comparison->is_paired) {
        buffer_format(out, "Paired frame by frame: %s frames",
                      text_count(comparison->sides[0].runs.items->kept.count).text);
        if (comparison->paired_submissions)
            buffer_format(out, " and their %s submissions", text_count(comparison->paired_submissions).text);
        buffer_add_text(out, ".");
    } else {
        buffer_add_text(out, "Compared by distribution: the frames are not paired.");
    }
    if (comparison->measure == MEASURE_FRAME)
        return;
    if (comparison->is_replay)
        buffer_add_text(
            out, " In a replay the verdict is on busy time: the longer of a frame's GPU work and its Direct3D calls. "
                 "The replayer's file reading and its forced waits are left out.");
    else
        buffer_format(out, " %she verdict is on busy time: the longer of a frame's GPU work and its CPU work.",
                      comparison->options.busy == TRISTATE_YES ? "T" : "Under a frame cap t");
}

void comparison_describe_common(const struct comparison *comparison, struct buffer *out)
{
    const struct estimate *factor = &comparison->common_factor;
    size_t named = 0;

    if (isnan(factor->value))
        return;
    buffer_format(
        out,
        "Nearly all passes are %s, typically by a factor of %.2f (%.2f to %.2f). That points to what they share, "
        "such as clocks, power, memory or resolution.",
        factor->value > 1 ? "slower" : "faster", factor->value, factor->low, factor->high);
    ARRAY_EACH (row, &comparison->rows) {
        if (row->stands_out && row_matters(comparison, row) && named < 5)
            buffer_format(out, "%s%s (%+.2f ms)", named++ ? ", " : " These stand out from it: ",
                          causes_text(&comparison->causes, causes_get(&comparison->causes, row->cause)->name),
                          row->excess.value / NS_PER_MS);
    }
    buffer_add_text(out, named ? "." : " No pass stands out.");
}

static double memory_use(const struct run *run)
{
    return run->peak_budget > 0 ? run->peak_memory / run->peak_budget : 0;
}

void comparison_describe_memory(const struct comparison *comparison, struct buffer *out)
{
    size_t before = out->count;

    for (size_t side = 0; side < SIDES; side++) {
        const struct run *worst = comparison->sides[side].runs.items;
        ARRAY_EACH (run, &comparison->sides[side].runs)
            worst = memory_use(run) > memory_use(worst) ? run : worst;
        if (memory_use(worst) < NEARLY_FULL)
            continue;
        buffer_format(out, "%s%c is under memory pressure: it uses %s of video memory, with a budget of %s",
                      out->count > before ? " " : "", (int)('A' + side),
                      text_bytes(time_from_double(worst->peak_memory)).text,
                      text_bytes(time_from_double(worst->peak_budget)).text);
        if (worst->over_budget)
            buffer_format(out, ", and is over it for %.1f s", time_ms(worst->over_budget) / 1000);
        buffer_add_text(out, ".");
    }
    if (out->count > before)
        buffer_add_text(out, " A driver then moves resources to slower memory, which slows whichever passes use them.");
}

void side_describe(const struct side *side, struct buffer *out)
{
    const struct run *run = side->runs.items;
    size_t kept = 0, left_out = 0;

    ARRAY_EACH (each, &side->runs) {
        kept += each->kept.count;
        left_out += each->kept.items[0];
    }
    if (side->runs.count > 1)
        buffer_format(out, "%zu runs of ", side->runs.count);
    buffer_add_text(out, *run->process ? run->process : "an unnamed process");
    if (side->runs.count == 1 && run->pid)
        buffer_format(out, " (pid %" PRIu64 ")", run->pid);
    if (run->presenters > 1)
        buffer_format(out, ", of %zu processes that present", run->presenters);
    if (run->swap_chain)
        buffer_format(out, ", swap chain %u of %u", run->swap_chain, run->swap_chains);
    else
        buffer_format(out, ", all %u swap chains", run->swap_chains);
    buffer_format(out, ", %s frames", text_count(kept).text);
    if (side->runs.count == 1)
        buffer_format(out, " from %.3f s to %.3f s",
                      time_ms(run->frames.items[run->kept.items[0]].time.start - run->origin) / 1000,
                      time_ms(run->frames.items[*array_last(&run->kept)].time.end - run->origin) / 1000);
    if (left_out)
        buffer_format(out, ", after %s of warm-up", text_count(left_out).text);
}

void cause_describe_parents(const struct causes *causes, uint32_t id, struct buffer *out)
{
    uint32_t parents[PARENTS_NAMED];
    size_t count = 0;

    while ((id = causes_get(causes, id)->parent) && count < PARENTS_NAMED)
        parents[count++] = id;
    buffer_add_text(out, id ? "... / " : "");
    while (count--)
        buffer_format(out, "%.200s%s", causes_text(causes, causes_get(causes, parents[count])->name),
                      count ? " / " : "");
}
