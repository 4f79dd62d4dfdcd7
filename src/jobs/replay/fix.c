#include "jobs/replay/fix.h"

#include "capture/repair/repair.h"
#include "jobs/notes.h"

static bool fits(const struct capture *capture, const struct target *target, const struct profile *source)
{
    struct captured_size *captured = sizes_captured(capture, source);
    struct check check;

    check_run(&check, capture, captured, target, 0);
    bool does = !check_is_repairable(&check, capture);
    check_free(&check);
    free(captured);
    return does;
}

/* A capture can be tens of gigabytes, so the same command must not copy it each time. */
static bool take_earlier_repair(struct replay *replay, const struct target *target, const struct profile *source)
{
    struct error ignored = {0};

    replay->is_earlier_repair = capture_scan(&replay->repaired, replay->repaired_path, &ignored) &&
                                replay->repaired.identity == replay->capture->identity &&
                                fits(&replay->repaired, target, source);
    if (!replay->is_earlier_repair)
        capture_free(&replay->repaired);
    return replay->is_earlier_repair;
}

/* Leaves `repaired_path` at an earlier repair that fits, or else at a free name. */
static void choose_path(struct replay *replay, const struct target *target, const struct profile *source)
{
    char *stem = path_stem(replay->capture->path);

    replay->repaired_path = xformat("%s-fixed.gfxr", stem);
    for (unsigned number = 2; path_exists(replay->repaired_path) && !take_earlier_repair(replay, target, source);
         number++) {
        free(replay->repaired_path);
        replay->repaired_path = xformat("%s-fixed-%u.gfxr", stem, number);
    }
    free(stem);
}

static bool write_repair(struct replay *replay, const struct repair *repair, struct error *err)
{
    const char *path = replay->repaired_path;
    struct output output = {0};

    job_note(JOB_REPAIRING, field_path(path));
    bool ok = output_open(&output, path, err) && repair_write(repair, replay->capture, NULL, &output, err) &&
              output_commit(&output, err) && capture_scan(&replay->repaired, path, err);
    output_discard(&output);
    return ok || error_prefix(err, "--fix");
}

bool replay_fix(struct replay *replay, const struct target *target, const struct profile *source, struct error *err)
{
    const struct repair_options options = {.targets = target, .target_count = 1, .source = source};
    struct repair repair;
    bool ok = true;

    repair_plan(&repair, replay->capture, &options);
    notes_add_all(&replay->obstacles, &repair.obstacles);
    if (!repair.obstacles.count) {
        choose_path(replay, target, source);
        ok = replay->is_earlier_repair || write_repair(replay, &repair, err);
    }
    repair_free(&repair, replay->capture);
    if (ok && replay->repaired_path)
        replay->capture = &replay->repaired;
    return ok;
}
