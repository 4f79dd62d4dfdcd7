#include "render/captures/replay.h"

#include "base/json.h"
#include "base/text.h"
#include "render/captures/check.h"
#include "render/console.h"
#include "render/note.h"

typedef ARRAY(enum symptom) symptom_list;

enum replay_verdict replay_verdict(const struct replay_report *report)
{
    const struct replay *replay = report->replay;

    if (!replay->has_started && replay->is_refused)
        return REPLAY_REFUSED;
    return diagnosis_first_error(&replay->diagnosis) == SYMPTOM_COUNT ? REPLAY_OK : REPLAY_FAILED;
}

/* A refusal is explained by the check alone. */
static symptom_list list_symptoms(const struct replay *replay)
{
    symptom_list list = {0};

    for (enum symptom symptom = 0; replay->has_started && symptom < SYMPTOM_COUNT; symptom++) {
        if (replay->diagnosis.findings[symptom].count)
            array_add(&list, symptom);
    }
    return list;
}

static uint64_t captured_frame(const struct replay *replay, const struct screenshot *shot)
{
    return (uint64_t)replay->capture->first_frame + shot->number - 1;
}

static enum verdict checked_verdict(const struct replay *replay)
{
    return replay->probe.failing_calls ? VERDICT_WILL_FAIL : replay->check.verdict;
}

static void print_precheck(const struct replay *replay)
{
    const struct check *check = &replay->check;

    if (!check->target) {
        console_print("Not checked: %s.\n", replay->unchecked);
        return;
    }
    console_print("Checked against %s%s: %s", check->target == &replay->driver ? "this machine's driver, " : "",
                  check->target->name, verdict_name(checked_verdict(replay)));
    if (check->placements != VERDICT_OK)
        console_print(", with %s failing call%s and %s new overlap%s", text_count(check->failing_calls).text,
                      text_plural(check->failing_calls), text_count(check->overlaps).text,
                      text_plural(check->overlaps));
    console_print(".\n");
    print_missing_support(replay->capture, check);
    if (!check->failing_calls)
        print_probe_failures(&replay->probe);
    print_faults(replay->capture, &check->failures, check->failing_calls, "failing call");
    print_faults(replay->capture, &check->collisions, check->overlaps, "overlap");
}

static void print_screenshot(const struct replay *replay, const struct screenshot *shot)
{
    console_print("  frame %" PRIu32, shot->number);
    if (replay->capture->trimmed)
        console_print(" (the game's %" PRIu64 ")", captured_frame(replay, shot));
    console_print(": %" PRIu32 "x%" PRIu32 ", CRC %08" PRIx32, shot->width, shot->height, shot->crc);
    if (!shot->is_compared)
        console_print("\n");
    else if (shot->width != shot->other_width || shot->height != shot->other_height)
        console_print(", but the other is %" PRIu32 "x%" PRIu32 "\n", shot->other_width, shot->other_height);
    else if (!shot->largest)
        console_print(", identical\n");
    else
        console_print(", %.2f%% of the pixels are off by more than %d of 255, and the worst by %" PRIu32 "\n",
                      screenshot_differing_percent(shot), CHANNEL_TOLERANCE, shot->largest);
}

static void print_screenshots(const struct replay *replay, const struct replay_options *options)
{
    size_t shown = 0;

    ARRAY_EACH (shot, &replay->screenshots) {
        if (!shot->is_taken)
            continue;
        if (!shown++)
            console_print("\nScreenshots%s%s%s%s:\n", options->screenshots ? " in " : "",
                          options->screenshots ? options->screenshots : "", options->compare ? ", against " : "",
                          options->compare ? options->compare : "");
        print_screenshot(replay, shot);
    }
}

static void print_diagnosis(const struct replay *replay)
{
    symptom_list symptoms = list_symptoms(replay);

    if (symptoms.count)
        console_print("\nDiagnosis, causes before their effects:\n");
    ARRAY_EACH (symptom, &symptoms) {
        const struct symptom_kind *kind = symptom_kind(*symptom);
        const struct finding *finding = &replay->diagnosis.findings[*symptom];
        size_t shown = 0;

        console_print("  %s: %s\n", severity_name(kind->severity), diagnosis_text(&replay->diagnosis, *symptom));
        for (; shown < EVIDENCE_LIMIT && finding->evidence[shown]; shown++)
            console_print("      %s\n", finding->evidence[shown]);
        if (finding->count > shown)
            console_print("      ... and %s more\n", text_count(finding->count - shown).text);
    }
    array_free(&symptoms);
}

static void print_verdict(const struct replay_report *report)
{
    const struct replay *replay = report->replay;
    size_t count = replay->recordings.count;

    switch (replay_verdict(report)) {
    case REPLAY_REFUSED:
        console_print("\nNot replayed: it %s fail, or draw wrong images. --force replays it all the same.\n",
                      checked_verdict(replay) == VERDICT_WILL_FAIL ? "would" : "might");
        break;
    case REPLAY_FAILED:
        console_print("\nThe replay is not sound%s%s.\n", replay->failed_run ? ": the first error came in " : "",
                      replay->failed_run ? replay->failed_run : "");
        break;
    case REPLAY_OK:
        console_print("\nok: %" PRIu32 " warm-up%s and %zu recorded run%s.%s\n", replay->finished_warm_ups,
                      text_plural(replay->finished_warm_ups), count, text_plural(count),
                      report->options->compare ? "" : " The images were not compared with another system's.");
        break;
    }
}

void replay_print_text(const struct replay_report *report)
{
    const struct replay *replay = report->replay;

    if (!replay->capture->frames)
        console_print(NOTE_NO_FRAMES "\n");
    print_capture_summary(replay->capture);
    if (replay->repaired_path)
        console_print("This is %s repair of the capture, which both systems should replay.\n",
                      replay->is_earlier_repair ? "an earlier" : "a new");
    print_precheck(replay);
    notes_print("It cannot be repaired", &replay->obstacles);
    if (replay->has_started)
        console_print("Replayed by %s, as %s, on a %s of %" PRIu32 "x%" PRIu32 ".\n", replay->runner_name,
                      replay->exe_name, replay->ending.is_virtual ? "virtual desktop" : "screen",
                      replay->ending.screen_width, replay->ending.screen_height);
    print_screenshots(replay, report->options);
    print_diagnosis(replay);
    print_list("Notes on the capture, the most harmful first", &report->notes);
    print_list("Recordings", &replay->recordings);
    print_verdict(report);
    if (replay->log_path)
        console_print("The whole log is in %s\n", replay->log_path);
    if (report->commands.count)
        console_print("To repair it, in a copy of about %s that both systems should then replay, add --fix or run:\n",
                      text_bytes(replay->capture->file_size).text);
    ARRAY_EACH (command, &report->commands)
        console_print("  %s\n", *command);
}

static void write_strings(struct json *json, const char *key, const struct string_list *words)
{
    json_open_array(json, key);
    ARRAY_EACH (word, words)
        json_text(json, NULL, *word);
    json_close_array(json);
}

static void write_check(struct json *json, const struct replay *replay)
{
    const struct check *check = &replay->check;

    json_open_object(json, "check");
    json_text(json, "target", check->target ? check->target->name : NULL);
    json_text(json, "verdict", check->target ? verdict_name(checked_verdict(replay)) : "unchecked");
    json_text(json, "why_unchecked", replay->unchecked);
    json_uint(json, "failing_calls", max_u64(check->failing_calls, replay->probe.failing_calls));
    json_uint(json, "overlaps", check->overlaps);
    write_missing_support(json, replay->capture, check);
    json_text(json, "profile", replay->profile_path);
    json_close_object(json);
}

static void write_diagnosis(struct json *json, const struct replay *replay)
{
    symptom_list symptoms = list_symptoms(replay);

    json_open_array(json, "diagnosis");
    ARRAY_EACH (symptom, &symptoms) {
        const struct symptom_kind *kind = symptom_kind(*symptom);
        const struct finding *finding = &replay->diagnosis.findings[*symptom];

        json_open_object(json, NULL);
        json_text(json, "id", kind->id);
        json_text(json, "severity", severity_name(kind->severity));
        json_text(json, "text", diagnosis_text(&replay->diagnosis, *symptom));
        json_uint(json, "count", finding->count);
        json_open_array(json, "evidence");
        for (size_t i = 0; i < EVIDENCE_LIMIT && finding->evidence[i]; i++)
            json_text(json, NULL, finding->evidence[i]);
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
    array_free(&symptoms);
}

static void write_screenshots(struct json *json, const struct replay *replay)
{
    char crc[16];

    json_open_array(json, "screenshots");
    ARRAY_EACH (shot, &replay->screenshots) {
        if (!shot->is_taken)
            continue;
        snprintf(crc, sizeof(crc), "%08" PRIx32, shot->crc);
        json_open_object(json, NULL);
        json_uint(json, "frame", shot->number);
        json_uint(json, "captured_frame", captured_frame(replay, shot));
        json_uint(json, "width", shot->width);
        json_uint(json, "height", shot->height);
        json_text(json, "crc", crc);
        if (shot->is_compared) {
            json_number(json, "differing_percent", screenshot_differing_percent(shot));
            json_uint(json, "largest_difference", shot->largest);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

void replay_print_json(const struct replay_report *report)
{
    static const char *const verdicts[] = {"ok", "refused", "failed"};
    const struct replay *replay = report->replay;
    struct json json = {stdout};

    json_open_object(&json, NULL);
    json_text(&json, "verdict", verdicts[replay_verdict(report)]);
    json_text(&json, "exe", replay->exe_name);
    json_text(&json, "runner", replay->runner_name);
    json_uint(&json, "frames", replay->capture->frames);
    write_check(&json, replay);
    if (replay->has_started) {
        json_open_object(&json, "screen");
        json_uint(&json, "width", replay->ending.screen_width);
        json_uint(&json, "height", replay->ending.screen_height);
        json_bool(&json, "virtual", replay->ending.is_virtual);
        json_close_object(&json);
    }
    json_uint(&json, "warm_ups", replay->finished_warm_ups);
    write_strings(&json, "recordings", &replay->recordings);
    json_text(&json, "failed_run", replay->failed_run);
    write_diagnosis(&json, replay);
    write_screenshots(&json, replay);
    json_text(&json, "repaired", replay->repaired_path);
    notes_write_json(&json, "obstacles", &replay->obstacles, PATHS_WHOLE);
    write_strings(&json, "repair", &report->commands);
    json_text(&json, "log", replay->log_path);
    write_strings(&json, "notes", &report->notes);
    json_close_object(&json);
}

void replay_describe_failure(const struct replay *replay, struct error *err)
{
    enum symptom symptom = diagnosis_first_error(&replay->diagnosis);
    const char *cause = symptom != SYMPTOM_COUNT ? diagnosis_text(&replay->diagnosis, symptom) : "";

    if (replay->failed_run)
        error_write(err, "in %s. %s The log is %s", replay->failed_run, cause, replay->log_path);
    else
        error_write(
            err,
            "the capture does not fit its driver. %s%s`dxparity replay` says more, and `dxparity fix` may repair it",
            cause, *cause ? " " : "");
}
