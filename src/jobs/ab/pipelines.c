#include "jobs/ab/pipelines.h"

#include "analysis/pipelines.h"
#include "capture/shaders.h"
#include "jobs/ab/folder.h"
#include "jobs/notes.h"
#include "os/output.h"

#include <string.h>

static bool record_by_pipeline(struct ab_side *side, const char *path, struct error *err)
{
    side->by_pipeline = side->recording;
    for (struct record_setting *setting = side->by_pipeline.record_settings; setting->key; setting++) {
        if (!strcmp(setting->key, SETTING_PER_PIPELINE))
            setting->value = "1";
    }
    return path_is_file(path) || ab_side_record(side, &side->by_pipeline, "the run by pipeline", path, err);
}

static void rank_by_pair(struct comparison *comparison, const struct row *pass, struct diff_options options)
{
    char *key = comparison_pass_key(comparison, pass);
    struct diff diff;

    options.comparison.gates.count = 0;
    options.comparison.ranked_pass = key;
    options.comparison.ranked_change = pass->own.delta.value;
    if (!diff_run(&diff, &options, &(struct error){0}) || diff.comparison.is_unsound) {
        comparison->ranking.failure = xstrdup("the further runs, which timed each pipeline, cannot be compared");
    } else if (!diff.comparison.ranking.pass) {
        comparison->ranking.failure = xstrdup("the further runs, which timed each pipeline, do not show that pass");
    } else {
        comparison->ranking = diff.comparison.ranking;
        diff.comparison.ranking = (struct pipeline_ranking){0};
    }
    diff_free(&diff);
    free(key);
}

bool ab_rank_pipelines(struct comparison *comparison, struct ab_side sides[SIDES], struct error *err)
{
    const struct row *pass = comparison_chief_pass(comparison);
    struct pipeline_ranking *ranking = &comparison->ranking;
    struct diff_options options = sides->options->diff;

    if (!pass || !pass->pipelines.all.count || ranking->pass || comparison->is_unsound ||
        comparison->verdict == OUTCOME_SAME)
        return true;
    const char *name = causes_text(&comparison->causes, causes_get(&comparison->causes, pass->cause)->name);
    char *folder = path_join(sides->folder, AB_PIPELINES_NAME);
    char *paths[SIDES] = {path_join(folder, "a.dxp"), path_join(folder, "b.dxp")};
    bool ok = folder_create(folder, err);

    job_note(JOB_BY_PIPELINE, field_text(name));
    for (size_t side = 0; ok && !ranking->failure && side < SIDES; side++) {
        options.sides[side].path = paths[side];
        ok = record_by_pipeline(&sides[side], paths[side], err);
        if (sides[side].has_given_up)
            ranking->failure = xformat("%c failed in the run that timed each pipeline", (int)('A' + side));
    }
    if (ok && !ranking->failure)
        rank_by_pair(comparison, pass, options);
    free(ranking->pass);
    ranking->pass = xstrdup(name);
    ranking->is_from_further_runs = true;
    free(paths[1]);
    free(paths[0]);
    free(folder);
    return ok;
}

struct shader_writer {
    const char *folder;
    struct map wanted; /* hash -> 1, until it is written */
    size_t written;
};

static void want_shaders(struct shader_writer *writer, const struct pipeline_list *list, bool only_outstanding)
{
    ARRAY_EACH (pipeline, &list->all) {
        struct string_list shaders = pipeline_shaders(pipeline->stands_out || !only_outstanding ? pipeline->name : "");
        ARRAY_EACH (shader, &shaders)
            map_put(&writer->wanted, strtoull(strchr(*shader, ' '), NULL, 16), 0, 1);
        strings_free(&shaders);
    }
}

static bool is_shader(const char *start, size_t size)
{
    return size >= 4 && !memcmp(start, "DXBC", 4);
}

static bool write_shader(void *context, const struct captured_shader *shader, struct error *err)
{
    struct shader_writer *writer = context;

    if (!map_put(&writer->wanted, shader->hash, 0, 0))
        return true;
    char *name = xformat("%016" PRIx64 ".%s", shader->hash, shader->extension), *path = path_join(writer->folder, name);
    bool ok = output_require_own(path, "a shader", is_shader, err) &&
              output_save(path, shader->code.data, shader->code.size, err);

    writer->written++;
    free(path);
    free(name);
    return ok;
}

bool ab_write_shaders(const struct comparison *comparison, const char *capture, const char *folder, struct error *err)
{
    const struct row *pass = comparison_chief_pass(comparison);
    struct shader_writer writer = {folder};

    want_shaders(&writer, &comparison->ranking.pipelines, true);
    if (!writer.wanted.count && pass)
        want_shaders(&writer, &pass->pipelines, false);
    size_t wanted = writer.wanted.count;
    bool ok = !wanted || capture_visit_shaders(capture, write_shader, &writer, err);

    if (!wanted)
        job_note(JOB_NO_SHADERS);
    else if (ok)
        job_note(JOB_SHADERS, field_count(writer.written), field_path(folder));
    if (ok && writer.written < wanted)
        job_note(JOB_MISSING_SHADERS, field_count(wanted - writer.written));
    map_free(&writer.wanted);
    return ok;
}
