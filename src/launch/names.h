/* Every name that dxparity puts into a game's folder. A journal may hold no other. */
#pragma once

#include "base/util.h"

#define SETTINGS_NAME "dxparity.ini"
#define STAGE_LOG_NAME "dxparity.log"
#define PROFILE_NAME "dxparity-profile.tsv"
#define RECORDER_NAME "dxparity.dll"
#define D3D9_NAME "d3d9.dll"
#define D3D9_CHAIN_NAME "d3d9_real.dll"
#define PROXY_NAME "d3d12.dll"
#define CHAIN_NAME "d3d12_real.dll"

/* GFXReconstruct's d3d12.dll needs the first of these, and prefers the second to the system's d3d12.dll. */
#define CAPTURE_NAME "d3d12_capture.dll"
#define BELOW_CAPTURE_NAME "d3d12_ms.dll"
#define DXGI_NAME "dxgi.dll"
#define DXGI_BELOW_CAPTURE_NAME "dxgi_ms.dll"

/* With DXGI_NAME and the two chained names, those of a runtime that a side of `ab` brings. */
#define CORE_NAME "d3d12core.dll"
#define D3D11_NAME "d3d11.dll"
#define D3D10_NAME "d3d10core.dll"

/* A file that is set aside gets this after its name, and then a number if that is taken. */
#define ASIDE_SUFFIX ".saved"

/* In any letter case, here and below. */
bool name_is_staged(const char *name);

/* Whether staging ever gives a file called `name` the name `new_name`, to chain it or to set it aside. */
bool name_moves_to(const char *name, const char *new_name);
