/* Which Proton Steam runs a game with. Every `char *` that is returned is for free(). */
#pragma once

#include "base/error.h"
#include "system/steam.h"

/* The folder that holds the `proton` script. Whatever makes the choice doubtful is told as progress. */
char *proton_find(const struct steam_app *app, struct error *err);

/* Appends the folder of each Proton that the app's installation has. Only its `root` and `libraries` are read. */
void proton_list(const struct steam_app *app, struct string_list *folders);

/* The folder of the Steam Linux Runtime that this Proton asks for. NULL if it asks for none, or with `err` set. */
char *proton_find_runtime(const char *proton_folder, struct error *err);
