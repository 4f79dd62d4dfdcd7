/* The Agility SDK's ways to a device, which bypass D3D12CreateDevice. */
#pragma once

#include "win/hook/d3d12_api.h"

/* `object` is any interface of what D3D12GetInterface returned. */
void factory_attach(REFCLSID class_id, IUnknown *object);
