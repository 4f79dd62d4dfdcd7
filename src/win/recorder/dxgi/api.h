/* DXGI's declarations. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

#include <dxgi1_4.h>

/* A factory of the DXGI that lies under the runtime, to be released, or NULL. */
IDXGIFactory4 *dxgi_factory_new(void);
