/* Puts a list of files and settings into a game's folder, and takes them out again, without losing anything. */
#pragma once

#include "base/buffer.h"
#include "launch/journal.h"
#include "os/folder.h"

#define SETTINGS_LIMIT MIB

struct staged_file {
    const char *name;
    const char *chain_name; /* what --chain calls a file that is in its way. NULL sets that file aside unasked */
    char *data;
    size_t size;
};

struct staged_setting {
    char *key;
    char *value;     /* NULL only keeps an earlier dxparity.ini from lending it */
    bool is_default; /* no option gave it, so the user's edit of an install replaces it */
};

struct stage {
    ARRAY(struct staged_file) files;
    ARRAY(struct staged_setting) settings;
    bool chain;

    char *folder;
    struct folder_lock lock;
    struct journal journal;
    struct journal installed; /* the install that a run lies on */
    struct journal replaced;  /* the install that an install has undone, with its files */
    char *replaced_settings;  /* and its dxparity.ini, or NULL */
};

/* These two fill a zeroed stage, and touch nothing. The file is read at once, since it may be a staged one. */
bool stage_add_file(struct stage *stage, const char *name, const char *chain_name, const char *source,
                    struct error *err);
void stage_add_setting(struct stage *stage, const char *key, const char *value);

/* The value that dxparity.ini gives `key` after stage_apply(), or NULL. */
const char *stage_setting(const struct stage *stage, const char *key);

/* The text of that file. stage_apply() calls it. */
bool stage_compose_settings(struct stage *stage, struct buffer *text, struct error *err);

/* Locks the folder, and undoes what a killed run left there. For JOURNAL_INSTALL it undoes an earlier install too. */
bool stage_open(struct stage *stage, const char *folder, enum journal_owner owner, struct error *err);

/* Whether the folder has a file of this name that did not come from dxparity. */
bool stage_has_foreign(const struct stage *stage, const char *name);

/* A dxparity.ini that is already there is set aside, and lends its other settings. The lines that the user changed
 * in that of an earlier install are kept, unless an option sets their key. */
bool stage_apply(struct stage *stage, struct error *err);

/* After a failure: puts back the install that stage_open() undid. */
void stage_restore_install(struct stage *stage);

/* Frees the stage and its lock. The files stay, unless journal_undo() has removed them. */
void stage_close(struct stage *stage);
