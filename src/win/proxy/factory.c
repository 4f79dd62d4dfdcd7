#include "win/proxy/factory.h"

#include "win/hook/log.h"
#include "win/hook/vtable.h"
#include "win/proxy/device.h"

static HRESULT WINAPI create_device(void *factory, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid,
                                    void **device);
static HRESULT WINAPI create_factory(void *configuration, UINT version, const char *path, REFIID iid, void **factory);

static struct hook create_device_hook = HOOK(ID3D12DeviceFactoryVtbl, CreateDevice, create_device);
static struct hook create_factory_hook = HOOK(ID3D12SDKConfiguration1Vtbl, CreateDeviceFactory, create_factory);

static HRESULT WINAPI create_device(void *factory, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid,
                                    void **device)
{
    device_begin_creation();
    HRESULT result = HOOK_NEXT(&create_device_hook, create_device)(factory, adapter, level, iid, device);
    return device_end_creation(result, level, iid, device);
}

static HRESULT WINAPI create_factory(void *configuration, UINT version, const char *path, REFIID iid, void **factory)
{
    HRESULT result = HOOK_NEXT(&create_factory_hook, create_factory)(configuration, version, path, iid, factory);

    if (SUCCEEDED(result) && factory && *factory)
        factory_attach(&CLSID_D3D12DeviceFactory, *factory);
    return result;
}

static void attach_as(IUnknown *object, REFIID iid, struct hook *hook)
{
    IUnknown *view = NULL;

    if (FAILED(IUnknown_QueryInterface(object, iid, (void **)&view)) || !view)
        return;
    if (hook_install(hook, view) == HOOK_FAILED)
        log_error("a device factory's vtable cannot be patched, so its devices may not be padded");
    IUnknown_Release(view);
}

/* Other classes are left alone: those of vkd3d-proton's own have no QueryInterface. */
void factory_attach(REFCLSID class_id, IUnknown *object)
{
    if (IsEqualCLSID(class_id, &CLSID_D3D12DeviceFactory))
        attach_as(object, &IID_ID3D12DeviceFactory, &create_device_hook);
    if (IsEqualCLSID(class_id, &CLSID_D3D12SDKConfiguration))
        attach_as(object, &IID_ID3D12SDKConfiguration1, &create_factory_hook);
}
