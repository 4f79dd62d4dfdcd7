/* Installed games, from Steam's own files. Steam need not be running. */
#pragma once

#include "base/error.h"
#include "base/string_list.h"
#include "os/platform.h"

#define STEAM_PLACES (ON_WINDOWS ? "the registry" : "~/.steam, ~/.local/share, Flatpak or Snap")

struct steam_app {
    char *id;
    char *name;
    char *folder;                 /* resolved */
    char *compat_data;            /* where its Proton prefix is, or will be */
    char *root;                   /* the Steam installation that has it */
    struct string_list libraries; /* that installation's `steamapps` folders */
};

/* Looks in every installation: native, Flatpak and Snap. */
bool steam_find_app(struct steam_app *app, const char *id, struct error *err);

/* Appends the folder of each installation. */
void steam_list_roots(struct string_list *roots);

/* Appends an installation's `steamapps` folders. A damaged list is noted in `problem`, and hides no other library. */
void steam_list_libraries(const char *root, struct string_list *libraries, struct error *problem);

void steam_app_free(struct steam_app *app);
