#include "win/proxy/etw/calls.h"

#include "win/proxy/etw/providers.h"

#include <stdlib.h>
#include <string.h>

#define NTDLL_PREFIX "Etw" /* ntdll exports each function too, and advapi32 forwards to it */
#define INFORMATION_TRAITS 2
#define INFORMATION_USE_DATA_TYPES 3

enum function {
    REGISTER,
    UNREGISTER,
    SET_INFORMATION,
    ENABLED,
    PROVIDER_ENABLED,
    WRITE,
    WRITE_TRANSFER,
    WRITE_EX,
    WRITE_STRING,
    FUNCTION_COUNT,
};

/* Each function, then each under ntdll's name. */
static struct import_hook hooks[2 * FUNCTION_COUNT];

static void *original_of(enum function function)
{
    void *original = atomic_load_explicit(&hooks[function].original, memory_order_acquire);

    return original ? original : atomic_load(&hooks[FUNCTION_COUNT + function].original);
}

#define NEXT(function, replacement) ((__typeof__(replacement) *)original_of(function))

static REGHANDLE real_handle(REGHANDLE handle)
{
    return handle_is_made_up(handle) ? WINE_HANDLE : handle;
}

/* Where a handle's events go. */
struct route {
    const struct etw_sink *sink;
    struct provider *provider; /* NULL for one that registered unseen */
    struct etw_source *source; /* NULL if they are not being recorded */
};

static struct route route_of(REGHANDLE handle)
{
    struct route route = {handle ? providers_sink() : NULL};

    if (!route.sink)
        return route;
    route.provider = provider_find(handle);
    if (!atomic_load_explicit(route.sink->session, memory_order_relaxed))
        return route;
    if (route.provider)
        route.source = provider_source(route.provider, route.sink);
    else if (!handle_is_made_up(handle))
        route.source = route.sink->unseen;
    return route;
}

/* Wine would only print a line for each call, and it lacks EventWriteEx. */
static bool ends_here(REGHANDLE handle, struct route route)
{
    return handle_is_made_up(handle) || (handle == WINE_HANDLE && route.source);
}

/* True if `*is_enabled` is the whole answer. */
static bool answer(REGHANDLE handle, UCHAR level, ULONGLONG keyword, bool *is_enabled)
{
    struct route route = route_of(handle);

    if (route.provider && !atomic_load_explicit(&route.provider->has_asked, memory_order_relaxed))
        atomic_store(&route.provider->has_asked, true);
    *is_enabled = route.source && etw_filter_passes(route.sink->asked(route.source), level, keyword);
    return *is_enabled || ends_here(handle, route);
}

/* True if nothing is left to do. */
static bool record(REGHANDLE handle, struct etw_call call)
{
    const EVENT_DESCRIPTOR *event = call.descriptor;
    struct route route = route_of(handle);

    if (!route.source || !event)
        return ends_here(handle, route);
    if (route.provider) {
        call.provider = &route.provider->guid;
        call.traits = atomic_load_explicit(&route.provider->traits, memory_order_acquire);
        call.has_typed_data = atomic_load_explicit(&route.provider->has_typed_data, memory_order_relaxed);
    }
    if (etw_filter_passes(route.sink->asked(route.source), event->Level, event->Keyword)) {
        DWORD last_error = GetLastError();
        route.sink->write(route.source, &call);
        SetLastError(last_error);
    } else if (route.provider && provider_writes_for_us(route.provider, event)) {
        route.sink->refuse(route.source, &call);
    }
    return ends_here(handle, route);
}

static ULONG WINAPI event_register(const GUID *guid, PENABLECALLBACK callback, void *context, REGHANDLE *handle)
{
    bool is_wanted = guid && handle && (providers_sink() || !providers_are_unwanted());
    struct provider *provider = is_wanted ? provider_open(guid, callback, context) : NULL;

    if (!provider)
        return NEXT(REGISTER, event_register)(guid, callback, context, handle);
    ULONG result = NEXT(REGISTER, event_register)(guid, provider_notify, provider, handle);
    if (result == ERROR_SUCCESS)
        provider_publish(provider, handle);
    else
        provider_close(provider);
    return result;
}

static ULONG WINAPI event_unregister(REGHANDLE handle)
{
    struct provider *provider = provider_find(handle);
    ULONG result = NEXT(UNREGISTER, event_unregister)(real_handle(handle));

    if (provider)
        provider_close(provider);
    return result;
}

/* As on Windows, only a provider's first traits count. */
static void keep_traits(struct provider *provider, const void *traits, ULONG size)
{
    uint16_t stated_size;
    void *copy, *none = NULL;

    if (size < sizeof(stated_size))
        return;
    memcpy(&stated_size, traits, sizeof(stated_size));
    if (stated_size != size || !(copy = malloc(size)))
        return;
    if (!atomic_compare_exchange_strong(&provider->traits, &none, memcpy(copy, traits, size)))
        free(copy);
}

static ULONG WINAPI event_set_information(REGHANDLE handle, int kind, void *information, ULONG size)
{
    struct provider *provider = information && size ? provider_find(handle) : NULL;

    if (provider && kind == INFORMATION_TRAITS) {
        keep_traits(provider, information, size);
        atomic_store(&provider->has_typed_data, true);
        provider_rename(provider);
    } else if (provider && kind == INFORMATION_USE_DATA_TYPES) {
        atomic_store(&provider->has_typed_data, *(const BOOLEAN *)information != 0);
    }
    return NEXT(SET_INFORMATION, event_set_information)(real_handle(handle), kind, information, size);
}

static BOOLEAN WINAPI event_enabled(REGHANDLE handle, const EVENT_DESCRIPTOR *event)
{
    bool is_enabled;

    if (event && answer(handle, event->Level, event->Keyword, &is_enabled))
        return is_enabled;
    return NEXT(ENABLED, event_enabled)(real_handle(handle), event);
}

static BOOLEAN WINAPI event_provider_enabled(REGHANDLE handle, UCHAR level, ULONGLONG keyword)
{
    bool is_enabled;

    if (answer(handle, level, keyword, &is_enabled))
        return is_enabled;
    return NEXT(PROVIDER_ENABLED, event_provider_enabled)(real_handle(handle), level, keyword);
}

static ULONG WINAPI event_write(REGHANDLE handle, const EVENT_DESCRIPTOR *event, ULONG count,
                                EVENT_DATA_DESCRIPTOR *data)
{
    if (record(handle, (struct etw_call){.descriptor = event, .data = data, .count = count}))
        return ERROR_SUCCESS;
    return NEXT(WRITE, event_write)(real_handle(handle), event, count, data);
}

static ULONG WINAPI event_write_transfer(REGHANDLE handle, const EVENT_DESCRIPTOR *event, const GUID *activity,
                                         const GUID *related, ULONG count, EVENT_DATA_DESCRIPTOR *data)
{
    if (record(handle, (struct etw_call){.descriptor = event, .data = data, .count = count}))
        return ERROR_SUCCESS;
    return NEXT(WRITE_TRANSFER, event_write_transfer)(real_handle(handle), event, activity, related, count, data);
}

static ULONG WINAPI event_write_ex(REGHANDLE handle, const EVENT_DESCRIPTOR *event, ULONG64 filter, ULONG flags,
                                   const GUID *activity, const GUID *related, ULONG count, EVENT_DATA_DESCRIPTOR *data)
{
    if (record(handle, (struct etw_call){.descriptor = event, .data = data, .count = count}))
        return ERROR_SUCCESS;
    return NEXT(WRITE_EX, event_write_ex)(real_handle(handle), event, filter, flags, activity, related, count, data);
}

static ULONG WINAPI event_write_string(REGHANDLE handle, UCHAR level, ULONGLONG keyword, const wchar_t *text)
{
    if (text && route_of(handle).source) {
        EVENT_DESCRIPTOR event = {.Level = level, .Keyword = keyword};
        EVENT_DATA_DESCRIPTOR data = {.Ptr = (uintptr_t)text, .Size = (wcslen(text) + 1) * sizeof(*text)};
        if (record(handle, (struct etw_call){.is_string = true, .descriptor = &event, .data = &data, .count = 1}))
            return ERROR_SUCCESS;
    }
    return NEXT(WRITE_STRING, event_write_string)(real_handle(handle), level, keyword, text);
}

#define BOTH_NAMES(function, name, replacement) \
    [function] = {name, replacement}, [FUNCTION_COUNT + (function)] = {NTDLL_PREFIX name, replacement}

static struct import_hook hooks[] = {
    BOTH_NAMES(REGISTER, "EventRegister", event_register),
    BOTH_NAMES(UNREGISTER, "EventUnregister", event_unregister),
    BOTH_NAMES(SET_INFORMATION, "EventSetInformation", event_set_information),
    BOTH_NAMES(ENABLED, "EventEnabled", event_enabled),
    BOTH_NAMES(PROVIDER_ENABLED, "EventProviderEnabled", event_provider_enabled),
    BOTH_NAMES(WRITE, "EventWrite", event_write),
    BOTH_NAMES(WRITE_TRANSFER, "EventWriteTransfer", event_write_transfer),
    BOTH_NAMES(WRITE_EX, "EventWriteEx", event_write_ex),
    BOTH_NAMES(WRITE_STRING, "EventWriteString", event_write_string),
};

void etw_calls_patch(HMODULE module)
{
    imports_patch(module, hooks, COUNT_OF(hooks));
}

void *etw_calls_replace(HMODULE module, const char *name, void *function)
{
    for (struct import_hook *hook = hooks; hook < hooks + COUNT_OF(hooks); hook++) {
        if (!strcmp(name, hook->name) && !imports_is_game_module(module)) {
            void *none = NULL;
            atomic_compare_exchange_strong(&hook->original, &none, function);
            return hook->replacement;
        }
    }
    return function;
}
