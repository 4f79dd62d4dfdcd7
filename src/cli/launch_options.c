#include "cli/launch_options.h"

const struct option runner_option = {
    .name = "--runner",
    .value = "COMMAND",
    .help = "the Wine or Proton that runs Windows programs (default: wine)",
};

const struct option steam_option = {
    .name = "--steam",
    .value = "APPID",
    .help = "take the folder and the Proton of this Steam game",
};

struct runner_choice arguments_runner(const struct arguments *arguments)
{
    return (struct runner_choice){arguments_get(arguments, &runner_option), arguments_get(arguments, &steam_option)};
}
