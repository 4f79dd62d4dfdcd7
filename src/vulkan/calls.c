/* Calls that are only timed, and commands that are only counted. */
#include "vulkan/output.h"

#include <string.h>

/* None of these functions has more than ten parameters, and all are integers or pointers. So one type serves for all:
 * on x86-64, words that the caller did not pass are read and passed on, and nobody looks at them. */
#define WORDS void *handle, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j
#define PASS_ON(device, name) ((VkResult(*)(WORDS))(device)->next.name)(handle, b, c, d, e, f, g, h, i, j)

static __thread struct dxp_vulkan_counts counts;

#define X(number, name, role)                            \
    static VkResult time_##name(WORDS)                   \
    {                                                    \
        const struct device *device = device_of(handle); \
        uint64_t start = clock_ticks();                  \
        VkResult result = PASS_ON(device, name);         \
        output_plain_call(device, DXP_VK_##name, start); \
        return result;                                   \
    }
DXP_VULKAN_PLAIN_FUNCTIONS(X)
#undef X

#define X(name, count)                         \
    static void count_##name(WORDS)            \
    {                                          \
        counts.commands[DXP_VULKAN_##count]++; \
        PASS_ON(device_of(handle), name);      \
    }
COUNTED_FUNCTIONS(X)
#undef X

static VKAPI_ATTR VkResult end_command_buffer(VkCommandBuffer handle)
{
    static const uint32_t none[DXP_VULKAN_COUNTS_KNOWN];
    const struct device *device = device_of(handle);
    struct call call;

    call_prepare(&call, DXP_VK_EndCommandBuffer);
    call_start(&call);
    VkResult result = NEXT(device, EndCommandBuffer)(handle);

    /* Without a recorder, only this shows which thread hands its work to the one that submits. */
    if (device->slot->reader == CHANNEL_LAUNCHER)
        call_end(device, &call, result);
    else
        output_plain_call(device, DXP_VK_EndCommandBuffer, call.record.head.ticks);
    if (memcmp(counts.commands, none, sizeof(none)) != 0) {
        counts.head = (struct dxp_head){DXP_VULKAN_COUNTS, .ticks = call.record.head.ticks};
        output_write(device, &counts.head, sizeof(counts), NULL, 0);
        memset(counts.commands, 0, sizeof(none));
    }
    return result;
}

#define HOOK_TIMED(number, name, role) HOOK(name, time_##name),
#define HOOK_COUNTED(name, count) HOOK(name, count_##name),

const struct hook plain_hooks[] = {
    DXP_VULKAN_PLAIN_FUNCTIONS(HOOK_TIMED) COUNTED_FUNCTIONS(HOOK_COUNTED) HOOK(EndCommandBuffer, end_command_buffer),
    {0},
};
