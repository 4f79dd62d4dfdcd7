/* The process's own facts: its graphics variables, and the DLLs that were put into it. */
#include "win/recorder/facts.h"

#include "base/text.h"
#include "base/variables.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

#include <psapi.h>

#define MODULE_LIMIT 1024
#define KEY_LIMIT 128
#define LIST_LIMIT 1024

/* Recordings are passed around, so the rest of the environment stays out of them. */
static void gather_variables(void)
{
    wchar_t *block = GetEnvironmentStringsW();

    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1) {
        char *name = win32_text(entry), *equals = name ? strchr(name, '=') : NULL, key[KEY_LIMIT];

        if (equals) {
            *equals = 0;
            snprintf(key, sizeof(key), "env.%s", name);
            if (variable_is_of_graphics(name))
                recorder_setting(key, "%s", variable_shareable_value(name, equals + 1).text);
        }
        free(name);
    }
    if (block)
        FreeEnvironmentStringsW(block);
}

/* Whether `path` is in or below the folder that holds `file`. */
static bool is_near(const char *path, const char *file)
{
    return file && !_strnicmp(path, file, path_name(file) - file);
}

struct landmarks {
    char *program, *self;
    char windows[MAX_PATH + 1];
};

/* From outside Windows and the game; or beside the game under a system DLL's name, as mods and wrappers are. */
static bool is_injected(const char *path, const struct landmarks *landmarks)
{
    static const char *const own_names[] = {"dxparity.dll", "d3d12.dll", "d3d12_ms.dll", "d3d9.dll"};
    const char *name = path_name(path);

    for (size_t i = 0; i < COUNT_OF(own_names); i++) {
        if (text_equal_nocase(name, own_names[i]) && is_near(path, landmarks->self))
            return false;
    }
    if (!is_near(path, landmarks->program))
        return !is_near(path, landmarks->windows);
    char *twin = path_in_system(name);
    bool injected = path_may_exist(twin) || text_ends_with_nocase(name, ".asi") ||
                    text_ends_with_nocase(name, "_real.dll") || text_ends_with_nocase(name, "_capture.dll");
    free(twin);
    return injected;
}

static int compare_names(const void *a, const void *b)
{
    return _stricmp(path_name(*(char *const *)a), path_name(*(char *const *)b));
}

static void record_injected(const HMODULE *modules, size_t count)
{
    static char *paths[MODULE_LIMIT];
    struct landmarks landmarks = {module_path(NULL), module_path(module_self())};
    char list[LIST_LIMIT] = "";
    size_t found = 0;

    landmarks.windows[GetWindowsDirectoryA(landmarks.windows, MAX_PATH) % MAX_PATH] = '\\';
    for (size_t i = 0; i < count; i++) {
        char *path = modules[i] == GetModuleHandleA(NULL) ? NULL : module_path(modules[i]);

        if (path && is_injected(path, &landmarks))
            paths[found++] = path;
        else
            free(path);
    }
    qsort(paths, found, sizeof(*paths), compare_names);
    for (size_t i = 0; i < found; i++) {
        snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%s", i ? ", " : "", path_name(paths[i]));
        free(paths[i]);
    }
    recorder_setting("injected", "%s", found ? list : "none");
    free(landmarks.self);
    free(landmarks.program);
}

static void follow_modules(void)
{
    static HMODULE modules[MODULE_LIMIT];
    static DWORD known_size;
    DWORD size;

    if (!K32EnumProcessModules(GetCurrentProcess(), modules, sizeof(modules), &size) || size == known_size)
        return;
    known_size = size;
    record_injected(modules, min_u64(size / sizeof(HMODULE), MODULE_LIMIT));
}

void facts_gather(void)
{
    recorder_setting("dxparity", DXPARITY_VERSION);
    machine_gather();
    gather_variables();
    limiter_gather();
    follow_modules();
}

void facts_follow(void)
{
    follow_modules();
    machine_follow();
}
