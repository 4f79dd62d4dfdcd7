#include "vulkan/gpu_timer.h"

#include "vulkan/output.h"

#include <stdlib.h>
#include <string.h>

#define BATCH_LIMIT 256 /* of a queue, in flight */
#define CALIBRATION_PERIOD_US 250000
#define CALIBRATION_TRIES 3

struct result {
    uint64_t ticks[2];
    _Atomic uint32_t is_written; /* by the GPU, after the ticks */
    uint32_t padding;
};

struct gpu_timer {
    VkCommandPool commands;
    VkQueryPool queries;
    VkBuffer buffer;
    VkDeviceMemory memory;
    struct result *results; /* NULL if the queue cannot be timed */
    uint64_t valid_bits, frequency;
    uint64_t calibrated_at;
    uint32_t calibrated_session;

    /* Batches are counted from the queue's first. */
    uint64_t taken;
    _Atomic uint64_t submitted, collected;
    atomic_flag is_collecting;
    struct timed_batch {
        struct timer_commands commands;
        uint64_t execution;
    } batches[BATCH_LIMIT];
};

static bool is_clock_extension(const char *name)
{
    return !strcmp(name, "VK_EXT_calibrated_timestamps") || !strcmp(name, "VK_KHR_calibrated_timestamps");
}

void *gpu_timer_ask_for_clock(struct device *device, VkDeviceCreateInfo *info)
{
    uint32_t count = info->enabledExtensionCount;

    for (uint32_t i = 0; i < count; i++)
        device->can_calibrate |= is_clock_extension(info->ppEnabledExtensionNames[i]);

    /* The extension needs Vulkan 1.1, or the one that brought this function. */
    bool may_ask =
        device->instance->api_version >= VK_API_VERSION_1_1 || NEXT(device->instance, GetPhysicalDeviceProperties2KHR);
    const char **names =
        !device->can_calibrate && may_ask && adapter_offers(device, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME)
            ? calloc(count + 1, sizeof(*names))
            : NULL;
    if (!names)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    names[info->enabledExtensionCount++] = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
    info->ppEnabledExtensionNames = names;
    device->can_calibrate = true;
    return (void *)names;
}

/* A queue that can only transfer can neither reset queries nor copy them. */
static bool read_clock_limits(const struct queue *queue, struct gpu_timer *timer)
{
    const struct device *device = queue->device;
    VkQueueFamilyProperties families[FAMILY_LIMIT];
    VkPhysicalDeviceProperties properties;
    uint32_t count = 0;

    NEXT(device->instance, GetPhysicalDeviceQueueFamilyProperties)(device->adapter, &count, NULL);
    count = min_u64(count, FAMILY_LIMIT);
    NEXT(device->instance, GetPhysicalDeviceQueueFamilyProperties)(device->adapter, &count, families);
    NEXT(device->instance, GetPhysicalDeviceProperties)(device->adapter, &properties);
    if (queue->family >= count || !families[queue->family].timestampValidBits ||
        !(families[queue->family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) ||
        properties.limits.timestampPeriod <= 0)
        return false;
    timer->valid_bits = UINT64_MAX >> (64 - families[queue->family].timestampValidBits);
    timer->frequency = (uint64_t)((double)NS_PER_S / properties.limits.timestampPeriod);
    return true;
}

static bool create_results(const struct device *device, struct gpu_timer *timer)
{
    const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = BATCH_LIMIT * sizeof(struct result),
                                       .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkPhysicalDeviceMemoryProperties kinds;
    VkMemoryRequirements needs;
    uint32_t kind = 0;
    void *mapped;

    if (NEXT(device, CreateBuffer)(device->handle, &buffer, NULL, &timer->buffer))
        return false;
    NEXT(device, GetBufferMemoryRequirements)(device->handle, timer->buffer, &needs);
    NEXT(device->instance, GetPhysicalDeviceMemoryProperties)(device->adapter, &kinds);
    while (kind < kinds.memoryTypeCount &&
           (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted))
        kind++;

    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, kind};
    if (kind == kinds.memoryTypeCount || NEXT(device, AllocateMemory)(device->handle, &memory, NULL, &timer->memory) ||
        NEXT(device, BindBufferMemory)(device->handle, timer->buffer, timer->memory, 0) ||
        NEXT(device, MapMemory)(device->handle, timer->memory, 0, VK_WHOLE_SIZE, 0, &mapped))
        return false;
    timer->results = mapped;
    return true;
}

static struct gpu_timer *create_timer(const struct queue *queue)
{
    const struct device *device = queue->device;
    const VkCommandPoolCreateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                              .queueFamilyIndex = queue->family};
    const VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2 * BATCH_LIMIT};
    struct gpu_timer *timer = calloc(1, sizeof(*timer));

    if (timer && device->can_calibrate && device->next.GetCalibratedTimestampsEXT && device->set_loader_data &&
        read_clock_limits(queue, timer) &&
        !NEXT(device, CreateCommandPool)(device->handle, &commands, NULL, &timer->commands) &&
        !NEXT(device, CreateQueryPool)(device->handle, &queries, NULL, &timer->queries))
        create_results(device, timer);
    return timer;
}

static void add_barrier(const struct device *device, VkCommandBuffer buffer, VkPipelineStageFlags stage,
                        VkAccessFlags access)
{
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT, access};

    NEXT(device, CmdPipelineBarrier)(buffer, VK_PIPELINE_STAGE_TRANSFER_BIT, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
}

/* The last stage, so that a batch starts when what came before it has ended, and after its semaphores. */
static bool record_commands(const struct device *device, struct gpu_timer *timer, uint32_t index)
{
    const VkCommandBufferAllocateInfo two = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, timer->commands,
                                             VK_COMMAND_BUFFER_LEVEL_PRIMARY, 2};
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    VkDeviceSize offset = index * sizeof(struct result);
    VkCommandBuffer buffers[2];

    if (NEXT(device, AllocateCommandBuffers)(device->handle, &two, buffers))
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        if (device->set_loader_data(device->handle, buffers[i]) || NEXT(device, BeginCommandBuffer)(buffers[i], &begin))
            return false;
        if (!i)
            NEXT(device, CmdResetQueryPool)(buffers[i], timer->queries, 2 * index, 2);
        NEXT(device, CmdWriteTimestamp)
        (buffers[i], VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries, 2 * index + i);
    }
    NEXT(device, CmdCopyQueryPoolResults)
    (buffers[1], timer->queries, 2 * index, 2, timer->buffer, offset, sizeof(uint64_t),
     VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    add_barrier(device, buffers[1], VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
    NEXT(device, CmdFillBuffer)(buffers[1], timer->buffer, offset + offsetof(struct result, is_written), 4, 1);
    add_barrier(device, buffers[1], VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
    if (NEXT(device, EndCommandBuffer)(buffers[0]) || NEXT(device, EndCommandBuffer)(buffers[1]))
        return false;
    timer->batches[index].commands = (struct timer_commands){buffers[0], buffers[1]};
    return true;
}

static void calibrate(const struct queue *queue, struct gpu_timer *timer)
{
    const VkCalibratedTimestampInfoEXT domain = {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                                 .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT};
    const struct device *device = queue->device;
    struct dxp_calibration best = {{DXP_CALIBRATION}, queue->number, 0, timer->frequency, UINT64_MAX};

    for (int i = 0; i < CALIBRATION_TRIES; i++) {
        uint64_t before = clock_ticks(), ticks, deviation;
        if (NEXT(device, GetCalibratedTimestampsEXT)(device->handle, 1, &domain, &ticks, &deviation))
            return;
        uint64_t error = (clock_ticks() - before) / 2;
        if (error < best.error_ticks) {
            best.head.ticks = before + error;
            best.gpu_ticks = ticks & timer->valid_bits;
            best.error_ticks = error;
        }
    }
    if (output_write(device, &best.head, sizeof(best), NULL, 0))
        device->slot->reads_gpu_clock = true;
}

const struct timer_commands *gpu_timer_take(struct queue *queue, uint64_t execution)
{
    if (!queue->device->slot->times_gpu)
        return NULL;
    if (!queue->timer)
        queue->timer = create_timer(queue);

    struct gpu_timer *timer = queue->timer;
    if (!timer || !timer->results || timer->taken - timer->collected == BATCH_LIMIT)
        return NULL;
    uint32_t index = timer->taken % BATCH_LIMIT;
    if (!timer->batches[index].commands.start && !record_commands(queue->device, timer, index))
        return NULL;
    if (timer->calibrated_session != queue->session ||
        clock_ticks() - timer->calibrated_at > output_ticks_from_us(CALIBRATION_PERIOD_US)) {
        timer->calibrated_session = queue->session;
        timer->calibrated_at = clock_ticks();
        calibrate(queue, timer);
    }
    timer->results[index].is_written = 0;
    timer->batches[index].execution = execution;
    timer->taken++;
    return &timer->batches[index].commands;
}

void gpu_timer_submitted(struct queue *queue, bool succeeded)
{
    struct gpu_timer *timer = queue->timer;

    if (timer && succeeded)
        timer->submitted = timer->taken;
    else if (timer)
        timer->taken = timer->submitted;
}

static void collect(const struct device *device, struct gpu_timer *timer)
{
    if (timer->collected == timer->submitted || atomic_flag_test_and_set(&timer->is_collecting))
        return;
    for (; timer->collected < timer->submitted; timer->collected++) {
        uint32_t index = timer->collected % BATCH_LIMIT;
        const struct result *result = &timer->results[index];

        if (!result->is_written)
            break;
        struct dxp_gpu_times record = {{DXP_GPU_TIMES, .ticks = clock_ticks()}, timer->batches[index].execution};
        const uint64_t ticks[] = {result->ticks[0] & timer->valid_bits, result->ticks[1] & timer->valid_bits};
        output_write(device, &record.head, sizeof(record), ticks, sizeof(ticks));
    }
    atomic_flag_clear(&timer->is_collecting);
}

void gpu_timers_collect(struct device *device)
{
    for (struct queue *queue = device->queues; queue < device->queues + QUEUE_LIMIT && queue->handle; queue++) {
        if (queue->timer)
            collect(device, queue->timer);
    }
}

void gpu_timers_destroy(struct device *device)
{
    gpu_timers_collect(device);
    for (struct queue *queue = device->queues; queue < device->queues + QUEUE_LIMIT; queue++) {
        struct gpu_timer *timer = queue->timer;

        if (!timer)
            continue;
        NEXT(device, DestroyCommandPool)(device->handle, timer->commands, NULL);
        NEXT(device, DestroyQueryPool)(device->handle, timer->queries, NULL);
        NEXT(device, DestroyBuffer)(device->handle, timer->buffer, NULL);
        NEXT(device, FreeMemory)(device->handle, timer->memory, NULL);
        free(timer);
    }
}
