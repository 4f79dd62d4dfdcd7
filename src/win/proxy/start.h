/* How either proxy starts: by the first call of an export, never by DllMain. */
#pragma once

#include "win/hook/settings.h"

#include <windows.h>

/* The DLL to forward to, or NULL if there is none. */
HMODULE proxy_start(void);

/* Each proxy defines this. It is called once, when the log is open. */
void proxy_configure(const struct settings *settings);
