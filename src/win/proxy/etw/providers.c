#include "win/proxy/etw/providers.h"

#include "win/hook/module.h"
#include "win/hook/recorder_link.h"

#include <stdlib.h>

#define PROVIDER_LIMIT 2048 /* Windows' own, for a process */
#define PEB_LOADER_LOCK (sizeof(void *) == sizeof(uint64_t) ? 0x110 : 0xa0)
#define CODE_DISABLE 0
#define CODE_ENABLE 1

static const struct enabling everything = {CODE_ENABLE, UINT8_MAX, UINT64_MAX, 0};

/* Never freed, only taken again, since other threads search them without a lock. The first NULL ends them. */
static _Atomic(struct provider *) providers[PROVIDER_LIMIT];

static _Atomic(const struct etw_sink *) sink;
static atomic_bool is_decided;

static struct provider *provider_at(size_t index)
{
    return index < PROVIDER_LIMIT ? atomic_load_explicit(&providers[index], memory_order_acquire) : NULL;
}

static void tell(struct provider *provider, const GUID *source, struct enabling state, EVENT_FILTER_DESCRIPTOR *filter)
{
    PENABLECALLBACK callback = atomic_load(&provider->callback);

    if (callback)
        callback(source, state.code, state.level, state.any_keywords, state.all_keywords, filter, provider->context);
}

static bool should_be_on(struct provider *provider)
{
    const struct etw_sink *linked = atomic_load(&sink);

    return linked && atomic_load(linked->session) && atomic_load(&provider->handle) && linked->wants(&provider->guid);
}

/* With the provider's lock. */
static void update(struct provider *provider)
{
    static const GUID no_session;
    bool on = should_be_on(provider);

    if (atomic_exchange(&provider->is_on, on) != on)
        tell(provider, &no_session, on ? everything : provider->real, NULL);
}

/* A provider that is busy is left to the recorder's next call. */
static void update_all(void)
{
    struct provider *provider;

    for (size_t i = 0; (provider = provider_at(i)); i++) {
        if (TryEnterCriticalSection(&provider->lock)) {
            update(provider);
            LeaveCriticalSection(&provider->lock);
        }
    }
}

static bool holds_loader_lock(void)
{
    const char *(NTAPI * current_peb)(void) = module_export(GetModuleHandleW(L"ntdll.dll"), "RtlGetCurrentPeb");
    const CRITICAL_SECTION *lock = current_peb ? *(CRITICAL_SECTION *const *)(current_peb() + PEB_LOADER_LOCK) : NULL;

    return lock && (uintptr_t)lock->OwningThread == GetCurrentThreadId();
}

/* Threads may race through this, to the same result. */
static void decide(void)
{
    DWORD last_error = GetLastError();

    if (!holds_loader_lock()) {
        etw_attach_function *attach = recorder_link(ETW_ATTACH_EXPORT);
        atomic_store(&sink, attach ? attach(update_all) : NULL);
        atomic_store(&is_decided, true);
        update_all();
    }
    SetLastError(last_error);
}

const struct etw_sink *providers_sink(void)
{
    if (!atomic_load_explicit(&is_decided, memory_order_acquire))
        decide();
    return atomic_load_explicit(&sink, memory_order_acquire);
}

bool providers_are_unwanted(void)
{
    return atomic_load(&is_decided) && !atomic_load(&sink);
}

void providers_settle(void)
{
    if (provider_at(0))
        providers_sink();
}

static struct provider *take_place(void)
{
    for (size_t i = 0; i < PROVIDER_LIMIT; i++) {
        struct provider *provider = provider_at(i);

        if (!provider) {
            struct provider *made = calloc(1, sizeof(*made));
            if (!made)
                return NULL;
            InitializeCriticalSection(&made->lock);
            if (atomic_compare_exchange_strong(&providers[i], &provider, made)) {
                provider = made;
            } else {
                DeleteCriticalSection(&made->lock);
                free(made);
            }
        }
        if (!atomic_exchange(&provider->is_taken, true))
            return provider;
    }
    return NULL;
}

struct provider *provider_open(const GUID *guid, PENABLECALLBACK callback, void *context)
{
    struct provider *provider = take_place();

    if (!provider)
        return NULL;
    EnterCriticalSection(&provider->lock);
    provider->guid = *guid;
    provider->callback = callback;
    provider->context = context;
    provider->real = (struct enabling){CODE_DISABLE};
    atomic_store(&provider->has_typed_data, false);
    free(atomic_exchange(&provider->traits, NULL));
    LeaveCriticalSection(&provider->lock);
    return provider;
}

/* A session that narrows or ends its request must not switch off what the recording needs. ETW filters for itself. */
void NTAPI provider_notify(const GUID *source, ULONG code, UCHAR level, ULONGLONG any_keywords, ULONGLONG all_keywords,
                           EVENT_FILTER_DESCRIPTOR *filter, void *context)
{
    struct provider *provider = context;
    struct enabling asked = {code, level, any_keywords, all_keywords};
    bool is_switch = code == CODE_DISABLE || code == CODE_ENABLE;

    EnterCriticalSection(&provider->lock);
    if (is_switch)
        provider->real = asked;
    tell(provider, source, is_switch && atomic_load(&provider->is_on) ? everything : asked, filter);
    LeaveCriticalSection(&provider->lock);
}

/* Windows' handles stay as they are, so that they also work where no hook sees them. */
void provider_publish(struct provider *provider, REGHANDLE *handle)
{
    static _Atomic uint32_t latest;

    if (*handle == WINE_HANDLE)
        *handle |= (REGHANDLE)(atomic_fetch_add(&latest, 1) + 1) << 32;
    EnterCriticalSection(&provider->lock);
    atomic_store(&provider->handle, *handle);
    update(provider);
    LeaveCriticalSection(&provider->lock);
}

void provider_close(struct provider *provider)
{
    EnterCriticalSection(&provider->lock);
    atomic_store(&provider->handle, 0);
    atomic_store(&provider->is_on, false);
    provider->callback = NULL;
    LeaveCriticalSection(&provider->lock);
    atomic_store(&provider->is_taken, false);
}

struct provider *provider_find(REGHANDLE handle)
{
    struct provider *provider;

    for (size_t i = 0; handle && (provider = provider_at(i)); i++) {
        if (atomic_load_explicit(&provider->handle, memory_order_acquire) == handle)
            return provider;
    }
    return NULL;
}

/* This runs under the loader's lock, which a callback that is under way may want: it cannot wait for the provider's. */
void providers_forget_code(const void *start, size_t size)
{
    struct provider *provider;

    for (size_t i = 0; (provider = provider_at(i)); i++) {
        PENABLECALLBACK callback = atomic_load(&provider->callback);
        if ((uintptr_t)callback - (uintptr_t)start < size)
            atomic_compare_exchange_strong(&provider->callback, &callback, NULL);
    }
}
