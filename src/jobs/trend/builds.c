#include "jobs/trend/builds.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/platform.h"

#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS (ON_WINDOWS ? "/\\" : "/")

static const struct note_kind glob_order = {
    "glob-order", SEVERITY_WARNING,
    "{} comes before {}, as a shell sorts names. The builds are taken in the order given: pad their numbers with "
    "zeros, or list them with `ls -v`."};
static const struct note_kind mixed_labels = {
    "mixed-labels", SEVERITY_WARNING,
    "The runs in {} have different labels, and count as one build. To part them, give the files and not the folder."};
static const struct note_kind split_label = {
    "split-label", SEVERITY_WARNING,
    "The label {} comes again after other builds, and is another build there. Only neighbours are runs of one."};

/* For free(). NULL if it has none, or cannot be read: the comparison then says why. */
static char *read_label(const char *path, const struct load_options *load)
{
    struct timeline timeline;
    char *label = NULL;

    if (!text_ends_with_nocase(path, ".dxp") || !path_is_file(path))
        return NULL;
    if (traces_read(&timeline, &path, 1, load, &(struct error){0})) {
        for (uint32_t process = 1; !label && process <= timeline.processes.count; process++) {
            const char *text = timeline_setting(&timeline, process, SETTING_LABEL);
            label = text && *text ? xstrdup(text) : NULL;
        }
    }
    timeline_free(&timeline);
    return label;
}

/* The path's part that has `depth` others after it, for free(). Empty if there is none. */
static char *part_of(const char *path, size_t depth)
{
    const char *end = path + strlen(path), *start = end;

    for (size_t i = 0; i <= depth; i++) {
        for (end = start; end > path && strchr(SEPARATORS, end[-1]);)
            end--;
        for (start = end; start > path && !strchr(SEPARATORS, start[-1]);)
            start--;
    }
    return xstrndup(start, end - start);
}

/* Of 12/runs and 13/runs, the numbers are the names. */
static size_t find_telling_depth(const struct trend *trend)
{
    for (size_t depth = 0;; depth++) {
        char *first = part_of(trend->builds.items->paths.items[0], depth);
        bool is_past = !*first, differs = false;
        ARRAY_EACH (build, &trend->builds) {
            char *own = part_of(build->paths.items[0], depth);
            differs |= strcmp(own, first) != 0;
            is_past |= !*own;
            free(own);
        }
        free(first);
        if (is_past || differs)
            return is_past ? 0 : depth;
    }
}

static void name_by_paths(struct trend *trend)
{
    size_t depth = find_telling_depth(trend);

    ARRAY_EACH (build, &trend->builds) {
        if (!build->name)
            build->name = part_of(build->paths.items[0], depth);
    }
}

/* How many more digits the second path has in the first number that tells the two apart. Sets `*rises` if that number
 * is the greater. A hash may begin with digits too, so a letter after them must be the same in both. */
static int digits_gained(const char *first, const char *second, bool *rises)
{
    size_t same = 0;

    while (first[same] && first[same] == second[same])
        same++;
    while (same && strchr(DIGITS, first[same - 1]))
        same--;

    const char *a = first + same, *b = second + same;
    size_t a_digits = strspn(a, DIGITS), b_digits = strspn(b, DIGITS);
    bool is_number =
        !strcmp(a + a_digits, b + b_digits) || (strchr("-_. /\\", a[a_digits]) && strchr("-_. /\\", b[b_digits]));
    if (!a_digits || !b_digits || !is_number)
        return 0;
    *rises |= a_digits == b_digits ? strncmp(a, b, a_digits) < 0 : a_digits < b_digits;
    return (int)b_digits - (int)a_digits;
}

/* A series that only falls is meant so. */
static void check_order(struct trend *trend)
{
    const struct build *misplaced = NULL;
    bool rises = false;

    for (const struct build *build = trend->builds.items + 1; build <= array_last(&trend->builds); build++) {
        if (digits_gained(*array_last(&build[-1].paths), build->paths.items[0], &rises) < 0 && !misplaced)
            misplaced = build;
    }
    if (misplaced && (rises || trend->builds.count == 2))
        notes_add(&trend->notes, NOTE(&glob_order, field_text(misplaced[-1].name), field_text(misplaced->name)));
}

bool builds_list(struct trend *trend, const char *const *paths, size_t count, const struct load_options *load,
                 struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!path_is_file(paths[i]) && !path_is_folder(paths[i]))
            return error_set(err, "there is no trace or folder %s", paths[i]);
    }
    for (size_t i = 0; i < count; i++) {
        char *label = read_label(paths[i], load);
        const struct build *last = trend->builds.count ? array_last(&trend->builds) : NULL;
        if (label && last && last->name && !strcmp(last->name, label))
            free(label);
        else
            array_add(&trend->builds, (struct build){.argument = i, .name = label, .is_labelled = label});

        struct build *build = array_last(&trend->builds);
        strings_add(&build->paths, paths[i]);
        if (build->paths.count > RUN_LIMIT)
            return error_set(err, "over %d traces have the label %s, which is the most that a build may have",
                             RUN_LIMIT, build->name);
        if (trend->builds.count > BUILD_LIMIT)
            return error_set(err, "trend takes up to %s builds", text_count(BUILD_LIMIT).text);
    }
    if (trend->builds.count < 2 && count > 1)
        return error_set(err, "trend needs two builds, and all these traces have the label %s",
                         trend->builds.items->name);
    if (trend->builds.count < 2)
        return error_set(err, "trend needs two builds, each a trace or a folder of runs. If a folder holds all of "
                              "them, give FOLDER/*");
    name_by_paths(trend);
    check_order(trend);
    return true;
}

void builds_take_label(struct build *build, const struct side *side)
{
    bool is_mixed;
    const char *label = side_label(side, &is_mixed);

    if (is_mixed)
        notes_add(&build->warnings, NOTE(&mixed_labels, field_text(build->name)));
    if (label && *label && !build->is_labelled) {
        free(build->name);
        build->name = xstrdup(label);
        build->is_labelled = true;
    }
}

void builds_check_labels(struct trend *trend)
{
    ARRAY_EACH (build, &trend->builds) {
        for (const struct build *earlier = trend->builds.items; build->is_labelled && earlier + 1 < build; earlier++) {
            if (earlier->is_labelled && !strcmp(earlier->name, build->name) && strcmp(build[-1].name, build->name) != 0)
                notes_add(&trend->notes, NOTE(&split_label, field_text(build->name)));
        }
    }
}
