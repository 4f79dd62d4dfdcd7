#include "jobs/replay_check.h"

#include "base/console.h"
#include "base/folder.h"
#include "base/interrupt.h"
#include "base/text.h"

#include <string.h>

static bool has_same_text(const char *path, const char *other_path)
{
    struct error ignored = {0};
    char *text = file_read_text(path, PROFILE_SIZE_LIMIT, &ignored);
    char *other = file_read_text(other_path, PROFILE_SIZE_LIMIT, &ignored);
    bool same = text && other && !strcmp(text, other);

    free(other);
    free(text);
    return same;
}

/* `fix` needs the driver's sizes as a file. It is small, and goes beside the recordings. */
static bool keep_profile(struct replay *replay, const char *record, const char *scratch, struct error *err)
{
    char *draft = path_join(scratch, "driver.tsv"), *stem = path_stem(path_name(replay->capture->path));
    char *first =
        xformat("%.*s%s-driver.tsv", record ? (int)(path_name(record) - record) : 0, record ? record : "", stem);
    struct output output = {0};
    bool ok = output_open(&output, draft, err) && probe_save_profile(&replay->probe, &output, err);

    if (ok && has_same_text(draft, first)) {
        replay->profile_path = xstrdup(first);
    } else if (ok) {
        replay->profile_path = path_unused(first, ".tsv", NULL);
        ok = file_copy(draft, replay->profile_path, err);
    }
    free(first);
    free(stem);
    free(draft);
    return ok;
}

/* NULL if it cannot be asked. The replay may then say more about why. */
static const struct target *ask_driver(struct replay *replay, const struct replay_options *options,
                                       struct runner *runner)
{
    const struct probe_options asked = {.exe_name = replay->exe_name, .adapter = options->adapter};
    struct error trouble = {0};

    console_warn("checking the capture against this machine's driver");
    if (!probe_run_on(&replay->probe, replay->capture, runner, &asked, &trouble)) {
        replay->unchecked = xstrdup(trouble.text);
        return NULL;
    }
    replay->driver = (struct target){.name = replay->probe.device.adapter,
                                     .model = MODEL_ANY,
                                     .has_profile = true,
                                     .profile = replay->probe.profile};
    return &replay->driver;
}

/* The replay itself will show the calls that fail, but nothing shows these. */
static void diagnose_overlaps(struct replay *replay)
{
    const struct check *check = &replay->check;
    bool is_certain = false;

    ARRAY_EACH (fault, &check->collisions)
        is_certain |= fault->certain;
    if (check->overlaps)
        diagnosis_add(&replay->diagnosis, is_certain ? SYMPTOM_OVERLAP : SYMPTOM_POSSIBLE_OVERLAP,
                      "the check found %s new overlap%s", text_count(check->overlaps).text,
                      text_plural(check->overlaps));
}

bool replay_check(struct replay *replay, const struct replay_options *options, struct runner *runner,
                  const char *scratch, struct error *err)
{
    const struct capture *capture = replay->capture;
    const struct target *target = options->target;

    if (!target && !capture->resource_count && !capture->tile_count)
        replay->unchecked = xstrdup("the capture places nothing in heaps");
    else if (!target)
        target = ask_driver(replay, options, runner);
    if (!target)
        return !interrupt_pending() || error_set(err, "interrupted");

    struct captured_size *captured = sizes_captured(capture, options->source);
    check_run(&replay->check, capture, captured, target, options->listed_faults);
    free(captured);
    diagnose_overlaps(replay);
    for (size_t i = 0; i < capture->heaps.count; i++)
        replay->is_repairable |= replay->check.heap_is_faulty[i];
    return options->target || !replay->is_repairable || keep_profile(replay, options->recording.record, scratch, err);
}
