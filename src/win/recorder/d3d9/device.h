/* What is recorded of a D3D9 device. The hooks in d3d9_hooks.c call this; every function takes NULL for a device that
 * is not known. Direct3D is called only from inside the game's own calls, so any device's threading rules are kept. */
#pragma once

#include "record/dxp.h"

#include <d3d9.h>

struct d3d9_device;

void d3d9_device_add(IDirect3DDevice9 *object);
struct d3d9_device *d3d9_device_find(const void *object);

/* The references to the device that are the recorder's, through its queries. */
ULONG d3d9_device_own_references(const struct d3d9_device *device);

/* The caller must hold a reference, which is then the last. */
void d3d9_device_remove(struct d3d9_device *device);

void d3d9_device_before_reset(struct d3d9_device *device);
void d3d9_device_after_reset(struct d3d9_device *device, HRESULT result);

/* Before anything that gives the GPU work. The first after a Present begins a frame. */
void d3d9_device_command(struct d3d9_device *device);

/* Returns what d3d9_device_after_draw() takes: the time, or 0 for a draw that is only counted. */
uint64_t d3d9_device_before_draw(struct d3d9_device *device);
void d3d9_device_after_draw(struct d3d9_device *device, uint64_t start);

/* A swap chain other than the device's own. */
void d3d9_device_add_swap_chain(const IDirect3DSwapChain9 *chain);

/* `chain` is NULL for the device's own Present. `*record` is for d3d9_device_after_present(). */
void d3d9_device_before_present(struct d3d9_device *device, IDirect3DSwapChain9 *chain, DWORD flags,
                                struct dxp_present *record);
void d3d9_device_after_present(struct d3d9_device *device, struct dxp_present *record, HRESULT result);

/* The game's GetData on `query`, which began at `start`, has returned `result`. */
void d3d9_device_query_polled(struct d3d9_device *device, const void *query, uint64_t start, HRESULT result);
