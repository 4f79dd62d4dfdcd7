/* Where recording Direct3D 12 begins: a device, and what it creates. */
#pragma once

#include "win/recorder/d3d12/clock.h"
#include "win/recorder/d3d12/main_device.h"
#include "win/recorder/d3d12/memory.h"
#include "win/recorder/d3d12/owned.h"
#include "win/recorder/d3d12/queries.h"

struct device {
    struct object object;
    HMODULE runtime;
    struct device_facts facts;
    struct query_pool pool;
    struct owned_counts owned;

    /* Guarded by the lock of the queues. */
    struct clock_probe *probe; /* only if the driver gives no calibration, and only while there are queues */
    uint32_t queue_count;
};

/* For the proxy. `runtime` is the DLL that it forwards to, and `ask_size` gets past its padding. */
__declspec(dllexport) void dxparity_attach_d3d12(IUnknown *created, HMODULE runtime, size_query *ask_size);
