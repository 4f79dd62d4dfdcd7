#define INITGUID
#include "gpu.h"

#include "../truth.h"

#include <stdio.h>
#include <stdlib.h>

void gpu_check(HRESULT result, const char *call)
{
    if (FAILED(result)) {
        fprintf(stderr, "frames: error 0x%08lx from %s\n", result, call);
        truth_write("failure = error 0x%08lx from %s", result, call);
        exit(1);
    }
}

void gpu_name(void *object, const wchar_t *name)
{
    ID3D12Object_SetName((ID3D12Object *)object, name);
}

static HWND open_window(void)
{
    const DWORD style = WS_CAPTION | WS_SYSMENU | WS_VISIBLE;
    WNDCLASSA class = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "frames"};
    RECT frame = {0, 0, WIDTH, HEIGHT};

    RegisterClassA(&class);
    AdjustWindowRect(&frame, style, FALSE);
    HWND window = CreateWindowA(class.lpszClassName, "frames", style, CW_USEDEFAULT, CW_USEDEFAULT,
                                frame.right - frame.left, frame.bottom - frame.top, NULL, NULL, NULL, NULL);
    gpu_check(window ? S_OK : E_FAIL, "CreateWindow: is there a display?");
    return window;
}

static ID3D12CommandQueue *create_queue(const struct gpu *gpu, D3D12_COMMAND_LIST_TYPE type, const wchar_t *name)
{
    D3D12_COMMAND_QUEUE_DESC desc = {.Type = type};
    ID3D12CommandQueue *queue;

    CHECK(ID3D12Device_CreateCommandQueue(gpu->device, &desc, &IID_ID3D12CommandQueue, (void **)&queue));
    gpu_name(queue, name);
    return queue;
}

static void create_swap_chain(struct gpu *gpu, IDXGIFactory2 *factory)
{
    DXGI_SWAP_CHAIN_DESC1 desc = {
        .Width = WIDTH,
        .Height = HEIGHT,
        .Format = PIXEL_FORMAT,
        .SampleDesc.Count = 1,
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = BACK_BUFFERS,
        .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD,
    };
    IDXGISwapChain1 *chain;

    CHECK(
        IDXGIFactory2_CreateSwapChainForHwnd(factory, (IUnknown *)gpu->direct, gpu->window, &desc, NULL, NULL, &chain));
    CHECK(IDXGISwapChain1_QueryInterface(chain, &IID_IDXGISwapChain3, (void **)&gpu->swap_chain));
    for (UINT i = 0; i < BACK_BUFFERS; i++)
        CHECK(IDXGISwapChain1_GetBuffer(chain, i, &IID_ID3D12Resource, (void **)&gpu->back_buffers[i]));
    IDXGISwapChain1_Release(chain);
}

void gpu_open(struct gpu *gpu, PFN_D3D12_CREATE_DEVICE create_device)
{
    IDXGIFactory2 *factory;

    gpu->window = open_window();
    CHECK(CreateDXGIFactory1(&IID_IDXGIFactory2, (void **)&factory));
    gpu_check(create_device(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&gpu->device),
              "D3D12CreateDevice");
    truth_write("device = 1");
    gpu->direct = create_queue(gpu, D3D12_COMMAND_LIST_TYPE_DIRECT, L"Direct queue");
    gpu->compute = create_queue(gpu, D3D12_COMMAND_LIST_TYPE_COMPUTE, L"Compute queue");
    create_swap_chain(gpu, factory);
    IDXGIFactory2_Release(factory);
}

void gpu_close(struct gpu *gpu)
{
    for (UINT i = 0; i < BACK_BUFFERS; i++)
        ID3D12Resource_Release(gpu->back_buffers[i]);
    IDXGISwapChain3_Release(gpu->swap_chain);
    ID3D12CommandQueue_Release(gpu->compute);
    ID3D12CommandQueue_Release(gpu->direct);
    ID3D12Device_Release(gpu->device);
    DestroyWindow(gpu->window);
}

bool gpu_pump_messages(const struct gpu *gpu)
{
    for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);)
        DispatchMessageA(&message);
    return IsWindow(gpu->window);
}

ID3D12Resource *gpu_buffer(const struct gpu *gpu, const wchar_t *name, D3D12_HEAP_TYPE type, UINT64 size, void **data)
{
    D3D12_HEAP_PROPERTIES heap = {.Type = type};
    D3D12_RESOURCE_DESC desc = {D3D12_RESOURCE_DIMENSION_BUFFER,
                                .Width = size,
                                .Height = 1,
                                .DepthOrArraySize = 1,
                                .MipLevels = 1,
                                .SampleDesc.Count = 1,
                                .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
    ID3D12Resource *buffer;

    if (type == D3D12_HEAP_TYPE_DEFAULT)
        desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    else
        state = type == D3D12_HEAP_TYPE_UPLOAD ? D3D12_RESOURCE_STATE_GENERIC_READ : D3D12_RESOURCE_STATE_COPY_DEST;
    CHECK(ID3D12Device_CreateCommittedResource(gpu->device, &heap, D3D12_HEAP_FLAG_NONE, &desc, state, NULL,
                                               &IID_ID3D12Resource, (void **)&buffer));
    gpu_name(buffer, name);
    if (type != D3D12_HEAP_TYPE_DEFAULT)
        CHECK(ID3D12Resource_Map(buffer, 0, NULL, data));
    return buffer;
}

void gpu_transition(ID3D12GraphicsCommandList *list, ID3D12Resource *resource, D3D12_RESOURCE_STATES before,
                    D3D12_RESOURCE_STATES after)
{
    D3D12_RESOURCE_BARRIER barrier = {.Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after}};

    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
    truth_count(COUNT_BARRIERS);
}

struct fence fence_create(const struct gpu *gpu, const wchar_t *name)
{
    struct fence fence = {.event = CreateEventA(NULL, FALSE, FALSE, NULL)};

    CHECK(ID3D12Device_CreateFence(gpu->device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence, (void **)&fence.object));
    gpu_name(fence.object, name);
    return fence;
}

void fence_queue_signal(const struct fence *fence, ID3D12CommandQueue *queue, UINT64 value)
{
    CHECK(ID3D12CommandQueue_Signal(queue, fence->object, value));
    truth_count(COUNT_QUEUE_SIGNALS);
}

void fence_queue_wait(const struct fence *fence, ID3D12CommandQueue *queue, UINT64 value)
{
    CHECK(ID3D12CommandQueue_Wait(queue, fence->object, value));
    truth_count(COUNT_QUEUE_WAITS);
}

UINT64 fence_wait(const struct fence *fence, UINT64 value)
{
    if (ID3D12Fence_GetCompletedValue(fence->object) >= value)
        return 0;
    CHECK(ID3D12Fence_SetEventOnCompletion(fence->object, value, fence->event));
    UINT64 start = truth_now();
    WaitForSingleObject(fence->event, INFINITE);
    return start;
}

void fence_poll(const struct fence *fence, UINT64 value)
{
    while (ID3D12Fence_GetCompletedValue(fence->object) < value)
        YieldProcessor();
}
