#include "os/platform.h"

#include "base/string_list.h"
#include "os/win32.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#define STREAM_BUFFER_SIZE (16 * KIB)

static UINT earlier_code_page;

static void restore_console(void)
{
    fflush(NULL);
    SetConsoleOutputCP(earlier_code_page);
}

/* Line ends stay as they are, so that both systems print the same bytes. Without a buffer, the console would get a
 * character's bytes one by one. */
static void prepare_stream(FILE *stream)
{
    _setmode(fileno(stream), O_BINARY);
    setvbuf(stream, NULL, _IOFBF, STREAM_BUFFER_SIZE);
}

/* main()'s own words are in the ANSI code page, which loses letters. */
char **platform_start(int count, char **words)
{
    static struct string_list converted;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);

    (void)words;
    prepare_stream(stdout);
    prepare_stream(stderr);
    if ((earlier_code_page = GetConsoleOutputCP()) && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);

    strings_add(&converted, "dxparity");
    for (int i = 1; wide && i < count; i++)
        strings_take(&converted, xrequire(win32_text(wide[i])));
    LocalFree(wide);
    return converted.items + 1;
}

const char *variable_get(const char *name)
{
    static struct string_list kept;
    wchar_t *wide_name = xrequire(win32_wide(name));
    DWORD units = GetEnvironmentVariableW(wide_name, NULL, 0);
    wchar_t *value = xcalloc(units, sizeof(wchar_t));

    if (units) {
        GetEnvironmentVariableW(wide_name, value, units);
        strings_take(&kept, xrequire(win32_text(value)));
    }
    free(value);
    free(wide_name);
    return units ? *array_last(&kept) : NULL;
}

void variable_set(const char *name, const char *value)
{
    wchar_t *wide_name = xrequire(win32_wide(name)), *wide_value = value ? xrequire(win32_wide(value)) : NULL;

    SetEnvironmentVariableW(wide_name, wide_value);
    free(wide_value);
    free(wide_name);
}

char *platform_steam_folder(void)
{
    wchar_t folder[2 * MAX_PATH];
    DWORD size = sizeof(folder);

    if (RegGetValueW(HKEY_CURRENT_USER, L"Software\\Valve\\Steam", L"SteamPath", RRF_RT_REG_SZ, NULL, folder, &size))
        return NULL;
    return win32_text(folder);
}

bool platform_is_wine(void)
{
    return win32_wine_version();
}
