/* Valve's KeyValues, as text or binary, in which Steam keeps its .vdf and .acf files. */
#pragma once

#include "base/array.h"
#include "base/cursor.h"
#include "base/error.h"

#define VDF_SIZE_LIMIT (16 * MIB)

/* A key with either a value or children. */
struct vdf {
    char *key;
    char *value; /* NULL for a block */
    ARRAY(struct vdf) children;
};

/* Fills a zeroed `root`, which is for vdf_free() whatever the result. */
bool vdf_load(struct vdf *root, const char *path, struct error *err);

/* The keys of a binary form that stores only their numbers. */
struct vdf_keys {
    const char **items;
    size_t count, capacity;
};

/* The same for the binary form, in which `keys` may be NULL. Whole numbers become unsigned decimal text. */
bool vdf_parse_binary(struct vdf *root, struct cursor in, const struct vdf_keys *keys, struct error *err);

/* The text at the cursor, which steps past its zero byte. Without one the cursor overruns. */
const char *vdf_read_text(struct cursor *in) RETURNS_NONNULL;

/* Follows keys that are joined by '/', in any letter case. NULL if one is missing, or if `node` is NULL. */
const struct vdf *vdf_find(const struct vdf *node, const char *keys);

/* NULL also if the value is empty. */
const char *vdf_text(const struct vdf *node, const char *keys);

void vdf_free(struct vdf *node);
