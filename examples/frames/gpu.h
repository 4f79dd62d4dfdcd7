/* The window, the device, its two queues, and small helpers. A call that fails ends the program. */
#pragma once

#define COBJMACROS
#include <windows.h>

#include <d3d12.h>
#include <dxgi1_4.h>
#include <stdbool.h>

#define WIDTH 320
#define HEIGHT 240
#define PIXEL_FORMAT DXGI_FORMAT_R8G8B8A8_UNORM
#define PIXEL_SIZE 4
#define BACK_BUFFERS 3

/* Frames that may be under way. More than any runtime queues, so that Present blocks before these run out. */
#define SLOTS 6

#define CHECK(call) gpu_check(call, #call)

struct fence {
    ID3D12Fence *object;
    HANDLE event;
};

struct gpu {
    HWND window;
    ID3D12Device *device;
    ID3D12CommandQueue *direct, *compute;
    IDXGISwapChain3 *swap_chain;
    ID3D12Resource *back_buffers[BACK_BUFFERS];
};

void gpu_check(HRESULT result, const char *call);
void gpu_open(struct gpu *gpu, PFN_D3D12_CREATE_DEVICE create_device);
void gpu_close(struct gpu *gpu);
void gpu_name(void *object, const wchar_t *name);

/* False once the window has been closed. */
bool gpu_pump_messages(const struct gpu *gpu);

/* One in the default heap is for shaders to write. Any other stays mapped at `*data`. */
ID3D12Resource *gpu_buffer(const struct gpu *gpu, const wchar_t *name, D3D12_HEAP_TYPE type, UINT64 size, void **data);

void gpu_transition(ID3D12GraphicsCommandList *list, ID3D12Resource *resource, D3D12_RESOURCE_STATES before,
                    D3D12_RESOURCE_STATES after);

struct fence fence_create(const struct gpu *gpu, const wchar_t *name);
void fence_queue_signal(const struct fence *fence, ID3D12CommandQueue *queue, UINT64 value);
void fence_queue_wait(const struct fence *fence, ID3D12CommandQueue *queue, UINT64 value);

/* Returns when it began to block, by truth_now(), or 0 if it did not have to. */
UINT64 fence_wait(const struct fence *fence, UINT64 value);
void fence_poll(const struct fence *fence, UINT64 value);
