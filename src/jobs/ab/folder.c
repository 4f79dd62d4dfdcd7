#include "jobs/ab/folder.h"

#include "base/ini.h"
#include "base/text.h"
#include "jobs/notes.h"
#include "os/output.h"
#include "os/text_file.h"

#include <string.h>

#define PLAN_VERSION 1
#define PLAN_LIMIT (64 * KIB)
#define EARLIER_NAME "earlier"

struct plan {
    uint64_t version, fingerprint, finished, limited_at, images_differ;
};

static bool read_plan(const char *folder, struct plan *plan, struct error *err)
{
    char *path = path_join(folder, AB_PLAN_NAME), *text = file_read_text(path, PLAN_LIMIT, err);
    const struct {
        const char *key;
        uint64_t *value;
    } fields[] = {{"dxparity_ab", &plan->version},
                  {"fingerprint", &plan->fingerprint},
                  {"finished", &plan->finished},
                  {"limited_at", &plan->limited_at},
                  {"images_differ", &plan->images_differ}};

    *plan = (struct plan){0};
    for (struct ini ini = {text}; text && ini_next(&ini);) {
        for (size_t i = 0; ini.value && i < COUNT_OF(fields); i++) {
            if (text_equal_nocase(ini.key, fields[i].key))
                text_to_u64(ini.value, fields[i].value);
        }
    }
    if (text && !plan->version)
        error_write(err, "%s is not dxparity's: name another folder", path);
    else if (text && plan->version > PLAN_VERSION)
        error_write(err, "%s is of version %" PRIu64 ", and this dxparity reads up to %d: use a newer one", path,
                    plan->version, PLAN_VERSION);
    free(text);
    free(path);
    return !error_is_set(err);
}

static bool write_plan(const struct ab_folder *folder, struct plan plan, struct error *err)
{
    char *path = path_join(folder->path, AB_PLAN_NAME);
    char *text = xformat("dxparity_ab = %d\nfingerprint = %" PRIu64 "\nfinished = %" PRIu64 "\nlimited_at = %" PRIu64
                         "\nimages_differ = %" PRIu64 "\n",
                         PLAN_VERSION, folder->fingerprint, plan.finished, plan.limited_at, plan.images_differ);
    bool ok = output_save(path, text, strlen(text), err);

    free(text);
    free(path);
    return ok;
}

/* The plan is only copied, and is replaced afterwards: so a move that is cut short is made again. */
static bool set_aside(const struct ab_folder *folder, const struct string_list *names, struct error *err)
{
    char *first = path_join(folder->path, EARLIER_NAME), *earlier = path_unused(first, "", NULL);
    bool ok = folder_create(earlier, err);

    ARRAY_EACH (name, names) {
        char *from = path_join(folder->path, *name), *to = path_join(earlier, *name);
        if (ok && !text_starts_with(*name, EARLIER_NAME) && strcmp(*name, AB_CACHES_NAME) != 0 && **name != '.')
            ok = strcmp(*name, AB_PLAN_NAME) != 0 ? file_rename(from, to, err) : file_copy(from, to, err);
        free(to);
        free(from);
    }
    if (ok)
        job_note(JOB_NEW_EXPERIMENT, field_path(earlier));
    free(earlier);
    free(first);
    return ok;
}

static bool goes_on(const struct plan *plan, size_t most_rounds)
{
    return !plan->finished || (plan->limited_at && plan->limited_at < most_rounds);
}

static bool take_up(struct ab_folder *folder, size_t most_rounds, struct error *err)
{
    struct string_list names = {0};
    struct plan plan;
    size_t visible = 0;

    folder_list(folder->path, &names);
    ARRAY_EACH (name, &names)
        visible += **name != '.';
    if (visible && !strings_contain(&names, AB_PLAN_NAME)) {
        error_write(err, "%s holds files that are not from `ab`: name a new or an empty folder", folder->path);
    } else if (visible && read_plan(folder->path, &plan, err)) {
        if (plan.fingerprint != folder->fingerprint || !goes_on(&plan, most_rounds))
            set_aside(folder, &names, err);
    }
    strings_free(&names);
    return !error_is_set(err);
}

bool ab_folder_open(struct ab_folder *folder, const char *path, uint64_t fingerprint, size_t most_rounds,
                    struct error *err)
{
    *folder = (struct ab_folder){.fingerprint = fingerprint};
    if (!folder_create(path, err) || !(folder->path = path_resolve(path, err)) ||
        !folder_lock(&folder->lock, folder->path, err) || !take_up(folder, most_rounds, err) ||
        !write_plan(folder, (struct plan){0}, err))
        return false;

    bool ok = true;
    for (size_t side = 0; ok && side < 2; side++) {
        char *runs = ab_folder_side(folder->path, side);
        ok = folder_create(runs, err);
        free(runs);
    }
    return ok;
}

bool ab_folder_finish(const struct ab_folder *folder, size_t limited_at, bool images_differ, struct error *err)
{
    return write_plan(folder, (struct plan){.finished = true, .limited_at = limited_at, .images_differ = images_differ},
                      err);
}

char *ab_folder_side(const char *folder, size_t side)
{
    return path_join(folder, side ? "b" : "a");
}

char *ab_folder_run(const char *folder, size_t side, size_t round)
{
    char *runs = ab_folder_side(folder, side), *name = xformat("run-%03zu.dxp", round + 1),
         *path = path_join(runs, name);

    free(name);
    free(runs);
    return path;
}

bool ab_folder_is_own(const char *folder)
{
    struct plan plan;

    return read_plan(folder, &plan, &(struct error){0});
}

bool ab_folder_has_sides(const char *a, const char *b, bool *images_differ)
{
    struct plan plan = {0};
    char *first = path_resolve(a, &(struct error){0}), *second = path_resolve(b, &(struct error){0});
    char *folder = first && second ? path_folder(first) : NULL;
    bool has = folder && path_is_folder(first) && path_below(second, folder) == path_name(second) &&
               strlen(path_name(first)) == 1 && strlen(path_name(second)) == 1 &&
               read_plan(folder, &plan, &(struct error){0});

    *images_differ |= plan.images_differ != 0;
    free(folder);
    free(second);
    free(first);
    return has;
}

bool ab_folder_has_ended(const char *folder, uint64_t fingerprint, size_t most_rounds)
{
    struct plan plan;

    return read_plan(folder, &plan, &(struct error){0}) && plan.fingerprint == fingerprint &&
           !goes_on(&plan, most_rounds);
}

size_t ab_folder_limited_at(const char *folder)
{
    struct plan plan;

    return read_plan(folder, &plan, &(struct error){0}) ? plan.limited_at : 0;
}

void ab_folder_close(struct ab_folder *folder)
{
    folder_unlock(&folder->lock);
    free(folder->path);
}
