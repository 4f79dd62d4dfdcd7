#include "jobs/replay/check.h"

#include "base/text.h"
#include "capture/support.h"
#include "jobs/notes.h"
#include "jobs/replay/fix.h"
#include "os/folder.h"
#include "os/interrupt.h"
#include "os/text_file.h"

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
    struct error problem = {0};

    probe_free(&replay->probe);
    replay->probe = (struct probe){0};
    job_note(JOB_CHECKING);
    if (!probe_run_on(&replay->probe, replay->capture, runner, &asked, &problem)) {
        replay->unchecked = xstrdup(problem.text);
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
        is_certain |= fault->certain && !fault->may_be_alias;
    if (check->overlaps)
        diagnosis_add(&replay->diagnosis, is_certain ? SYMPTOM_OVERLAP : SYMPTOM_POSSIBLE_OVERLAP,
                      "the check found %s new overlap%s", text_count(check->overlaps).text,
                      text_plural(check->overlaps));
}

static bool needs_anything(const struct capture *capture)
{
    bool needs = capture->allocations.count || capture->creations.count;

    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
        needs |= capture->uses[feature].level > 0;
    return needs;
}

static void run_check(struct replay *replay, const struct replay_options *options, struct runner *runner)
{
    const struct capture *capture = replay->capture;
    const struct target *target = options->target;

    check_free(&replay->check);
    replay->check = (struct check){0};
    if (!target && !needs_anything(capture))
        replay->unchecked = xstrdup("the capture makes no resource, and uses no optional feature");
    else if (!target && options->runtime_dlls)
        replay->unchecked = xstrdup("the probe does not run on the Direct3D DLLs that were given");
    else if (!target)
        target = ask_driver(replay, options, runner);
    if (target) {
        struct captured_size *captured = sizes_captured(capture, options->source);
        check_run(&replay->check, capture, captured, target, options->listed_faults);
        free(captured);
    }
    replay->is_repairable = check_is_repairable(&replay->check, capture);
}

/* A trimmed capture does not tell its textures' sizes, so on the very driver that made it some aliases look like new
 * overlaps. They pass where nothing shows this driver to be another. */
static bool passes_in_doubt(const struct replay *replay)
{
    const struct check *check = &replay->check;
    const char *adapter = capture_text(replay->capture, replay->capture->adapter_name);
    bool is_other_adapter = *adapter && check->target == &replay->driver && strcmp(adapter, replay->driver.name) != 0;

    return check->overlaps_may_be_aliases && check->target->has_profile &&
           (check->has_compared_sizes || !is_other_adapter);
}

static void diagnose_support(struct replay *replay)
{
    const struct check *check = &replay->check;

    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (check->features[feature] == VERDICT_WILL_FAIL)
            diagnosis_add(&replay->diagnosis, SYMPTOM_MISSING_FEATURE, "%s",
                          feature_describe(feature, replay->capture->uses[feature].level).text);
    }
}

bool replay_check(struct replay *replay, const struct replay_options *options, struct runner *runner,
                  const char *scratch, struct error *err)
{
    const struct check *check = &replay->check;

    run_check(replay, options, runner);
    if (options->fixes && replay->is_repairable && (options->force || check_support_verdict(check) == VERDICT_OK)) {
        if (!replay_fix(replay, check->target, options->source, err))
            return false;
        if (replay->repaired_path)
            run_check(replay, options, runner); /* the larger heaps must be possible too */
    }
    if (!check->target)
        return !interrupt_pending() || error_set(err, "interrupted");

    diagnose_overlaps(replay);
    diagnose_support(replay);
    replay->is_refused = replay->probe.failing_calls || check_support_verdict(check) != VERDICT_OK ||
                         (check->placements != VERDICT_OK && !passes_in_doubt(replay));
    return options->target || !replay->is_repairable || keep_profile(replay, options->recording.record, scratch, err);
}
