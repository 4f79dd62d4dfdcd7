/* Which Direct3D 12 runtime a device comes from, and on what driver. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

/* Wine's own, as opposed to vkd3d-proton or Microsoft's. */
bool runtime_is_wine(ID3D12Device *device);

/* Puts it in the settings. What Vulkan says of the GPU and driver replaces what DXGI made up. */
void runtime_describe(ID3D12Device *device);
