/* Whether a game's files show anti-cheat software, which may take an unknown DLL for a cheat and ban the account. */
#pragma once

#include "base/util.h"

struct anti_cheat {
    const char *product; /* NULL if none shows */
    char *path;          /* the file or folder that shows it, for free() */
};

/* Searches the game that the absolute path `exe` belongs to. `top` is that game's resolved folder as far as it is
 * known, or NULL. Does nothing if `found` has a product already. */
void anti_cheat_find(struct anti_cheat *found, const char *exe, const char *top);
