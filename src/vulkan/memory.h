/* What the runtime has allocated, by kind of heap. It is followed also while nothing is recorded. */
#pragma once

#include "vulkan/layer.h"

/* For a device that has a slot, once it has been created. Without room its memory is not followed. */
void memory_open(struct device *device);
void memory_close(struct device *device);

/* Writes the levels and the budget, ten times a second, and after an allocation that would pass the budget. */
void memory_sample(const struct device *device);

extern const struct hook memory_hooks[];
