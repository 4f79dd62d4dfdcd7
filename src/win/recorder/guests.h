/* Takes the records of the Vulkan layer and of the sampler into the recording. Under Wine only, and only where the
 * launcher has made a channel. For the flusher. */
#pragma once

#include "base/util.h"

/* Also tells them of a change of session. True if more is left, for after a flush. */
bool guests_drain(uint32_t session);

/* For any thread: whether the layer calibrates the GPU's clock. */
bool guests_read_gpu_clock(void);
