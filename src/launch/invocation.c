#include "launch/invocation.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/platform.h"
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
    if (!find_game(invocation, chosen_exe, records, err))
        return false;
    if (!words[0]) {
        invocation->program = xstrdup(invocation->game.exe);
        invocation->folder = xstrdup(invocation->game.folder);
    }
    invocation->is_wrapped = is_wrapped;
    return (is_wrapped && !choice->command) || runner_open(&invocation->runner, choice, err);
}

bool invocation_run(struct invocation *invocation, const char *const *environment, struct process_result *result,
                    struct error *err)
{
    struct string_list words = {0};

    if (!invocation->is_wrapped)
        strings_add(&words, invocation->program);
    if (invocation->words[0])
        strings_add_all(&words, invocation->words + !invocation->is_wrapped);

    const struct process process = {
        .words = strings_array(&words),
        .environment = environment,
        .folder = invocation->folder,
        .awaits_leftovers = true,
        .is_service = wine_is_service,
    };
    /* A program from elsewhere borrows the game's Proton, but not its prefix. */
    const char *started = invocation->program ? invocation->program : invocation->game.exe;
    bool is_app = invocation->app.folder && path_below(started, invocation->app.folder);
    bool ok = runner_run_game(&invocation->runner, &process, started, is_app ? &invocation->app : NULL, result, err);
    strings_free(&words);
    return ok;
}

void invocation_close(struct invocation *invocation)
{
    free(invocation->program);
    free(invocation->folder);
    game_free(&invocation->game);
    steam_app_free(&invocation->app);
    runner_close(&invocation->runner);
}
