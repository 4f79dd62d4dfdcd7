/* The hooks on a device. */
#pragma once

#include "win/hook/d3d12_api.h"

/* `device` is any of a device's interfaces. Patches the vtables of all of them. */
void device_attach(IUnknown *device);
