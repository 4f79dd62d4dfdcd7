/* vkd3d-proton 3.0.1 as on NVIDIA, after its command.c. Copy queues can only transfer. Copies are held back until a
 * barrier, a draw or Close, and acceleration-structure builds until a UAV barrier, a draw or Close. */
#include "mock_gpu.h"

#define HELD_MS 20 /* what a copy or a build takes */
#define VULKAN_TRANSFER 0x4
#define VULKAN_ALL 0x7
#define EXTENSION_IID_START 0x099a73fd
#define HANDLES_SLOT 7     /* of ID3D12DXVKInteropDevice */
#define QUEUE_INFO_SLOT 11 /* of ID3D12DeviceExt1 */

static HRESULT(WINAPI *plain_query)(void *self, REFIID iid, struct object **out);
static void(WINAPI *plain_end_query)(struct object *self, struct object *heap, UINT type, UINT index);

static HRESULT WINAPI query(void *self, REFIID iid, struct object **out)
{
    if (!IsEqualIID(iid, &proton_interop_iid) && iid->Data1 != EXTENSION_IID_START)
        return plain_query(self, iid, out);
    *out = object_new(EXTENSION);
    return S_OK;
}

static HRESULT WINAPI get_handles(void)
{
    return E_FAIL;
}

static HRESULT WINAPI get_queue_info(void *self, struct object *queue, void **handle, UINT *index, UINT *flags)
{
    *flags = queue->type == D3D12_COMMAND_LIST_TYPE_COPY ? VULKAN_TRANSFER : VULKAN_ALL;
    return S_OK;
}

static HRESULT WINAPI check_support(void *self, D3D12_FEATURE feature, D3D12_FEATURE_DATA_D3D12_OPTIONS3 *options)
{
    if (feature == D3D12_FEATURE_D3D12_OPTIONS3)
        options->CopyQueueTimestampQueriesSupported = TRUE;
    return S_OK;
}

static void WINAPI end_query(struct object *self, struct object *heap, UINT type, UINT index)
{
    forbid(self->type == D3D12_COMMAND_LIST_TYPE_COPY, "a query was reset on a queue that can only transfer");
    plain_end_query(self, heap, type, index);
}

static void flush(struct object *self, UINT *held)
{
    for (UINT i = 0; i < *held * HELD_MS; i++)
        add_command(self, (struct command){DRAW});
    *held = 0;
}

static void WINAPI copy(struct object *self)
{
    self->held_copies++;
}

static void WINAPI build(struct object *self)
{
    self->held_builds++;
}

static void WINAPI barrier(struct object *self, UINT count, const D3D12_RESOURCE_BARRIER *barriers)
{
    flush(self, &self->held_copies);
    if (count && barriers->Type == D3D12_RESOURCE_BARRIER_TYPE_UAV)
        flush(self, &self->held_builds);
}

static HRESULT WINAPI flush_all(struct object *self)
{
    flush(self, &self->held_copies);
    flush(self, &self->held_builds);
    return S_OK;
}

void proton_fill_vtables(void)
{
    plain_query = vtables[DEVICE][SLOT(IUnknownVtbl, QueryInterface)];
    plain_end_query = vtables[LIST][SLOT(ID3D12GraphicsCommandListVtbl, EndQuery)];
    vtables[EXTENSION][HANDLES_SLOT] = get_handles;
    vtables[EXTENSION][QUEUE_INFO_SLOT] = get_queue_info;
    SET(DEVICE, ID3D12DeviceVtbl, QueryInterface, query);
    SET(DEVICE, ID3D12DeviceVtbl, CheckFeatureSupport, check_support);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, EndQuery, end_query);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, CopyBufferRegion, copy);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, BuildRaytracingAccelerationStructure, build);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, ResourceBarrier, barrier);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, DrawInstanced, flush_all);
    SET(LIST, ID3D12GraphicsCommandList4Vtbl, Close, flush_all);
}
