/* Valve's KeyValues text, in which Steam keeps its .vdf and .acf files. */
#pragma once

#include "base/array.h"
#include "base/error.h"

/* A key with either a value or children. */
struct vdf {
    char *key;
    char *value; /* NULL for a block */
    ARRAY(struct vdf) children;
};

/* Fills a zeroed `root`, which is for vdf_free() whatever the result. */
bool vdf_load(struct vdf *root, const char *path, struct error *err);

/* Follows keys that are joined by '/', in any letter case. NULL if one is missing, or if `node` is NULL. */
const struct vdf *vdf_find(const struct vdf *node, const char *keys);

/* NULL also if the value is empty. */
const char *vdf_text(const struct vdf *node, const char *keys);

void vdf_free(struct vdf *node);
