#include "win/recorder/dxgi/adapter.h"

#include "base/utf.h"
#include "win/recorder/dxgi/api.h"

#define MEMORY_PERIOD_US 100000

/* From a factory of the recorder's own, so it keeps nothing of the game's alive. */
static IDXGIAdapter3 *watched;
static SRWLOCK watched_lock = SRWLOCK_INIT;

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

static void describe(IDXGIAdapter3 *adapter)
{
    DXGI_ADAPTER_DESC desc;
    LARGE_INTEGER version;
    char name[COUNT_OF(desc.Description) * UTF8_BYTES_PER_UNIT + 1];

    if (SUCCEEDED(IDXGIAdapter3_GetDesc(adapter, &desc))) {
        utf16_to_utf8(desc.Description, COUNT_OF(desc.Description), name, sizeof(name));
        recorder_setting("gpu", "%s", name);
    }
    if (SUCCEEDED(IDXGIAdapter3_CheckInterfaceSupport(adapter, &IID_IDXGIDevice, &version))) {
        recorder_setting("driver", "%u.%u.%u.%u", HIWORD(version.HighPart), LOWORD(version.HighPart),
                         HIWORD(version.LowPart), LOWORD(version.LowPart));
    }
}

static void write_memory(IDXGIAdapter3 *adapter)
{
    DXGI_QUERY_VIDEO_MEMORY_INFO info;

    if (SUCCEEDED(IDXGIAdapter3_QueryVideoMemoryInfo(adapter, 0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &info))) {
        struct dxp_memory record = {{DXP_MEMORY, .ticks = recorder_ticks()}, info.CurrentUsage, info.Budget};
        recorder_write(&record.head, sizeof(record), NULL, 0);
    }
}

void adapter_attach(ID3D12Device *device)
{
    IDXGIAdapter3 *adapter = (IDXGIAdapter3 *)adapter_of_device(device);

    if (!adapter) {
        recorder_note("DXGI does not know the device's adapter, so its name and memory are not recorded.");
        return;
    }
    describe(adapter);
    write_memory(adapter);
    AcquireSRWLockExclusive(&watched_lock);
    IDXGIAdapter3 *earlier = watched;
    watched = adapter;
    ReleaseSRWLockExclusive(&watched_lock);
    com_release(earlier);
}

void adapter_tick(void)
{
    static uint64_t due;

    if (!recorder_session() || recorder_ticks() < due)
        return;
    due = recorder_ticks() + ticks_from_us(MEMORY_PERIOD_US);
    AcquireSRWLockExclusive(&watched_lock);
    if (watched)
        write_memory(watched);
    ReleaseSRWLockExclusive(&watched_lock);
}
