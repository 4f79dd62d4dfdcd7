/* The records of a .dxp file that the Vulkan layer writes. It also writes DXP_QUEUE, DXP_CALIBRATION and, for each
 * batch of command buffers, a DXP_GPU_TIMES with its start and its end. */
#pragma once

#include "record/dxp.h"

/* Set in the layer's numbers for queues and executions, so that they are not the recorder's. */
#define DXP_VULKAN_NUMBER (UINT64_C(1) << 62)

/* A quicker call of the role DXP_VULKAN_PLAIN has no record. */
#define DXP_VULKAN_SLOW_US 50

enum dxp_vulkan_role {
    DXP_VULKAN_PLAIN,
    DXP_VULKAN_SUBMIT,  /* object: the queue */
    DXP_VULKAN_PRESENT, /* likewise. value: the first swap chain */
    DXP_VULKAN_ACQUIRE,
    DXP_VULKAN_WAIT,    /* for all that it awaits, or with a value of 1 for any */
    DXP_VULKAN_IDLE,    /* object: the queue, or 0 for all */
    DXP_VULKAN_DISPLAY, /* waits until a present has reached the screen */
};

/* X(number, name without "vk", role). A function has one number whatever its extension's suffix. */
#define DXP_VULKAN_SPECIAL_FUNCTIONS(X) \
    X(1, QueueSubmit, SUBMIT)           \
    X(2, QueueSubmit2, SUBMIT)          \
    X(3, QueueBindSparse, SUBMIT)       \
    X(4, QueuePresentKHR, PRESENT)      \
    X(5, AcquireNextImageKHR, ACQUIRE)  \
    X(6, AcquireNextImage2KHR, ACQUIRE) \
    X(7, WaitForFences, WAIT)           \
    X(8, WaitSemaphores, WAIT)          \
    X(9, QueueWaitIdle, IDLE)           \
    X(10, DeviceWaitIdle, IDLE)         \
    X(11, WaitForPresentKHR, DISPLAY)   \
    X(12, WaitForPresent2KHR, DISPLAY)  \
    X(13, EndCommandBuffer, PLAIN)      \
    X(14, CreateSwapchainKHR, PLAIN)    \
    X(30, AllocateMemory, PLAIN)        \
    X(31, FreeMemory, PLAIN)

/* The layer only times these. None has a floating-point parameter. */
#define DXP_VULKAN_PLAIN_FUNCTIONS(X)          \
    X(20, CreateGraphicsPipelines, PLAIN)      \
    X(21, CreateComputePipelines, PLAIN)       \
    X(22, CreateRayTracingPipelinesKHR, PLAIN) \
    X(23, CreateShaderModule, PLAIN)           \
    X(24, CreateShadersEXT, PLAIN)             \
    X(25, CreatePipelineLayout, PLAIN)         \
    X(26, CreatePipelineCache, PLAIN)          \
    X(27, GetPipelineCacheData, PLAIN)         \
    X(28, DestroyPipeline, PLAIN)              \
    X(29, DeferredOperationJoinKHR, PLAIN)     \
    X(32, MapMemory, PLAIN)                    \
    X(33, MapMemory2, PLAIN)                   \
    X(34, UnmapMemory, PLAIN)                  \
    X(35, FlushMappedMemoryRanges, PLAIN)      \
    X(36, InvalidateMappedMemoryRanges, PLAIN) \
    X(37, CreateBuffer, PLAIN)                 \
    X(38, DestroyBuffer, PLAIN)                \
    X(39, CreateImage, PLAIN)                  \
    X(40, DestroyImage, PLAIN)                 \
    X(41, BindBufferMemory, PLAIN)             \
    X(42, BindBufferMemory2, PLAIN)            \
    X(43, BindImageMemory, PLAIN)              \
    X(44, BindImageMemory2, PLAIN)             \
    X(45, CreateImageView, PLAIN)              \
    X(46, CreateSampler, PLAIN)                \
    X(47, CreateRenderPass, PLAIN)             \
    X(48, CreateFramebuffer, PLAIN)            \
    X(49, CreateQueryPool, PLAIN)              \
    X(50, ResetQueryPool, PLAIN)               \
    X(51, CreateDescriptorPool, PLAIN)         \
    X(52, ResetDescriptorPool, PLAIN)          \
    X(53, DestroyDescriptorPool, PLAIN)        \
    X(54, AllocateDescriptorSets, PLAIN)       \
    X(55, CreateCommandPool, PLAIN)            \
    X(56, ResetCommandPool, PLAIN)             \
    X(57, DestroyCommandPool, PLAIN)           \
    X(58, AllocateCommandBuffers, PLAIN)       \
    X(59, FreeCommandBuffers, PLAIN)           \
    X(60, ResetCommandBuffer, PLAIN)           \
    X(61, BeginCommandBuffer, PLAIN)           \
    X(62, CreateFence, PLAIN)                  \
    X(63, ResetFences, PLAIN)                  \
    X(64, CreateSemaphore, PLAIN)              \
    X(65, SignalSemaphore, PLAIN)              \
    X(66, DestroySwapchainKHR, PLAIN)

#define DXP_VULKAN_FUNCTIONS(X) DXP_VULKAN_SPECIAL_FUNCTIONS(X) DXP_VULKAN_PLAIN_FUNCTIONS(X)

enum dxp_vulkan_function {
#define X(number, name, role) DXP_VK_##name = (number),
    DXP_VULKAN_FUNCTIONS(X)
#undef X
    DXP_VK_FUNCTIONS,
};

/* Followed by a dxp_vulkan_use for each thing that it awaits, signals or executes. */
struct dxp_vulkan_call {
    struct dxp_head head;
    uint64_t end; /* ticks */
    uint64_t object, value;
    int32_t result;
    uint32_t present_mode; /* of a present: VkPresentModeKHR plus 1, or 0 if it is not known */
};

enum dxp_vulkan_use_kind {
    DXP_VULKAN_AWAITS = 1,   /* object: a fence, a semaphore or a swap chain. value: 0 unless it counts */
    DXP_VULKAN_SIGNALS = 2,  /* likewise */
    DXP_VULKAN_EXECUTES = 3, /* object: the number of a batch's execution. value: its command buffers */
    DXP_VULKAN_UNKNOWN = 4,  /* it does more than the list shows */
};

struct dxp_vulkan_use {
    uint64_t kind, object, value;
};

enum dxp_vulkan_count {
    DXP_VULKAN_BARRIERS = 0,
    DXP_VULKAN_RENDER_PASSES = 1,
    DXP_VULKAN_DRAWS = 2,
    DXP_VULKAN_DISPATCHES = 3,
    DXP_VULKAN_COPIES = 4,
    DXP_VULKAN_COUNTS_KNOWN,
};

/* The commands that the thread has recorded since its last such record. It is written as a command buffer ends. */
struct dxp_vulkan_counts {
    struct dxp_head head;
    uint32_t commands[DXP_VULKAN_COUNTS_KNOWN];
    uint32_t reserved;
};
