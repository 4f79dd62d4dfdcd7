/* Puts a list of files and settings into a game's folder, and takes them out again, without losing anything. */
#pragma once

#include "os/folder.h"
#include "launch/journal.h"

#define STAGE_LOG_NAME "dxparity.log"

struct staged_file {
    const char *name;
    const char *chain_name; /* what --chain calls a file that is in its way. NULL sets that file aside unasked */
    char *data;
    size_t size;
};

struct setting {
    char *key;
    char *value; /* NULL only keeps an earlier dxparity.ini from lending it */
};

struct stage {
    ARRAY(struct staged_file) files;
    ARRAY(struct setting) settings;
    bool chain;

    char *folder;
    struct folder_lock lock;
    struct journal journal;
    struct journal installed; /* the install that a run lies on */
};

/* These two fill a zeroed stage, and touch nothing. The file is read at once, since it may be a staged one. */
bool stage_add_file(struct stage *stage, const char *name, const char *chain_name, const char *source,
                    struct error *err);
void stage_add_setting(struct stage *stage, const char *key, const char *value);

/* The value that dxparity.ini gives `key` after stage_apply(), or NULL. */
const char *stage_setting(const struct stage *stage, const char *key);

/* Locks the folder, and undoes what a killed run left there. For JOURNAL_INSTALL it undoes an earlier install too. */
bool stage_open(struct stage *stage, const char *folder, enum journal_owner owner, struct error *err);

/* Whether the folder has a file of this name that did not come from dxparity. */
bool stage_has_foreign(const struct stage *stage, const char *name);

/* A dxparity.ini that is already there is set aside, and lends its other settings. */
bool stage_apply(struct stage *stage, struct error *err);

/* Frees the stage and its lock. The files stay, unless journal_undo() has removed them. */
void stage_close(struct stage *stage);
