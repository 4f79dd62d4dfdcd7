/* What a comparison needs to know of a D3D9 device. */
#pragma once

#include <d3d9.h>

void d3d9_settings_record_device(IDirect3DDevice9 *device);
void d3d9_settings_record_swap_chain(const D3DPRESENT_PARAMETERS *parameters);

/* In vertical blanks, as DXGI counts it. */
unsigned d3d9_sync_interval(const D3DPRESENT_PARAMETERS *parameters);
