/* The proxy's state in a process. It is set up by the first call of an export, never by DllMain. */
#pragma once

#include "layout/padding.h"

#include <windows.h>

/* The DLL to forward to, or NULL if there is none. */
HMODULE proxy_start(void);

/* Valid after proxy_start(). */
const struct padding *proxy_padding(void);

/* False if another copy of the proxy met a device first. That is the one nearer to the runtime, and it alone pads. */
bool proxy_claim_devices(void);
