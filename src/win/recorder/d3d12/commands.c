#include "win/recorder/d3d12/commands.h"

#include "win/recorder/d3d12/list.h"
#include "win/recorder/d3d12/timing.h"

/* DirectX-Headers 1.606 ends at version 8. */
struct list10_vtable {
    ID3D12GraphicsCommandList8Vtbl list8;
    void *RSSetDepthBias, *IASetIndexBufferStripCutValue, *SetProgram, *DispatchGraph;
};

static const IID list10_iid = {0x7013c015, 0xd161, 0x4b63, {0xa0, 0x8c, 0x23, 0x85, 0x52, 0xdd, 0x8a, 0xcc}};

/* By the version of the interface that brought them. The last column is their work, in terms of their parameters. */
#define COUNTED_COMMANDS(X)                                                         \
    X(, DrawInstanced, DXP_TALLY_DRAW, work_of_draw(AS_UINT(a), AS_UINT(b)))        \
    X(, DrawIndexedInstanced, DXP_TALLY_DRAW, work_of_draw(AS_UINT(a), AS_UINT(b))) \
    X(, Dispatch, DXP_TALLY_DISPATCH, DXP_WORK_DISPATCH)                            \
    X(, ResourceBarrier, DXP_TALLY_BARRIER, WORK_NONE)                              \
    X(, SetDescriptorHeaps, DXP_TALLY_DESCRIPTOR, WORK_NONE)                        \
    X(, SetComputeRootDescriptorTable, DXP_TALLY_DESCRIPTOR, WORK_NONE)             \
    X(, SetGraphicsRootDescriptorTable, DXP_TALLY_DESCRIPTOR, WORK_NONE)            \
    X(4, DispatchRays, DXP_TALLY_DISPATCH, DXP_WORK_RAYS)                           \
    X(6, DispatchMesh, DXP_TALLY_DRAW, DXP_WORK_GEOMETRY)                           \
    X(7, Barrier, DXP_TALLY_BARRIER, WORK_NONE)

/* With what their time counts as, their work, and the resource that it is on. Bookkeeping, such as a crash breadcrumb,
 * is no work of its own. */
#define OTHER_COMMANDS(X)                                                                 \
    X(, CopyBufferRegion, COPY, DXP_WORK_BUFFER_COPY, NULL)                               \
    X(, CopyTextureRegion, COPY, DXP_WORK_TEXTURE_COPY, copied_texture(a, e))             \
    X(, CopyResource, COPY, DXP_WORK_TEXTURE_COPY, a)                                     \
    X(, CopyTiles, COPY, DXP_WORK_TEXTURE_COPY, a)                                        \
    X(, ResolveSubresource, COPY, DXP_WORK_RESOLVE, a)                                    \
    X(, ClearUnorderedAccessViewUint, CLEAR, DXP_WORK_UAV_CLEAR, c)                       \
    X(, ClearUnorderedAccessViewFloat, CLEAR, DXP_WORK_UAV_CLEAR, c)                      \
    X(, DiscardResource, CLEAR, WORK_NONE, NULL)                                          \
    X(, ResolveQueryData, COPY, WORK_NONE, NULL)                                          \
    X(1, AtomicCopyBufferUINT, COPY, WORK_NONE, NULL)                                     \
    X(1, AtomicCopyBufferUINT64, COPY, WORK_NONE, NULL)                                   \
    X(1, ResolveSubresourceRegion, COPY, DXP_WORK_RESOLVE, a)                             \
    X(2, WriteBufferImmediate, COPY, WORK_NONE, NULL)                                     \
    X(4, InitializeMetaCommand, META_COMMAND, DXP_WORK_META_COMMAND, NULL)                \
    X(4, ExecuteMetaCommand, META_COMMAND, DXP_WORK_META_COMMAND, NULL)                   \
    X(4, BuildRaytracingAccelerationStructure, ACCELERATION, DXP_WORK_ACCELERATION, NULL) \
    X(4, EmitRaytracingAccelerationStructurePostbuildInfo, ACCELERATION, WORK_NONE, NULL) \
    X(4, CopyRaytracingAccelerationStructure, ACCELERATION, DXP_WORK_ACCELERATION, NULL)

static void *copied_texture(const D3D12_TEXTURE_COPY_LOCATION *to, const D3D12_TEXTURE_COPY_LOCATION *from)
{
    const D3D12_TEXTURE_COPY_LOCATION *place = to && to->Type == D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX ? to : from;

    return place ? place->pResource : NULL;
}

static inline void count_command(struct list *list, unsigned work)
{
    uint32_t *commands = list->recording.work.commands;

    if (work == DXP_WORK_BUFFER_COPY || work == DXP_WORK_TEXTURE_COPY || work == DXP_WORK_RESOLVE)
        commands[DXP_COMMAND_COPY]++;
    else if (work == DXP_WORK_CLEAR || work == DXP_WORK_UAV_CLEAR)
        commands[DXP_COMMAND_CLEAR]++;
    else if (work == DXP_WORK_RAYS)
        commands[DXP_COMMAND_RAYS]++;
    else if (work == DXP_WORK_ACCELERATION)
        commands[DXP_COMMAND_BUILD]++;
    else if (work == DXP_WORK_META_COMMAND)
        commands[DXP_COMMAND_META]++;
    else if (work == WORK_INDIRECT || work == DXP_WORK_GRAPH)
        commands[DXP_COMMAND_INDIRECT]++;
}

static inline struct tally *count(struct list *list, enum dxp_tally_kind kind, unsigned work)
{
    count_command(list, work);
    if (kind == DXP_TALLY_BARRIER)
        stretches_add_barrier(&list->stretches);
    else if (work != WORK_NONE && !stretches_repeat(&list->stretches, work))
        stretches_add(list, work);
    if (kind == DXP_TALLY_DESCRIPTOR)
        list_note_command(list);
    else
        list_note_work(list);
    return &list->tallies[kind];
}

#define DEFINE_LIST_TALLIED(vtable_type, method, kind, work, size)    \
    HOOKED(vtable_type, method, void, on_##method, size##_PARAMETERS) \
    {                                                                 \
        __typeof__(on_##method) *next = NEXT(on_##method);            \
        struct list *list = list_enter(self);                         \
        struct tally *tally = list ? count(list, kind, work) : NULL;  \
        uint64_t start = tally ? tally_enter(tally) : 0;              \
        next(size##_ARGUMENTS);                                       \
        tally_leave(tally, start);                                    \
        list_leave(list);                                             \
    }

#define DEFINE_COUNTED(version, method, kind, work) \
    DEFINE_LIST_TALLIED(ID3D12GraphicsCommandList8Vtbl, method, kind, work, FEW)

static void note_work(struct list *list, unsigned work, void *resource)
{
    count_command(list, work);
    if (work != WORK_NONE)
        stretches_add_transfer(list, work, resource);
    list_note_work(list);
    list->recording.has_builds |= work == DXP_WORK_ACCELERATION;
    list->recording.ends_in_copy = work == DXP_WORK_BUFFER_COPY || work == DXP_WORK_TEXTURE_COPY;
}

#define DEFINE_OTHER(version, method, timed_as, work, resource)                        \
    HOOKED(ID3D12GraphicsCommandList8Vtbl, method, void, on_##method, MANY_PARAMETERS) \
    {                                                                                  \
        struct list *list = list_enter(self);                                          \
        if (list)                                                                      \
            note_work(list, work, resource);                                           \
        TIMED(DXP_METHOD_##timed_as, NEXT(on_##method)(MANY_ARGUMENTS));               \
        list_leave(list);                                                              \
    }

/* What it executes is in a signature that cannot be read back, so the kind of list decides. */
static enum dxp_tally_kind indirect_kind(const struct list *list)
{
    return list->type == D3D12_COMMAND_LIST_TYPE_COMPUTE ? DXP_TALLY_DISPATCH : DXP_TALLY_DRAW;
}

COUNTED_COMMANDS(DEFINE_COUNTED)
OTHER_COMMANDS(DEFINE_OTHER)
DEFINE_LIST_TALLIED(ID3D12GraphicsCommandListVtbl, ExecuteIndirect, indirect_kind(list), WORK_INDIRECT, MANY)
DEFINE_LIST_TALLIED(struct list10_vtable, DispatchGraph, DXP_TALLY_DISPATCH, DXP_WORK_GRAPH, FEW)

static struct list *enter_clear(void *self, D3D12_CPU_DESCRIPTOR_HANDLE view)
{
    struct list *list = list_enter(self);

    if (list) {
        count_command(list, DXP_WORK_CLEAR);
        stretches_add_clear(list, view.ptr);
        list_note_work(list);
    }
    return list;
}

HOOKED(ID3D12GraphicsCommandListVtbl, ClearRenderTargetView, void, clear_color, void *self,
       D3D12_CPU_DESCRIPTOR_HANDLE view, const FLOAT *color, UINT rect_count, const D3D12_RECT *rects)
{
    struct list *list = enter_clear(self, view);

    TIMED(DXP_METHOD_CLEAR, NEXT(clear_color)(self, view, color, rect_count, rects));
    list_leave(list);
}

HOOKED(ID3D12GraphicsCommandListVtbl, ClearDepthStencilView, void, clear_depth, void *self,
       D3D12_CPU_DESCRIPTOR_HANDLE view, D3D12_CLEAR_FLAGS flags, FLOAT depth, UINT8 stencil, UINT rect_count,
       const D3D12_RECT *rects)
{
    struct list *list = enter_clear(self, view);

    TIMED(DXP_METHOD_CLEAR, NEXT(clear_depth)(self, view, flags, depth, stencil, rect_count, rects));
    list_leave(list);
}

#define NAME_OF_DXP_TALLY_DRAW "draws"
#define NAME_OF_DXP_TALLY_DISPATCH "dispatches"
#define NAME_OF_DXP_TALLY_BARRIER "barriers"
#define NAME_OF_DXP_TALLY_DESCRIPTOR "descriptor calls"
#define COUNTED_ENTRY(version, method, kind, work) \
    {&on_##method##_hook, &IID_ID3D12GraphicsCommandList##version, NAME_OF_##kind},
#define OTHER_ENTRY(version, method, ...) {&on_##method##_hook, &IID_ID3D12GraphicsCommandList##version, "passes"},

void commands_install(struct vtable_watch *watch, void *list)
{
    static const struct hook_entry entries[] = {{&on_DispatchGraph_hook, &list10_iid, "dispatches"},
                                                {&clear_color_hook, &IID_ID3D12GraphicsCommandList, "passes"},
                                                {&clear_depth_hook, &IID_ID3D12GraphicsCommandList, "passes"},
                                                {&on_ExecuteIndirect_hook, &IID_ID3D12GraphicsCommandList, "draws"},
                                                COUNTED_COMMANDS(COUNTED_ENTRY) OTHER_COMMANDS(OTHER_ENTRY)};

    watch_add(watch, list, entries, COUNT_OF(entries));
}
