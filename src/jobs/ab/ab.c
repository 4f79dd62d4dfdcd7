#include "jobs/ab/ab.h"

#include "base/map.h"
#include "jobs/ab/pipelines.h"
#include "jobs/notes.h"
#include "os/file.h"
#include "os/interrupt.h"

#include <math.h>
#include <string.h>

#define HASHED_PART MIB

static void add_words(struct buffer *text, const char *const *words)
{
    for (; words && *words; words++)
        buffer_add(text, *words, strlen(*words) + 1);
    buffer_add(text, "\n", 1);
}

static void add_contents(struct buffer *text, const char *path)
{
    struct error absent = {0};
    struct input input;

    if (!path || !input_open(&input, path, &absent))
        return;
    char *part = xcalloc(HASHED_PART, 1);
    for (uint64_t at = 0, size;
         (size = min_u64(input.size - at, HASHED_PART)) && input_read(&input, at, part, size, &absent); at += size)
        buffer_format(text, "%" PRIx64, hash_bytes(part, size));
    free(part);
    input_close(&input);
}

uint64_t ab_fingerprint(const struct ab_options *options)
{
    const struct setup_request *recording = &options->recording;
    struct buffer text = {0};

    buffer_format(&text, DXPARITY_VERSION " %d %d %u %" PRIu64, recording->without_vulkan, recording->without_samples,
                  recording->sample_hz, options->capture ? options->capture->identity : 0);
    if (options->capture)
        buffer_format(&text, " %" PRIu64, file_size(options->capture->path));
    for (const struct record_setting *setting = recording->record_settings; setting->key; setting++)
        add_words(&text, (const char *[]){setting->value, NULL});
    add_words(&text, (const char *[]){options->runner.command, options->runner.steam_id, NULL});
    add_words(&text, options->capture ? options->replay.arguments : options->words);
    add_contents(&text, options->capture ? options->replay.replayer : options->words[0]);
    for (const struct side_settings *settings = options->settings; settings < options->settings + SIDES; settings++) {
        add_words(&text, strings_array(&settings->variables));
        add_words(&text, strings_array(&settings->arguments));
        add_words(&text, strings_array(&settings->files));
        ARRAY_EACH (path, &settings->files)
            add_contents(&text, *path);
    }
    uint64_t fingerprint = hash_bytes(text.items, text.count);
    array_free(&text);
    return fingerprint;
}

static bool has_failed(const struct ab *ab)
{
    return ab->sides[0].has_given_up || ab->sides[1].has_given_up;
}

static bool is_in_folder(const struct ab *ab, size_t round)
{
    char *a = ab_folder_run(ab->folder.path, 0, round), *b = ab_folder_run(ab->folder.path, 1, round);
    bool is = path_is_file(a) && path_is_file(b);

    free(b);
    free(a);
    return is;
}

static void add_to_gates(struct ab *ab, const struct comparison *round)
{
    for (size_t i = 0; i < round->gates.count; i++) {
        const struct gate_finding *finding = &round->gates.items[i];
        if (i == ab->gates.count)
            array_add(&ab->gates, (struct rounds){.slack = gate_slack(finding)});

        struct rounds *gate = &ab->gates.items[i];
        gate->times[0][gate->count] = finding->figure.a.value;
        gate->times[1][gate->count++] = finding->figure.b.value;
        for (size_t side = 0; side < SIDES; side++)
            gate->frames[side] += (double)side_frames(&round->sides[side]);
    }
}

/* Each file is read once for the stopping rule, and once more for the result. */
static bool measure_round(struct ab *ab, const char *name, char *const paths[SIDES], struct error *err)
{
    struct diff_options options = ab->options->diff;
    struct error problem = {0};
    struct diff diff;
    bool ok = true;

    for (size_t side = 0; side < SIDES; side++)
        options.sides[side].path = paths[side];
    if (diff_run(&diff, &options, &problem)) {
        ab->rounds.times[0][ab->rounds.count] = diff.comparison.measured.a.value;
        ab->rounds.times[1][ab->rounds.count++] = diff.comparison.measured.b.value;
        ab->seems_unfit = diff.comparison.is_unsound;
        add_to_gates(ab, &diff.comparison);
    } else if (diff.comparison.sides[1].runs.count) {
        ok = error_set(err, "%s", problem.text);
    } else {
        size_t side = diff.comparison.sides[0].runs.count;
        ok = ab_side_reject(&ab->sides[side], name, paths[side],
                            "its recording has no frames to compare, or cannot be read", err);
    }
    diff_free(&diff);
    return ok;
}

static void tell_progress(const struct ab *ab)
{
    const struct rounds *rounds = &ab->rounds;
    struct field round = field_count(rounds->count);
    struct field a = field_number(rounds->times[0][rounds->count - 1] / NS_PER_MS, 2);
    struct field b = field_number(rounds->times[1][rounds->count - 1] / NS_PER_MS, 2);

    if (rounds->count < LEAST_ROUNDS) {
        job_note(JOB_FIRST_ROUND, round, a, b);
        return;
    }
    struct estimate percent = rounds_percent(rounds);
    job_note(JOB_ROUND, round, a, b, field_number(percent.value, 1), field_number(percent.low, 1),
             field_number(percent.high, 1));
}

static bool play_round(struct ab *ab, struct error *err)
{
    size_t round = ab->rounds.count;
    char *paths[SIDES] = {ab_folder_run(ab->folder.path, 0, round), ab_folder_run(ab->folder.path, 1, round)};
    char *name = xformat("run %zu", round + 1);
    bool ok = true;

    progress_set_least(SEVERITY_WARNING);
    for (size_t turn = 0; ok && !has_failed(ab) && turn < SIDES; turn++) {
        struct ab_side *side = &ab->sides[turn ^ rounds_first_side(round)];
        if (!path_is_file(paths[side->index]))
            ok = ab_side_record(side, &side->recording, name, paths[side->index], err);
    }
    progress_set_least(SEVERITY_NOTE);
    ok = ok && (has_failed(ab) || measure_round(ab, name, paths, err));
    if (ok && !has_failed(ab))
        tell_progress(ab);
    free(name);
    free(paths[1]);
    free(paths[0]);
    return ok;
}

static bool compare_all(struct ab *ab, struct error *err)
{
    if (ab->compared_rounds == ab->rounds.count)
        return true;
    if (ab->compared_rounds)
        diff_free(&ab->diff);
    ab->compared_rounds = ab->rounds.count;
    return diff_run(&ab->diff, &ab->diff_options, err);
}

/* A figure that some round lacks is not known for all of them together. */
static bool lacks_figure(const struct ab *ab)
{
    ARRAY_EACH (gate, &ab->gates) {
        for (size_t round = 0; round < gate->count; round++) {
            if (isnan(gate->times[0][round]))
                return true;
        }
    }
    return false;
}

/* Equal means stay unclear where the pacing differs, however many runs follow. */
static bool has_verdict(const struct comparison *comparison)
{
    return comparison->verdict != OUTCOME_UNCLEAR ||
           (comparison->measured.verdict == OUTCOME_SAME && (comparison->pacing_worse || comparison->pacing_better));
}

static size_t count_doubts(const struct comparison *comparison, double limit, enum gate_doubt wanted)
{
    enum gate_doubt doubt;
    size_t count = 0;

    ARRAY_EACH (gate, &comparison->gates)
        count += gate_judge(comparison, gate, limit, &doubt) == GATE_UNCLEAR && doubt == wanted;
    return count;
}

static bool has_answer(const struct comparison *comparison, double limit)
{
    if (isnan(limit))
        return has_verdict(comparison);
    return comparison_gate(comparison, limit) != GATE_UNCLEAR || count_doubts(comparison, limit, DOUBT_PACING);
}

/* The rounds' figures say when to look at all the runs together, which has the last word. */
static bool decide(struct ab *ab, bool *has_ended, struct error *err)
{
    const struct ab_options *options = ab->options;
    const struct comparison *comparison = &ab->diff.comparison;
    bool is_at_limit = ab->rounds.count >= options->most_rounds;
    bool is_late = clock_now_ns() - ab->start_ns >= options->time_limit_ns;
    bool seems_unfit = (ab->seems_unfit || ab->diff_options.comparison.images_differ || lacks_figure(ab)) &&
                       ab->rounds.count >= LEAST_ROUNDS;
    bool seems_settled = isnan(options->limit)
                             ? rounds_settle(&ab->rounds, options->diff.comparison.threshold)
                             : rounds_gate(ab->gates.items, ab->gates.count, options->limit) != GATE_UNCLEAR;

    if (!is_at_limit && !is_late && !seems_unfit && !seems_settled)
        return true;
    if (!compare_all(ab, err))
        return false;

    bool is_settled = has_answer(comparison, options->limit);
    bool is_unknown = count_doubts(comparison, options->limit, DOUBT_UNKNOWN) &&
                      !count_doubts(comparison, options->limit, DOUBT_NOISE);
    bool is_unfit = comparison->is_unsound ||
                    (!is_settled && (is_unknown || (comparison->same_work == TRISTATE_NO && seems_settled)));
    if ((is_settled && ab->rounds.count > 1) || is_unfit)
        ab->end = is_unfit ? AB_UNFIT : AB_SETTLED;
    else
        ab->end = is_at_limit ? AB_RUN_LIMIT : AB_TIME_LIMIT;
    *has_ended = is_settled || is_unfit || is_at_limit || is_late;
    return true;
}

static bool warm_up(struct ab *ab, struct error *err)
{
    bool ok = true;

    for (struct ab_side *side = ab->sides; ok && !has_failed(ab) && side < ab->sides + SIDES; side++) {
        if (ab->options->warm_ups)
            job_note(JOB_WARMING_UP, field_text(side->index ? "B" : "A"));
        ok = ab_side_warm_up(side, err);
    }
    return ok;
}

static bool play(struct ab *ab, struct error *err)
{
    bool ok = true, has_ended = false;

    for (size_t side = 0; ok && !has_failed(ab) && side < SIDES; side++)
        ok = ab_side_open(&ab->sides[side], side, ab->options, ab->folder.path, err) ||
             error_prefix(err, "%c", (int)('A' + side));
    while (ok && !has_failed(ab) && ab->rounds.count < RUN_LIMIT && is_in_folder(ab, ab->rounds.count))
        ok = play_round(ab, err);
    if (ok && !has_failed(ab) && ab->rounds.count)
        job_note(JOB_GOING_ON, field_count(ab->rounds.count));

    if (ok && !has_failed(ab) && ab->options->capture)
        ok = ab_images_compare(&ab->images, ab->sides, err);
    ab->diff_options.comparison.images_differ = ab->images.check.outcome == IMAGE_DIFFERS;
    ok = ok && warm_up(ab, err);
    if (ok && !has_failed(ab) && ab->rounds.count >= ab->options->most_rounds)
        ok = decide(ab, &has_ended, err);
    while (ok && !has_failed(ab) && !has_ended)
        ok = play_round(ab, err) && (has_failed(ab) || decide(ab, &has_ended, err));
    if (has_failed(ab))
        ab->end = AB_SIDE_FAILED;
    return ok;
}

/* What only `ab` knows goes into the comparison, so that every form of it tells the same. */
static void annotate(struct ab *ab)
{
    static const enum job_note endings[] = {[AB_SETTLED] = JOB_SETTLED,
                                            [AB_UNFIT] = JOB_UNFIT,
                                            [AB_RUN_LIMIT] = JOB_RUN_LIMIT,
                                            [AB_TIME_LIMIT] = JOB_TIME_LIMIT};
    struct comparison *comparison = &ab->diff.comparison;
    struct setup_difference settings = {"settings"};

    for (size_t side = 0; side < SIDES; side++) {
        struct buffer *summary = &ab->options->settings[side].summary;
        settings.values[side] = summary->count ? buffer_text(summary) : NULL;
        notes_add_all(&comparison->warnings, &ab->sides[side].failures);
    }
    comparison->images = ab->options->capture ? &ab->images.check : NULL;
    comparison->is_conclusive &= !comparison->warnings.count;
    if (settings.values[0] || settings.values[1]) {
        array_add(&comparison->setup, settings);
        memmove(comparison->setup.items + 1, comparison->setup.items, (comparison->setup.count - 1) * sizeof(settings));
        comparison->setup.items[0] = settings;
    }
    notes_add(&comparison->notes, NOTE_FROM(job_notes, endings[ab->end], field_count(ab->rounds.count)));
}

bool ab_run(struct ab *ab, struct ab_options *options, struct error *err)
{
    *ab = (struct ab){options, .start_ns = clock_now_ns(), .diff_options = options->diff};
    ab->diff_options.is_for_page = true;
    if (!ab_images_plan(&ab->images, options, err) ||
        !ab_folder_open(&ab->folder, options->folder, ab_fingerprint(options), options->most_rounds, err))
        return false;
    if (options->shaders && !folder_create(options->shaders, err))
        return error_prefix(err, "--shaders");
    for (size_t side = 0; side < SIDES; side++)
        ab->diff_options.sides[side].path = ab->side_paths[side] = ab_folder_side(options->folder, side);

    interrupt_hold();
    bool ok = play(ab, err);
    if (ok && ab->end != AB_SIDE_FAILED) {
        annotate(ab);
        ok = ab_rank_pipelines(&ab->diff.comparison, ab->sides, err);
    }
    for (size_t side = 0; side < SIDES; side++)
        ab_side_stop(&ab->sides[side]);
    if (interrupt_pending())
        job_note(JOB_INTERRUPTED, field_path(options->folder));
    interrupt_release();
    return ok;
}

bool ab_finish(const struct ab *ab, struct error *err)
{
    return ab_folder_finish(&ab->folder, ab->end == AB_RUN_LIMIT || ab->end == AB_TIME_LIMIT ? ab->rounds.count : 0,
                            ab->diff_options.comparison.images_differ, err);
}

void ab_free(struct ab *ab)
{
    if (ab->compared_rounds)
        diff_free(&ab->diff);
    for (size_t side = 0; side < SIDES; side++) {
        ab_side_free(&ab->sides[side]);
        free(ab->side_paths[side]);
    }
    array_free(&ab->gates);
    ab_images_free(&ab->images);
    ab_folder_close(&ab->folder);
}
