#include "cli/commands.h"
#include "cli/launch_options.h"
#include "cli/record_options.h"
#include "os/interrupt.h"
#include "os/platform.h"
#include "os/shell.h"
#include "render/console.h"

#include <string.h>

#define FLATPAK_STEAM "/.var/app/com.valvesoftware.Steam/"

static void print_launch_option(const struct setup *setup)
{
    console_print("Under Wine or Proton the game needs this launch option (in Steam: Properties, General):\n\n   ");
    ARRAY_EACH (variable, &setup->variables) {
        int name_length = (int)strcspn(*variable, "=");
        char *value = shell_quote(*variable + name_length + 1);
        console_print(" %.*s=%s", name_length, *variable, value);
        free(value);
    }
    console_print(" %%command%%\n\n");
}

/* Flatpak shows Steam ~/.var/app/ID as the home folder, and few other folders at all. */
static void warn_of_flatpak(const char *record, const struct game *game)
{
    if (strstr(game->folder, FLATPAK_STEAM) && !strstr(record, FLATPAK_STEAM))
        console_warn("Flatpak's Steam may not see the folder of %s. A recording for your home folder then goes to "
                     "~" FLATPAK_STEAM ", and any other is lost: record into that folder, or the game's",
                     record);
}

static void print_result(const struct setup *setup, const struct game *game, const struct setup_request *request)
{
    char *folder = shell_quote(game->folder);

    console_print("Installed the proxy as %s beside %s.\n", setup->proxy_name, game->exe);
    if (setup->under_capture)
        console_print("It is below GFXReconstruct, so both the game and the capture get its answers.\n");
    if (setup->chained_name)
        console_print("It forwards to %s.\n", setup->chained_name);
    console_print("Padding: %s.\n", request->pad ? request->pad : stage_setting(&setup->stage, "pad"));
    if (setup->has_d3d12 && setup->has_d3d9)
        console_print("The Direct3D 9 proxy is there too, as d3d9.dll.\n");
    if (request->record)
        console_print("Recording: to %s, or to the next free name with -2, -3 and so on.\n",
                      stage_setting(&setup->stage, "record"));
    if (!ON_WINDOWS || platform_is_wine())
        print_launch_option(setup);
    console_print("To undo this: dxparity uninstall %s\n", folder);
    if (!game_shows_use(game, request->record))
        console_warn("%s shows no sign of using Direct3D 12: if the game is another exe, name it with --exe PATH",
                     path_name(game->exe));
    if (request->record)
        warn_of_flatpak(stage_setting(&setup->stage, "record"), game);
    if (variable_get_nonempty(PAD_VARIABLE))
        console_warn(PAD_VARIABLE " is set, and overrides the installed padding wherever the game inherits it");
    free(folder);
}

static int install(const struct arguments *arguments, struct error *err)
{
    struct setup_request request;
    struct game_hints hints;
    struct game game = {0};
    struct setup setup;
    char *folder = arguments_setup(arguments, &request, err) ? arguments_game(arguments, &hints, err) : NULL;

    hints.records = folder && request.record;
    if (folder && game_find(&game, &hints, err)) {
        interrupt_hold();
        if (setup_apply(&setup, &game, &request, JOURNAL_INSTALL, err)) {
            if (interrupt_pending() && journal_undo(&setup.stage.journal, err))
                stage_restore_install(&setup.stage);
            else if (!error_is_set(err))
                print_result(&setup, &game, &request);
        }
        setup_close(&setup);
        interrupt_release();
    }
    game_free(&game);
    free(folder);
    return STATUS_FINE;
}

const struct command install_command = {
    .name = "install",
    .usage = "FOLDER [--pad T] [--record FILE] [OPTIONS]",
    .summary = "Leave the proxy beside a game that a launcher starts.",
    .options = (const struct option *const[]){&pad_option, &hide_nothing_option, RECORD_OPTIONS, &exe_option,
                                              &chain_option, &anti_cheat_option, &log_option, &steam_option, NULL},
    .most_operands = 1,
    .run = install,
};
