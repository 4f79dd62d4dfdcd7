/* Installed games, from Steam's own files. Steam need not be running. */
#pragma once

#include "base/words.h"

struct steam_app {
    char *id;
    char *name;
    char *folder;           /* resolved */
    char *compat_data;      /* where its Proton prefix is, or will be */
    char *root;             /* the Steam installation that has it */
    struct words libraries; /* that installation's `steamapps` folders */
};

/* Looks in every installation: native, Flatpak and Snap. */
bool steam_find_app(struct steam_app *app, const char *id, struct error *err);

void steam_app_free(struct steam_app *app);
