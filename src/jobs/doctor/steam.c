/* Steam, its Protons, and the game that --steam names. */
#include "jobs/doctor/checks.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/variables.h"
#include "os/folder.h"
#include "os/platform.h"
#include "os/shell.h"
#include "system/dll.h"
#include "system/proton.h"
#include "system/steam_settings.h"
#include "system/sysfs.h"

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

static void describe_installation(struct doctor *doctor, const char *root, struct string_list *seen)
{
    struct steam_app installation = {.root = xstrdup(root)};
    struct string_list protons = {0};
    struct error problem = {0};

    steam_list_libraries(root, &installation.libraries, &problem);
    size_t count = installation.libraries.count;
    doctor_say(doctor, FINDING_OK, "Steam", "%s, with %zu %s", root, count, count == 1 ? "library" : "libraries");
    if (error_is_set(&problem)) {
        doctor_say(doctor, FINDING_WARNING, "libraries", "%s", problem.text);
        doctor_advise(doctor, "Add the libraries again in Steam's storage settings.");
    }
    if (!ON_WINDOWS)
        proton_list(&installation, &protons);
    ARRAY_EACH (proton, &protons) {
        if (!strings_contain(seen, *proton))
            describe_proton(doctor, *proton);
        strings_add(seen, *proton);
    }
    if (!protons.count && !ON_WINDOWS) {
        doctor_say(doctor, FINDING_NOTE, "Proton", "%s has none", root);
        doctor_advise(doctor, "Install one from Steam's library, under Tools.");
    }
    strings_free(&protons);
    steam_app_free(&installation);
}

/* Launch options can hold passwords and servers, so a word is shown only if it is known to bear on speed. */
static bool add_launch_option(struct buffer *text, const char *word)
{
    static const char *const known[] = {
        "%command%",     "gamemoderun", "gamescope", "mangohud",  "prime-run",   "obs-gamecapture", "-dx9",
        "-dx11",         "-dx12",       "-d3d9",     "-d3d11",    "-d3d12",      "-force-d3d11",    "-force-d3d12",
        "-force-vulkan", "-vulkan",     "-opengl",   "-windowed", "-fullscreen", "-vsync",          "-novsync"};
    size_t length = strcspn(word, "="), before = text->count;
    char *name = xstrndup(word, length);

    if (word[length] && variable_is_of_graphics(name))
        buffer_format(text, "%s%s=%s", before ? " " : "", name, variable_shareable_value(name, word + length + 1).text);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (text_equal_nocase(word, known[i]))
            buffer_format(text, "%s%s", before ? " " : "", word);
    }
    free(name);
    return text->count > before;
}

static void describe_launch_options(struct doctor *doctor, size_t first)
{
    struct buffer text = {0};
    size_t hidden = 0;

    for (size_t i = first; i < doctor->launch_options.count; i++)
        hidden += !add_launch_option(&text, doctor->launch_options.items[i]);
    if (hidden)
        buffer_format(&text, "%s(%zu word%s not shown)", text.count ? " " : "", hidden, text_plural(hidden));
    doctor_say(doctor, FINDING_NOTE, "launch options", "%s", buffer_text(&text));
    doctor_advise(doctor, "The checks below count them. They apply only when Steam starts the game.");
    array_free(&text);
}

static void describe_game(struct doctor *doctor, const char *id)
{
    struct error err = {0};
    struct string_list lines = {0};

    if (!steam_find_app(&doctor->app, id, &err)) {
        doctor_say(doctor, FINDING_PROBLEM, "game", "%s", err.text);
        doctor_advise(doctor, "Check the app id, and install the game.");
        return;
    }
    doctor_say(doctor, FINDING_OK, "game", "%s, in %s", doctor->app.name, doctor->app.folder);
    steam_list_launch_options(&doctor->app, &lines);
    ARRAY_EACH (line, &lines) {
        size_t first = doctor->launch_options.count;
        shell_split(&doctor->launch_options, *line, &err);
        describe_launch_options(doctor, first);
    }
    strings_free(&lines);
}

void doctor_check_steam(struct doctor *doctor)
{
    struct string_list roots = {0}, protons = {0};

    steam_list_roots(&roots);
    ARRAY_EACH (root, &roots)
        describe_installation(doctor, *root, &protons);
    if (!roots.count) {
        doctor_say(doctor, FINDING_NOTE, "Steam", "not found in %s", STEAM_PLACES);
        doctor_advise(doctor, "Only --steam needs it. Set STEAM_COMPAT_CLIENT_INSTALL_PATH if it is elsewhere.");
    }
    if (doctor->request->runner.steam_id)
        describe_game(doctor, doctor->request->runner.steam_id);
    strings_free(&protons);
    strings_free(&roots);
}
