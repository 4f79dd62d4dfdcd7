#include "render/diff/sentences.h"

#include "base/text.h"
#include "render/diff/pacing.h"
#include "render/diff/work.h"
#include "render/note.h"
#include "render/sentences.h"

#include <math.h>
#include <string.h>

#define NEARLY_FULL 0.95
#define CLEAR_ROWS_NAMED 3
#define WARNINGS_NAMED 12

/* The headline names a cause that has such a share of the difference. With more, others make up for it. */
#define LEAST_MAIN_SHARE 0.3
#define MOST_MAIN_SHARE 1.5

/* A row's effect needs a word where it is under such a share of its own change, and that is such a share of A's time.
 */
#define OVERLAPPED_SHARE 0.5
#define LEAST_OVERLAP 0.02

#define TITLE_LIMIT 200 /* bytes of a name in a sentence */

/* The innermost so many. Thousands of rows may repeat them. */
#define PARENTS_NAMED 16

const char *outcome_name(enum outcome verdict)
{
    static const char *const names[] = {[OUTCOME_UNCLEAR] = "unclear",
                                        [OUTCOME_SAME] = "same",
                                        [OUTCOME_SLOWER] = "slower",
                                        [OUTCOME_FASTER] = "faster"};

    return names[verdict];
}

const char *figure_outcome_name(enum figure_id id, enum outcome verdict)
{
    bool is_speed = id < FIGURE_VARIATION || id > FIGURE_DISPLAY_LATENCY;

    if (is_speed || !outcome_is_change(verdict))
        return outcome_name(verdict);
    return verdict == OUTCOME_SLOWER ? "worse" : "better";
}

static struct short_text difference_text(double ns)
{
    return text_fixed(fabs(ns) / NS_PER_MS, fabs(ns) < NS_PER_MS ? 2 : 1);
}

/* An inferred pass is known to its author by its pipeline's name, which dxp/pass_names.c puts into the detail. */
void cause_describe_label(const struct causes *causes, uint32_t id, struct buffer *out)
{
    static const char before[] = "; by \"";
    const struct cause *cause = causes_get(causes, id);
    const char *start = cause->inferred ? strstr(causes_text(causes, cause->detail), before) : NULL;
    const char *end = start ? strstr(start + strlen(before), "\" (") : NULL;

    if (end)
        buffer_add(out, start + strlen(before), min_u64(end - start - strlen(before), TITLE_LIMIT));
}

void cause_describe_title(const struct causes *causes, uint32_t id, int limit, struct buffer *out)
{
    size_t before = out->count;

    cause_describe_label(causes, id, out);
    buffer_format(out, "%s%.*s", out->count > before ? ": " : "", limit,
                  causes_text(causes, causes_get(causes, id)->name));
}

void row_describe_overlap(const struct comparison *comparison, const struct row *row, struct buffer *out)
{
    double change = row->own.delta.value, effect = row->effect.value;

    if (!(fabs(change) >= LEAST_OVERLAP * comparison->measured.a.value) || effect / change > OVERLAPPED_SHARE)
        return;
    buffer_format(out, "It takes %s ms %s in B, but ", difference_text(change).text, change > 0 ? "more" : "less");
    if (effect / change < -OVERLAPPED_SHARE / 10)
        buffer_format(out, "%s of it lies on the critical path, which alone counts.", change > 0 ? "less" : "more");
    else if (cause_where(&comparison->causes, row->cause) == WHERE_WAIT)
        buffer_add_text(out, "most of that is off the critical path: meanwhile other causes hold the frame up.");
    else
        buffer_add_text(out, "most of that runs beside other work, off the critical path.");
}

void row_describe_place(const struct comparison *comparison, const struct row *row, struct buffer *out)
{
    const struct causes *causes = &comparison->causes;
    uint32_t name = causes_get(causes, row->cause)->name;

    if (row->call)
        buffer_format(out, ", in %.200s", causes_text(causes, row->call));
    if (row->function || (row->module && row->module != name)) {
        buffer_add_text(out, ", mostly in ");
        if (row->module == name)
            buffer_format(out, "%.200s", causes_text(causes, row->function));
        else
            code_describe(causes_text(causes, row->module), causes_text(causes, row->function), out);
    }
    if (row->thread && row->thread != name)
        buffer_format(out, ", on %.200s", causes_text(causes, row->thread));
}

static void describe_main_row(const struct comparison *comparison, struct buffer *out)
{
    static const char *const places[OWNERS] = {[OWNER_UNKNOWN] = "in no known layer",
                                               [OWNER_GAME] = "in the game",
                                               [OWNER_RUNTIME] = "in the runtime",
                                               [OWNER_DRIVER] = "in the driver",
                                               [OWNER_SYSTEM] = "in the system",
                                               [OWNER_RECORDER] = "in the recorder",
                                               [OWNER_GPU] = "on the GPU",
                                               [OWNER_DISPLAY] = "in the display's pacing"};
    const struct row *row = comparison->rows.items;
    double share = comparison->rows.count ? row->effect.value / comparison->measured.delta.value : 0;

    if (share < LEAST_MAIN_SHARE || share > MOST_MAIN_SHARE || !row_is_clear(row))
        return;
    const struct cause *cause = causes_get(&comparison->causes, row->cause);
    buffer_format(out, " %s ms is %s: %s", difference_text(row->effect.value).text, places[cause->owner],
                  cause->kind == CAUSE_THREAD ? "thread " : "");
    cause_describe_title(&comparison->causes, row->cause, TITLE_LIMIT, out);
    row_describe_place(comparison, row, out);
    buffer_add_text(out, ".");
}

void comparison_describe_headline(const struct comparison *comparison, struct buffer *out)
{
    const struct figure *time = &comparison->measured;
    const struct estimate *percent = &comparison->percent;
    bool is_slower = comparison->verdict == OUTCOME_SLOWER;
    bool opens_with_pacing = !is_slower && (comparison->pacing_worse || comparison->pacing_better);

    work_describe_difference(comparison, out);
    buffer_add_text(out, comparison->work_warnings ? " " : "");
    if (comparison->is_unsound) {
        buffer_add_text(out, "Unclear: these runs cannot be compared.");
        return;
    }
    if (opens_with_pacing)
        pacing_describe_changes(comparison, out);
    if (outcome_is_change(comparison->verdict)) {
        buffer_format(out, "%sB is %s ms %s.", opens_with_pacing ? "In the mean, " : "",
                      difference_text(time->delta.value).text, outcome_name(comparison->verdict));
        describe_main_row(comparison, out);
        buffer_add_text(out, " A");
    } else if (opens_with_pacing) {
        bool is_same = time->verdict == OUTCOME_SAME && !comparison->may_be_slower && !comparison->may_be_faster;
        buffer_add_text(out, is_same ? "The mean is the same: a" : "The mean is unclear: a");
    } else {
        const char *same = comparison->work_warnings ? "The times are the same: a" : "A and B are the same: a";
        buffer_add_text(out, comparison->verdict == OUTCOME_SAME ? same : "Unclear: a");
    }
    buffer_format(out, " %s %.2f ms against A's %.2f, which is %+.1f%% (95%% interval: %+.1f%% to %+.1f%%).",
                  comparison->measure == MEASURE_BUSY ? "frame's busy time is" : "frame takes",
                  time->b.value / NS_PER_MS, time->a.value / NS_PER_MS, percent->value, percent->low, percent->high);
    if (is_slower && (comparison->pacing_worse || comparison->pacing_better)) {
        buffer_add_text(out, " ");
        pacing_describe_changes(comparison, out);
        out->count--;
    }
}

static void describe_clear_rows(const struct comparison *comparison, struct buffer *out)
{
    double longer = fmax(comparison->measured.a.value, comparison->measured.b.value);
    size_t named = 0;

    ARRAY_EACH (row, &comparison->rows) {
        if (named == CLEAR_ROWS_NAMED || !outcome_is_change(row->own.verdict) ||
            cause_where(&comparison->causes, row->cause) == WHERE_WAIT ||
            fabs(row->own.delta.value) * 100 < comparison->options.threshold * longer)
            continue;
        buffer_add_text(out, named++ ? "; " : " Clearly different all the same: ");
        cause_describe_title(&comparison->causes, row->cause, TITLE_LIMIT, out);
        row_describe_place(comparison, row, out);
        buffer_format(out, ", %.1f ms %s", fabs(row->own.delta.value) / NS_PER_MS, outcome_name(row->own.verdict));
    }
    buffer_add_text(out, named ? "." : "");
}

static void describe_notes(const struct notes *notes, enum path_form paths, struct buffer *out)
{
    for (size_t i = 0; i < min_u64(notes->count, WARNINGS_NAMED); i++) {
        buffer_add_text(out, " ");
        note_describe(&notes->items[i], paths, out);
    }
    if (notes->count > WARNINGS_NAMED)
        buffer_format(out, " And %zu more.", notes->count - WARNINGS_NAMED);
}

void comparison_describe_findings(const struct comparison *comparison, enum path_form paths, struct buffer *out)
{
    const struct figure *hitches = &comparison->hitches;
    uint32_t named = comparison->pacing_worse | comparison->pacing_better;

    if (!comparison->is_unsound) {
        if (comparison->verdict == OUTCOME_SAME && estimate_is_clear(comparison->measured.delta))
            buffer_format(out, " That is under the threshold of %g%%.", comparison->options.threshold);
        pacing_describe_patterns(comparison, out);
        if (outcome_is_change(hitches->verdict) && !(named & FIGURE_BIT(FIGURE_HITCHES)))
            buffer_format(out, " B has %s hitches: %.1f in 1,000 frames against %.1f.",
                          hitches->verdict == OUTCOME_SLOWER ? "more" : "fewer", 1000 * hitches->b.value,
                          1000 * hitches->a.value);
        if (outcome_is_change(comparison->p99.verdict) && comparison->p99.verdict != comparison->verdict &&
            !(named & FIGURE_BIT(FIGURE_P99)))
            buffer_format(out, " Its 99th percentile is %s.",
                          comparison->p99.verdict == OUTCOME_SLOWER ? "worse" : "better");
        if (comparison->verdict == OUTCOME_UNCLEAR && !comparison->sides[0].runs.items->gpu_from_load)
            describe_clear_rows(comparison, out);
        describe_notes(&comparison->changes, paths, out);
    }
}

void comparison_describe_advice(const struct comparison *comparison, struct buffer *out)
{
    if (comparison->more_runs >= RUN_LIMIT)
        buffer_add_text(out, " More runs would hardly settle it: quieten the machine, or raise --threshold.");
    else if (comparison->more_runs)
        buffer_format(out, " About %u more run%s a side, taken in turns, would settle %s.", comparison->more_runs,
                      text_plural(comparison->more_runs),
                      comparison->pacing_worse || comparison->pacing_better ? "the mean" : "it");
}

void comparison_describe_verdict(const struct comparison *comparison, enum path_form paths, struct buffer *out)
{
    struct notes others = {0};

    comparison_describe_headline(comparison, out);
    comparison_describe_findings(comparison, paths, out);
    for (size_t i = comparison->work_warnings; i < comparison->warnings.count; i++)
        notes_add(&others, &comparison->warnings.items[i]);
    describe_notes(&others, paths, out);
    notes_free(&others);
    comparison_describe_advice(comparison, out);
}

void comparison_describe_layers(const struct comparison *comparison, struct buffer *out)
{
    if (comparison->is_unsound)
        return;
    buffer_add_text(out, "Whose time the difference is: ");
    layers_describe(comparison->layers, true, out);
}

void comparison_describe_sensors(const struct comparison *comparison, struct buffer *out)
{
    size_t named = 0;

    ARRAY_EACH (sensor, &comparison->sensors) {
        if (!sensor->differs)
            continue;
        buffer_format(out, "%s%s ", named++ ? ", " : "Also different, A against B: ", sensor->name);
        for (size_t side = 0; side < SIDES; side++) {
            buffer_add_text(out, side ? " against " : "");
            if (!strcmp(sensor->unit, "bytes"))
                buffer_add_text(out, text_bytes(time_from_double(fabs(sensor->means[side]))).text);
            else
                buffer_format(out, "%.0f%s%s", sensor->means[side], strcmp(sensor->unit, "%") ? " " : "", sensor->unit);
        }
    }
    buffer_add_text(out, named ? "." : "");
}

void comparison_describe_commands(const struct comparison *comparison, struct buffer *out)
{
    const struct translation *a = &comparison->sides[0].translation, *b = &comparison->sides[1].translation;
    size_t named = 0;

    for (enum command_kind command = 0; command < COMMAND_KINDS; command++) {
        if (!command_differs(comparison, command))
            continue;
        buffer_format(out, "%s%s against %s Vulkan %s", named++ ? "; " : "What a frame became, A against B: ",
                      command_count_text(a->vulkan[command]).text, command_count_text(b->vulkan[command]).text,
                      command_name(command));
        if (a->direct3d[command] + b->direct3d[command] > 0)
            buffer_format(out, ", from Direct3D's %s against %s", command_count_text(a->direct3d[command]).text,
                          command_count_text(b->direct3d[command]).text);
    }
    buffer_add_text(out, named ? "." : "");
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
            out, " In a replay the verdict is on busy time: the longer of a frame's GPU work and its Direct3D calls, "
                 "and the latency between the two. The replayer's file reading is left out.");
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
        if (!row->stands_out || !row_matters(comparison, row) || named == 5)
            continue;
        buffer_add_text(out, named++ ? ", " : " These stand out from it: ");
        cause_describe_title(&comparison->causes, row->cause, TITLE_LIMIT, out);
        buffer_format(out, " (%+.2f ms)", row->excess.value / NS_PER_MS);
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

static void describe_left_out(const struct side *side, struct buffer *out)
{
    const struct run *first = side->runs.items;
    double time = 0;
    size_t frames = 0;

    ARRAY_EACH (run, &side->runs) {
        ARRAY_EACH (phase, &run->left_out) {
            frames += phase->count;
            time += (double)interval_length(phase->time);
        }
    }
    if (!frames)
        return;
    buffer_format(out, ". Left out as loading, menus or pauses: %s frame%s in %.1f s", text_count(frames).text,
                  text_plural(frames), time / NS_PER_S);
    for (size_t i = 0; side->runs.count == 1 && i < min_u64(first->left_out.count, CLEAR_ROWS_NAMED); i++)
        buffer_format(out, "%s%.1f to %.1f s", i ? ", " : ", from ",
                      time_ms(first->left_out.items[i].time.start - first->origin) / 1000,
                      time_ms(first->left_out.items[i].time.end - first->origin) / 1000);
    buffer_add_text(out, " (--phases all takes them in)");
}

void side_describe(const struct side *side, struct buffer *out)
{
    const struct run *run = side->runs.items;
    size_t kept = 0, warm_up = 0;

    ARRAY_EACH (each, &side->runs) {
        kept += each->kept.count;
        warm_up += each->warm_up;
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
    if (warm_up)
        buffer_format(out, ", after %s of warm-up", text_count(warm_up).text);
    describe_left_out(side, out);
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
