/* The folder of an experiment: each side's finished runs, and ab.ini, which says what they are runs of. */
#pragma once

#include "os/folder.h"

#define AB_PLAN_NAME "ab.ini"
#define AB_FAILED_NAME "failed"
#define AB_CACHES_NAME "caches"
#define AB_IMAGES_NAME "images"
#define AB_PIPELINES_NAME "pipelines"
#define AB_WORK_NAME "unfinished"

struct ab_folder {
    char *path; /* absolute */
    struct folder_lock lock;
    uint64_t fingerprint;
};

/* Makes it, or takes up the runs in it if they are of this `fingerprint` and have not led to an end. An experiment that
 * a limit ended goes on if `most_rounds` is higher now. Any other is moved into a folder inside, and a new one begins.
 * `folder` is for ab_folder_close() whatever the result. */
bool ab_folder_open(struct ab_folder *folder, const char *path, uint64_t fingerprint, size_t most_rounds,
                    struct error *err);

/* `limited_at` is the count of rounds, if a limit and not a result ended it; else 0. */
bool ab_folder_finish(const struct ab_folder *folder, size_t limited_at, bool images_differ, struct error *err);

/* For free(). Sides and rounds count from 0. */
char *ab_folder_side(const char *folder, size_t side) RETURNS_NONNULL;
char *ab_folder_run(const char *folder, size_t side, size_t round) RETURNS_NONNULL;

/* Whether `ab` made the folder; and whether these two are its sides, in which case it may set `*images_differ`. */
bool ab_folder_is_own(const char *folder);
bool ab_folder_has_sides(const char *a, const char *b, bool *images_differ);

/* Whether it holds an experiment of this `fingerprint` that ab_folder_open() would not go on with. */
bool ab_folder_has_ended(const char *folder, uint64_t fingerprint, size_t most_rounds);

/* As ab_folder_finish() was given it. */
size_t ab_folder_limited_at(const char *folder);

void ab_folder_close(struct ab_folder *folder);
