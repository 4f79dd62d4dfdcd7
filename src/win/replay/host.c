/* The program behind `replay`. It starts the replayer where its window fits, keeps its messages, and says how it ended.
 * Results go by files, because neither Proton nor a virtual desktop hands on a program's output and exit code. */
#include "base/buffer.h"
#include "os/file.h"
#include "record/replay_protocol.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/replay/listener.h"

#include <string.h>

#define INSIDE_DESKTOP "inside-desktop"
#define DESKTOP_MARGIN 128 /* the replayer drops the frame of a window that is as large as the screen */
#define DESKTOP_KEY "Software\\Wine\\Explorer\\Desktops"
#define DESKTOP_MUTEX "dxparity-desktop-size"
#define DESKTOP_EVENT "dxparity-desktop-started"
#define ATTACH_TRIES 1000
#define ATTACH_STEP_MS 5

/* The replayer opens files by their names in the ANSI code page, which a short name always fits. */
static void add_capture(struct buffer *line, const char *path)
{
    static wchar_t shortened[PATH_UNIT_LIMIT];
    wchar_t *wide = win32_wide(path);
    bool is_ascii = !wide || wcslen(wide) == strlen(path);
    char *other = !is_ascii && GetShortPathNameW(wide, shortened, PATH_UNIT_LIMIT) ? win32_text(shortened) : NULL;

    buffer_add_windows_word(line, other ? other : path);
    free(other);
    free(wide);
}

/* The process, or NULL with Windows' last error set. */
static HANDLE start(struct buffer *line, DWORD flags, const wchar_t *folder, STARTUPINFOW startup)
{
    PROCESS_INFORMATION started;
    wchar_t *wide = win32_wide(buffer_text(line));

    startup.cb = sizeof(startup);
    bool ok = wide && CreateProcessW(NULL, wide, NULL, NULL, TRUE, flags, NULL, folder, &startup, &started);
    DWORD error = GetLastError();
    free(wide);
    SetLastError(error);
    return ok ? started.hProcess : NULL;
}

static bool needs_desktop(const struct replay_job *job)
{
    if (job->desktop == DESKTOP_NEVER || !win32_wine_version())
        return false;
    return job->desktop == DESKTOP_ALWAYS || job->width > (uint32_t)GetSystemMetrics(SM_CXSCREEN) ||
           job->height > (uint32_t)GetSystemMetrics(SM_CYSCREEN);
}

/* Wine 10 gives a virtual desktop only a standard size within the screen's, or the default in the registry. */
static bool is_sized_by_registry(void)
{
    return win32_wine_version() && strtol(win32_wine_version(), NULL, 10) >= 9;
}

/* That default is replaced until the program inside has started. */
static HANDLE start_desktop(struct buffer *line, const char *size)
{
    HANDLE mutex = CreateMutexA(NULL, FALSE, DESKTOP_MUTEX), started = CreateEventA(NULL, FALSE, FALSE, DESKTOP_EVENT);
    char earlier[MAX_PATH];
    DWORD earlier_size = sizeof(earlier);

    WaitForSingleObject(mutex, INFINITE);
    bool had_size =
        !RegGetValueA(HKEY_CURRENT_USER, DESKTOP_KEY, "Default", RRF_RT_REG_SZ, NULL, earlier, &earlier_size);
    RegSetKeyValueA(HKEY_CURRENT_USER, DESKTOP_KEY, "Default", REG_SZ, size, strlen(size) + 1);
    HANDLE explorer = start(line, 0, NULL, (STARTUPINFOW){0});
    if (explorer)
        WaitForMultipleObjects(2, (HANDLE[]){started, explorer}, FALSE, INFINITE);
    if (had_size)
        RegSetKeyValueA(HKEY_CURRENT_USER, DESKTOP_KEY, "Default", REG_SZ, earlier, earlier_size);
    else
        RegDeleteKeyValueA(HKEY_CURRENT_USER, DESKTOP_KEY, "Default");
    ReleaseMutex(mutex);
    return explorer;
}

/* Starts this program again in a virtual desktop, which closes when its last program has ended. */
static bool run_in_desktop(const struct replay_job *job, const char *self)
{
    uint32_t margin = job->desktop == DESKTOP_ALWAYS ? 0 : DESKTOP_MARGIN;
    struct buffer line = {0};
    char size[32];

    snprintf(size, sizeof(size), "%ux%u", job->width + margin, job->height + margin);
    buffer_format(&line, "explorer.exe /desktop=dxparity%lu,%s", GetCurrentProcessId(), size);
    buffer_add_windows_word(&line, self);
    buffer_add_windows_word(&line, INSIDE_DESKTOP);
    HANDLE explorer = is_sized_by_registry() ? start_desktop(&line, size) : start(&line, 0, NULL, (STARTUPINFOW){0});
    array_free(&line);
    if (!explorer)
        return false;
    WaitForSingleObject(explorer, INFINITE);
    /* Wine 8 has one list of displays for all desktops, which would go on giving that size to other programs. */
    ChangeDisplaySettingsW(NULL, 0);
    return true;
}

static HANDLE create_log(const char *name)
{
    SECURITY_ATTRIBUTES inherited = {sizeof(inherited), NULL, TRUE};
    return CreateFileA(name, FILE_APPEND_DATA, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited, CREATE_ALWAYS,
                       FILE_ATTRIBUTE_NORMAL, NULL);
}

/* However this program ends, the replayer ends with it. */
static void bind_to_us(HANDLE process)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    };
    HANDLE group = CreateJobObjectW(NULL, NULL);

    if (group && SetInformationJobObject(group, JobObjectExtendedLimitInformation, &limits, sizeof(limits)))
        AssignProcessToJobObject(group, process);
}

/* A replayer that is alone in its console, or has none, waits for a key before it exits. It cannot get there first:
 * it logs its totals before, and that waits for the listener. */
static void share_console(HANDLE process)
{
    FreeConsole(); /* Wine gives us that of a Windows parent, and a process can have only one */
    for (int i = 0; i < ATTACH_TRIES && !AttachConsole(GetProcessId(process)); i++) {
        if (WaitForSingleObject(process, ATTACH_STEP_MS) != WAIT_TIMEOUT)
            return;
    }
}

static struct replay_ending run_replayer(const struct replay_job *job, const char *words, const char *end)
{
    const char *capture = words + strlen(words) + 1;
    struct buffer line = {0};
    struct listener listener;
    const STARTUPINFOW startup = {.dwFlags = STARTF_USESTDHANDLES,
                                  .hStdOutput = create_log(REPLAY_OUTPUT_NAME),
                                  .hStdError = create_log(REPLAY_ERRORS_NAME)};

    buffer_format(&line, "\"" REPLAY_STAGE_NAME "\\%s\"", words);
    for (const char *word = capture + strlen(capture) + 1; word < end; word += strlen(word) + 1)
        buffer_add_windows_word(&line, word);
    add_capture(&line, capture);
    listener_open(&listener);
    HANDLE process = start(&line, CREATE_NO_WINDOW, L"" REPLAY_STAGE_NAME, startup);
    DWORD code = GetLastError();
    array_free(&line);
    if (!process)
        return (struct replay_ending){REPLAY_NOT_STARTED, code};

    bind_to_us(process);
    share_console(process);
    if (!listener_follow(&listener, process, job->limit_ms, create_log(REPLAY_DEBUG_NAME))) {
        TerminateProcess(process, 1);
        WaitForSingleObject(process, 5000);
        return (struct replay_ending){REPLAY_TIMED_OUT};
    }
    GetExitCodeProcess(process, &code);
    return (struct replay_ending){REPLAY_EXITED, code};
}

static bool save_ending(struct replay_ending ending, bool is_virtual)
{
    FILE *file = file_open(REPLAY_ENDING_NAME, "wb");

    ending.screen_width = GetSystemMetrics(SM_CXSCREEN);
    ending.screen_height = GetSystemMetrics(SM_CYSCREEN);
    ending.is_virtual = is_virtual;
    if (!file)
        return false;
    fwrite(&ending, sizeof(ending), 1, file);
    return !fclose(file);
}

static bool enter_own_folder(const char *self)
{
    char *folder = xstrndup(self, path_name(self) - self);
    wchar_t *wide = win32_wide(folder);
    bool ok = wide && SetCurrentDirectoryW(wide);

    free(wide);
    free(folder);
    return ok;
}

int main(int count, char **arguments)
{
    struct error err = {0};
    struct replay_job job;
    bool is_inside = count > 1 && !strcmp(arguments[1], INSIDE_DESKTOP), ok = false;
    char *self = module_path(NULL);
    size_t size = 0;
    char *data = self && enter_own_folder(self) ? file_read(REPLAY_JOB_NAME, MIB, &size, &err) : NULL;

    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); /* the replayer inherits it */
    if (is_inside && GetSystemMetrics(SM_CXSCREEN))
        SetEvent(OpenEventA(EVENT_MODIFY_STATE, FALSE, DESKTOP_EVENT));
    if (data && size > sizeof(job)) {
        memcpy(&job, data, sizeof(job));
        ok = !is_inside && needs_desktop(&job)
                 ? run_in_desktop(&job, self)
                 : save_ending(run_replayer(&job, data + sizeof(job), data + size), is_inside);
    }
    if (is_inside && is_sized_by_registry())
        SetThreadDesktop(OpenDesktopA("Default", 0, FALSE, GENERIC_ALL)); /* has Wine list the real displays again */
    free(data);
    free(self);
    return !ok;
}
