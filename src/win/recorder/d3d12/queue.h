/* The game's queues: submissions, signals, waits and events. */
#pragma once

#include "win/recorder/d3d12/device.h"

void queue_attach(struct device *device, void *created);
struct device *queue_device(const struct object *queue);

/* As struct recorder_client's `started`, `tick` and `stopping`. */
void queues_announce(void);
void queues_tick(void);
void queues_finish(bool exiting);

/* Writes the times that have come. True if the GPU has no more of the recorder's work. Never waits. */
bool queues_settle(void);
