#include "win/proxy/etw/providers.h"

#include "win/hook/module.h"
#include "win/hook/recorder_link.h"

#include <stdlib.h>

#define PROVIDER_LIMIT 2048 /* Windows' own, for a process */
#define PEB_LOADER_LOCK (sizeof(void *) == sizeof(uint64_t) ? 0x110 : 0xa0)
#define CODE_DISABLE 0
#define CODE_ENABLE 1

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

/* In a session's request, a level or a mask of 0 means all. */
static struct etw_filter filter_of(struct enabling state)
{
    if (state.code != CODE_ENABLE)
        return ETW_FILTER_OFF;
    return (struct etw_filter){state.level ? state.level : UINT8_MAX,
                               state.any_keywords ? state.any_keywords : UINT64_MAX};
}

/* As ETW does for several sessions: the highest level, and the keywords of each. With the provider's lock. */
static struct enabling combined(const struct provider *provider)
{
    struct etw_filter ours = provider->told, theirs = filter_of(provider->real);

    if (!ours.level)
        return provider->real;
    return (struct enabling){CODE_ENABLE, max_u64(ours.level, theirs.level), ours.keywords | theirs.keywords, 0};
}

static struct etw_source *find_source(struct provider *provider, const struct etw_sink *linked)
{
    DWORD last_error = GetLastError();
    struct etw_source *source = linked->find(&provider->guid, atomic_load(&provider->traits));

    atomic_store(&provider->source, source);
    SetLastError(last_error);
    return source;
}

struct etw_source *provider_source(struct provider *provider, const struct etw_sink *linked)
{
    struct etw_source *source = atomic_load_explicit(&provider->source, memory_order_acquire);

    return source ? source : find_source(provider, linked);
}

/* With the provider's lock. */
static struct etw_filter asked_of(struct provider *provider)
{
    const struct etw_sink *linked = atomic_load(&sink);
    struct etw_source *source = linked && atomic_load(&provider->handle) ? provider_source(provider, linked) : NULL;

    return source && atomic_load(linked->session) ? linked->asked(source) : ETW_FILTER_OFF;
}

/* With the provider's lock. */
static void update(struct provider *provider)
{
    static const GUID no_session;
    struct etw_filter asked = asked_of(provider);

    if (!etw_filter_equals(asked, provider->told)) {
        provider->told = asked;
        tell(provider, &no_session, combined(provider), NULL);
    }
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
    etw_shared_filter_set(&provider->sessions, ETW_FILTER_OFF);
    atomic_store(&provider->source, NULL);
    atomic_store(&provider->has_asked, false);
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
    if (is_switch) {
        provider->real = asked;
        etw_shared_filter_set(&provider->sessions, filter_of(asked));
    }
    tell(provider, source, is_switch ? combined(provider) : asked, filter);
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

void provider_rename(struct provider *provider)
{
    EnterCriticalSection(&provider->lock);
    const struct etw_sink *linked = atomic_load(&sink);
    if (linked)
        find_source(provider, linked);
    update(provider);
    LeaveCriticalSection(&provider->lock);
}

bool provider_writes_for_us(const struct provider *provider, const EVENT_DESCRIPTOR *event)
{
    return (atomic_load(&provider->callback) || atomic_load(&provider->has_asked)) &&
           !etw_filter_passes(etw_shared_filter_get(&provider->sessions), event->Level, event->Keyword);
}

void provider_close(struct provider *provider)
{
    EnterCriticalSection(&provider->lock);
    atomic_store(&provider->handle, 0);
    provider->told = ETW_FILTER_OFF;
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
