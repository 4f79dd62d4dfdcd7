#include "launch/invocation.h"

#include "base/text.h"
#include "launch/notes.h"
#include "launch/steam_variables.h"
#include "os/folder.h"
#include "os/platform.h"
#include "os/shell.h"
#include "system/steam_settings.h"
#include "system/wine.h"

static bool has_windows_suffix(const char *word)
{
    return text_ends_with_nocase(word, ".exe") || text_ends_with_nocase(word, ".bat") ||
           text_ends_with_nocase(word, ".cmd");
}

static bool is_windows_program(const char *word)
{
    struct error ignored = {0};
    struct pe pe = {0};
    bool is = has_windows_suffix(word) || pe_read(&pe, word, &ignored);

    pe_free(&pe);
    return is;
}

/* The file that Wine would take `word` for, or NULL. */
static char *locate(const char *folder, const char *word)
{
    struct error ignored = {0};
    char *converted = wine_unix_path(word), *path = folder_find_path(folder, converted);
    char *absolute = path && path_is_file(path) ? path_absolute(path, &ignored) : NULL;

    free(path);
    free(converted);
    return absolute;
}

static bool find_first_program(struct invocation *invocation, struct error *err)
{
    const char *word = invocation->words[0];

    invocation->program = locate(".", word);
    if (!invocation->program && invocation->app.folder && (invocation->program = locate(invocation->app.folder, word)))
        invocation->folder = path_folder(invocation->program);
    return invocation->program || error_set(err, "cannot find the program %s", word);
}

/* Steam's wrappers come before the exe, and its arguments after it: the first is the one. */
static bool find_wrapped_program(struct invocation *invocation, bool has_runner, struct error *err)
{
    char *wrapper = process_find_program(invocation->words[0]);
    bool found = wrapper || has_runner;

    free(wrapper);
    for (const char *const *word = invocation->words; *word && !invocation->program; word++) {
        if (has_windows_suffix(*word))
            invocation->program = locate(".", *word);
    }
    return found || error_set(err, "cannot find the program %s", invocation->words[0]);
}

static bool find_game(struct invocation *invocation, const char *chosen_exe, bool records, struct error *err)
{
    struct error ignored = {0};
    const char *from_steam = variable_get_nonempty("STEAM_COMPAT_INSTALL_PATH");
    char *top = from_steam ? path_resolve(from_steam, &ignored) : NULL;
    const struct game_hints hints = {chosen_exe, invocation->program,
                                     invocation->app.folder ? invocation->app.folder : top, records};
    bool ok = hints.chosen_exe || hints.program || hints.folder
                  ? game_find(&invocation->game, &hints, err)
                  : error_set(err, "the command names no Windows program that exists: name the game's with --exe PATH");
    free(top);
    return ok;
}

/* Takes the working folder, and unless the user gave a command the arguments, with which Steam starts this exe. */
static bool follow_steam(struct invocation *invocation, struct error *err)
{
    struct steam_settings settings;
    struct steam_launch launch;
    bool ok = true;

    steam_settings_load(&settings, &invocation->app, &(struct error){0}); /* config.vdf has no part in this */
    if (steam_find_launch(&settings, invocation->program, &launch)) {
        free(invocation->folder);
        invocation->folder = launch.folder;
        if (!invocation->words[0] && launch.arguments)
            ok = shell_split(&invocation->arguments, launch.arguments, err) ||
                 error_prefix(err, "Steam's arguments for the game, which you can replace by a command after --");
    }
    steam_settings_free(&settings);
    return ok;
}

static bool take_shortcut_program(struct invocation *invocation, struct error *err)
{
    const struct steam_app *app = &invocation->app;

    if (!is_windows_program(app->exe))
        return error_set(err,
                         "Steam's shortcut %s starts %s, which is not a Windows program: name the game's after --, or "
                         "use `dxparity install` on its folder",
                         app->name, app->exe);
    invocation->program = xstrdup(app->exe);
    return true;
}

bool invocation_open(struct invocation *invocation, const char *const *words, const char *chosen_exe, bool records,
                     const struct runner_choice *choice, struct error *err)
{
    *invocation = (struct invocation){.words = words};
    if (!words[0] && !choice->steam_id)
        return error_set(err, "this needs a program after --, or --steam APPID");
    if (choice->steam_id && !steam_find_app(&invocation->app, choice->steam_id, err))
        return false;

    bool is_wrapped = words[0] && !is_windows_program(words[0]);
    if (words[0] &&
        !(is_wrapped ? find_wrapped_program(invocation, choice->command, err) : find_first_program(invocation, err)))
        return false;
    if (!words[0] && invocation->app.exe && !take_shortcut_program(invocation, err))
        return false;
    if (!find_game(invocation, chosen_exe, records, err))
        return false;
    if (!words[0]) {
        if (!invocation->program)
            invocation->program = xstrdup(invocation->game.exe);
        invocation->folder = path_folder(invocation->program);
    }
    if (invocation->folder && !follow_steam(invocation, err))
        return false;
    invocation->is_wrapped = is_wrapped;
    return (is_wrapped && !choice->command) || runner_open(&invocation->runner, choice, err);
}

/* A game on Windows starts Steam if that is not running, and Steam then outlives it. */
static bool is_service(const char *name)
{
    static const char *const steam[] = {"steam.exe", "steamwebhelper.exe", "steamservice.exe", "gameoverlayui.exe",
                                        "gameoverlayui64.exe"};
    bool is = wine_is_service(name);

    for (size_t i = 0; ON_WINDOWS && i < COUNT_OF(steam); i++)
        is |= text_equal_nocase(name, steam[i]);
    return is;
}

/* Without them a Steam game quits, and has Steam start it again. A game in a library needs no --steam for this. */
static void add_ids(struct string_list *environment, struct invocation *invocation, const struct steam_app *app)
{
    char *id = app || invocation_is_from_steam() ? NULL : steam_id_of_folder(invocation->game.top);

    if (app || id)
        steam_add_ids(environment, app ? app->id : id, app && app->exe);
    invocation->has_steam_id = id || (app && !app->exe);
    free(id);
}

static void remark_on_launch_options(const struct steam_app *app)
{
    struct string_list lines = {0};

    steam_list_launch_options(app, &lines);
    if (lines.count)
        launch_note(LAUNCH_OPTIONS_UNUSED);
    strings_free(&lines);
}

bool invocation_run(struct invocation *invocation, struct process_request process, struct process_result *result,
                    struct error *err)
{
    struct string_list words = {0}, environment = {0};

    if (!invocation->is_wrapped)
        strings_add(&words, invocation->program);
    if (invocation->words[0])
        strings_add_all(&words, invocation->words + !invocation->is_wrapped);
    strings_add_all(&words, strings_array(&invocation->arguments));

    /* A program from elsewhere borrows the game's Proton, but not its prefix. */
    const char *started = invocation->program ? invocation->program : invocation->game.exe;
    const struct steam_app *app =
        invocation->app.folder && path_below(started, invocation->app.folder) ? &invocation->app : NULL;
    if (app && !invocation_is_from_steam())
        remark_on_launch_options(app);
    add_ids(&environment, invocation, app);
    strings_add_all(&environment, process.environment);

    process.words = strings_array(&words);
    process.environment = strings_array(&environment);
    process.folder = invocation->folder;
    process.awaits_leftovers = true;
    process.is_service = is_service;
    bool ok = runner_run_game(&invocation->runner, &process, started, app, result, err);
    strings_free(&environment);
    strings_free(&words);
    return ok;
}

void invocation_close(struct invocation *invocation)
{
    free(invocation->program);
    free(invocation->folder);
    strings_free(&invocation->arguments);
    game_free(&invocation->game);
    steam_app_free(&invocation->app);
    runner_close(&invocation->runner);
}
