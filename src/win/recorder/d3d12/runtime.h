/* Which Direct3D 12 runtime a device comes from, and on what driver. */
#pragma once

#include "win/recorder/d3d12/main_device.h"

enum runtime_kind {
    RUNTIME_MICROSOFT, /* or any other */
    RUNTIME_WINE,
    RUNTIME_PROTON,
};

enum runtime_kind runtime_kind(ID3D12Device *device);

/* What Vulkan says of the GPU and driver replaces what DXGI made up. */
void runtime_describe(ID3D12Device *device, struct device_facts *facts);

/* Whether it runs on a Vulkan queue that can only transfer. There it is invalid to reset or copy queries. */
bool runtime_queue_only_transfers(ID3D12Device *device, ID3D12CommandQueue *queue);
