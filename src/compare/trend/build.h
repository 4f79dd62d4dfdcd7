/* What is kept of one build once it has been compared with the first: a few numbers, whatever its traces' size. */
#pragma once

#include "compare/trend/quantities.h"

#define BUILD_LIMIT 1000

/* Either value is NULL where it is not set. */
struct setting_change {
    char *key, *from, *to;
};

typedef ARRAY(struct setting_change) setting_changes;

struct build {
    size_t argument; /* the first of its own, from 0 */
    char *name;
    bool is_labelled;
    struct string_list paths; /* one folder or trace; or several traces, which are its runs */

    struct sample_mean *means; /* by figure; NULL until it is measured */
    double *firsts;            /* the first build's values, in the frames that this one shares with it */
    ARRAY(double) run_times;
    size_t frames; /* that are compared, in all its runs */
    size_t paired_frames;
    bool is_left_out; /* its figures say nothing of it, as when it crashed */
    bool does_other_work;

    setting_changes from_first, from_previous;
    struct notes warnings;
};

/* From either side of a comparison whose A is the first build. */
void build_measure(struct build *build, struct comparison *comparison, size_t side);

/* Fills `from_previous`. */
void build_follow(struct build *build, const struct build *previous);

/* The label that all of the side's runs have, or NULL. Sets `*is_mixed` if they have several. */
const char *side_label(const struct side *side, bool *is_mixed);

bool side_is_unsound(const struct comparison *comparison, size_t side);

/* Frees what a comparison holds of each frame. Its verdict, causes and set-up remain. */
void comparison_shed_frames(struct comparison *comparison);

void build_free(struct build *build);
