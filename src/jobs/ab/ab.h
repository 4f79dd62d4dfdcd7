/* Runs two sides in turns until it can tell whether B is slower, and compares them. */
#pragma once

#include "compare/rounds.h"
#include "jobs/ab/folder.h"
#include "jobs/ab/images.h"
#include "jobs/ab/side.h"

enum ab_end {
    AB_SIDE_FAILED, /* there is no comparison */
    AB_SETTLED,
    AB_UNFIT, /* further runs would not make the sides comparable */
    AB_RUN_LIMIT,
    AB_TIME_LIMIT,
};

struct ab {
    struct ab_options *options;
    struct ab_folder folder;
    struct ab_side sides[SIDES];
    struct ab_images images;
    struct rounds rounds;
    ARRAY(struct rounds) gates; /* as those of the comparison */
    bool seems_unfit;           /* by the latest round alone */
    enum ab_end end;
    uint64_t start_ns;

    char *side_paths[SIDES];
    struct diff_options diff_options;
    struct diff diff; /* of all the runs, with its typical ones loaded */
    size_t compared_rounds;
};

/* Of all that must be the same for runs to count together. A rebuilt DLL or driver changes it. */
uint64_t ab_fingerprint(const struct ab_options *options);

/* False only if the job could not be done. After Ctrl-C it cleans up, and ends this process.
 * `ab` must stay where it is, and is for ab_free() whatever the result. */
bool ab_run(struct ab *ab, struct ab_options *options, struct error *err);

/* Once the results are saved: the same command then starts anew. */
bool ab_finish(const struct ab *ab, struct error *err);

void ab_free(struct ab *ab);
