/* One figure over the builds, in its own unit, and what was found in it. */
#pragma once

#include "compare/trend/build.h"
#include "compare/trend/fit.h"

/* A change whose places count the builds. */
struct shift {
    enum change_kind kind;
    size_t figure;
    size_t at, from, to; /* as in struct change */
    double before, after;
    struct estimate percent;  /* NAN where it starts from nothing */
    double percent_per_build; /* of a drift */
    bool is_ambiguous;
    bool is_at_end; /* only the first or the last build is at one of its levels */
};

typedef ARRAY(struct shift) shift_list;

struct course {
    bool is_known;           /* two builds have it, and a layer is not always 0 */
    struct estimate *values; /* by build; NAN where it is not known */
    double *levels;          /* fitted; NAN also where the build is left out */
    shift_list shifts;

    /* Of a time. In percent, but for the first. */
    double first_level;
    struct estimate overall;
    double noise, run_noise, least_seen;
    enum noise_source noise_source;
    bool has_scatter, is_cut_short;
};

/* `ends` compares the first build that is not left out with the last. If there is no other, its verdicts hold. */
void course_find(struct course *course, size_t figure, const struct build *builds, size_t count,
                 const struct comparison *ends);
void course_free(struct course *course);
