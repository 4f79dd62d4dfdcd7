/* What the command line after `dxparity run --` starts, and how. */
#pragma once

#include "launch/game.h"
#include "launch/runner.h"

struct invocation {
    const char *const *words;
    bool is_wrapped;      /* the first word is not itself a Windows program */
    struct steam_app app; /* zeroed without --steam */
    bool has_steam_id;    /* invocation_run() gave the game SteamAppId */
    struct game game;
    char *program;                /* the Windows program among the words, absolute. NULL if they name none */
    char *folder;                 /* where to start it. NULL for our working folder */
    struct string_list arguments; /* Steam's, if the words are empty */
    struct runner runner;         /* zeroed if the words start Wine or Proton themselves, as Steam's %command% does */
};

/* `words` ends with NULL, and with --steam may be empty. Starts and changes nothing.
 * `chosen_exe` and `records` are as in struct game_hints.
 * `invocation` is for invocation_close() whatever the result. */
bool invocation_open(struct invocation *invocation, const char *const *words, const char *chosen_exe, bool records,
                     const struct runner_choice *choice, struct error *err);

/* Whether Steam started this process, as it does a launch option. */
static inline bool invocation_is_from_steam(void)
{
    return variable_get_nonempty("SteamAppId") || variable_get_nonempty("SteamGameId");
}

/* Returns when the program and all that it started have ended. `process` gives only the environment and the observer.
 */
bool invocation_run(struct invocation *invocation, struct process_request process, struct process_result *result,
                    struct error *err);

void invocation_close(struct invocation *invocation);
