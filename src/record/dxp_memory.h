/* The records of a .dxp file that say who holds memory. Each states a level and not a change, so a reader needs only
 * the latest of each holder, however long ago its resources were created. */
#pragma once

#include "record/dxp.h"

#define DXP_HOLDER_LIMIT 16384    /* at one time */
#define DXP_HOLDER_NAME_LIMIT 256 /* bytes */

/* D3D12_HEAP_TYPE's numbers, less 1. */
enum dxp_heap_kind {
    DXP_HEAP_DEFAULT = 0,
    DXP_HEAP_UPLOAD = 1,
    DXP_HEAP_READBACK = 2,
    DXP_HEAP_CUSTOM = 3,
    DXP_HEAP_GPU_UPLOAD = 4,
    DXP_HEAP_KINDS,
};

#define DXP_SHAPE_HEAP 0
#define DXP_SHAPE_BUFFER 1   /* the next three are textures, as in D3D12_RESOURCE_DIMENSION */
#define DXP_SHAPE_OTHERS 255 /* all for which no holder was left */

/* What a heap or a resource is. */
struct dxp_shape {
    uint64_t width; /* of a buffer or a heap: its bytes */
    uint32_t height, format;
    uint16_t depth_or_array, mips, flags;
    uint8_t samples, dimension;
};

/* From now on its number stands for the heaps or resources of one kind of heap that share a name, which follows as
 * text. Without a name they share their shape; buffers and heaps only the highest bit of their size. */
struct dxp_holder {
    struct dxp_head head;
    struct dxp_shape shape; /* with a name, only whether it is a heap counts. The width is the least so far */
    uint64_t most_width;
    uint32_t heap_kind, reserved;
};

/* Of a heap, only the bytes count in which no resource is placed. */
struct dxp_holding {
    struct dxp_head head;
    uint64_t bytes, count;
};

/* Ends the holdings that have its ticks. All holders then add up to it. */
struct dxp_heap_totals {
    struct dxp_head head;
    uint64_t bytes[DXP_HEAP_KINDS];
    uint64_t failures; /* creations, since the program's start */
};

/* X(number, method) */
#define DXP_CREATORS(X)            \
    X(1, CreateHeap)               \
    X(2, CreateHeap1)              \
    X(3, CreateCommittedResource)  \
    X(4, CreateCommittedResource1) \
    X(5, CreateCommittedResource2) \
    X(6, CreateCommittedResource3) \
    X(7, CreatePlacedResource)     \
    X(8, CreatePlacedResource1)    \
    X(9, CreatePlacedResource2)    \
    X(10, CreateReservedResource)  \
    X(11, CreateReservedResource1) \
    X(12, CreateReservedResource2)

enum dxp_creator {
#define X(number, method) DXP_##method = (number),
    DXP_CREATORS(X)
#undef X
    DXP_CREATOR_COUNT,
};

/* A DXP_FAILURE of a heap or a resource. Earlier recordings have only the head. */
struct dxp_failed_creation {
    struct dxp_head head;
    uint64_t end;   /* ticks */
    uint64_t bytes; /* 0 if they are not known */
    int32_t result;
    uint16_t creator;
    uint16_t heap_kind; /* DXP_HEAP_KINDS if it has none */
};

/* What all of a process's Vulkan devices on one adapter have allocated. "Local" is in heaps that are device-local. */
struct dxp_vulkan_memory {
    struct dxp_head head;
    uint64_t local, system;
    uint64_t fallen_back;   /* the part of `system` that was asked for as local first */
    uint64_t usage, budget; /* of the largest local heap, by VK_EXT_memory_budget; 0 without it */
    uint64_t failures;      /* allocations, since the program's start */
};

/* vkAllocateMemory failed. With a result of 0 it succeeded, in system memory, right after it had failed in local. */
struct dxp_vulkan_failure {
    struct dxp_head head;
    uint64_t end; /* ticks */
    uint64_t bytes;
    int32_t result;
    uint32_t is_local;
};
