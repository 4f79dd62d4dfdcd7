#include "launch/runner.h"

#include "base/text.h"
#include "base/utf.h"
#include "launch/notes.h"
#include "launch/steam_variables.h"
#include "os/folder.h"
#include "os/interrupt.h"
#include "os/platform.h"
#include "os/shell.h"
#include "system/proton.h"
#include "system/wine.h"

#include <string.h>

#define EXE_NAME_LIMIT 120
#define PROTON_SCRIPT "proton"
#define VERB "%verb%"                 /* stands for one of the next two, as in a tool's manifest */
#define TOOL_VERB "run"               /* `runinprefix` would leave a new prefix without vkd3d-proton */
#define GAME_VERB "waitforexitandrun" /* GE-Proton applies its fixes only under this one */
#define PREFIX_VARIABLE "STEAM_COMPAT_DATA_PATH"
#define STEAM_VARIABLE "STEAM_COMPAT_CLIENT_INSTALL_PATH"

static bool open_wine(struct runner *runner, struct error *err)
{
    char *wine = wine_find(err);

    if (!wine)
        return false;
    runner->name = xstrdup(path_name(wine));
    strings_take(&runner->words, wine);
    return true;
}

static bool open_command(struct runner *runner, const char *command, struct error *err)
{
    if (path_is_file(command))
        strings_add(&runner->words, command);
    else if (!shell_split(&runner->words, command, err))
        return error_prefix(err, "--runner");
    if (!runner->words.count)
        return error_set(err, "--runner names no command");

    char *program = process_find_program(runner->words.items[0]);
    if (!program)
        return error_set(err, "--runner: there is no program %s", runner->words.items[0]);
    free(runner->words.items[0]);
    runner->words.items[0] = program;
    runner->name = xstrdup(command);

    ARRAY_EACH (word, &runner->words)
        runner->is_proton |= !strcmp(path_name(*word), PROTON_SCRIPT);
    if (!strcmp(path_name(*array_last(&runner->words)), PROTON_SCRIPT))
        strings_add(&runner->words, VERB);
    return true;
}

/* Proton is built against the libraries of a container, in which Steam always starts it. */
static void enter_runtime(struct runner *runner, const char *proton)
{
    struct error problem = {0};
    char *runtime = proton_find_runtime(proton, &problem);

    if (runtime) {
        strings_take(&runner->words, path_join(runtime, "_v2-entry-point"));
        strings_add_all(&runner->words, (const char *[]){"--verb=" VERB, "--", NULL});
        strings_add(&runner->tools, runtime);
    } else if (error_is_set(&problem)) {
        launch_note(LAUNCH_NO_STEAM_RUNTIME, field_text(runner->name), field_text(problem.text));
    }
    strings_take(&runner->environment,
                 xformat("STEAM_COMPAT_TOOL_PATHS=%s%s%s", proton, runtime ? ":" : "", runtime ? runtime : ""));
    free(runtime);
}

static bool open_proton(struct runner *runner, const char *steam_id, struct error *err)
{
    struct steam_app app;

    if (!steam_find_app(&app, steam_id, err))
        return false;
    char *proton = proton_find(&app, err);
    if (proton) {
        runner->is_proton = runner->is_from_steam = true;
        runner->name = xstrdup(path_name(proton));
        strings_add(&runner->tools, proton);
        enter_runtime(runner, proton);
        strings_take(&runner->words, path_join(proton, PROTON_SCRIPT));
        strings_add(&runner->words, VERB);
        strings_take(&runner->environment, xformat(STEAM_VARIABLE "=%s", app.root));
    }
    free(proton);
    steam_app_free(&app);
    return runner->is_proton;
}

bool runner_open(struct runner *runner, const struct runner_choice *choice, struct error *err)
{
    *runner = (struct runner){0};
    if (choice->command)
        return open_command(runner, choice->command, err);
    if (ON_WINDOWS) {
        runner->name = xstrdup(platform_is_wine() ? "Wine" : "Windows");
        return true;
    }
    return choice->steam_id ? open_proton(runner, choice->steam_id, err) : open_wine(runner, err);
}

/* Proton's container sees few folders unless it is told. */
static bool add_mounts(struct string_list *environment, const char *exe, const char *folder,
                       const struct steam_app *app, struct error *err)
{
    const char *mounts = variable_get_nonempty("STEAM_COMPAT_MOUNTS");
    char *working = path_resolve(folder ? folder : ".", err);

    if (!working)
        return false;
    char *exe_folder = app ? xstrdup(app->folder) : path_folder(exe);
    strings_take(environment, xformat("STEAM_COMPAT_MOUNTS=%s:%s%s%s", exe_folder, working, mounts ? ":" : "",
                                      mounts ? mounts : ""));
    free(exe_folder);
    free(working);
    return true;
}

static bool use_scratch_prefix(struct runner *runner, struct string_list *environment, struct error *err)
{
    if (!runner->prefix.path && !scratch_open(&runner->prefix, err))
        return false;
    strings_take(environment, xformat(PREFIX_VARIABLE "=%s", runner->prefix.path));
    /* Proton needs the variable, but no Steam behind it. The runner's own value comes later, and wins. */
    if (!variable_get(STEAM_VARIABLE))
        strings_take(environment, xformat(STEAM_VARIABLE "=%s", runner->prefix.path));
    /* Inherited from a game's launch, these would lead to its prefix, or overwrite its log. */
    strings_add_all(environment, (const char *[]){"WINEPREFIX", "PROTON_LOG", NULL});
    return true;
}

static void add_words(struct string_list *words, const struct runner *runner, const char *verb)
{
    ARRAY_EACH (word, &runner->words) {
        const char *mark = runner->is_proton ? strstr(*word, VERB) : NULL;
        if (mark)
            strings_take(words, xformat("%.*s%s%s", (int)(mark - *word), *word, verb, mark + strlen(VERB)));
        else
            strings_add(words, *word);
    }
}

/* Adds to `environment`, which already chooses the prefix. `app` is the game whose prefix that is, or NULL. */
static bool run_process(const struct runner *runner, struct process_request process, const char *exe,
                        const struct steam_app *app, struct string_list *environment, struct process_result *result,
                        struct error *err)
{
    struct string_list words = {0};

    if (runner->is_proton && !add_mounts(environment, exe, process.folder, app, err))
        return false;
    add_words(&words, runner, app ? GAME_VERB : TOOL_VERB);
    strings_add_all(&words, process.words);
    strings_add_all(environment, strings_array(&runner->environment));
    strings_add_all(environment, process.environment);
    process.words = strings_array(&words);
    process.environment = strings_array(environment);
    bool ok = process_run(&process, result, err);
    strings_free(&words);
    return ok;
}

bool runner_run_tool(struct runner *runner, const struct tool_run *tool, struct process_result *result,
                     struct error *err)
{
    struct string_list words = {0}, environment = {0};
    char *exe = path_absolute(tool->exe, err);

    if (!exe)
        return false;
    strings_take(&words, exe);
    strings_add_all(&words, tool->arguments);

    const struct process_request process = {
        .words = strings_array(&words),
        .environment = tool->environment,
        .folder = tool->folder,
        .output_path = tool->output_path,
        .limit_ns = tool->limit_ns,
        .is_service = wine_is_service,
    };
    bool ok = (!runner->is_proton || use_scratch_prefix(runner, &environment, err)) &&
              run_process(runner, process, exe, NULL, &environment, result, err) &&
              (!interrupt_pending() || error_set(err, "interrupted"));
    strings_free(&environment);
    strings_free(&words);
    return ok;
}

bool runner_run_game(struct runner *runner, const struct process_request *process, const char *exe,
                     const struct steam_app *app, struct process_result *result, struct error *err)
{
    struct string_list environment = {0};
    bool needs_prefix = runner->is_proton && (runner->is_from_steam || !variable_get(PREFIX_VARIABLE)), ok = true;

    if (needs_prefix && app)
        ok = steam_add_proton_variables(&environment, app, &runner->tools, err);
    else if (needs_prefix)
        ok = use_scratch_prefix(runner, &environment, err);
    ok = ok && run_process(runner, *process, exe, needs_prefix ? app : NULL, &environment, result, err);
    strings_free(&environment);
    return ok;
}

char *runner_windows_path(const char *path, struct error *err)
{
    char *absolute = path_absolute(path, err);

    if (!absolute || ON_WINDOWS)
        return absolute;
    /* Wine and Proton give every new prefix a drive Z: for the root. */
    char *converted = xformat("Z:%s", absolute);
    for (char *slash = converted; (slash = strchr(slash, '/'));)
        *slash = '\\';
    free(absolute);
    return converted;
}

char *runner_exe_name(const char *name, const char *fallback)
{
    for (const char *at = name; *at; at++)
        name = *at == '/' || *at == '\\' ? at + 1 : name;

    char *safe = xformat("%.*s%s", EXE_NAME_LIMIT, *name ? name : fallback,
                         text_ends_with_nocase(name, ".exe") && strlen(name) <= EXE_NAME_LIMIT ? "" : ".exe");
    /* A name may be in an ANSI code page, or cut inside a letter: Wine would not find such a file. */
    for (const char *next = safe, *end = safe + strlen(safe); next < end;) {
        size_t at = next - safe;
        uint32_t code = utf8_next(&next, end);
        if (code < ' ' || code == UTF_REPLACEMENT || strchr("<>:\"|?*", safe[at]))
            safe[at] = '_';
    }
    char *plain = xformat("%s%s", path_names_device(safe) ? "_" : "", safe);
    free(safe);
    return plain;
}

void runner_close(struct runner *runner)
{
    free(runner->name);
    strings_free(&runner->words);
    strings_free(&runner->environment);
    strings_free(&runner->tools);
    if (runner->prefix.path)
        process_end_leftovers(); /* or its wineserver would write the registry back */
    scratch_close(&runner->prefix);
    *runner = (struct runner){0};
}
