/* A swap chain's part of the set-up. It is read at each Present, so it follows ResizeBuffers, SetFullscreenState and
 * SetMaximumFrameLatency, whoever calls them. */
#pragma once

#include "win/recorder/dxgi/api.h"

/* As last put in the settings. Starts zeroed. */
struct swap_settings {
    IDXGISwapChain2 *waitable; /* not held; NULL if the swap chain lacks the interface */
    bool is_written;
    UINT buffers, effect, flags, latency;
    BOOL is_windowed;
};

void swap_settings_update(struct swap_settings *settings, const DXGI_SWAP_CHAIN_DESC *desc);
