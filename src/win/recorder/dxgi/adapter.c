#include "win/recorder/dxgi/adapter.h"

#include "base/utf.h"
#include "win/recorder/dxgi/api.h"

IUnknown *adapter_of_device(ID3D12Device *device)
{
    IDXGIFactory4 *factory = dxgi_factory_new();
    void *adapter = NULL;
    LUID luid;

    device->lpVtbl->GetAdapterLuid(device, &luid);
    if (factory && FAILED(IDXGIFactory4_EnumAdapterByLuid(factory, luid, &IID_IDXGIAdapter3, &adapter)))
        adapter = NULL;
    com_release(factory);
    return adapter;
}

void adapter_describe(ID3D12Device *device, struct device_facts *facts)
{
    IDXGIAdapter3 *adapter = (IDXGIAdapter3 *)adapter_of_device(device);
    DXGI_ADAPTER_DESC desc;
    LARGE_INTEGER version;

    facts->adapter = (IUnknown *)adapter;
    if (!adapter) {
        recorder_note("DXGI does not know the device's adapter, so its name and memory are not recorded.");
        return;
    }
    if (SUCCEEDED(IDXGIAdapter3_GetDesc(adapter, &desc)))
        utf16_to_utf8(desc.Description, COUNT_OF(desc.Description), facts->gpu, sizeof(facts->gpu));
    if (SUCCEEDED(IDXGIAdapter3_CheckInterfaceSupport(adapter, &IID_IDXGIDevice, &version))) {
        snprintf(facts->driver, sizeof(facts->driver), "%u.%u.%u.%u", HIWORD(version.HighPart),
                 LOWORD(version.HighPart), HIWORD(version.LowPart), LOWORD(version.LowPart));
    }
}

void adapter_write_memory(IUnknown *adapter)
{
    IDXGIAdapter3 *self = (IDXGIAdapter3 *)adapter;
    DXGI_QUERY_VIDEO_MEMORY_INFO info;
    DXGI_ADAPTER_DESC desc;

    if (self && SUCCEEDED(IDXGIAdapter3_GetDesc(self, &desc)) &&
        SUCCEEDED(IDXGIAdapter3_QueryVideoMemoryInfo(self, 0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &info))) {
        struct dxp_memory record = {
            {DXP_MEMORY, .arg = desc.AdapterLuid.LowPart, .ticks = recorder_ticks()}, info.CurrentUsage, info.Budget};
        recorder_write(&record.head, sizeof(record), NULL, 0);
    }
}
