/* What dxparity.dll exports for d3d9.dll. */
#pragma once

#include <stddef.h>

enum d3d9_marker {
    D3D9_MARKER_BEGIN,
    D3D9_MARKER_END,
    D3D9_MARKER_SET,
};

/* `direct3d` is an IDirect3D9, whose devices are recorded from now on. */
void dxparity_d3d9_attach(void *direct3d);

/* `name` may be NULL. */
void dxparity_d3d9_marker(enum d3d9_marker kind, const wchar_t *name);
