/* Windows paths as UTF-8, for code inside a game. Each new string is for free(), and NULL without memory or for a NULL
 * argument. Of base/path.h, such code may call only what allocates nothing. */
#pragma once

#include "os/path.h"
#include "os/win32.h"

#define PATH_UNIT_LIMIT 32768 /* UTF-16 units, with the zero: also the limit of an environment variable */

char *path_try_join(const char *folder, const char *name);

/* `name` in Windows' System32, and in the user's temp folder. */
char *path_in_system(const char *name);
char *path_in_temp(const char *name);

/* Also true where access is denied, so that the caller goes on to report that. */
bool path_may_exist(const char *path);
