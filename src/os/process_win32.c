#include "os/process.h"

#include "base/buffer.h"
#include "base/progress.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/interrupt.h"
#include "os/platform.h"
#include "os/win32.h"

#include <errno.h>
#include <string.h>

#define GRACE_NS (3 * NS_PER_S) /* for a console program to act on Ctrl-C */
#define POLL_MS 50
#define FAMILY_LIMIT 1024
#define KILLED_STATUS 137

/* Holds every program that we start, and all that those start. */
static HANDLE family;

/* cmd.exe, for free(), if `program` is a batch file. Otherwise NULL. */
static char *find_interpreter(const char *program)
{
    wchar_t wide[MAX_PATH] = L"";
    if (!text_ends_with_nocase(program, ".bat") && !text_ends_with_nocase(program, ".cmd"))
        return NULL;
    GetSystemDirectoryW(wide, COUNT_OF(wide));
    char *folder = xrequire(win32_text(wide)), *path = path_join(folder, "cmd.exe");
    free(folder);
    return path;
}

/* cmd.exe removes the first and the last quote of its command, and CreateProcessW() would add no pair for it. */
static wchar_t *command_line(const char *program, const char *const *words, bool is_batch)
{
    struct buffer line = {0};
    buffer_add_windows_word(&line, program);
    while (*++words)
        buffer_add_windows_word(&line, *words);
    char *whole = is_batch ? xformat("cmd.exe /d /s /c \"%s\"", buffer_text(&line)) : xstrdup(buffer_text(&line));
    wchar_t *wide = xrequire(win32_wide(whole));
    free(whole);
    array_free(&line);
    return wide;
}

/* The names of the drives' working folders start with "=". */
static size_t name_length(const char *entry)
{
    return *entry ? 1 + strcspn(entry + 1, "=") : 0;
}

static int compare_entries(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    int order = strnicmp(a, b, min_u64(name_length(a), name_length(b)));

    return order ? order : compare_u64(name_length(a), name_length(b));
}

/* Windows wants the block sorted. Of entries with one name the last counts, and one without a value removes it. */
static void fill_environment(struct buffer *block, const char *const *changes)
{
    wchar_t *ours = GetEnvironmentStringsW();
    struct string_list entries = {0};

    for (const wchar_t *entry = ours; entry && *entry; entry += wcslen(entry) + 1)
        strings_take(&entries, xrequire(win32_text(entry)));
    FreeEnvironmentStringsW(ours);
    strings_add_all(&entries, changes);
    array_sort(&entries, compare_entries);
    ARRAY_EACH (entry, &entries) {
        if (!(*entry)[name_length(*entry)] || (entry != array_last(&entries) && !compare_entries(entry, entry + 1)))
            continue;
        wchar_t *wide = xrequire(win32_wide(*entry));
        buffer_add(block, wide, (wcslen(wide) + 1) * sizeof(wchar_t));
        free(wide);
    }
    buffer_add_u32(block, 0);
    strings_free(&entries);
}

static HANDLE open_for_child(const char *path, DWORD access, DWORD disposition)
{
    HANDLE file = win32_open(path, access, disposition, 0);

    if (file != INVALID_HANDLE_VALUE)
        SetHandleInformation(file, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return file;
}

static bool redirect(STARTUPINFOW *startup, const char *output_path, struct error *err)
{
    HANDLE output = open_for_child(output_path, GENERIC_WRITE, CREATE_ALWAYS);

    if (output == INVALID_HANDLE_VALUE)
        return error_errno(err, "cannot write %s", output_path);
    startup->dwFlags = STARTF_USESTDHANDLES;
    startup->hStdInput = open_for_child("NUL", GENERIC_READ, OPEN_EXISTING);
    startup->hStdOutput = startup->hStdError = output;
    return true;
}

/* NULL on failure. */
static HANDLE start_child(const struct process_request *process, const char *program, struct error *err)
{
    STARTUPINFOW startup = {sizeof(startup)};
    PROCESS_INFORMATION child = {0};
    struct buffer environment = {0};

    if (process->output_path && !redirect(&startup, process->output_path, err))
        return NULL;
    char *interpreter = find_interpreter(program);
    wchar_t *exe = win32_path(interpreter ? interpreter : program), *folder = win32_wide(process->folder);
    wchar_t *line = command_line(program, process->words, interpreter);
    /* The console sends Ctrl-C to each of its processes, but for those in a new group. */
    DWORD flags =
        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | (process->outlasts_interrupt ? CREATE_NEW_PROCESS_GROUP : 0);
    fill_environment(&environment, process->environment);
    if (win32_check(CreateProcessW(exe, line, NULL, NULL, TRUE, flags, environment.items, folder, &startup, &child))) {
        AssignProcessToJobObject(family, child.hProcess);
        ResumeThread(child.hThread);
        CloseHandle(child.hThread);
    } else if (errno == EPERM) {
        error_write(err, "%s asks for an administrator's rights: start dxparity with them too", program);
    } else {
        error_write_errno(err, "cannot start %s", program);
    }
    if (process->output_path) {
        CloseHandle(startup.hStdInput);
        CloseHandle(startup.hStdOutput);
    }
    array_free(&environment);
    free(line);
    free(folder);
    free(exe);
    free(interpreter);
    return child.hProcess;
}

/* The name of a process of the family that is no service, for free(), or NULL. With `ends`, all such are ended. */
static char *visit_family(const struct process_request *process, bool ends)
{
    size_t size = sizeof(JOBOBJECT_BASIC_PROCESS_ID_LIST) + FAMILY_LIMIT * sizeof(ULONG_PTR);
    JOBOBJECT_BASIC_PROCESS_ID_LIST *list = xcalloc(size, 1);
    const ULONG_PTR *ids = list->ProcessIdList;
    char *found = NULL;

    QueryInformationJobObject(family, JobObjectBasicProcessIdList, list, size, NULL);
    for (DWORD i = 0; i < list->NumberOfProcessIdsInList; i++) {
        HANDLE member = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_TERMINATE | SYNCHRONIZE, FALSE, ids[i]);
        wchar_t wide[4 * MAX_PATH] = L"a process";
        if (!member)
            continue;
        QueryFullProcessImageNameW(member, 0, wide, &(DWORD){COUNT_OF(wide)});
        char *path = xrequire(win32_text(wide));
        if (WaitForSingleObject(member, 0) == WAIT_TIMEOUT &&
            !(process->is_service && process->is_service(path_name(path)))) {
            found = found ? found : xstrdup(path_name(path));
            if (ends && TerminateProcess(member, KILLED_STATUS))
                WaitForSingleObject(member, GRACE_NS / NS_PER_MS); /* it holds its DLLs until then */
        }
        free(path);
        CloseHandle(member);
    }
    free(list);
    return found;
}

static bool is_interrupted(const struct process_request *process)
{
    return !process->outlasts_interrupt && interrupt_pending();
}

static void await_leftovers(const struct process_request *process, uint64_t deadline, bool is_observed)
{
    uint64_t announce_ns = clock_now_ns() + GRACE_NS;

    for (char *name; !is_interrupted(process) && process_has_time(process, clock_now_ns(), deadline) &&
                     (name = visit_family(process, false));) {
        if (clock_now_ns() > announce_ns) {
            progress_note(NOTE(&process_awaits_leftover, field_text(name)));
            announce_ns = UINT64_MAX;
        }
        free(name);
        is_observed = is_observed && process->observe(process->context);
        Sleep(4 * POLL_MS);
    }
}

static struct process_result watch_child(const struct process_request *process, HANDLE child)
{
    uint64_t deadline = process->limit_ns ? clock_now_ns() + process->limit_ns : UINT64_MAX;
    DWORD status = KILLED_STATUS;
    bool runs = true, is_observed = process->observe != NULL;

    while (runs && !is_interrupted(process) && process_has_time(process, clock_now_ns(), deadline)) {
        is_observed = is_observed && process->observe(process->context);
        runs = WaitForSingleObject(child, POLL_MS) == WAIT_TIMEOUT;
    }
    bool timed_out = runs && !is_interrupted(process);
    if (process->awaits_leftovers)
        await_leftovers(process, deadline, is_observed);
    timed_out |=
        process->awaits_leftovers && !is_interrupted(process) && !process_has_time(process, clock_now_ns(), deadline);
    if (is_interrupted(process))
        WaitForSingleObject(child, GRACE_NS / NS_PER_MS);
    if (is_interrupted(process) || timed_out) {
        free(visit_family(process, true));
        TerminateProcess(child, KILLED_STATUS);
    }
    GetExitCodeProcess(child, &status);
    return (struct process_result){(int)status, timed_out};
}

bool process_run(const struct process_request *process, struct process_result *result, struct error *err)
{
    char *program = process_find_program(process->words[0]);

    if (!program)
        return error_set(err, "cannot start %s: there is no such program", process->words[0]);
    if (!family && (family = CreateJobObjectW(NULL, NULL))) {
        /* A launcher that asks to leave the job would otherwise fail to start its game. */
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                           JOB_OBJECT_LIMIT_BREAKAWAY_OK};
        SetInformationJobObject(family, JobObjectExtendedLimitInformation, &limits, sizeof(limits));
    }
    fflush(NULL);
    interrupt_hold();
    HANDLE child = start_child(process, program, err);
    if (child) {
        *result = watch_child(process, child);
        CloseHandle(child);
    }
    interrupt_release();
    free(program);
    return child != NULL;
}

void process_end_leftovers(void)
{
    if (family)
        free(visit_family(&(struct process_request){0}, true));
}

static char *program_at(const char *path)
{
    struct error ignored = {0};
    char *with_suffix = xformat("%s.exe", path);
    const char *file = path_is_file(with_suffix) ? with_suffix : path_is_file(path) ? path : NULL;
    char *found = file ? path_absolute(file, &ignored) : NULL;

    free(with_suffix);
    return found;
}

/* As PowerShell does, and unlike cmd, this skips the working folder, which may hold a stranger's files. */
char *process_find_program(const char *name)
{
    const char *search = variable_get("PATH");
    char *found = NULL;

    if (strpbrk(name, "\\/:"))
        return program_at(name);
    for (const char *at = search ? search : ""; *at && !found; at += *at == ';') {
        int length = (int)strcspn(at, ";"), quote = length > 1 && *at == '"';
        char *path = xformat("%.*s\\%s", length - 2 * quote, at + quote, name);
        found = length ? program_at(path) : NULL;
        free(path);
        at += length;
    }
    return found;
}
