#include "cli/diff_sides.h"

#include "os/console.h"
#include "os/folder.h"
#include "base/text.h"
#include "import/import.h"

#include <string.h>

const struct option warm_up_option = {.name = "--warm-up",
                                      .value = "FRAMES",
                                      .help = "how many frames to leave out at the start (default: until they settle)"};

#define TWINS(name, value)                           \
    {                                                \
        {name "-a", value, "the same, for A alone"}, \
        {                                            \
            name "-b", value, "for B alone"          \
        }                                            \
    }

const struct option side_options[SIDE_OPTION_COUNT][SIDES] = {
    TWINS("--process", "NAME"), TWINS("--pid", "PID"), TWINS("--swap-chain", "N"),
    TWINS("--from", "TIME"),    TWINS("--to", "TIME"), TWINS("--warm-up", "FRAMES"),
};

static const struct option *const shared_options[SIDE_OPTION_COUNT] = {&process_option, &pid_option, &swap_chain_option,
                                                                       &from_option,    &to_option,  &warm_up_option};

/* The first of an option's values counts, so the side's own come first. No stall is wanted. */
static void choose_options(struct arguments *own, const struct arguments *given, size_t side)
{
    for (size_t i = 0; i < SIDE_OPTION_COUNT; i++) {
        const char *value = arguments_get(given, &side_options[i][side]);
        if (value)
            array_add(&own->options, (struct given_option){shared_options[i], value});
    }
    ARRAY_EACH (option, &given->options)
        array_add(&own->options, *option);
    array_add(&own->options, (struct given_option){&min_stall_option, "1e9s"});
}

static bool choose_warm_up(const struct arguments *arguments, struct side *side, struct error *err)
{
    uint64_t frames = 0;

    if (!arguments_number(arguments, &warm_up_option, &frames, err))
        return false;
    if (arguments_get(arguments, &warm_up_option) || arguments_get(arguments, &from_option))
        side->warm_up = (int64_t)min_u64(frames, INT64_MAX);
    return true;
}

static bool read_traces(struct side_loader *loader, const struct words *paths, struct error *err)
{
    traces_free(&loader->traces);
    free(loader->loaded);
    loader->loaded = xstrdup(paths->items[0]);
    loader->summary = NULL;
    loader->arguments.operands.count = 0;
    ARRAY_EACH (path, paths)
        array_add(&loader->arguments.operands, *path);
    return traces_load(&loader->traces, &loader->arguments, err);
}

static void read_ahead(void *context)
{
    struct side_loader *loader = context;

    read_traces(loader, &loader->ahead.paths, &loader->ahead.failure);
}

void side_read_ahead(struct side_loader *loader, const struct arguments *arguments, size_t index)
{
    if (!path_is_file(arguments->operands.items[index]))
        return;
    choose_options(&loader->arguments, arguments, index);
    words_add(&loader->ahead.paths, arguments->operands.items[index]);
    thread_start(&loader->ahead.thread, read_ahead, loader);
}

static bool take_traces(struct side_loader *loader, const struct words *paths, struct error *err)
{
    if (!loader->ahead.paths.count)
        return read_traces(loader, paths, err);
    *err = loader->ahead.failure;
    return !error_is_set(err);
}

/* The program that A ran if it is here, else the one with the most frames. A compositor only if it is asked for. */
static bool choose_process(struct side_loader *loader, const char *preferred, struct error *err)
{
    const struct analysis *analysis = &loader->traces.analysis;
    const char *compositor = NULL;

    ARRAY_EACH (summary, &analysis->processes) {
        const char *name =
            timeline_text(analysis->timeline, timeline_process(analysis->timeline, summary->process)->name);
        if (summary->frames.count < LEAST_FRAMES)
            continue;
        if (summary->is_compositor && !analysis->options.process) {
            compositor = name;
        } else if (preferred && *name && text_equal_nocase(name, preferred)) {
            loader->summary = summary;
            break;
        } else if (!loader->summary) {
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

/* A file in a folder may be a launcher's recording, which is passed over. One that cannot be read is an error. */
static bool add_run(struct side_loader *loader, struct comparison *comparison, size_t index, struct words *paths,
                    bool is_optional, struct error *err)
{
    struct side *side = &comparison->sides[index];
    struct error reason = {0};

    if (!take_traces(loader, paths, &reason) && (!is_optional || !loader->traces.is_read))
        return error_set(err, "%s", reason.text);
    if (error_is_set(&reason) ||
        !choose_process(loader, index ? comparison->sides[0].runs.items->process : NULL, &reason)) {
        if (is_optional)
            console_warn("passing over %s: %s", loader->loaded, reason.text);
        return is_optional || error_set(err, "%s", reason.text);
    }
    array_add(&side->runs, (struct run){0});
    words_add_all(&array_last(&side->runs)->paths, words_list(paths));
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

static bool find_traces(const char *folder, struct words *paths, struct error *err)
{
    struct words names = {0};

    folder_list(folder, &names);
    ARRAY_EACH (name, &names) {
        char *path = path_join(folder, *name);
        if (**name != '.' && path_is_file(path) && import_recognises(path))
            words_add(paths, path);
        free(path);
    }
    words_free(&names);
    if (paths->count > RUN_LIMIT)
        return error_set(err, "%s holds %s traces, and a side may have %d", folder, text_count(paths->count).text,
                         RUN_LIMIT);
    return paths->count || error_set(err, "the folder %s holds no trace that dxparity reads", folder);
}

/* `run --kernel` saves its two traces under one stem. Logs that are named run.1 and run.2 are runs of their own. */
static bool add_runs(struct side_loader *loader, struct comparison *comparison, size_t index, const struct words *paths,
                     struct error *err)
{
    bool *is_taken = xcalloc(paths->count, sizeof(*is_taken)), ok = true;

    for (int wants_recordings = 1; wants_recordings >= 0; wants_recordings--) {
        for (size_t i = 0; ok && i < paths->count; i++) {
            struct words group = {0};
            if (is_taken[i] || text_ends_with_nocase(paths->items[i], ".dxp") != wants_recordings)
                continue;
            for (size_t j = 0; j < paths->count; j++) {
                size_t other = (i + j) % paths->count;
                if (!j || (wants_recordings && !is_taken[other] && share_stem(paths->items[i], paths->items[other]))) {
                    words_add(&group, paths->items[other]);
                    is_taken[other] = true;
                }
            }
            ok = add_run(loader, comparison, index, &group, true, err);
            words_free(&group);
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
            console_warn("passing over %s: it is of %s, not of %s", run->paths.items[0], run->process, name);
            run_free(run);
        }
    }
    side->runs.count = kept;
    free(name);
}

static bool require_distinct(const char *output, const struct words *paths, struct error *err)
{
    ARRAY_EACH (path, paths) {
        if (output && !output_require_distinct(output, *path, err))
            return false;
    }
    return true;
}

bool side_load(struct side_loader *loader, const struct arguments *arguments, struct comparison *comparison,
               size_t index, const char *output, struct error *err)
{
    struct side *side = &comparison->sides[index];
    struct words paths = {0};
    bool ok;

    side->path = arguments->operands.items[index];
    thread_join(&loader->ahead.thread);
    if (!loader->ahead.paths.count)
        choose_options(&loader->arguments, arguments, index);
    if (!choose_warm_up(&loader->arguments, side, err))
        return false;
    if (path_is_folder(side->path)) {
        side->path = loader->folder = without_final_separators(side->path);
        ok = find_traces(side->path, &paths, err) && require_distinct(output, &paths, err) &&
             add_runs(loader, comparison, index, &paths, err) &&
             (side->runs.count || error_set(err, "no trace in %s has frames to compare", side->path));
    } else {
        words_add(&paths, side->path);
        ok = add_run(loader, comparison, index, &paths, false, err);
    }
    if (ok)
        keep_one_program(side);
    if (!loader->keeps_last) {
        traces_free(&loader->traces);
        loader->summary = NULL;
    }
    words_free(&paths);
    return ok || error_prefix(err, "%c", (int)('A' + index));
}

bool side_recall(struct side_loader *loader, const struct run *run, struct error *err)
{
    if (loader->summary && !strcmp(loader->loaded, run->paths.items[0]))
        return true;
    if (!read_traces(loader, &run->paths, err) || !choose_process(loader, run->process, err))
        return false;
    return loader->summary->frames.count == run->frames.count ||
           error_set(err, "%s changed while it was read", loader->loaded);
}

void side_loader_free(struct side_loader *loader)
{
    thread_join(&loader->ahead.thread);
    words_free(&loader->ahead.paths);
    traces_free(&loader->traces);
    arguments_free(&loader->arguments);
    free(loader->loaded);
    free(loader->folder);
}
