/* Answers a size query, whichever of the four GetResourceAllocationInfo methods it came by. */
#pragma once

#include "layout/resource.h"
#include "win/hook/d3d12_api.h"

enum query_method {
    QUERY_INFO,
    QUERY_INFO1, /* adds `parts` */
    QUERY_INFO2, /* has D3D12_RESOURCE_DESC1 */
    QUERY_INFO3, /* adds castable formats */
};

struct query {
    enum query_method method;
    void *original; /* the runtime's method */
    void *device;
    UINT visible_mask;
    UINT count;
    const void *descs;
    const UINT32 *castable_counts;
    const DXGI_FORMAT *const *castable_formats;
    D3D12_RESOURCE_ALLOCATION_INFO1 *parts;
};

/* Returns `result`, as the methods do. */
D3D12_RESOURCE_ALLOCATION_INFO *query_answer(const struct query *query, D3D12_RESOURCE_ALLOCATION_INFO *result);

/* Notes the runtime's own size of a resource that is being placed, in case the program never asked. */
void query_note_placement(const struct query *query);

/* True if padding has told the program, or may yet tell it, to align a texture to more than 64 KiB where the runtime
 * would not. `original` is the runtime's GetResourceAllocationInfo. */
bool query_raises_to_msaa_alignment(void *device, void *original);
