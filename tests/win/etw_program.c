/* Writes ETW events as its arguments say: pairs of a step and its argument. It imports the proxy, and never calls it.
 */
#include "etw_provider.h"

#include <stdlib.h>
#include <string.h>

#define PATIENCE_MS 60000
#define TRAITS "\7\0Game"
#define SET_TRAITS 2
#define THREAD_COUNT 4

HRESULT WINAPI D3D12GetDebugInterface(REFIID iid, void **debug);
__declspec(dllexport) void *program_direct3d = D3D12GetDebugInterface;

/* Of the DLL that this program imports. */
void plugin_write(USHORT id);

static struct test_provider constructed = TEST_PROVIDER(1), provider = TEST_PROVIDER(2);
static HMODULE loaded;

static void *find(const char *module, const char *name)
{
    return (void *)GetProcAddress(GetModuleHandleA(module), name);
}

__attribute__((constructor)) static void construct(void)
{
    if (getenv("ETW_CONSTRUCTOR")) {
        test_provider_register(&constructed);
        test_provider_write(&constructed, 1);
    }
}

static EVENT_DATA_DESCRIPTOR part(const void *data, size_t size, ULONG type)
{
    return (EVENT_DATA_DESCRIPTOR){.Ptr = (uintptr_t)data, .Size = size, .Reserved = type};
}

static void write_each_way(void)
{
    static const char metadata[] = "\16\0\0Draw\0Mesh\0\10";
    const uint32_t number = 42;
    EVENT_DESCRIPTOR event = {.Id = 7, .Version = 1, .Channel = 16, .Level = 4, .Opcode = 1, .Task = 3, .Keyword = 9};
    EVENT_DATA_DESCRIPTOR plain[] = {part(&number, sizeof(number), 1), part("ab", 3, 2)}; /* Reserved is garbage */
    EVENT_DATA_DESCRIPTOR typed[] = {part(TRAITS, sizeof(TRAITS), 2), part(metadata, sizeof(metadata) - 1, 1),
                                     part(&number, sizeof(number), 0)};

    EventWrite(provider.handle, &event, 2, plain);
    EventWriteString(provider.handle, 5, 6, L"Begin Scene");
    EventWriteTransfer(provider.handle, &(EVENT_DESCRIPTOR){.Channel = 11}, NULL, NULL, 3, typed);
    EventSetInformation(provider.handle, SET_TRAITS, TRAITS, sizeof(TRAITS));
    EventWriteTransfer(provider.handle, &event, NULL, NULL, 1, &typed[2]);
}

static void write_large(size_t size)
{
    static char payload[100000];
    EVENT_DATA_DESCRIPTOR data = part(memset(payload, 'x', size), size, 0);

    EventWrite(provider.handle, &(EVENT_DESCRIPTOR){.Id = 8}, 1, &data);
}

static void flood_for(DWORD ms)
{
    for (DWORD start = GetTickCount(); GetTickCount() - start < ms;) {
        if (provider.is_enabled && provider.level >= 5 && provider.keywords & 1)
            EventWrite(provider.handle, &(EVENT_DESCRIPTOR){.Id = 10, .Level = 5, .Keyword = 1}, 0, NULL);
    }
}

static void write_by_address(const char *module)
{
    static struct test_provider found = TEST_PROVIDER(3);
    int in_ntdll = !strcmp(module, "ntdll");
    __typeof__(EventRegister) *enrol = find(module, in_ntdll ? "EtwEventRegister" : "EventRegister");
    __typeof__(EventWrite) *write = find(module, in_ntdll ? "EtwEventWrite" : "EventWrite");

    enrol(&found.guid, test_provider_changed, &found, &found.handle);
    if (found.is_enabled)
        write(found.handle, &(EVENT_DESCRIPTOR){.Id = 9}, 0, NULL);
}

/* Providers come and go while others write. */
static DWORD WINAPI churn(void *number)
{
    for (USHORT id = 0; id < 500; id++) {
        struct test_provider own = TEST_PROVIDER(100 + (uintptr_t)number);
        test_provider_register(&own);
        test_provider_write(&own, id);
        EventUnregister(own.handle);
    }
    return 0;
}

static void churn_on_threads(void)
{
    HANDLE threads[THREAD_COUNT];

    for (uintptr_t i = 0; i < THREAD_COUNT; i++)
        threads[i] = CreateThread(NULL, 0, churn, (void *)i, 0, NULL);
    WaitForMultipleObjects(THREAD_COUNT, threads, TRUE, INFINITE);
}

static void print_state(void)
{
    printf("callback=%ld level=%ld enabled=%d", provider.is_enabled, provider.level,
           EventEnabled(provider.handle, &(EVENT_DESCRIPTOR){.Level = 5}));
#ifdef MOCK_DLL
    printf(" captures=%ld delivered=%d\n", provider.captures, ((int (*)(void))find(MOCK_DLL, "mock_delivered"))());
#else
    printf(" provider=%d wine_handle=%d\n", EventProviderEnabled(provider.handle, 5, 1), provider.handle == 0xdeadbeef);
#endif
}

static void await_level(int level)
{
    for (DWORD start = GetTickCount(); provider.level != level && GetTickCount() - start < PATIENCE_MS;)
        Sleep(1);
}

static void step(const char *name, const char *argument)
{
    int number = atoi(argument);

    if (!strcmp(name, "register"))
        test_provider_register(&provider);
    else if (!strcmp(name, "unregister"))
        EventUnregister(provider.handle);
    else if (!strcmp(name, "write"))
        test_provider_write(&provider, number);
    else if (!strcmp(name, "state"))
        print_state();
    else if (!strcmp(name, "await"))
        await_level(number);
    else if (!strcmp(name, "load"))
        loaded = LoadLibraryA(argument);
    else if (!strcmp(name, "free"))
        FreeLibrary(loaded);
    else if (!strcmp(name, "plugin_write"))
        ((__typeof__(plugin_write) *)(void *)GetProcAddress(loaded, name))(number);
#ifdef MOCK_DLL
    else if (!strcmp(name, "session"))
        ((void (*)(ULONG, UCHAR))find(MOCK_DLL, "mock_session"))(number / 10, number % 10);
#else
    else if (!strcmp(name, "imported"))
        plugin_write(number);
#endif
    else if (!strcmp(name, "each"))
        write_each_way();
    else if (!strcmp(name, "ex"))
        EventWriteEx(provider.handle, &(EVENT_DESCRIPTOR){.Id = number}, 0, 0, NULL, NULL, 0, NULL);
    else if (!strcmp(name, "large"))
        write_large(number);
    else if (!strcmp(name, "flood"))
        flood_for(number);
    else if (!strcmp(name, "address"))
        write_by_address(argument);
    else if (!strcmp(name, "churn"))
        churn_on_threads();
    else
        exit(2);
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2)
        step(argv[i], argv[i + 1]);
    return 0;
}
