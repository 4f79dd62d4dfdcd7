/* dxparity.h: markers for a program's timeline. One header for C99 and C++, with nothing to link. MIT licence.
 *
 *     dxparity_thread_name("Render");
 *     dxparity_begin("Shadows");  ...  dxparity_end();     in C++ also: DXPARITY_SCOPE("Shadows");
 *     dxparity_mark("Before Present");
 *     dxparity_counter("Visible objects", count);
 *     dxparity_frame();
 *
 * They go to the recording of `dxparity run --record`, and to ETW as TraceLogging events of the provider "dxparity".
 * Any thread may call them. Names are UTF-8, and are copied. The first call loads DLLs, so keep it out of DllMain.
 * With DXPARITY_DISABLE defined, and on systems other than Windows, they compile to nothing: their arguments are not
 * evaluated. Every other name in this file is private. */
#ifndef DXPARITY_H
#define DXPARITY_H

#if defined(DXPARITY_DISABLE) || !defined(_WIN32)

#define dxparity_mark(name) ((void)sizeof(!(name)))
#define dxparity_begin(name) ((void)sizeof(!(name)))
#define dxparity_end() ((void)0)
#define dxparity_counter(name, value) ((void)sizeof(!(name)), (void)sizeof((double)(value)))
#define dxparity_frame() ((void)0)
#define dxparity_thread_name(name) ((void)sizeof(!(name)))
#define DXPARITY_SCOPE(name) ((void)sizeof(!(name)))

#else

#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <evntprov.h>

#ifdef _MSC_VER
#define DXPARITY_HOT static __forceinline
#define DXPARITY_COLD static __inline __declspec(noinline)
#define DXPARITY_RARELY(condition) (condition)
#else
#define DXPARITY_HOT static __inline__ __attribute__((always_inline, unused))
#define DXPARITY_COLD static __attribute__((noinline, unused))
#define DXPARITY_RARELY(condition) __builtin_expect(!!(condition), 0)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What dxparity.dll's one export for this header gives. Programs are built once and meet later DLLs, so a table and
 * its numbers never change: a new version only adds to their ends. */
#define DXPARITY_TABLE_VERSION 1

enum dxparity_kind {
    DXPARITY_KIND_MARK,
    DXPARITY_KIND_BEGIN,
    DXPARITY_KIND_END,
    DXPARITY_KIND_COUNTER,
    DXPARITY_KIND_FRAME,
    DXPARITY_KIND_THREAD_NAME
};

struct dxparity_table {
    unsigned version;
    const volatile LONG *recording; /* not 0 while a recording is under way */
    void(__cdecl *write)(unsigned kind, const char *name, size_t length, double value);
};

/* dxparity_connect(): NULL if no recording is set up, or if the DLL is older than `version`. */
typedef const struct dxparity_table *__cdecl dxparity_connect_function(unsigned version);

#define DXPARITY_UNCONNECTED 0x1
#define DXPARITY_ETW_LISTENS 0x2
#define DXPARITY_ETW_LEVEL 4    /* informational */
#define DXPARITY_ETW_CHANNEL 11 /* TraceLogging */

typedef ULONG WINAPI dxparity_register_function(const GUID *, PENABLECALLBACK, void *, REGHANDLE *);
typedef ULONG WINAPI dxparity_unregister_function(REGHANDLE);
typedef ULONG WINAPI dxparity_inform_function(REGHANDLE, int, const void *, ULONG);
typedef ULONG WINAPI dxparity_transfer_function(REGHANDLE, const EVENT_DESCRIPTOR *, const GUID *, const GUID *, ULONG,
                                                EVENT_DATA_DESCRIPTOR *);

struct dxparity_state {
    volatile LONG attention;                 /* DXPARITY_UNCONNECTED and DXPARITY_ETW_LISTENS */
    const volatile LONG *volatile recording; /* the table's; without one, anything harmless */
    const struct dxparity_table *volatile table;
    volatile LONG has_provider;
    REGHANDLE provider;
    dxparity_transfer_function *volatile transfer;
    dxparity_unregister_function *unregister;
};

/* One for each exe or DLL. The number in its name keeps it apart from that of another release of this header. */
__declspec(selectany) struct dxparity_state dxparity_state_1 = {
    DXPARITY_UNCONNECTED, &dxparity_state_1.attention, 0, 0, 0, 0, 0};

/* Its size in two bytes, then its name. */
#define DXPARITY_ETW_TRAITS "\13\0dxparity"

#define DXPARITY_FIND(type, module, name) ((type *)(void (*)(void))((module) ? GetProcAddress(module, name) : 0))

DXPARITY_COLD void NTAPI dxparity_etw_changed(const GUID *source, ULONG control, UCHAR level, ULONGLONG any,
                                              ULONGLONG all, EVENT_FILTER_DESCRIPTOR *filter, void *context)
{
    (void)source, (void)level, (void)any, (void)all, (void)filter, (void)context;
    if (control == 0)
        InterlockedAnd(&dxparity_state_1.attention, ~DXPARITY_ETW_LISTENS);
    else if (control == 1)
        InterlockedOr(&dxparity_state_1.attention, DXPARITY_ETW_LISTENS);
}

/* ETW must not call back into a DLL that has been unloaded. */
DXPARITY_COLD void __cdecl dxparity_etw_close(void)
{
    dxparity_state_1.transfer = 0;
    dxparity_state_1.unregister(dxparity_state_1.provider);
}

DXPARITY_COLD void dxparity_etw_open(void)
{
    static const GUID guid = {0xcb2fd57c, 0xbb76, 0x5be3, {0x31, 0x2b, 0x50, 0x59, 0x66, 0x73, 0xec, 0xfb}};
    const int set_traits = 2;
    struct dxparity_state *state = &dxparity_state_1;
    HMODULE etw = LoadLibraryA("advapi32.dll");
    dxparity_register_function *enrol = DXPARITY_FIND(dxparity_register_function, etw, "EventRegister");
    dxparity_inform_function *inform = DXPARITY_FIND(dxparity_inform_function, etw, "EventSetInformation");

    state->unregister = DXPARITY_FIND(dxparity_unregister_function, etw, "EventUnregister");
    if (!enrol || !state->unregister || enrol(&guid, dxparity_etw_changed, 0, &state->provider) != ERROR_SUCCESS)
        return;
    if (inform)
        inform(state->provider, set_traits, DXPARITY_ETW_TRAITS, sizeof(DXPARITY_ETW_TRAITS));
    state->transfer = DXPARITY_FIND(dxparity_transfer_function, etw, "EventWriteTransfer");
    atexit(dxparity_etw_close);
}

DXPARITY_HOT EVENT_DATA_DESCRIPTOR dxparity_etw_part(const void *data, size_t size, ULONG type)
{
    EVENT_DATA_DESCRIPTOR part;

    part.Ptr = (ULONG_PTR)data;
    part.Size = (ULONG)size;
    part.Reserved = type;
    return part;
}

DXPARITY_COLD void dxparity_etw_write(unsigned kind, const char *name, size_t length, double value)
{
    /* TraceLogging's metadata: its size in two bytes, no tags, the event's name, and each field's name and type. */
    static const struct {
        const char *metadata;
        UCHAR opcode, fields;
    } events[] = {
        {"\17\0\0Mark\0Name\0\202\43", 0, 1},
        {"\20\0\0Begin\0Name\0\202\43", 1, 1},
        {"\7\0\0End", 2, 0},
        {"\31\0\0Counter\0Name\0\202\43Value\0\14", 0, 2},
        {"\11\0\0Frame", 0, 0},
        {"\25\0\0ThreadName\0Name\0\202\43", 0, 1},
    };
    const ULONG payload = 0, event_metadata = 1, provider_metadata = 2;
    dxparity_transfer_function *transfer = dxparity_state_1.transfer;
    EVENT_DESCRIPTOR event = {0, 0, DXPARITY_ETW_CHANNEL, DXPARITY_ETW_LEVEL, 0, 0, 0};
    EVENT_DATA_DESCRIPTOR parts[4];

    event.Opcode = events[kind].opcode;
    parts[0] = dxparity_etw_part(DXPARITY_ETW_TRAITS, sizeof(DXPARITY_ETW_TRAITS), provider_metadata);
    parts[1] = dxparity_etw_part(events[kind].metadata, (size_t)events[kind].metadata[0], event_metadata);
    parts[2] = dxparity_etw_part(name, length + 1, payload);
    parts[3] = dxparity_etw_part(&value, sizeof(value), payload);
    if (transfer)
        transfer(dxparity_state_1.provider, &event, 0, 0, 2u + events[kind].fields, parts);
}

/* Threads may race through this, to the same result. None waits for another, which may hold the loader's lock. */
DXPARITY_COLD void dxparity_open(void)
{
    const DWORD beside_the_exe = 0x1000; /* LOAD_LIBRARY_SEARCH_DEFAULT_DIRS: not the working folder, nor PATH */
    DWORD last_error = GetLastError();
    HMODULE dll = GetModuleHandleA("dxparity.dll");
    dxparity_connect_function *join;
    const struct dxparity_table *table;

    if (!dll)
        dll = LoadLibraryExA("dxparity.dll", 0, beside_the_exe);
    join = DXPARITY_FIND(dxparity_connect_function, dll, "dxparity_connect");
    table = join ? join(DXPARITY_TABLE_VERSION) : 0;
    if (table) {
        dxparity_state_1.table = table;
        dxparity_state_1.recording = table->recording;
    }
    if (!InterlockedExchange(&dxparity_state_1.has_provider, 1))
        dxparity_etw_open();
    InterlockedAnd(&dxparity_state_1.attention, ~DXPARITY_UNCONNECTED);
    SetLastError(last_error);
}

DXPARITY_COLD void dxparity_write_all(unsigned kind, const char *name, size_t length, double value)
{
    if (dxparity_state_1.attention & DXPARITY_UNCONNECTED)
        dxparity_open();
    if (dxparity_state_1.table)
        dxparity_state_1.table->write(kind, name, length, value);
    if (dxparity_state_1.attention & DXPARITY_ETW_LISTENS)
        dxparity_etw_write(kind, name, length, value);
}

/* Inlined, so that a literal's length is known when the program is compiled. */
DXPARITY_HOT void dxparity_write(unsigned kind, const char *name, double value)
{
    if (DXPARITY_RARELY(dxparity_state_1.attention | *dxparity_state_1.recording))
        dxparity_write_all(kind, name ? name : "", name ? strlen(name) : 0, value);
}

/* An instant. */
DXPARITY_HOT void dxparity_mark(const char *name)
{
    dxparity_write(DXPARITY_KIND_MARK, name, 0);
}

/* Opens a span on this thread. Spans nest. */
DXPARITY_HOT void dxparity_begin(const char *name)
{
    dxparity_write(DXPARITY_KIND_BEGIN, name, 0);
}

/* Closes this thread's innermost span. */
DXPARITY_HOT void dxparity_end(void)
{
    dxparity_write(DXPARITY_KIND_END, "", 0);
}

/* The value that a quantity has from now on. */
DXPARITY_HOT void dxparity_counter(const char *name, double value)
{
    dxparity_write(DXPARITY_KIND_COUNTER, name, value);
}

/* One frame ends and the next begins. */
DXPARITY_HOT void dxparity_frame(void)
{
    dxparity_write(DXPARITY_KIND_FRAME, "", 0);
}

/* Names this thread, in recordings that start later too. */
DXPARITY_HOT void dxparity_thread_name(const char *name)
{
    dxparity_write_all(DXPARITY_KIND_THREAD_NAME, name ? name : "", name ? strlen(name) : 0, 0);
}

#ifdef __cplusplus
}

namespace
{
struct dxparity_scope {
    explicit dxparity_scope(const char *name)
    {
        dxparity_begin(name);
    }
    ~dxparity_scope()
    {
        dxparity_end();
    }

  private:
    dxparity_scope(const dxparity_scope &);
    dxparity_scope &operator=(const dxparity_scope &);
};
} // namespace

#define DXPARITY_JOIN(a, b) a##b
#define DXPARITY_NUMBERED(name, number) DXPARITY_JOIN(name, number)

/* A span from here to the end of the block. */
#define DXPARITY_SCOPE(name) dxparity_scope DXPARITY_NUMBERED(dxparity_scope_, __COUNTER__)(name)
#endif

#endif
#endif
