/* Lowers what a device and its lists offer to what the target of the padding has. It never raises anything. */
#pragma once

#include "layout/feature.h"
#include "win/hook/d3d12_api.h"
#include "win/hook/settings.h"

/* For proxy_configure(), once the padding is open. */
void hiding_configure(const struct settings *settings);

bool hiding_is_on(void);

/* Whether some version of that interface is hidden. */
bool hiding_affects(enum feature feature);

/* Lowers a successful answer of CheckFeatureSupport. `size` is that of `data`. */
void hiding_lower_support(D3D12_FEATURE id, void *data, UINT size);

/* Takes back what a successful QueryInterface gave, if it is hidden. Returns the call's result. */
HRESULT hiding_filter_interface(HRESULT result, REFIID iid, void **object);

/* The same for a new device. A game that demands more cannot go on without it, so only what the target certainly lacks
 * is refused. `device` may be NULL. */
HRESULT hiding_filter_device(HRESULT result, D3D_FEATURE_LEVEL level, REFIID iid, void **device);

/* Makes the QueryInterface of lists like this one go through hiding_filter_interface(). */
void hiding_attach_list(IUnknown *list);
