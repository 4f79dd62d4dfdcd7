/* What `ab` is asked to do. */
#pragma once

#include "jobs/ab/settings.h"
#include "jobs/diff.h"
#include "jobs/replay/replay.h"

struct ab_options {
    const char *folder;
    struct side_settings settings[SIDES];

    /* Either a capture, which `replay` is for, or a program. */
    const struct capture *capture;
    struct replay_options replay;
    const char *const *words; /* ends with NULL */
    const char *chosen_exe;

    struct runner_choice runner;    /* of a side that names none */
    struct setup_request recording; /* without `record` */
    uint64_t duration_ns;           /* after which a program is ended; or 0 */
    uint32_t warm_ups, most_rounds;
    uint64_t run_limit_ns, time_limit_ns;

    bool hides_images;   /* from the page */
    const char *shaders; /* the folder for them, or NULL */

    struct diff_options diff; /* without the paths */
    double limit;             /* of the gate, or NAN */
};
