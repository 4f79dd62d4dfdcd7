/* The driver that a capture should replay on: a built-in model, or a measured profile. A game may call all of this. */
#pragma once

#include "layout/model.h"
#include "layout/profile.h"

struct target {
    const char *name; /* as the user gave it; not owned */
    enum model model; /* for a profile, MODEL_ANY: what it lacks falls back to that */
    bool has_profile;
    struct profile profile;
};

enum target_answer {
    TARGET_MEASURED, /* the real driver said so */
    TARGET_BOUNDED,  /* a model's upper bound */
    TARGET_REFUSED,  /* the real driver refused the description */
    TARGET_UNKNOWN,  /* no model knows such a resource */
};

/* `name` is a model's name or a profile's path. */
bool target_open(struct target *target, const char *name, struct error *err);

/* Sets `*need` for TARGET_MEASURED and TARGET_BOUNDED. Never allocates. */
enum target_answer target_need(const struct target *target, const struct resource_desc *desc, struct footprint *need);

/* The levels of a feature on the drivers that the target stands for. */
struct feature_range {
    uint32_t least, most;
};

/* What a profile does not tell may be anything from the least of `any` up. */
struct feature_range target_feature(const struct target *target, enum feature feature);

/* The bytes that heaps and committed resources can take together, or 0 if that is unknown. */
uint64_t target_memory(const struct target *target);

void target_close(struct target *target);
