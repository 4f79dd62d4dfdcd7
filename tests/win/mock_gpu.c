/* A stand-in d3d12.dll that runs lists, for what Wine 8's lacks: bundles, render passes, waits for several fences,
 * GetClockCalibration, pipeline libraries and state objects. A queue runs its lists at once, and its clock is the
 * performance counter plus an offset. What Direct3D forbids ends the process. Each device is on another adapter.
 *
 * With MOCK_BUSY set it gives no calibration, and each submission takes some milliseconds.
 * MOCK_BYPASS and MOCK_PROTON are the modes of mock_bypass.c and mock_proton.c. Only the first frees anything. */
#include "mock_gpu.h"

#include <stdio.h>
#include <stdlib.h>

#define CLOCK_OFFSET 1000000000000
#define BUSY_MS 5
#define TRY_CREATE_TARGET_SLOT 89 /* of ID3D12Device15 */

struct fence_wait {
    struct object *fences[4];
    UINT64 values[4];
    UINT count, needed;
    HANDLE event;
};

void *vtables[KIND_COUNT][SLOT_COUNT];
static _Atomic int devices, submissions, submitting;
static _Atomic DWORD delayed_thread;
static DWORD delay_ms;
static bool is_busy;

void forbid(bool condition, const char *what)
{
    if (condition) {
        fprintf(stderr, "mock: %s\n", what);
        fflush(stderr);
        TerminateProcess(GetCurrentProcess(), 3);
    }
}

/* True if mock_delay() has asked for it. */
static bool take_delay(void)
{
    if (!delayed_thread || delayed_thread != GetCurrentThreadId())
        return false;
    delayed_thread = 0;
    Sleep(delay_ms);
    return true;
}

static HRESULT WINAPI accept_call(void)
{
    take_delay();
    return S_OK;
}

static HRESULT WINAPI answer_false(void)
{
    return S_FALSE;
}

static ULONG WINAPI release(void *self)
{
    return take_delay() ? 0 : 1;
}

static void WINAPI refuse_call(void)
{
    forbid(true, "a state object's properties were taken for an ID3D12Object");
}

/* Zeroed, and kept until the process ends. */
static void *allocate(size_t size)
{
    return HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY | HEAP_GENERATE_EXCEPTIONS, size);
}

struct object *object_new(enum kind kind)
{
    struct object *object = allocate(sizeof(*object));

    take_delay();
    object->vtable = vtables[kind];
    return object;
}

static HRESULT WINAPI query(struct object *self, REFIID iid, struct object **out)
{
    struct object *owner = self->owner ? self->owner : self;

    *out = IsEqualIID(iid, &proton_interop_iid) ? NULL : owner;
    if (IsEqualIID(iid, &IID_ID3D12StateObjectProperties))
        (*out = object_new(PROPERTIES))->owner = owner;
    return *out ? S_OK : E_NOINTERFACE;
}

static HRESULT WINAPI keep_interface(void *self, REFGUID guid, IUnknown *data)
{
    IUnknown_AddRef(data);
    return S_OK;
}

static HRESULT WINAPI create_queue(void *self, const D3D12_COMMAND_QUEUE_DESC *desc, REFIID iid, struct object **out)
{
    (*out = object_new(QUEUE))->type = desc->Type;
    return S_OK;
}

static HRESULT WINAPI create_list(void *self, UINT mask, D3D12_COMMAND_LIST_TYPE type, void *allocator, void *pipeline,
                                  REFIID iid, struct object **out)
{
    (*out = object_new(LIST))->type = type;
    return S_OK;
}

static HRESULT WINAPI create_fence(void *self, UINT64 value, UINT flags, REFIID iid, struct object **out)
{
    (*out = object_new(FENCE))->value = value;
    return S_OK;
}

static HRESULT WINAPI create_library(void *self, void *blob, SIZE_T size, REFIID iid, struct object **out)
{
    return query(object_new(LIBRARY), iid, out);
}

static HRESULT WINAPI create_plain(void *self, void *desc, REFIID iid, struct object **out)
{
    return query(object_new(PLAIN), iid, out);
}

static HRESULT WINAPI create_allocator(void *self, UINT type, REFIID iid, struct object **out)
{
    return query(object_new(ALLOCATOR), iid, out);
}

static HRESULT WINAPI create_from(void *self, void *source, void *desc, REFIID iid, struct object **out)
{
    return create_plain(self, desc, iid, out);
}

static HRESULT WINAPI create_buffer(void *self, void *heap, UINT flags, const D3D12_RESOURCE_DESC *desc, UINT state,
                                    void *clear, REFIID iid, struct object **out)
{
    (*out = object_new(BUFFER))->desc = *desc;
    return S_OK;
}

static D3D12_RESOURCE_DESC *WINAPI describe_buffer(struct object *self, D3D12_RESOURCE_DESC *desc)
{
    *desc = self->desc;
    return desc;
}

static HRESULT WINAPI map(struct object *self, UINT subresource, void *range, void **data)
{
    take_delay();
    *data = self->words;
    return S_OK;
}

static HRESULT WINAPI create_root(void *self, UINT mask, void *blob, SIZE_T size, REFIID iid, struct object **out)
{
    return create_plain(self, blob, iid, out);
}

static SIZE_T *WINAPI get_first_descriptor(struct object *self, SIZE_T *handle)
{
    *handle = (SIZE_T)self->words;
    return handle;
}

static LUID *WINAPI get_luid(struct object *self, LUID *luid)
{
    *luid = (LUID){self->value};
    return luid;
}

static D3D12_COMMAND_LIST_TYPE WINAPI get_type(struct object *self)
{
    return self->type;
}

static D3D12_COMMAND_QUEUE_DESC *WINAPI get_desc(struct object *self, D3D12_COMMAND_QUEUE_DESC *desc)
{
    *desc = (D3D12_COMMAND_QUEUE_DESC){self->type};
    return desc;
}

void add_command(struct object *list, struct command command)
{
    forbid(list->command_count == COUNT_OF(list->commands), "too many commands");
    forbid(list->type == D3D12_COMMAND_LIST_TYPE_BUNDLE && command.kind != DRAW, "a bundle holds more than draws");
    list->commands[list->command_count++] = command;
}

static HRESULT WINAPI reset(struct object *self)
{
    take_delay();
    self->command_count = 0;
    return S_OK;
}

static void WINAPI draw(struct object *self, UINT vertices)
{
    if (vertices)
        add_command(self, (struct command){DRAW});
}

static void WINAPI end_query(struct object *self, struct object *heap, UINT type, UINT index)
{
    add_command(self, (struct command){QUERY, heap->words + index});
}

static void WINAPI resolve(struct object *self, struct object *heap, UINT type, UINT first, UINT count,
                           struct object *buffer, UINT64 offset)
{
    add_command(self, (struct command){COPY, buffer->words + offset / sizeof(uint64_t), heap->words + first, count});
}

static void WINAPI begin_pass(struct object *self, UINT count, void *targets, void *depth, UINT flags)
{
    add_command(self, (struct command){BEGIN_PASS, .number = flags});
}

static void WINAPI end_pass(struct object *self)
{
    add_command(self, (struct command){END_PASS});
}

/* Through the list's vtable, as vkd3d-proton does. */
static void WINAPI execute_bundle(ID3D12GraphicsCommandList *self, struct object *bundle)
{
    for (UINT i = 0; i < bundle->command_count; i++)
        ID3D12GraphicsCommandList_DrawInstanced(self, 3, 1, 0, 0);
}

static uint64_t gpu_now(void)
{
    LARGE_INTEGER now;

    QueryPerformanceCounter(&now);
    return now.QuadPart + CLOCK_OFFSET;
}

struct pass {
    bool is_open, suspends;
};

static void run(const struct command *command, struct pass *pass)
{
    bool resumes = command->kind == BEGIN_PASS && command->number & D3D12_RENDER_PASS_FLAG_RESUMING_PASS;

    forbid(!pass->is_open && pass->suspends && !resumes, "a command came between a suspended pass and its resumption");
    forbid(pass->is_open && command->kind == COPY, "queries were resolved inside a pass");
    if (command->kind == DRAW)
        Sleep(1);
    else if (command->kind == QUERY)
        *command->to = gpu_now();
    else if (command->kind == COPY)
        memcpy(command->to, command->from, command->number * sizeof(uint64_t));
    else if ((pass->is_open = command->kind == BEGIN_PASS))
        pass->suspends = command->number & D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS;
}

static void WINAPI execute(void *self, UINT count, struct object *const *lists)
{
    struct pass pass = {0};

    submissions++;
    submitting++;
    if (is_busy)
        Sleep(BUSY_MS);
    for (UINT i = 0; i < count; i++) {
        for (UINT k = 0; k < lists[i]->command_count; k++)
            run(&lists[i]->commands[k], &pass);
    }
    forbid(pass.suspends, "a submission ended in a suspended pass");
    submitting--;
}

static HRESULT WINAPI calibrate(void *self, UINT64 *gpu, UINT64 *cpu)
{
    *gpu = is_busy ? 0 : gpu_now();
    *cpu = is_busy ? 0 : *gpu - CLOCK_OFFSET;
    return S_OK;
}

static HRESULT WINAPI get_frequency(void *self, LARGE_INTEGER *frequency)
{
    QueryPerformanceFrequency(frequency);
    return S_OK;
}

static UINT64 WINAPI get_value(struct object *self)
{
    return self->value;
}

static HRESULT WINAPI signal_fence(struct object *self, UINT64 value)
{
    self->value = value;
    return S_OK;
}

static HRESULT WINAPI signal_queue(void *self, struct object *fence, UINT64 value)
{
    return signal_fence(fence, value);
}

static bool is_over(const struct fence_wait *wait)
{
    UINT reached = 0;

    for (UINT i = 0; i < wait->count; i++)
        reached += wait->fences[i]->value >= wait->values[i];
    return reached >= wait->needed;
}

static DWORD WINAPI watch(void *parameter)
{
    struct fence_wait *wait = parameter;

    while (!is_over(wait))
        Sleep(1);
    return wait->event && SetEvent(wait->event);
}

static HRESULT WINAPI wait_for_fences(void *self, struct object *const *fences, const UINT64 *values, UINT count,
                                      UINT flags, HANDLE event)
{
    struct fence_wait *wait = allocate(sizeof(*wait));

    forbid(count > COUNT_OF(wait->fences), "too many fences");
    *wait = (struct fence_wait){.count = count, flags & D3D12_MULTIPLE_FENCE_WAIT_FLAG_ANY ? 1 : count, event};
    memcpy(wait->fences, fences, count * sizeof(void *));
    memcpy(wait->values, values, count * sizeof(*values));
    if (event && !is_over(wait))
        CloseHandle(CreateThread(NULL, 0, watch, wait, 0, NULL));
    else
        watch(wait);
    return S_OK;
}

static HRESULT WINAPI wait_for_fence(struct object *self, UINT64 value, HANDLE event)
{
    return wait_for_fences(NULL, &self, &value, 1, 0, event);
}

static void fill_vtables(void)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t slot = 0; slot < SLOT_COUNT; slot++)
            vtables[kind][slot] = kind == PROPERTIES && slot > 2 ? (void *)refuse_call : (void *)accept_call;
        SET(kind, ID3D12ObjectVtbl, QueryInterface, query);
        SET(kind, ID3D12ObjectVtbl, Release, release);
        if (kind != PROPERTIES)
            SET(kind, ID3D12ObjectVtbl, SetPrivateDataInterface, keep_interface);
    }
    SET(DEVICE, ID3D12Device7Vtbl, CreateCommandQueue, create_queue);
    SET(DEVICE, ID3D12Device7Vtbl, CreateCommandAllocator, create_allocator);
    SET(DEVICE, ID3D12Device7Vtbl, CreateCommandList, create_list);
    SET(DEVICE, ID3D12Device7Vtbl, CreateFence, create_fence);
    SET(DEVICE, ID3D12Device7Vtbl, CreateQueryHeap, create_plain);
    SET(DEVICE, ID3D12Device7Vtbl, CreateCommittedResource, create_buffer);
    SET(DEVICE, ID3D12Device7Vtbl, CreatePipelineLibrary, create_library);
    SET(DEVICE, ID3D12Device7Vtbl, CreatePipelineState, create_plain);
    SET(DEVICE, ID3D12Device7Vtbl, CreateGraphicsPipelineState, create_plain);
    SET(DEVICE, ID3D12Device7Vtbl, CreateDescriptorHeap, create_plain);
    SET(DEVICE, ID3D12Device7Vtbl, CreateCommandSignature, create_from);
    SET(DEVICE, ID3D12Device7Vtbl, CreateRootSignature, create_root);
    SET(PLAIN, ID3D12DescriptorHeapVtbl, GetCPUDescriptorHandleForHeapStart, get_first_descriptor);
    SET(DEVICE, ID3D12Device7Vtbl, CreateStateObject, create_plain);
    SET(DEVICE, ID3D12Device7Vtbl, AddToStateObject, create_from);
    SET(DEVICE, ID3D12Device7Vtbl, GetAdapterLuid, get_luid);
    SET(DEVICE, ID3D12Device7Vtbl, SetEventOnMultipleFenceCompletion, wait_for_fences);
    vtables[DEVICE][TRY_CREATE_TARGET_SLOT] = answer_false;
    SET(LIBRARY, ID3D12PipelineLibraryVtbl, LoadComputePipeline, create_from);
    SET(LIBRARY, ID3D12PipelineLibraryVtbl, LoadGraphicsPipeline, create_from);
    SET(BUFFER, ID3D12ResourceVtbl, GetDesc, describe_buffer);
    SET(BUFFER, ID3D12ResourceVtbl, Map, map);
    SET(QUEUE, ID3D12CommandQueueVtbl, GetDesc, get_desc);
    SET(QUEUE, ID3D12CommandQueueVtbl, ExecuteCommandLists, execute);
    SET(QUEUE, ID3D12CommandQueueVtbl, Signal, signal_queue);
    SET(QUEUE, ID3D12CommandQueueVtbl, GetClockCalibration, calibrate);
    SET(QUEUE, ID3D12CommandQueueVtbl, GetTimestampFrequency, get_frequency);
    SET(FENCE, ID3D12FenceVtbl, GetCompletedValue, get_value);
    SET(FENCE, ID3D12FenceVtbl, Signal, signal_fence);
    SET(FENCE, ID3D12FenceVtbl, SetEventOnCompletion, wait_for_fence);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, GetType, get_type);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, Reset, reset);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, DrawInstanced, draw);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, EndQuery, end_query);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, ResolveQueryData, resolve);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, BeginRenderPass, begin_pass);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, EndRenderPass, end_pass);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, ExecuteBundle, execute_bundle);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT HRESULT WINAPI D3D12CreateDevice(IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID iid, void **out)
{
    struct object *device = object_new(DEVICE);

    device->value = devices++;
    *out = device;
    return S_OK;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT HRESULT WINAPI D3D12SerializeRootSignature(const D3D12_ROOT_SIGNATURE_DESC *desc,
                                                  D3D_ROOT_SIGNATURE_VERSION version, ID3DBlob **blob,
                                                  ID3DBlob **errors)
{
    *blob = (ID3DBlob *)object_new(PLAIN);
    return S_OK;
}

EXPORT int mock_submissions(void);
EXPORT void mock_delay(DWORD milliseconds);
BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *reserved);

/* The calling thread's next call that creates, resets, maps or does nothing takes this long. A Release is then the
 * last.
 */
void mock_delay(DWORD milliseconds)
{
    delay_ms = milliseconds;
    delayed_thread = GetCurrentThreadId();
}

int mock_submissions(void)
{
    return submissions;
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *reserved)
{
    if (reason == DLL_PROCESS_ATTACH) {
        is_busy = getenv("MOCK_BUSY");
        fill_vtables();
        if (getenv("MOCK_BYPASS"))
            bypass_fill_vtables();
        if (getenv("MOCK_PROTON"))
            proton_fill_vtables();
    }
    forbid(reason == DLL_PROCESS_DETACH && submitting, "a thread was killed inside the runtime");
    return TRUE;
}
