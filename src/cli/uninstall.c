#include "cli/commands.h"
#include "cli/launch_options.h"
#include "render/console.h"

/* An exe that --exe names may lie behind a link, or outside the folder. */
static void list_staged_folders(const struct game_hints *hints, struct string_list *folders)
{
    struct game game = {0};
    struct error ignored = {0};

    journal_search(hints->folder, folders);
    if (hints->chosen_exe && game_find(&game, hints, &ignored))
        journal_search(game.folder, folders);
    game_free(&game);
}

static int uninstall(const struct arguments *arguments, struct error *err)
{
    struct game_hints hints;
    struct string_list folders = {0};
    char *top = arguments_game(arguments, &hints, err);
    int status = STATUS_FINE;

    if (!top)
        return STATUS_UNABLE;
    list_staged_folders(&hints, &folders);
    ARRAY_EACH (folder, &folders) {
        struct error failure = {0};
        if (setup_remove(*folder, &failure)) {
            console_print("Took the proxy out of %s.\n", *folder);
        } else {
            console_warn("%s", failure.text);
            status = STATUS_UNABLE;
        }
    }
    if (!folders.count)
        console_print("There is nothing to undo in %s.\n", top);
    strings_free(&folders);
    free(top);
    return status;
}

const struct command uninstall_command = {
    .name = "uninstall",
    .usage = "FOLDER [OPTIONS]",
    .summary = "Undo an install, or a run that was killed.",
    .options = (const struct option *const[]){&exe_option, &steam_option, NULL},
    .most_operands = 1,
    .run = uninstall,
};
