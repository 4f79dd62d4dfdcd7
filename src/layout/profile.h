/* What one real driver answered, as a text file. docs/formats.md describes it. A game may call all of this. */
#pragma once

#include "base/error.h"
#include "layout/resource.h"

#define PROFILE_VERSION 1
#define PROFILE_SIZE_LIMIT (64 * MIB)

/* The size in a row whose description the driver refused. */
#define PROFILE_REFUSED UINT64_MAX

struct profile_row {
    struct resource_desc desc;
    struct footprint footprint;
};

struct profile {
    struct profile_row *rows; /* sorted by description */
    size_t count;
};

bool profile_load(struct profile *profile, const char *path, struct error *err);

/* NULL if the profile lacks the description. */
const struct footprint *profile_find(const struct profile *profile, const struct resource_desc *desc);

void profile_free(struct profile *profile);

/* Writing: the version, any "# key: value" lines, the header, then the rows. */
void profile_write_version(FILE *out);
void profile_write_setting(FILE *out, const char *key, const char *value);
void profile_write_header(FILE *out);
void profile_write_row(FILE *out, const struct profile_row *row);
