/* Steam, its Protons, and the game that --steam names. */
#include "jobs/doctor/checks.h"

#include "os/folder.h"
#include "os/platform.h"
#include "system/dll.h"
#include "system/proton.h"
#include "system/sysfs.h"
#include "system/vdf.h"

#include <string.h>

/* The layout has changed several times. */
static char *find_component(const char *proton, const char *component)
{
    static const char *const places[] = {"files/lib64/wine", "files/lib64", "files/lib/wine", "dist/lib64/wine",
                                         "dist/lib64"};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *folder = xformat("%s/%s/%s", proton, places[i], component);
        if (path_is_folder(folder))
            return folder;
        free(folder);
    }
    return NULL;
}

char *doctor_proton_dll(const char *proton, const char *component, const char *dll)
{
    char *folder = find_component(proton, component);
    char *inner = folder ? folder_find(folder, "x86_64-windows") : NULL;
    char *path = folder ? folder_find(inner ? inner : folder, dll) : NULL;

    free(inner);
    free(folder);
    return path;
}

/* The last word of a `version` file: "1728313337 proton-9.0-3", or "COMMIT dxvk (v2.4-12-g0a1b2c3)". */
static struct sysfs_value read_version(const char *folder)
{
    struct sysfs_value line = sysfs_read(folder, "version"), version = {0};
    const char *text = text_trim(line.text), *space = strrchr(text, ' '), *word = space ? space + 1 : text;

    word += *word == '(';
    snprintf(version.text, sizeof(version.text), "%.*s", (int)strcspn(word, ")"), word);
    return version;
}

static struct sysfs_value component_version(const char *proton, const char *component, const char *dll)
{
    char *folder = find_component(proton, component), *path = doctor_proton_dll(proton, component, dll);
    struct sysfs_value version = path ? read_version(folder) : (struct sysfs_value){"absent"};

    if (!*version.text) {
        struct dll found = dll_identify(path);
        snprintf(version.text, sizeof(version.text), "%s",
                 *found.version.text ? found.version.text : "of unknown version");
    }
    free(path);
    free(folder);
    return version;
}

static void describe_proton(struct doctor *doctor, const char *proton)
{
    struct error err = {0};
    struct sysfs_value version = read_version(proton);

    doctor_say(doctor, FINDING_OK, "Proton", "%s: %s, vkd3d-proton %s, DXVK %s", proton,
               *version.text ? version.text : "unknown version",
               component_version(proton, "vkd3d-proton", "d3d12.dll").text,
               component_version(proton, "dxvk", "dxgi.dll").text);
    free(proton_find_runtime(proton, &err));
    if (error_is_set(&err)) {
        doctor_say(doctor, FINDING_WARNING, "Linux Runtime", "%s lacks its container: %s", path_name(proton), err.text);
        doctor_advise(doctor, "Start any game with this Proton from Steam once, which installs it.");
    }
}

static void describe_installation(struct doctor *doctor, const char *root, struct words *seen)
{
    struct steam_app installation = {.root = xstrdup(root)};
    struct words protons = {0};
    struct error trouble = {0};

    steam_list_libraries(root, &installation.libraries, &trouble);
    size_t count = installation.libraries.count;
    doctor_say(doctor, FINDING_OK, "Steam", "%s, with %zu %s", root, count, count == 1 ? "library" : "libraries");
    if (error_is_set(&trouble)) {
        doctor_say(doctor, FINDING_WARNING, "libraries", "%s", trouble.text);
        doctor_advise(doctor, "Add the libraries again in Steam's storage settings.");
    }
    if (!ON_WINDOWS)
        proton_list(&installation, &protons);
    ARRAY_EACH (proton, &protons) {
        if (!words_contain(seen, *proton))
            describe_proton(doctor, *proton);
        words_add(seen, *proton);
    }
    if (!protons.count && !ON_WINDOWS) {
        doctor_say(doctor, FINDING_NOTE, "Proton", "%s has none", root);
        doctor_advise(doctor, "Install one from Steam's library, under Tools.");
    }
    words_free(&protons);
    steam_app_free(&installation);
}

/* Each account has its own. */
static void read_launch_options(struct doctor *doctor, const char *account)
{
    char *path = xformat("%s/userdata/%s/config/localconfig.vdf", doctor->app.root, account);
    char *keys = xformat("UserLocalConfigStore/Software/Valve/Steam/apps/%s/LaunchOptions", doctor->app.id);
    struct vdf file = {0};
    struct error ignored = {0};
    const char *options = vdf_load(&file, path, &ignored) ? vdf_text(&file, keys) : NULL;

    if (options) {
        doctor_say(doctor, FINDING_NOTE, "launch options", "%s", options);
        doctor_advise(doctor, "The checks below count them. They apply only when Steam starts the game.");
        words_split(&doctor->launch_options, options, &ignored);
    }
    vdf_free(&file);
    free(keys);
    free(path);
}

static void describe_game(struct doctor *doctor, const char *id)
{
    struct error err = {0};
    struct words accounts = {0};

    if (!steam_find_app(&doctor->app, id, &err)) {
        doctor_say(doctor, FINDING_PROBLEM, "game", "%s", err.text);
        doctor_advise(doctor, "Check the app id, and install the game.");
        return;
    }
    doctor_say(doctor, FINDING_OK, "game", "%s, in %s", doctor->app.name, doctor->app.folder);
    char *userdata = path_join(doctor->app.root, "userdata");
    folder_list(userdata, &accounts);
    ARRAY_EACH (account, &accounts)
        read_launch_options(doctor, *account);
    words_free(&accounts);
    free(userdata);
}

void doctor_check_steam(struct doctor *doctor)
{
    struct words roots = {0}, protons = {0};

    steam_list_roots(&roots);
    ARRAY_EACH (root, &roots)
        describe_installation(doctor, *root, &protons);
    if (!roots.count) {
        doctor_say(doctor, FINDING_NOTE, "Steam", "not found in %s", STEAM_PLACES);
        doctor_advise(doctor, "Only --steam needs it. Set STEAM_COMPAT_CLIENT_INSTALL_PATH if it is elsewhere.");
    }
    if (doctor->request->runner.steam_id)
        describe_game(doctor, doctor->request->runner.steam_id);
    words_free(&protons);
    words_free(&roots);
}
