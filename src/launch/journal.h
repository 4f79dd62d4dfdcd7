/* The list of changes to a game's folder. It is saved there before the first change is made, and every step can be
 * undone whether or not it was done, so that a process may die at any point. */
#pragma once

#include "base/error.h"
#include "base/string_list.h"
#include "launch/names.h"

#define STAGED_FILE_LIMIT (512 * MIB) /* GFXReconstruct's library is large in a debug build */

/* A run can lie on top of an install, so each has its own journal. */
enum journal_owner {
    JOURNAL_RUN,
    JOURNAL_INSTALL,
};

enum step_kind {
    STEP_MOVED,    /* the user's file `name` is now called `detail` */
    STEP_CREATED,  /* `name` is ours while its bytes have the digest `detail` */
    STEP_EDITABLE, /* `name` is ours while its first line has the digest `detail` */
    STEP_OUTPUT,   /* the proxy will write `name` */
    STEP_KIND_COUNT,
};

struct journal_step {
    enum step_kind kind;
    char *name, *detail;
    const char *data; /* what to write; only until journal_apply() */
    size_t size;
    bool owns_data;
};

struct journal {
    const char *folder; /* not owned. The caller holds its lock */
    enum journal_owner owner;
    ARRAY(struct journal_step) steps;
};

void journal_plan_move(struct journal *journal, const char *name, const char *new_name);
void journal_plan_file(struct journal *journal, enum step_kind kind, const char *name, const char *data, size_t size);

/* Saves the plan and carries it out. After a failure the folder is as it was. */
bool journal_apply(struct journal *journal, struct error *err);

/* Reads the steps. A folder without a journal has none. A journal may have come with a download, so one that has a
 * step which staging never takes is refused whole. */
bool journal_load(struct journal *journal, struct error *err);

/* Whether the file at `path` is one that this journal created, and is still unchanged. */
bool journal_owns(const struct journal *journal, const char *path);

/* Reads the files that are still ours into `copy`, so that journal_reapply() can put them back after an undo. */
void journal_back_up(const struct journal *journal, struct journal *copy);
bool journal_reapply(struct journal *copy, struct error *err);

/* Undoes and forgets every step. What is no longer ours stays, with a warning. After a failure it can be repeated. */
bool journal_undo(struct journal *journal, struct error *err);

/* Appends each folder in or below `top` where there is something to undo. */
void journal_search(const char *top, struct string_list *folders);

void journal_free(struct journal *journal);
