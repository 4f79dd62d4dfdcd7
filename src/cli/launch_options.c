#include "cli/launch_options.h"

#include "cli/record_options.h"
#include "layout/padding.h"
#include "system/sandbox.h"

#include <string.h>

const struct option runner_option = {
    .name = "--runner",
    .value = "COMMAND",
    .help = "the Wine or Proton that runs Windows programs (default on Linux: wine)",
};

const struct option steam_option = {
    .name = "--steam",
    .value = "APPID",
    .help = "take the folder and the Proton of this Steam game; one added by hand goes by its name too",
};

const struct option replayer_option = {
    .name = "--replayer",
    .value = "EXE",
    .help = "GFXReconstruct's gfxrecon-replay.exe, in its own folder (doctor also looks in PATH)",
};

const struct option exe_option = {
    .name = "--exe",
    .value = "PATH",
    .help = "the exe that really uses Direct3D (default: look for it)",
};

const struct option pad_option = {
    .name = "--pad",
    .value = "T",
    .help = "pad for any, steam-deck, amd, intel, nvidia or a profile, or by a factor such as 6x",
};

const struct option hide_nothing_option = {
    .name = "--hide-nothing",
    .help = "let the game see the features that the target lacks",
};

const struct option chain_option = {
    .name = "--chain",
    .help = "forward to a d3d12.dll or d3d9.dll that is already there, as NAME_real.dll",
};

const struct option anti_cheat_option = {
    .name = "--allow-anti-cheat",
    .help = "go on although the game has anti-cheat: only for an offline mode that runs without it",
};

const struct option log_option = {
    .name = "--log",
    .value = "FILE",
    .help = "append the proxy's log to FILE, and keep it",
};

const struct option tolerance_option = {
    .name = "--tolerance", .value = "PERCENT", .help = "how many of a frame's pixels may differ (default: 0.1)"};

bool arguments_tolerance(const struct arguments *arguments, double *percent, struct error *err)
{
    *percent = 0.1;
    if (!arguments_percent(arguments, &tolerance_option, percent, err) || *percent > 100)
        return error_set(err, "--tolerance takes a percentage from 0 to 100, not %s",
                         arguments_get(arguments, &tolerance_option));
    return true;
}

struct runner_choice arguments_runner(const struct arguments *arguments)
{
    return (struct runner_choice){arguments_get(arguments, &runner_option), arguments_get(arguments, &steam_option)};
}

bool require_reachable(const char *output, const char *option, struct error *err)
{
    return !output || sandbox_require_shared(output, err) || error_prefix(err, "%s", option);
}

bool arguments_setup(const struct arguments *arguments, struct setup_request *request, struct error *err)
{
    const char *pad = arguments_get(arguments, &pad_option);
    struct padding padding;

    if (!padding_open(&padding, pad, err))
        return error_prefix(err, "--pad");
    padding_close(&padding);
    *request = (struct setup_request){
        .pad = pad,
        .pad_is_profile = padding_names_file(pad),
        .hides_nothing = arguments_get(arguments, &hide_nothing_option) != NULL,
        .log = arguments_get(arguments, &log_option),
        .chain = arguments_get(arguments, &chain_option) != NULL,
        .allows_anti_cheat = arguments_get(arguments, &anti_cheat_option) != NULL,
    };
    return arguments_recording(arguments, request, err) && require_reachable(request->record, "--record", err) &&
           require_reachable(request->log, "--log", err);
}

/* A shortcut's exe is stored after the folder, so that one free() releases both. */
static char *find_steam_folder(const char *id, const char **program, struct error *err)
{
    struct steam_app app;

    if (!steam_find_app(&app, id, err))
        return NULL;
    char *folder = xformat("%s%c%s", app.folder, 0, app.exe ? app.exe : "");
    *program = app.exe ? folder + strlen(folder) + 1 : NULL;
    steam_app_free(&app);
    return folder;
}

static char *find_exe_folder(const char *exe, struct error *err)
{
    char *given = path_folder(exe), *folder = path_resolve(given, err);

    free(given);
    return folder;
}

char *arguments_game(const struct arguments *arguments, struct game_hints *hints, struct error *err)
{
    const char *operand = arguments->operands.items[0], *steam_id = arguments_get(arguments, &steam_option);
    const char *exe = arguments_get(arguments, &exe_option), *file = operand ? operand : exe;
    const char *program = NULL;
    char *folder = NULL;

    if (operand && steam_id) {
        error_write(err, "give the game's folder or --steam APPID, not both");
    } else if (steam_id) {
        folder = find_steam_folder(steam_id, &program, err);
    } else if (!file) {
        error_write(err, "name the game: give its folder, or --steam APPID");
    } else if (path_is_file(file)) {
        folder = find_exe_folder(file, err);
        program = file;
        exe = operand ? exe : path_name(exe);
    } else {
        folder = path_resolve(file, err);
    }
    *hints = (struct game_hints){.chosen_exe = exe, .program = program, .folder = folder};
    return folder;
}
