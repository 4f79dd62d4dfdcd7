/* The system's Direct3D 12 with one fault, which FAULT names, for the tests of `doctor --self-test`. It serves as
 * d3d12.dll or d3d12_real.dll, and patches the real vtables before the recorder sees any object. */
#define INITGUID
#define COBJMACROS
#include <windows.h>

#include <d3d12.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FAULTY_DRAW 63 /* a sphere in the middle of the third frame */
#define CLOCK_SHIFT_NS 100000000
#define SYS_CLOCK_GETTIME 228
#define LINUX_CLOCK_MONOTONIC 1

static ID3D12GraphicsCommandListVtbl real_list;
static ID3D12CommandQueueVtbl real_queue;

static bool fault_is(const char *name)
{
    const char *fault = getenv("FAULT");

    return fault && !strcmp(fault, name);
}

static void *real_export(const char *name)
{
    return GetProcAddress(LoadLibraryA("C:\\windows\\system32\\d3d12.dll"), name);
}

static void patch(const void *slot, void *function)
{
    DWORD protection;

    VirtualProtect((void *)slot, sizeof(function), PAGE_EXECUTE_READWRITE, &protection);
    memcpy((void *)slot, &function, sizeof(function));
    VirtualProtect((void *)slot, sizeof(function), protection, &protection);
}

static void WINAPI draw(ID3D12GraphicsCommandList *list, UINT vertices, UINT instances, UINT vertex, UINT instance)
{
    static unsigned draws;

    if (++draws == FAULTY_DRAW) {
        if (fault_is("drop-draw"))
            return;
        if (fault_is("crash"))
            __builtin_trap();
        if (fault_is("hang"))
            Sleep(INFINITE);
        if (fault_is("take-slot")) /* as Microsoft's runtime does when it hands a slot to the driver */
            patch(&list->lpVtbl->DrawInstanced, draw);
    }
    real_list.DrawInstanced(list, vertices, instances, vertex, instance);
}

static HRESULT WINAPI wait(ID3D12CommandQueue *queue, ID3D12Fence *fence, UINT64 value)
{
    return fault_is("drop-wait") ? S_OK : real_queue.Wait(queue, fence, value);
}

static HRESULT WINAPI get_frequency(ID3D12CommandQueue *queue, UINT64 *frequency)
{
    HRESULT result = real_queue.GetTimestampFrequency(queue, frequency);

    if (fault_is("low-frequency"))
        *frequency = *frequency / 4 * 3;
    return result;
}

/* lavapipe's timestamps are this clock. */
static uint64_t linux_monotonic_ns(void)
{
    int64_t time[2] = {0}, result = SYS_CLOCK_GETTIME;

    __asm__ volatile("syscall" : "+a"(result) : "D"(LINUX_CLOCK_MONOTONIC), "S"(time) : "rcx", "r11", "memory");
    return time[0] * 1000000000 + time[1];
}

/* Wine 8 has no calibration, so without a fault this stands in for that of a real driver. */
static HRESULT WINAPI calibrate(ID3D12CommandQueue *queue, UINT64 *gpu, UINT64 *cpu)
{
    (void)queue;
    *gpu = linux_monotonic_ns();
    if (fault_is("clock-ahead"))
        *gpu += CLOCK_SHIFT_NS;
    if (fault_is("clock-behind"))
        *gpu -= CLOCK_SHIFT_NS;
    QueryPerformanceCounter((LARGE_INTEGER *)cpu);
    return S_OK;
}

static void patch_vtables(ID3D12Device *device)
{
    const D3D12_COMMAND_QUEUE_DESC desc = {D3D12_COMMAND_LIST_TYPE_DIRECT};
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    ID3D12CommandQueue *queue;

    if (FAILED(ID3D12Device_CreateCommandQueue(device, &desc, &IID_ID3D12CommandQueue, (void **)&queue)) ||
        FAILED(
            ID3D12Device_CreateCommandAllocator(device, desc.Type, &IID_ID3D12CommandAllocator, (void **)&allocator)) ||
        FAILED(ID3D12Device_CreateCommandList(device, 0, desc.Type, allocator, NULL, &IID_ID3D12GraphicsCommandList,
                                              (void **)&list)))
        abort();
    real_list = *list->lpVtbl;
    real_queue = *queue->lpVtbl;
    patch(&list->lpVtbl->DrawInstanced, draw);
    patch(&queue->lpVtbl->Wait, wait);
    patch(&queue->lpVtbl->GetTimestampFrequency, get_frequency);
    patch(&queue->lpVtbl->GetClockCalibration, calibrate);
    ID3D12GraphicsCommandList_Release(list);
    ID3D12CommandAllocator_Release(allocator);
    ID3D12CommandQueue_Release(queue);
}

HRESULT WINAPI D3D12CreateDevice(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **device)
{
    PFN_D3D12_CREATE_DEVICE create = real_export("D3D12CreateDevice");
    HRESULT result = fault_is("no-device") ? DXGI_ERROR_UNSUPPORTED : create(adapter, level, iid, device);

    if (result == S_OK && !real_list.DrawInstanced)
        patch_vtables(*device);
    return result;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HRESULT WINAPI D3D12SerializeRootSignature(const D3D12_ROOT_SIGNATURE_DESC *desc, D3D_ROOT_SIGNATURE_VERSION version,
                                           ID3DBlob **blob, ID3DBlob **errors)
{
    PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize = real_export("D3D12SerializeRootSignature");

    return serialize(desc, version, blob, errors);
}
