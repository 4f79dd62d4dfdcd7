/* Finds a game, its Proton and its runtime in an installation of Steam whose every file is the input. */
#include "harness.h"

#include "os/folder.h"
#include "system/appinfo.h"
#include "system/proton.h"
#include "system/shortcuts.h"
#include "system/steam_settings.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const folders[] = {
    "appcache",
    "config",
    "compatibilitytools.d",
    "disk",
    "disk/steamapps",
    "steamapps",
    "steamapps/common",
    "steamapps/common/Game",
    "steamapps/common/Proton 9.0",
    "steamapps/compatdata",
    "steamapps/compatdata/7",
    "userdata",
    "userdata/1",
    "userdata/1/config",
};

static const char *const files[] = {
    "appcache/appinfo.vdf",
    "config/config.vdf",
    "compatibilitytools.d/tool.vdf",
    "compatibilitytools.d/proton",
    "compatibilitytools.d/toolmanifest.vdf",
    "steamapps/appmanifest_7.acf",
    "steamapps/libraryfolders.vdf",
    "steamapps/common/Proton 9.0/proton",
    "steamapps/compatdata/7/config_info",
    "userdata/1/config/localconfig.vdf",
    "userdata/1/config/shortcuts.vdf",
};

static char *root;

static void remove_installation(void)
{
    folder_remove_all(root);
}

static void make_installation(const char *input)
{
    root = xformat("%s/dxparity-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(root) || atexit(remove_installation))
        abort();
    for (size_t i = 0; i < COUNT_OF(folders) + COUNT_OF(files); i++) {
        bool is_folder = i < COUNT_OF(folders);
        char *path = path_join(root, is_folder ? folders[i] : files[i - COUNT_OF(folders)]);
        if (is_folder ? mkdir(path, 0700) : symlink(input, path))
            abort();
        free(path);
    }
    setenv("STEAM_COMPAT_CLIENT_INSTALL_PATH", root, 1);
    unsetenv("HOME");
    unsetenv("XDG_DATA_HOME");
}

/* Paths from the input must not lead out of the installation. */
static bool stays_inside(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (!data[i] || ((data[i] == '/' || data[i] == '.') && (!i || !isalnum(data[i - 1]))))
            return false;
    }
    return true;
}

static void find_game(void)
{
    struct steam_app app;
    struct error err = {0};

    if (!steam_find_app(&app, "7", &err)) {
        if (!error_is_set(&err))
            abort();
        return;
    }
    char *proton = proton_find(&app, &err);
    if (!proton != error_is_set(&err))
        abort();
    if (proton)
        free(proton_find_runtime(proton, &err));
    free(proton);
    steam_app_free(&app);
}

/* A binary file is no manifest, so the game is given. Its paths are only looked up. */
static void read_binary_files(const char *path)
{
    struct steam_app app = {.id = "7", .name = "Game", .folder = root, .root = root};
    struct steam_settings settings = {.app = &app};
    struct steam_launch launch;
    struct shortcuts shortcuts = {0};
    struct error err = {0};

    if (appinfo_load(&settings.own, path, 7, &err) == error_is_set(&err))
        abort();
    appinfo_load(&settings.steam_play, path, 891390, &err);
    steam_tool_of_valve(&settings);
    steam_compat_config(&settings);
    if (steam_find_launch(&settings, root, &launch))
        free(launch.folder);
    steam_settings_free(&settings);
    shortcuts_read(path, &shortcuts, &err);
    shortcuts_free(&shortcuts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = harness_file(data, size);
    struct error err = {0};
    struct vdf file = {0};
    bool loaded = vdf_load(&file, path, &err);

    if (loaded == error_is_set(&err))
        abort();
    vdf_free(&file);
    if (!root)
        make_installation(path);
    read_binary_files(path);
    if (loaded && stays_inside(data, size)) {
        int start = open(".", O_RDONLY | O_DIRECTORY);
        if (chdir(root))
            abort();
        find_game();
        if (fchdir(start) || close(start))
            abort();
    }
    return 0;
}
