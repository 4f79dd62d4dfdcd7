/* The providers that a game has registered. Each is told what a recording and real sessions ask, together. */
#pragma once

#include "win/hook/etw_link.h"

/* Wine gives this handle to every provider, and drops whatever is written to it. */
#define WINE_HANDLE UINT32_C(0xdeadbeef)

struct enabling {
    ULONG code;
    UCHAR level;
    ULONGLONG any_keywords, all_keywords;
};

struct provider {
    _Atomic REGHANDLE handle; /* as the game knows it; 0 until it is registered */
    GUID guid;
    _Atomic(void *) traits;
    atomic_bool has_typed_data;

    _Atomic(struct etw_source *) source; /* NULL until provider_source() has found it */
    atomic_bool has_asked;               /* whether it is enabled, as one without a callback would */

    atomic_bool is_taken;
    CRITICAL_SECTION lock; /* held for the callback, and guards what follows */
    _Atomic(PENABLECALLBACK) callback;
    void *context;
    struct enabling real;              /* what Windows said last */
    struct etw_shared_filter sessions; /* the same, for those without the lock */
    struct etw_filter told;            /* the recording's part in what the callback was told last */
};

/* Loads the recorder if that is still undecided and this thread may load a DLL.
 * NULL without a recorder, for now or for good. */
const struct etw_sink *providers_sink(void);

/* True once it is known that nothing will be recorded. */
bool providers_are_unwanted(void);

/* Switches on the providers that registered under the loader's lock, if this thread does not hold it. */
void providers_settle(void);

/* A place for a provider that is about to register. Windows should call provider_notify() with it, in place of
 * `callback`. NULL if there is no room. */
struct provider *provider_open(const GUID *guid, PENABLECALLBACK callback, void *context);
void NTAPI provider_notify(const GUID *source, ULONG code, UCHAR level, ULONGLONG any_keywords, ULONGLONG all_keywords,
                           EVENT_FILTER_DESCRIPTOR *filter, void *context);

/* Takes the handle that the system gave, makes Wine's a distinct one, and switches the provider on if it should be. */
void provider_publish(struct provider *provider, REGHANDLE *handle);

/* After its traits are set, since the options may choose it by the name in them. */
void provider_rename(struct provider *provider);

/* NULL if the recorder has no room for it. */
struct etw_source *provider_source(struct provider *provider, const struct etw_sink *linked);

/* Whether it may have written an event only because a recording enabled it. */
bool provider_writes_for_us(const struct provider *provider, const EVENT_DESCRIPTOR *event);

/* When it returns, the callback is not running on another thread, and never will. */
void provider_close(struct provider *provider);

/* NULL for a handle that is not known. */
struct provider *provider_find(REGHANDLE handle);

/* Stops calling into a module that is unloaded without having unregistered. */
void providers_forget_code(const void *start, size_t size);

static inline bool handle_is_made_up(REGHANDLE handle)
{
    return (uint32_t)handle == WINE_HANDLE && handle != WINE_HANDLE;
}
