/* Proxies that are still in games' folders. */
#include "jobs/doctor/checks.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/platform.h"
#include "system/dll.h"

#include <string.h>

#define SEARCH_DEPTH 8

static void describe_journal(struct doctor *doctor, const char *folder)
{
    struct journal run = {folder, JOURNAL_RUN}, install = {folder, JOURNAL_INSTALL};
    struct error err = {0};

    if (!journal_load(&run, &err) || !journal_load(&install, &err)) {
        doctor_say(doctor, FINDING_WARNING, "proxy", "%s", err.text);
        doctor_advise(doctor, "Undo the steps in that file by hand, and delete it.");
    } else {
        bool is_install = install.steps.count && !run.steps.count;
        doctor_say(doctor, FINDING_WARNING, "proxy", "%s %s", folder,
                   is_install ? "has an install" : "has the files of a run that is under way or was killed");
        doctor_advise(doctor, "Take it out when you are done, and before playing with anti-cheat:");
        doctor_suggest(doctor, "dxparity uninstall", folder);
    }
    journal_free(&install);
    journal_free(&run);
}

static void check_dll(struct doctor *doctor, const char *path, const struct string_list *journalled)
{
    const char *name = path_name(path);

    if (!text_equal_nocase(name, "d3d12.dll") && !text_equal_nocase(name, "d3d9.dll") &&
        !text_equal_nocase(name, "d3d12_ms.dll"))
        return;
    /* dxparity's own folders have no game for a proxy to be loaded by. */
    char *folder = path_folder(path);
    struct string_list exes = {0};
    size_t own_exes = folder_has(folder, "probe.exe") + folder_has(folder, "replay_host.exe");
    folder_search(folder, ".exe", 0, &exes);
    if (exes.count > own_exes && !strings_contain(journalled, folder) && dll_identify(path).maker == DLL_PROXY) {
        doctor_say(doctor, FINDING_WARNING, "proxy", "%s was copied there with no journal", path);
        doctor_advise(doctor, "`uninstall` does not know it. Delete it, with any dxparity.dll and dxparity.ini there:");
        doctor_suggest(doctor, ON_WINDOWS ? "del" : "rm", path);
    }
    strings_free(&exes);
    free(folder);
}

/* Appends the folder of each installed game. */
static void add_steam_folders(struct string_list *tops)
{
    struct string_list roots = {0}, libraries = {0};
    struct error ignored = {0};

    steam_list_roots(&roots);
    ARRAY_EACH (root, &roots)
        steam_list_libraries(*root, &libraries, &ignored);
    ARRAY_EACH (library, &libraries) {
        char *common = path_join(*library, "common");
        struct string_list games = {0};
        folder_list(common, &games);
        ARRAY_EACH (game, &games) {
            char *path = path_join(common, *game), *resolved = path_resolve(path, &ignored);
            if (resolved && path_is_folder(resolved))
                strings_add(tops, resolved);
            free(resolved);
            free(path);
        }
        strings_free(&games);
        free(common);
    }
    strings_free(&libraries);
    strings_free(&roots);
}

void doctor_check_leftovers(struct doctor *doctor)
{
    struct string_list tops = {0}, journalled = {0}, dlls = {0}, seen = {0};
    size_t before = doctor->findings->count;

    strings_add_all(&tops, strings_array(&doctor->request->folders));
    /* A report on one game names no other. */
    if (doctor->app.folder)
        strings_add(&tops, doctor->app.folder);
    else if (!doctor->request->runner.steam_id)
        add_steam_folders(&tops);
    if (doctor->game.folder && doctor->request->exe && !strings_contain(&tops, doctor->game.folder))
        strings_add(&tops, doctor->game.folder);
    ARRAY_EACH (top, &tops) {
        journal_search(*top, &journalled);
        folder_search(*top, ".dll", SEARCH_DEPTH, &dlls);
    }
    ARRAY_EACH (folder, &journalled)
        describe_journal(doctor, *folder);
    ARRAY_EACH (dll, &dlls) {
        size_t count = doctor->findings->count;
        if (!strings_contain(&seen, *dll))
            check_dll(doctor, *dll, &journalled);
        if (doctor->findings->count > count)
            strings_add(&seen, *dll);
    }
    if (!tops.count) {
        doctor_say(doctor, FINDING_NOTE, "proxy", "there is no game's folder to search");
        doctor_advise(doctor, "Name any folders as operands: dxparity doctor FOLDER...");
    } else if (doctor->findings->count == before) {
        doctor_say(doctor, FINDING_OK, "proxy", "none in %zu folder%s", tops.count, text_plural(tops.count));
    }
    strings_free(&seen);
    strings_free(&dlls);
    strings_free(&journalled);
    strings_free(&tops);
}
