#include "jobs/diff.h"

#include "base/progress.h"
#include "base/text.h"
#include "import/import.h"
#include "os/folder.h"
#include "jobs/ab/folder.h"

#include <string.h>

static const struct note_kind skipped_run = {"skipped-run", SEVERITY_WARNING, "skipping {}: {}"};
static const struct note_kind stray_file = {"stray-file", SEVERITY_WARNING,
                                            "skipping {}: it is no trace that dxparity reads"};
static const struct note_kind other_program = {"other-program", SEVERITY_WARNING,
                                               "skipping {}: it is of {}, not of {}"};

static bool read_with(struct side_loader *loader, const struct string_list *paths, const struct load_options *options,
                      struct error *err)
{
    traces_free(&loader->traces);
    free(loader->loaded);
    loader->loaded = xstrdup(paths->items[0]);
    loader->summary = NULL;
    return traces_load(&loader->traces, strings_array(paths), paths->count, options, err);
}

static bool read_traces(struct side_loader *loader, const struct string_list *paths, struct error *err)
{
    return read_with(loader, paths, &loader->options, err);
}

/* Hidden texts must have the same numbers on both sides, so a side that turns out to have some is read again. */
static void read_ahead(void *context)
{
    struct side_loader *loader = context;
    struct load_options options = loader->options;

    if (options.hidden_texts)
        options.hidden_texts = &loader->ahead.hidden_texts;
    read_with(loader, &loader->ahead.paths, &options, &loader->ahead.failure);
}

/* If the side is one trace, it is read on another thread meanwhile. */
static void start_reading_ahead(struct side_loader *loader, const char *path)
{
    if (!path_is_file(path))
        return;
    strings_add(&loader->ahead.paths, path);
    thread_start(&loader->ahead.thread, read_ahead, loader);
}

static bool take_traces(struct side_loader *loader, const struct string_list *paths, struct error *err)
{
    if (!loader->ahead.paths.count || loader->ahead.hidden_texts.strings.count)
        return read_traces(loader, paths, err);
    *err = loader->ahead.failure;
    return !error_is_set(err);
}

static const char *name_of(const struct analysis *analysis, const struct process_summary *summary)
{
    return timeline_text(analysis->timeline, timeline_process(analysis->timeline, summary->process)->name);
}

static double gpu_time_of(const struct process_summary *summary)
{
    return summary->mean_gpu_busy * (double)summary->frames.count;
}

/* The program that A ran if it is here, else the one with the most frames; of several with its name, the one that
 * gives the GPU the most work. A compositor only if it is asked for. */
static bool choose_process(struct side_loader *loader, const char *preferred, struct error *err)
{
    const struct analysis *analysis = &loader->traces.analysis;
    const char *compositor = NULL;

    ARRAY_EACH (summary, &analysis->processes) {
        const char *name = name_of(analysis, summary);
        if (summary->frames.count < LEAST_FRAMES)
            continue;
        if (summary->is_compositor && !analysis->options.process) {
            compositor = name;
        } else if (loader->summary && text_equal_nocase(name, name_of(analysis, loader->summary))) {
            if (gpu_time_of(summary) > 0 && gpu_time_of(summary) > gpu_time_of(loader->summary))
                loader->summary = summary;
        } else if (!loader->summary || (preferred && *name && text_equal_nocase(name, preferred))) {
            loader->summary = summary;
        }
    }
    if (loader->summary)
        return true;
    if (compositor)
        return error_set(err, "in %s only the compositor has frames. To compare those, give --process %s",
                         loader->loaded, compositor);
    return error_set(err, "%s has fewer than %d whole frames%s", loader->loaded, LEAST_FRAMES,
                     analysis->options.process || analysis->options.range.start > -TIME_LIMIT ||
                             analysis->options.range.end < TIME_LIMIT
                         ? " in what is chosen of it"
                         : "");
}

/* A file in a folder may be a launcher's recording, which is skipped. One that cannot be read is an error. */
static bool add_run(struct side_loader *loader, struct comparison *comparison, size_t index, struct string_list *paths,
                    bool is_optional, struct error *err)
{
    struct side *side = &comparison->sides[index];
    struct error reason = {0};

    if (!take_traces(loader, paths, &reason) && (!is_optional || !loader->traces.is_read))
        return error_set(err, "%s", reason.text);
    if (error_is_set(&reason) ||
        !choose_process(loader, index ? comparison->sides[0].runs.items->process : NULL, &reason)) {
        if (is_optional)
            progress_note(NOTE(&skipped_run, field_path(loader->loaded), field_text(reason.text)));
        return is_optional || error_set(err, "%s", reason.text);
    }
    array_add(&side->runs, (struct run){0});
    strings_add_all(&array_last(&side->runs)->paths, strings_array(paths));
    return run_measure(array_last(&side->runs), &loader->traces.analysis, loader->summary, &comparison->causes, err) ||
           error_prefix(err, "%s", loader->loaded);
}

static bool share_stem(const char *a, const char *b)
{
    size_t length = path_stem_length(a);
    return length == path_stem_length(b) && !strncmp(a, b, length);
}

/* For free(). A root keeps its own. */
static char *without_final_separators(const char *folder)
{
    char *shorter = *path_name(folder) ? xstrdup(folder) : path_folder(folder);
    if (!strcmp(shorter, folder))
        return shorter;
    char *shortest = without_final_separators(shorter);
    free(shorter);
    return shortest;
}

static bool find_traces(const char *folder, struct string_list *paths, struct error *err)
{
    struct string_list names = {0};

    folder_list(folder, &names);
    ARRAY_EACH (name, &names) {
        char *path = path_join(folder, *name);
        bool is_visible = **name != '.' && path_is_file(path);
        if (is_visible && import_recognises(path))
            strings_add(paths, path);
        else if (is_visible && !text_ends_with_nocase(path, ".log") && !text_ends_with_nocase(path, "_summary.csv"))
            progress_note(NOTE(&stray_file, field_path(path)));
        free(path);
    }
    strings_free(&names);
    if (paths->count > RUN_LIMIT)
        return error_set(err, "%s holds %s traces, and a side may have %d", folder, text_count(paths->count).text,
                         RUN_LIMIT);
    return paths->count || error_set(err, "the folder %s holds no trace that dxparity reads", folder);
}

/* `run --kernel` saves its two traces under one stem. Logs that are named run.1 and run.2 are runs of their own. */
static bool add_runs(struct side_loader *loader, struct comparison *comparison, size_t index,
                     const struct string_list *paths, struct error *err)
{
    bool *is_taken = xcalloc(paths->count, sizeof(*is_taken)), ok = true;

    for (int wants_recordings = 1; wants_recordings >= 0; wants_recordings--) {
        for (size_t i = 0; ok && i < paths->count; i++) {
            struct string_list group = {0};
            if (is_taken[i] || text_ends_with_nocase(paths->items[i], ".dxp") != wants_recordings)
                continue;
            for (size_t j = 0; j < paths->count; j++) {
                size_t other = (i + j) % paths->count;
                if (!j || (wants_recordings && !is_taken[other] && share_stem(paths->items[i], paths->items[other]))) {
                    strings_add(&group, paths->items[other]);
                    is_taken[other] = true;
                }
            }
            ok = add_run(loader, comparison, index, &group, true, err);
            strings_free(&group);
        }
    }
    free(is_taken);
    return ok;
}

static size_t frames_of_program(const struct side *side, const char *name)
{
    size_t frames = 0;

    ARRAY_EACH (run, &side->runs)
        frames += text_equal_nocase(run->process, name) ? run->frames.count : 0;
    return frames;
}

/* A launcher may present too. A log without a pid is named after its file, which tells nothing. */
static void keep_one_program(struct side *side)
{
    const struct run *main_run = side->runs.items;
    size_t kept = 0;

    ARRAY_EACH (run, &side->runs)
        main_run = frames_of_program(side, run->process) > frames_of_program(side, main_run->process) ? run : main_run;
    char *name = xstrdup(main_run->process);
    ARRAY_EACH (run, &side->runs) {
        if (!run->pid || text_equal_nocase(run->process, name)) {
            side->runs.items[kept++] = *run;
        } else {
            progress_note(
                NOTE(&other_program, field_path(run->paths.items[0]), field_text(run->process), field_text(name)));
            run_free(run);
        }
    }
    side->runs.count = kept;
    free(name);
}

static bool load_side(struct diff *diff, const struct diff_options *options, size_t index, struct error *err)
{
    struct side_loader *loader = &diff->loaders[index];
    struct side *side = &diff->comparison.sides[index];
    struct string_list paths = {0};
    bool ok;

    side->path = options->sides[index].path;
    side->warm_up = options->sides[index].warm_up;
    thread_join(&loader->ahead.thread);
    if (options->sides[index].runs) {
        ok = add_runs(loader, &diff->comparison, index, options->sides[index].runs, err) &&
             (side->runs.count || error_set(err, "no trace of %s has frames to compare", side->path));
    } else if (path_is_folder(side->path)) {
        side->path = loader->folder = without_final_separators(side->path);
        ok = find_traces(side->path, &paths, err) && add_runs(loader, &diff->comparison, index, &paths, err) &&
             (side->runs.count || error_set(err, "no trace in %s has frames to compare", side->path));
    } else {
        strings_add(&paths, side->path);
        ok = add_run(loader, &diff->comparison, index, &paths, false, err);
    }
    if (ok)
        keep_one_program(side);
    if (!options->is_for_page) {
        traces_free(&loader->traces);
        loader->summary = NULL;
    }
    strings_free(&paths);
    return ok || error_prefix(err, "%c", (int)('A' + index));
}

bool diff_load_run(struct diff *diff, size_t side, const struct run *run, struct error *err)
{
    struct side_loader *loader = &diff->loaders[side];

    if (loader->summary && !strcmp(loader->loaded, run->paths.items[0]))
        return true;
    if (!read_traces(loader, &run->paths, err) || !choose_process(loader, run->process, err))
        return false;
    return loader->summary->frames.count == run->frames.count ||
           error_set(err, "%s changed while it was read", loader->loaded);
}

bool diff_run(struct diff *diff, const struct diff_options *options, struct error *err)
{
    *diff = (struct diff){0};
    comparison_init(&diff->comparison);
    diff->comparison.options = options->comparison;
    diff->comparison.options.is_in_rounds =
        ab_folder_has_sides(options->sides[0].path, options->sides[1].path, &diff->comparison.options.images_differ);
    for (size_t side = 0; side < SIDES; side++) {
        diff->loaders[side].options = options->sides[side].load;
        diff->loaders[side].options.min_stall = options->is_for_page ? DEFAULT_MIN_STALL : TIME_LIMIT;
    }

    /* A mistake in A's name is not kept waiting for B. */
    if (!options->sides[1].runs && import_recognises(options->sides[0].path))
        start_reading_ahead(&diff->loaders[1], options->sides[1].path);
    return load_side(diff, options, 0, err) && load_side(diff, options, 1, err) &&
           comparison_make(&diff->comparison, err);
}

void diff_free(struct diff *diff)
{
    for (struct side_loader *loader = diff->loaders; loader < diff->loaders + SIDES; loader++) {
        thread_join(&loader->ahead.thread);
        strings_free(&loader->ahead.paths);
        intern_free(&loader->ahead.hidden_texts);
        traces_free(&loader->traces);
        free(loader->loaded);
        free(loader->folder);
    }
    comparison_free(&diff->comparison);
}
