/* Makes calls with a delay planted below the recorder. Each is a frame of its own, in a marker with the method's name.
 *
 *     slow_calls.exe methods    Direct3D 12's, on mock_gpu.c; then many quick ones
 *     slow_calls.exe resize     ResizeBuffers
 *     slow_calls.exe in-flight  delays nothing, but holds a queue back while it submits thousands of lists */
#include <dxparity.h>

#include "lanes.h"

#include <dxgi1_4.h>
#include <string.h>

#define QUICK_CALLS 5000
#define HELD_SUBMISSIONS 3000

static void (*mock_delay)(DWORD milliseconds);

#define SLOW(object, method, ...)                        \
    do {                                                 \
        dxparity_begin(#method);                         \
        mock_delay(DELAY_MS);                            \
        (object)->lpVtbl->method(object, ##__VA_ARGS__); \
        dxparity_end();                                  \
        dxparity_frame();                                \
    } while (0)

static void call_device(void)
{
    ID3D12Device3 *newer = view_of(device, &IID_ID3D12Device3);
    D3D12_RESOURCE_ALLOCATION_INFO info;
    void *made;

    SLOW(device, MakeResident, 0, NULL);
    SLOW(newer, EnqueueMakeResident, 0, 0, NULL, fence, 0);
    SLOW(device, Evict, 0, NULL);
    SLOW(newer, SetResidencyPriority, 0, NULL, NULL);
    SLOW(device, GetResourceAllocationInfo, &info, 0, 0, NULL);
    SLOW(device, CreateRootSignature, 0, NULL, 0, &IID_ID3D12RootSignature, &made);
    SLOW(device, CreateDescriptorHeap, NULL, &IID_ID3D12DescriptorHeap, &made);
    SLOW(device, CreateQueryHeap, NULL, &IID_ID3D12QueryHeap, &made);
    SLOW(device, CreateCommandSignature, NULL, NULL, &IID_ID3D12CommandSignature, &made);
    SLOW(device, CreateCommandAllocator, 0, &IID_ID3D12CommandAllocator, &made);
    SLOW(device, CreateCommandList, 0, 0, made, NULL, &IID_ID3D12GraphicsCommandList, &made);
    SLOW(device, CreateCommandQueue, &(D3D12_COMMAND_QUEUE_DESC){0}, &IID_ID3D12CommandQueue, &made);
    SLOW(device, CreateFence, 0, 0, &IID_ID3D12Fence, &made);
}

static void call_methods(const struct lane *lane)
{
    D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER};
    D3D12_CPU_DESCRIPTOR_HANDLE handle = {0};
    ID3D12Resource *buffer;
    void *data;

    mock_delay = (void *)GetProcAddress(GetModuleHandleA("d3d12_real.dll"), "mock_delay");
    check(ID3D12Device_CreateCommittedResource(device, NULL, 0, &desc, 0, NULL, &IID_ID3D12Resource, (void **)&buffer));
    dxparity_frame();
    call_device();
    SLOW(lane->list, CopyBufferRegion, buffer, 0, buffer, 0, 0);
    SLOW(lane->list, SetPipelineState, NULL);
    SLOW(lane->list, Close);
    SLOW(lane->queue, ExecuteCommandLists, 1, (ID3D12CommandList *const *)&lane->list);
    SLOW(lane->allocator, Reset);
    SLOW(lane->list, Reset, lane->allocator, NULL);
    SLOW(lane->queue, UpdateTileMappings, buffer, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL, 0);
    SLOW(lane->queue, CopyTileMappings, buffer, NULL, buffer, NULL, NULL, 0);
    SLOW(buffer, Map, 0, NULL, &data);
    SLOW(buffer, Unmap, 0, NULL);
    SLOW(buffer, WriteToSubresource, 0, NULL, NULL, 0, 0);
    SLOW(buffer, ReadFromSubresource, NULL, 0, 0, 0, NULL);

    for (int i = 0; i < QUICK_CALLS; i++) {
        check(ID3D12Resource_Map(buffer, 0, NULL, &data));
        ID3D12Device_CopyDescriptorsSimple(device, 0, handle, handle, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
        ID3D12Device_CreateConstantBufferView(device, NULL, handle);
        ID3D12Device_CreateConstantBufferView(device, NULL, handle);
        ID3D12Resource_AddRef(buffer);
        ID3D12Resource_Release(buffer);
    }
    SLOW(buffer, Release);
}

static ULONG WINAPI hold(IUnknown *self)
{
    (void)self;
    return 1;
}

static ULONG WINAPI end_slowly(IUnknown *self)
{
    (void)self;
    Sleep(DELAY_MS);
    return 0;
}

/* The old back buffer's private data is released inside the call. */
static void resize(const struct lane *lane)
{
    static IUnknownVtbl vtable = {NULL, hold, end_slowly};
    static IUnknown data = {&vtable};
    IDXGISwapChain3 *chain = swap_chain_open(lane, 64, 64, 0);
    ID3D12Resource *buffer;

    check(IDXGISwapChain3_GetBuffer(chain, 0, &IID_ID3D12Resource, (void **)&buffer));
    check(ID3D12Resource_SetPrivateDataInterface(buffer, &IID_ID3D12Resource, &data));
    ID3D12Resource_Release(buffer);
    check(IDXGISwapChain3_ResizeBuffers(chain, 0, 96, 96, DXGI_FORMAT_UNKNOWN, 0));
}

/* Twice, so that what was in flight is used again. */
static void hold_in_flight(const struct lane *lane)
{
    check(ID3D12GraphicsCommandList_Close(lane->list));
    for (int round = 0; round < 2; round++) {
        check(ID3D12CommandQueue_Wait(lane->queue, fence, ++fence_value));
        for (int i = 0; i < HELD_SUBMISSIONS; i++)
            lane_submit(lane, 1);
        check(ID3D12Fence_Signal(fence, fence_value));
        lane_drain(lane);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    device_open();
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    if (!strcmp(argv[1], "methods"))
        call_methods(&lane);
    else if (!strcmp(argv[1], "resize"))
        resize(&lane);
    else
        hold_in_flight(&lane);
    return 0;
}
