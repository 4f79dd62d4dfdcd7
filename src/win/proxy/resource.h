/* Pads one resource, and makes its description agree with that. */
#pragma once

#include "layout/resource.h"
#include "win/hook/d3d12_api.h"

struct resource_desc resource_plain(const D3D12_RESOURCE_DESC1 *desc, bool is_castable);

/* `real` is the runtime's answer. */
struct footprint resource_pad(const D3D12_RESOURCE_DESC1 *desc, bool is_castable, struct footprint real);

/* With tight alignment GetDesc gives the alignment of the size query, and a program may place by either. So once that
 * has been raised, call this to have it raised there too. Until then no resource is hooked. */
void resource_pad_descriptions(ID3D12Device *device);
