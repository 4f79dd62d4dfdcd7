/* The environment that Steam gives a game. Each list is as in struct process_request. */
#pragma once

#include "system/steam.h"

/* Tells Steamworks that the game needs no starting anew by Steam. */
void steam_add_ids(struct string_list *environment, const char *id, bool is_shortcut);

/* The rest of what Proton gets, and the folders that it names. `tools` has Proton's folder and then its runtime's, or
 * is empty. A cache or a switch that the user's own environment sets stays as it is. */
bool steam_add_proton_variables(struct string_list *environment, const struct steam_app *app,
                                const struct string_list *tools, struct error *err);
