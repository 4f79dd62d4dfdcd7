/* The options that the commands which start or stage a Windows program share. */
#pragma once

#include "cli/command.h"
#include "launch/runner.h"
#include "launch/setup.h"

extern const struct option runner_option, steam_option, replayer_option, exe_option, pad_option, hide_nothing_option,
    chain_option, anti_cheat_option, log_option, tolerance_option;

bool arguments_tolerance(const struct arguments *arguments, double *percent, struct error *err);

struct runner_choice arguments_runner(const struct arguments *arguments);

/* Refuses an output, which may be NULL, that would go into a sandbox's private files. */
bool require_reachable(const char *output, const char *option, struct error *err);

/* Checks --pad as the proxy will, before anything is touched. */
bool arguments_setup(const struct arguments *arguments, struct setup_request *request, struct error *err);

/* What the FOLDER operand, --steam and --exe say together. The operand may be the exe that starts the game.
 * Returns `hints->folder`, for free(), or NULL. */
char *arguments_game(const struct arguments *arguments, struct game_hints *hints, struct error *err);
