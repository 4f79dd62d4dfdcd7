/* A device's adapter: its name, its driver, and its memory against the budget. */
#pragma once

#include "win/recorder/d3d12/main_device.h"

/* To be released, or NULL. */
IUnknown *adapter_of_device(ID3D12Device *device);

/* Fills in the adapter, and what DXGI says of the GPU and driver. */
void adapter_describe(ID3D12Device *device, struct device_facts *facts);

/* Accepts NULL. */
void adapter_write_memory(IUnknown *adapter);
