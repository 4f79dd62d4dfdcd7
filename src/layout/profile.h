/* What one real driver answered, as a text file. docs/dev/formats.md describes it. A game may call all of this. */
#pragma once

#include "base/error.h"
#include "layout/feature.h"
#include "layout/resource.h"

#define PROFILE_VERSION 2
#define PROFILE_VERSION_OF_SIZES 1 /* enough for a text without features */
#define PROFILE_MEMORY_KEY "memory_bytes"
#define PROFILE_SIZE_LIMIT (64 * MIB)

/* No driver answers more, and sums of these stay far from overflow. */
#define PROFILE_ROW_SIZE_LIMIT (1024 * GIB)

/* The size in a row whose description the driver refused. */
#define PROFILE_REFUSED UINT64_MAX

struct profile_row {
    struct resource_desc desc;
    struct footprint footprint;
};

struct profile {
    struct profile_row *rows; /* sorted by description */
    size_t count;
    struct features features;
};

bool profile_load(struct profile *profile, const char *path, struct error *err);

/* The same for a text, which it cuts up. On failure the profile is empty. */
bool profile_parse(struct profile *profile, char *text, struct error *err);

/* For rows that were filled in directly. A description that is listed twice gets the larger answer. */
void profile_sort(struct profile *profile);

/* NULL if the profile lacks the description. */
const struct footprint *profile_find(const struct profile *profile, const struct resource_desc *desc);

void profile_free(struct profile *profile);

/* A profile is written as its version, any settings, the header, and the rows. Each line ends with a line feed. */
struct profile_line {
    char text[400];
};

struct profile_line profile_version_line(int version);
struct profile_line profile_setting_line(const char *key, const char *value);
struct profile_line profile_feature_line(enum feature feature, uint32_t level);
struct profile_line profile_header_line(void);
struct profile_line profile_row_line(const struct profile_row *row);
