/* The exports of d3d12.dll. */
#include "win/hook/module.h"
#include "win/proxy/configuration.h"
#include "win/proxy/device.h"
#include "win/proxy/etw/hooks.h"
#include "win/proxy/export.h"
#include "win/proxy/factory.h"
#include "win/proxy/nesting.h"
#include "win/proxy/proxy.h"
#include "win/proxy/summary.h"

#include <stdatomic.h>

#define FIRST_ORDINAL 100
#define DRED_DATA_WORDS 32

#define EXPORT_ENTRY(function_name, ordinal)                      \
    {                                                             \
        .name = #function_name, .number = (ordinal)-FIRST_ORDINAL \
    }

static bool attached;

/* Windows' compatibility layer can call SetAppCompatStringPointer before DllMain, when nothing may be loaded. */
static struct {
    SIZE_T size;
    _Atomic(const char *) text;
} early_compat;

static void pass_early_compat(void)
{
    const char *text = early_compat.text ? atomic_exchange(&early_compat.text, NULL) : NULL;
    void(WINAPI * set)(SIZE_T, const char *) = text ? module_export(proxy_start(), "SetAppCompatStringPointer") : NULL;

    if (set)
        set(early_compat.size, text);
}

static void *enter(struct export_entry *entry)
{
    pass_early_compat();
    return export_enter(entry);
}

/* Several exports are undocumented. On x86-64 the caller owns the stack, so passing on eight words serves any function
 * of up to eight integers or pointers. */
#define WORD_PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h
typedef intptr_t WINAPI word_function(WORD_PARAMETERS);

_Static_assert(sizeof(void *) == 8, "a 32-bit function pops its own arguments");

static intptr_t forward(struct export_entry *entry, intptr_t missing, WORD_PARAMETERS)
{
    word_function *function = enter(entry);

    if (!function)
        return missing;
    intptr_t result = function(a, b, c, d, e, f, g, h);
    export_leave(entry);
    return result;
}

#define FORWARD(name, ordinal, missing)                                 \
    word_function proxy_##name;                                         \
    intptr_t WINAPI proxy_##name(WORD_PARAMETERS)                       \
    {                                                                   \
        static struct export_entry entry = EXPORT_ENTRY(name, ordinal); \
        return forward(&entry, missing, a, b, c, d, e, f, g, h);        \
    }

FORWARD(GetBehaviorValue, 100, E_NOTIMPL)
FORWARD(D3D12CoreCreateLayeredDevice, 104, E_NOTIMPL)
FORWARD(D3D12CoreGetLayeredDeviceSize, 105, 0)
FORWARD(D3D12CoreRegisterLayers, 106, E_NOTIMPL)
FORWARD(D3D12CreateRootSignatureDeserializer, 107, E_NOTIMPL)
FORWARD(D3D12CreateVersionedRootSignatureDeserializer, 108, E_NOTIMPL)
FORWARD(D3D12EnableExperimentalFeatures, 110, E_NOINTERFACE)
FORWARD(D3D12PIXEventsReplaceBlock, 111, 0)
FORWARD(D3D12PIXGetThreadInfo, 112, 0)
FORWARD(D3D12PIXNotifyWakeFromFenceSignal, 113, 0)
FORWARD(D3D12SerializeRootSignature, 115, E_NOTIMPL)
FORWARD(D3D12SerializeVersionedRootSignature, 116, E_NOTIMPL)
FORWARD(D3D12CreateVersionedRootSignatureDeserializerFromSubobjectInLibrary, 118, E_NOTIMPL)

/* Data cannot be forwarded to a DLL that is chosen later. Zeros say that no device was removed. */
uint64_t proxy_D3D12DeviceRemovedExtendedData[DRED_DATA_WORDS];

HRESULT WINAPI proxy_D3D12CreateDevice(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **device);
HRESULT WINAPI proxy_D3D12GetDebugInterface(REFIID iid, void **object);
HRESULT WINAPI proxy_D3D12GetInterface(REFCLSID class_id, REFIID iid, void **object);
void WINAPI proxy_D3D12PIXReportCounter(const wchar_t *name, float value);
void WINAPI proxy_SetAppCompatStringPointer(SIZE_T size, const char *text);
BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *process_is_ending);

static HRESULT fail_without(void **object, HRESULT result)
{
    if (object)
        *object = NULL;
    return result;
}

HRESULT WINAPI proxy_D3D12CreateDevice(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **device)
{
    static struct export_entry entry = EXPORT_ENTRY(D3D12CreateDevice, 101);
    PFN_D3D12_CREATE_DEVICE function = enter(&entry);

    if (!function)
        return fail_without(device, DXGI_ERROR_UNSUPPORTED);
    device_begin_creation();
    HRESULT result = function(adapter, level, iid, device);
    export_leave(&entry);
    return device_end_creation(result, level, iid, device);
}

HRESULT WINAPI proxy_D3D12GetDebugInterface(REFIID iid, void **object)
{
    static struct export_entry entry = EXPORT_ENTRY(D3D12GetDebugInterface, 102);
    PFN_D3D12_GET_DEBUG_INTERFACE function = enter(&entry);

    if (!function)
        return fail_without(object, E_NOINTERFACE);
    HRESULT result = function(iid, object);
    export_leave(&entry);
    return result;
}

HRESULT WINAPI proxy_D3D12GetInterface(REFCLSID class_id, REFIID iid, void **object)
{
    static struct export_entry entry = EXPORT_ENTRY(D3D12GetInterface, 117);
    PFN_D3D12_GET_INTERFACE function = enter(&entry);

    if (!function)
        return fail_without(object, E_NOINTERFACE);
    HRESULT result = function(class_id, iid, object);
    export_leave(&entry);
    if (FAILED(result) || !object || !*object)
        return result;
    factory_attach(class_id, *object);
    if (IsEqualCLSID(class_id, &CLSID_D3D12SDKConfiguration))
        *object = configuration_wrap(*object, iid);
    return result;
}

void WINAPI proxy_D3D12PIXReportCounter(const wchar_t *name, float value)
{
    static struct export_entry entry = EXPORT_ENTRY(D3D12PIXReportCounter, 114);
    __typeof__(proxy_D3D12PIXReportCounter) *function = enter(&entry);

    if (function) {
        function(name, value);
        export_leave(&entry);
    }
}

void WINAPI proxy_SetAppCompatStringPointer(SIZE_T size, const char *text)
{
    static struct export_entry entry = EXPORT_ENTRY(SetAppCompatStringPointer, 103);

    if (!attached) {
        early_compat.size = size;
        early_compat.text = text;
        return;
    }
    __typeof__(proxy_SetAppCompatStringPointer) *function = enter(&entry);
    if (function) {
        function(size, text);
        export_leave(&entry);
    }
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *process_is_ending)
{
    (void)instance;
    if (reason == DLL_PROCESS_ATTACH) {
        nesting_init();
        etw_hooks_attach();
        attached = true;
    } else if (reason == DLL_PROCESS_DETACH && process_is_ending) {
        summary_finish();
    } else if (reason == DLL_PROCESS_DETACH) {
        nesting_free(); /* never used, or it would be pinned */
    }
    return TRUE;
}
