/* What a proxy, which intercepts a program's ETW calls, and dxparity.dll, which records them, know of each other. */
#pragma once

#include "base/etw_filter.h"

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

/* What the recorder keeps for all providers of one GUID. It is never freed. */
struct etw_source;

struct etw_sink {
    const _Atomic uint32_t *session; /* 0 while nothing is being recorded */
    struct etw_source *unseen;       /* for the providers that registered before the proxy was loaded */

    /* `traits` may be NULL, and else give the source its name. NULL if there is no room. */
    struct etw_source *(*find)(const GUID *provider, const void *traits);

    /* What a recording wants the provider to write now. */
    struct etw_filter (*asked)(const struct etw_source *source);

    /* For an event that passes that, and for one that does not, but may have been written for our sake. */
    void (*write)(struct etw_source *source, const struct etw_call *call);
    void (*refuse)(struct etw_source *source, const struct etw_call *call);
};

/* Starts the recorder, one of whose threads calls `refresh` when what is asked of a provider may have changed.
 * NULL if no recording is set up, or none of ETW. */
typedef const struct etw_sink *etw_attach_function(void (*refresh)(void));

#define ETW_ATTACH_EXPORT "dxparity_etw_attach"
