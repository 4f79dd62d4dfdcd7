/* Puts hooks on Windows' functions wherever the game's code finds them: in the import tables of its modules and of the
 * C++ library, through GetProcAddress, and in variables that it filled before the recorder came. */
#pragma once

#include "win/hook/imports.h"

struct hook_table {
    struct import_hook *hooks;
    size_t count;
};

/* The tables end with NULL, and must last. Calling it again with them reaches the modules loaded since. */
void patch_game(const struct hook_table *const *tables);
