/* What runs a Windows program here: plain Wine, a command that the user names, or a Steam game's Proton.
 * Windows needs none of them. */
#pragma once

#include "os/process.h"
#include "os/scratch.h"
#include "system/steam.h"

/* The values of --runner and --steam, or NULL. With both, the command wins. */
struct runner_choice {
    const char *command;
    const char *steam_id;
};

struct runner {
    char *name;                     /* for messages: "wine", "Proton 9.0" */
    struct string_list words;       /* what goes before the exe, with %verb% for Proton's verb */
    struct string_list environment; /* as in struct process_request */
    struct string_list tools;       /* the folders of Steam's Proton and of its runtime */
    bool is_proton, is_from_steam;
    struct scratch prefix; /* Proton's, from the first tool until runner_close() */
};

/* Starts nothing. `runner` is for runner_close() whatever the result. */
bool runner_open(struct runner *runner, const struct runner_choice *choice, struct error *err);

/* A program that is not the game. */
struct tool_run {
    const char *exe;
    const char *const *arguments;   /* ends with NULL. NULL for none */
    const char *const *environment; /* as in struct process_request */
    const char *folder;             /* its working folder. NULL for ours */
    const char
        *output_path;  /* as in struct process_request. Proton may drop a program's output: use files for results */
    uint64_t limit_ns; /* 0 for none. Allow for a new Proton prefix, which can take a minute */
};

/* On Proton the tool gets a scratch prefix, never the game's, and can reach the exe's folder and the working folder.
 * False if it could not be started, or after Ctrl-C. */
bool runner_run_tool(struct runner *runner, const struct tool_run *tool, struct process_result *result,
                     struct error *err);

/* Runs `process`, whose words lack the runner's own. Proton gets the prefix that the environment names for --runner,
 * or else that of `app` with Steam's verb and variables, or else a scratch prefix. A zeroed runner adds nothing. */
bool runner_run_game(struct runner *runner, const struct process_request *process, const char *exe,
                     const struct steam_app *app, struct process_result *result, struct error *err);

/* The absolute form of `path` for a Windows program, for free(). The file need not exist, but its folder must. */
char *runner_windows_path(const char *path, struct error *err);

/* `name`, which may come from a file, cut down to one that is plainly a program's and has no folder. For free().
 * `fallback`, without ".exe", stands in for an empty one. */
char *runner_exe_name(const char *name, const char *fallback) RETURNS_NONNULL;

/* Ends this process if Ctrl-C was put off for the scratch prefix. Does nothing to a zeroed runner. */
void runner_close(struct runner *runner);
