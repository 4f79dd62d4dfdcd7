/* The part of the set-up that only Vulkan's side can see. */
#pragma once

#include "vulkan/layer.h"

/* Once in each recording; further calls cost nothing. */
void facts_describe_device(struct device *device);
void facts_describe_swap_chain(struct device *device, struct swap_chain *swap_chain);
