/* The hooks on a device. */
#pragma once

#include "win/hook/d3d12_api.h"

/* These two go around the runtime's creation of a device. The second patches the vtables of all its interfaces, and
 * returns the result for the program. */
void device_begin_creation(void);
HRESULT device_end_creation(HRESULT result, D3D_FEATURE_LEVEL level, REFIID iid, void **device);
