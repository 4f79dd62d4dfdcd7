/* Times batches on the GPU. The GPU itself copies each result to mapped memory, since a driver may make
 * vkGetQueryPoolResults wait for the whole device. */
#pragma once

#include "vulkan/layer.h"

struct timer_commands {
    VkCommandBuffer start, end;
};

/* Adds the extension that reads the GPU's clock, if it is there and was not asked for. The result is for free(). */
void *gpu_timer_ask_for_clock(struct device *device, VkDeviceCreateInfo *info);

/* These two are for the thread that has the queue. NULL if the batch cannot be timed. */
const struct timer_commands *gpu_timer_take(struct queue *queue, uint64_t execution);
void gpu_timer_submitted(struct queue *queue, bool succeeded);

/* On any thread: writes the times that have come in. It never waits. */
void gpu_timers_collect(struct device *device);

void gpu_timers_destroy(struct device *device);
