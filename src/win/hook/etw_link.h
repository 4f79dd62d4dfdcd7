/* What a proxy, which intercepts a program's ETW calls, and dxparity.dll, which records them, know of each other. */
#pragma once

#include "base/util.h"

#include <stdatomic.h>
#include <windows.h>

#include <evntprov.h>

/* One event, as the program wrote it. */
struct etw_call {
    const GUID *provider; /* NULL if it registered before the proxy was loaded */
    const void *traits;   /* from EventSetInformation, starting with their u16 size. May be NULL */
    bool has_typed_data;  /* otherwise a data descriptor's Reserved may never have been set */
    bool is_string;
    const EVENT_DESCRIPTOR *descriptor;
    const EVENT_DATA_DESCRIPTOR *data;
    ULONG count;
};

struct etw_sink {
    const _Atomic uint32_t *session; /* 0 while nothing is being recorded */
    bool (*wants)(const GUID *provider);
    void (*write)(const struct etw_call *call);
};

/* Starts the recorder, whose thread calls `refresh` when a recording may have begun or ended.
 * NULL if no recording is set up. */
typedef const struct etw_sink *etw_attach_function(void (*refresh)(void));

#define ETW_ATTACH_EXPORT "dxparity_etw_attach"
