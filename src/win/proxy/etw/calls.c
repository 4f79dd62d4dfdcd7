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

/* The sink if this handle's events are being recorded. `*provider` is NULL for one that registered unseen. */
static const struct etw_sink *sink_of(REGHANDLE handle, struct provider **provider)
{
    const struct etw_sink *sink = handle ? providers_sink() : NULL;

    if (!sink || !atomic_load_explicit(sink->session, memory_order_relaxed))
        return NULL;
    *provider = provider_find(handle);
    return (*provider ? sink->wants(&(*provider)->guid) : !handle_is_made_up(handle)) ? sink : NULL;
}

static bool is_recorded(REGHANDLE handle)
{
    struct provider *provider;

    return sink_of(handle, &provider);
}

/* True if nothing is left to do. Wine would only print a line for each event, and it lacks EventWriteEx. */
static bool record(REGHANDLE handle, struct etw_call call)
{
    struct provider *provider;
    const struct etw_sink *sink = sink_of(handle, &provider);

    if (!sink)
        return false;
    if (provider) {
        call.provider = &provider->guid;
        call.traits = atomic_load_explicit(&provider->traits, memory_order_acquire);
        call.has_typed_data = atomic_load_explicit(&provider->has_typed_data, memory_order_relaxed);
    }
    DWORD last_error = GetLastError();
    sink->write(&call);
    SetLastError(last_error);
    return real_handle(handle) == WINE_HANDLE;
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
    } else if (provider && kind == INFORMATION_USE_DATA_TYPES) {
        atomic_store(&provider->has_typed_data, *(const BOOLEAN *)information != 0);
    }
    return NEXT(SET_INFORMATION, event_set_information)(real_handle(handle), kind, information, size);
}

static BOOLEAN WINAPI event_enabled(REGHANDLE handle, const EVENT_DESCRIPTOR *event)
{
    return is_recorded(handle) || NEXT(ENABLED, event_enabled)(real_handle(handle), event);
}

static BOOLEAN WINAPI event_provider_enabled(REGHANDLE handle, UCHAR level, ULONGLONG keyword)
{
    return is_recorded(handle) || NEXT(PROVIDER_ENABLED, event_provider_enabled)(real_handle(handle), level, keyword);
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
    if (text && is_recorded(handle)) {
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
