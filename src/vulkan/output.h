/* The layer's records, which go through the channel under the ids that Windows has for the threads. */
#pragma once

#include "os/clock.h"
#include "vulkan/layer.h"

#define CALL_USE_LIMIT 64

/* NULL outside Wine, and where no launcher has made a channel. */
struct channel_slot *output_open_slot(void);

/* The rest is only for where there is a slot. */
uint32_t output_windows_pid(void);
uint64_t output_ticks_from_us(uint64_t microseconds);

static inline uint32_t output_session(const struct device *device)
{
    return atomic_load_explicit(&device->slot->session, memory_order_relaxed);
}

/* As the calling thread's. False if it was lost. */
bool output_write(const struct device *device, struct dxp_head *record, size_t size, const void *tail,
                  size_t tail_size);

void output_setting(const struct device *device, const char *key, const char *format, ...) PRINTF_LIKE(3);

/* One call, from before it is passed on until it is written. */
struct call {
    struct dxp_vulkan_call record;
    size_t use_count;
    struct dxp_vulkan_use uses[CALL_USE_LIMIT];
};

void call_prepare(struct call *call, enum dxp_vulkan_function function);
void call_add_use(struct call *call, enum dxp_vulkan_use_kind kind, uint64_t object, uint64_t value);

static inline void call_start(struct call *call)
{
    call->record.head.ticks = clock_ticks();
}

/* Writes it, and returns `result`. */
VkResult call_end(const struct device *device, struct call *call, VkResult result);

/* For a call that has just ended, and has a record only if it was slow. */
void output_plain_call(const struct device *device, enum dxp_vulkan_function function, uint64_t start);
