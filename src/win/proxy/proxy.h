/* The state of d3d12.dll in a process. */
#pragma once

#include "layout/padding.h"
#include "win/proxy/start.h"

/* Valid after proxy_start(). */
const struct padding *proxy_padding(void);

/* False if another copy of the proxy met a device first. That is the one nearer to the runtime, and it alone pads. */
bool proxy_claim_devices(void);
