/* The state of fold_to_common_detail(), shared by the files that do its parts. */
#pragma once

#include "compare/comparer.h"

struct folder {
    struct comparer *comparer;
    struct causes *causes;
    uint32_t count;        /* of the causes that the runs have; folding adds others */
    double *totals[SIDES]; /* by those */

    /* By side: whether all of its runs have it. */
    bool has_cpu_samples[SIDES], times_driver[SIDES], times_calls[SIDES];
};

typedef bool is_member_of(const struct cause *cause);

static inline bool is_vulkan_call(const struct cause *cause)
{
    return cause->kind == CAUSE_CALL && cause->owner == OWNER_DRIVER;
}

/* What the cause counts as so far. The copy outlasts further causes. */
static inline struct cause folder_current(const struct folder *folder, uint32_t id)
{
    return *causes_get(folder->causes, folder->comparer->folded.items[id]);
}

bool folder_names_alike(const struct folder *folder, is_member_of *is_member);

/* fold_below.c: modules and Vulkan's calls. */
void fold_below_direct3d(struct folder *folder);

/* The cause for all of a layer's modules. */
uint32_t folder_add_layer(struct folder *folder, enum owner owner);
