/* Between this project's text and errors and Windows'. Each new string is for free(), and NULL without memory.
 * Nothing here ends the process, so a game may call it. */
#pragma once

#include "base/util.h"

#include <windows.h>

#define WIN32_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* Both give NULL for NULL. */
wchar_t *win32_wide(const char *text);
char *win32_text(const wchar_t *wide);

/* As win32_wide(), in the form that lifts the limit of 260 characters where the path needs that. */
wchar_t *win32_path(const char *path);

/* Returns `ok`. If that is false, errno says what GetLastError() does. */
bool win32_check(bool ok);

/* CreateFileW(), with errno set on failure. */
HANDLE win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

/* NULL on Windows itself. */
const char *win32_wine_version(void);
