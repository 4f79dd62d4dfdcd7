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
    char *install_path;           /* the same as Steam spells it, inside `library`. NULL for a shortcut */
    char *library;                /* the `steamapps` folder that has it, or for a shortcut the installation's own */
    char *compat_data;            /* where its Proton prefix is, or will be */
    char *shader_cache;           /* likewise */
    char *root;                   /* the Steam installation that has it */
    struct string_list libraries; /* that installation's `steamapps` folders */

    /* Only a shortcut, a game that was added by hand, has these. */
    char *exe, *start_folder; /* absolute */
    char *launch_options;
};

/* Looks in every installation: native, Flatpak and Snap. A shortcut goes by either of its ids, or by its name. */
bool steam_find_app(struct steam_app *app, const char *id, struct error *err);

/* The folder of another app of the same installation, such as a Proton, for free(). NULL if it is not installed. */
char *steam_find_sibling(const struct steam_app *app, const char *id);

/* The LIBRARY/steamapps/common/GAME that an absolute path lies in, for free(), or NULL. */
char *steam_folder_around(const char *path);

/* The id of the app in such a folder, for free(). NULL if there is none, or if several apps share the folder. */
char *steam_id_of_folder(const char *folder);

/* Appends the path of config/`name` for each of an installation's accounts that has it. */
void steam_list_account_files(const char *root, const char *name, struct string_list *paths);

/* Appends the folder of each installation. */
void steam_list_roots(struct string_list *roots);

/* Appends an installation's `steamapps` folders. A damaged list is noted in `problem`, and hides no other library. */
void steam_list_libraries(const char *root, struct string_list *libraries, struct error *problem);

void steam_app_free(struct steam_app *app);
