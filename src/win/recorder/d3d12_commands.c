#include "win/recorder/d3d12_commands.h"

#include "win/recorder/d3d12_list.h"

/* DirectX-Headers 1.606 ends at version 8. */
struct list10_vtable {
    ID3D12GraphicsCommandList8Vtbl list8;
    void *RSSetDepthBias, *IASetIndexBufferStripCutValue, *SetProgram, *DispatchGraph;
};

static const IID list10_iid = {0x7013c015, 0xd161, 0x4b63, {0xa0, 0x8c, 0x23, 0x85, 0x52, 0xdd, 0x8a, 0xcc}};

/* By the version of the interface that brought them. */
#define COUNTED_COMMANDS(X)                                   \
    X(, DrawInstanced, DXP_TALLY_DRAW)                        \
    X(, DrawIndexedInstanced, DXP_TALLY_DRAW)                 \
    X(, Dispatch, DXP_TALLY_DISPATCH)                         \
    X(, ResourceBarrier, DXP_TALLY_BARRIER)                   \
    X(, SetDescriptorHeaps, DXP_TALLY_DESCRIPTOR)             \
    X(, SetComputeRootDescriptorTable, DXP_TALLY_DESCRIPTOR)  \
    X(, SetGraphicsRootDescriptorTable, DXP_TALLY_DESCRIPTOR) \
    X(4, DispatchRays, DXP_TALLY_DISPATCH)                    \
    X(6, DispatchMesh, DXP_TALLY_DRAW)                        \
    X(7, Barrier, DXP_TALLY_BARRIER)

#define OTHER_COMMANDS(X)                                  \
    X(, CopyBufferRegion)                                  \
    X(, CopyTextureRegion)                                 \
    X(, CopyResource)                                      \
    X(, CopyTiles)                                         \
    X(, ResolveSubresource)                                \
    X(, ClearRenderTargetView)                             \
    X(, ClearUnorderedAccessViewUint)                      \
    X(, ClearUnorderedAccessViewFloat)                     \
    X(, DiscardResource)                                   \
    X(, ResolveQueryData)                                  \
    X(1, AtomicCopyBufferUINT)                             \
    X(1, AtomicCopyBufferUINT64)                           \
    X(1, ResolveSubresourceRegion)                         \
    X(2, WriteBufferImmediate)                             \
    X(4, InitializeMetaCommand)                            \
    X(4, ExecuteMetaCommand)                               \
    X(4, BuildRaytracingAccelerationStructure)             \
    X(4, EmitRaytracingAccelerationStructurePostbuildInfo) \
    X(4, CopyRaytracingAccelerationStructure)

/* The tally of a call that begins, or NULL if it is not the game's. */
static inline struct tally *count(void *self, enum dxp_tally_kind kind)
{
    struct list *list = list_of_call(self);

    if (!list)
        return NULL;
    if (kind == DXP_TALLY_DESCRIPTOR)
        list_note_command(list);
    else
        list_note_work(list);
    return &list->tallies[kind];
}

#define DEFINE_COUNTED(version, method, kind) \
    DEFINE_TALLIED(ID3D12GraphicsCommandList8Vtbl, method, count(self, kind), FEW)

static void note_work(void *self)
{
    struct list *list = list_of_call(self);

    if (list)
        list_note_work(list);
}

#define DEFINE_OTHER(version, method)                                                  \
    HOOKED(ID3D12GraphicsCommandList8Vtbl, method, void, on_##method, MANY_PARAMETERS) \
    {                                                                                  \
        note_work(self);                                                               \
        NEXT(on_##method)(MANY_ARGUMENTS);                                             \
    }

/* What it executes is in a signature that cannot be read back, so the kind of list decides. */
static enum dxp_tally_kind indirect_kind(void *self)
{
    const struct list *list = list_of_call(self);

    return list && list->type == D3D12_COMMAND_LIST_TYPE_COMPUTE ? DXP_TALLY_DISPATCH : DXP_TALLY_DRAW;
}

COUNTED_COMMANDS(DEFINE_COUNTED)
OTHER_COMMANDS(DEFINE_OTHER)
DEFINE_TALLIED(ID3D12GraphicsCommandListVtbl, ExecuteIndirect, count(self, indirect_kind(self)), MANY)
DEFINE_TALLIED(struct list10_vtable, DispatchGraph, count(self, DXP_TALLY_DISPATCH), FEW)

HOOKED(ID3D12GraphicsCommandListVtbl, ClearDepthStencilView, void, clear_depth, void *self,
       D3D12_CPU_DESCRIPTOR_HANDLE view, D3D12_CLEAR_FLAGS flags, FLOAT depth, UINT8 stencil, UINT rect_count,
       const D3D12_RECT *rects)
{
    note_work(self);
    NEXT(clear_depth)(self, view, flags, depth, stencil, rect_count, rects);
}

#define ENTRY(version, method, ...) {&on_##method##_hook, &IID_ID3D12GraphicsCommandList##version},

void commands_install(void *list)
{
    static const struct hook_entry entries[] = {{&on_DispatchGraph_hook, &list10_iid},
                                                {&clear_depth_hook, &IID_ID3D12GraphicsCommandList},
                                                ENTRY(, ExecuteIndirect) COUNTED_COMMANDS(ENTRY) OTHER_COMMANDS(ENTRY)};

    hooks_install(list, entries, COUNT_OF(entries));
}

bool commands_were_unhooked(void *list)
{
    return hook_install(&on_DrawInstanced_hook, list) != HOOK_PRESENT;
}
