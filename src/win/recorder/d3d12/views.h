/* What each render target's and depth buffer's descriptor holds. They are followed even between recordings.
 * A handle is only ever a key: nothing is read through it. */
#pragma once

#include "win/recorder/d3d12/object.h"

/* The parameters are those of the device's methods, and may be NULL where those allow it. */
void views_create_color(void *resource, const D3D12_RENDER_TARGET_VIEW_DESC *desc, const void *handle);
void views_create_depth(void *resource, const D3D12_DEPTH_STENCIL_VIEW_DESC *desc, const void *handle);

struct view_ranges {
    UINT count;
    const D3D12_CPU_DESCRIPTOR_HANDLE *starts;
    const UINT *sizes; /* NULL if each is 1 */
};

void views_copy_ranges(void *device, D3D12_DESCRIPTOR_HEAP_TYPE type, struct view_ranges to, struct view_ranges from);

static inline void views_copy(void *device, D3D12_DESCRIPTOR_HEAP_TYPE type, struct view_ranges to,
                              struct view_ranges from)
{
    if (type == D3D12_DESCRIPTOR_HEAP_TYPE_RTV || type == D3D12_DESCRIPTOR_HEAP_TYPE_DSV)
        views_copy_ranges(device, type, to, from);
}

static inline void views_copy_simple(void *device, D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count, const void *to,
                                     const void *from)
{
    const D3D12_CPU_DESCRIPTOR_HANDLE starts[] = {{(SIZE_T)to}, {(SIZE_T)from}};

    views_copy(device, type, (struct view_ranges){1, &starts[0], &count}, (struct view_ranges){1, &starts[1], &count});
}

/* False for a null view, or one that is unknown. */
bool views_find(SIZE_T handle, struct dxp_target *target);

/* The whole of a resource. False for a buffer. */
bool views_describe(void *resource, struct dxp_target *target);
