#include "win/recorder/d3d12/views.h"

#include <stdlib.h>

#define VIEW_LIMIT 262144 /* distinct handles, ever */
#define MIP_LIMIT 31

struct view {
    struct object *resource; /* held. NULL for a null view */
    struct dxp_target target;
};

static SRWLOCK lock = SRWLOCK_INIT;
static struct pointer_map views;
static uint32_t view_count;

static const void *handle_key(SIZE_T handle)
{
    return (const void *)handle; /* NOLINT(performance-no-int-to-ptr) */
}

static D3D12_RESOURCE_DESC desc_of(ID3D12Resource *resource)
{
    D3D12_RESOURCE_DESC desc = {0};

    resource->lpVtbl->GetDesc(resource, &desc);
    return desc;
}

static struct dxp_target target_of(const D3D12_RESOURCE_DESC *desc, UINT mip)
{
    mip = min_u64(mip, MIP_LIMIT);
    return (struct dxp_target){.width = max_u64(desc->Width >> mip, 1),
                               .height = max_u64(desc->Height >> mip, 1),
                               .format = desc->Format,
                               .samples = desc->SampleDesc.Count};
}

/* Held, or NULL. A swap chain's buffers and shared resources are first seen here. With the lock. */
static struct object *hold_resource(void *resource)
{
    struct object *object = object_from_private_data(resource);
    bool is_new = !object;

    if (is_new && !(object = object_new(sizeof(*object), OBJECT_MEMORY, resource, NULL)))
        return NULL;
    object_hold(object);
    if (is_new)
        object_attach(object);
    return object;
}

static struct view *view_new(const void *handle)
{
    struct view *view = view_count < VIEW_LIMIT ? calloc(1, sizeof(*view)) : NULL;

    if (view && pointer_map_put(&views, handle, view)) {
        view_count++;
        return view;
    }
    free(view);
    recorder_note("The program has too many descriptors of render targets, so some passes do not name theirs.");
    return NULL;
}

/* Takes over the hold on its resource. With the lock. */
static void store(const void *handle, struct view value)
{
    struct view *view = handle ? pointer_map_get(&views, handle) : NULL;

    if (!view && handle && value.resource)
        view = view_new(handle);
    struct object *spare = view ? view->resource : value.resource;
    if (view)
        *view = value;
    if (spare)
        object_drop(spare);
}

/* What a view's description adds to its resource's. */
struct view_part {
    DXGI_FORMAT format;
    UINT mip, slice;
    uint8_t flags;
};

static void create(void *resource, struct view_part part, const void *handle)
{
    struct view view = {0};

    if (!recorder_times_passes())
        return;
    if (resource) {
        D3D12_RESOURCE_DESC desc = desc_of(resource);

        view.target = target_of(&desc, part.mip);
        view.target.format = part.format ? part.format : desc.Format;
        view.target.slice = part.slice;
        view.target.flags = part.flags;
    }
    AcquireSRWLockExclusive(&lock);
    view.resource = resource ? hold_resource(resource) : NULL;
    store(handle, view);
    ReleaseSRWLockExclusive(&lock);
}

void views_create_color(void *resource, const D3D12_RENDER_TARGET_VIEW_DESC *desc, const void *handle)
{
    struct view_part part = {desc ? desc->Format : DXGI_FORMAT_UNKNOWN};

    switch (desc ? desc->ViewDimension : D3D12_RTV_DIMENSION_UNKNOWN) {
    case D3D12_RTV_DIMENSION_TEXTURE1D:
    case D3D12_RTV_DIMENSION_TEXTURE2D:
        part.mip = desc->Texture2D.MipSlice;
        break;
    case D3D12_RTV_DIMENSION_TEXTURE1DARRAY:
    case D3D12_RTV_DIMENSION_TEXTURE2DARRAY:
    case D3D12_RTV_DIMENSION_TEXTURE3D:
        part.mip = desc->Texture2DArray.MipSlice;
        part.slice = desc->Texture2DArray.FirstArraySlice;
        break;
    case D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY:
        part.slice = desc->Texture2DMSArray.FirstArraySlice;
        break;
    default:
        break;
    }
    create(resource, part, handle);
}

void views_create_depth(void *resource, const D3D12_DEPTH_STENCIL_VIEW_DESC *desc, const void *handle)
{
    struct view_part part = {desc ? desc->Format : DXGI_FORMAT_UNKNOWN, .flags = DXP_TARGET_DEPTH};

    if (desc && desc->Flags & D3D12_DSV_FLAG_READ_ONLY_DEPTH)
        part.flags |= DXP_TARGET_READ_ONLY;
    switch (desc ? desc->ViewDimension : D3D12_DSV_DIMENSION_UNKNOWN) {
    case D3D12_DSV_DIMENSION_TEXTURE1D:
    case D3D12_DSV_DIMENSION_TEXTURE2D:
        part.mip = desc->Texture2D.MipSlice;
        break;
    case D3D12_DSV_DIMENSION_TEXTURE1DARRAY:
    case D3D12_DSV_DIMENSION_TEXTURE2DARRAY:
        part.mip = desc->Texture2DArray.MipSlice;
        part.slice = desc->Texture2DArray.FirstArraySlice;
        break;
    case D3D12_DSV_DIMENSION_TEXTURE2DMSARRAY:
        part.slice = desc->Texture2DMSArray.FirstArraySlice;
        break;
    default:
        break;
    }
    create(resource, part, handle);
}

/* Steps through the descriptors of some ranges. */
struct range_walk {
    struct view_ranges ranges;
    UINT range, index;
};

static bool walk_next(struct range_walk *walk, UINT step, const void **handle)
{
    const struct view_ranges *ranges = &walk->ranges;

    for (; ranges->starts && walk->range < ranges->count; walk->range++, walk->index = 0) {
        if (walk->index < (ranges->sizes ? ranges->sizes[walk->range] : 1)) {
            *handle = handle_key(ranges->starts[walk->range].ptr + (SIZE_T)walk->index++ * step);
            return true;
        }
    }
    return false;
}

void views_copy_ranges(void *device, D3D12_DESCRIPTOR_HEAP_TYPE type, struct view_ranges to, struct view_ranges from)
{
    struct range_walk writing = {to}, reading = {from};
    UINT step = ID3D12Device_GetDescriptorHandleIncrementSize((ID3D12Device *)device, type);

    AcquireSRWLockExclusive(&lock);
    for (const void *destination, *source;
         walk_next(&writing, step, &destination) && walk_next(&reading, step, &source);) {
        const struct view *view = pointer_map_get(&views, source);

        if (view && view->resource)
            object_hold(view->resource);
        store(destination, view ? *view : (struct view){0});
    }
    ReleaseSRWLockExclusive(&lock);
}

bool views_find(SIZE_T handle, struct dxp_target *target)
{
    AcquireSRWLockShared(&lock);
    const struct view *view = pointer_map_get(&views, handle_key(handle));
    bool found = view && view->resource;
    if (found) {
        *target = view->target;
        target->resource = object_id(view->resource);
    }
    ReleaseSRWLockShared(&lock);
    return found;
}

bool views_describe(void *resource, struct dxp_target *target)
{
    D3D12_RESOURCE_DESC desc = desc_of(resource);

    if (desc.Dimension <= D3D12_RESOURCE_DIMENSION_BUFFER)
        return false;
    *target = target_of(&desc, 0);
    target->resource = object_id(object_from_private_data(resource));
    return true;
}
