/* Where a file really goes when dxparity itself runs in a sandbox, as a launch option of Flatpak's or Snap's Steam
 * does. There a folder can look like the user's and be the sandbox's own. */
#pragma once

#include "base/alloc.h"
#include "base/error.h"

/* Fails if a file at `path` would be out of the user's reach. Neither it nor its folder need exist. */
bool sandbox_require_shared(const char *path, struct error *err);

/* What `path` is called outside the sandbox, for free(). A relative one stays as it is. */
char *sandbox_outer_path(const char *path) RETURNS_NONNULL;
