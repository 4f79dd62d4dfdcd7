/* The options that the commands which start or stage a Windows program share. */
#pragma once

#include "cli/command.h"
#include "launch/runner.h"

extern const struct option runner_option, steam_option;

struct runner_choice arguments_runner(const struct arguments *arguments);
