/* The adapter of the newest device: its name, its driver, and its memory against the budget. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

/* To be released, or NULL. */
IUnknown *adapter_of_device(ID3D12Device *device);

void adapter_attach(ID3D12Device *device);

/* On the recorder's thread. */
void adapter_tick(void);
