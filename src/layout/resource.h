/* A D3D12 resource description, and the size and alignment that a resource has in a heap. */
#pragma once

#include "base/util.h"

#define ALIGNMENT_SMALL (4 * KIB)
#define ALIGNMENT_DEFAULT (64 * KIB)
#define ALIGNMENT_MSAA (4 * MIB)

/* More than any family of formats has. */
#define CASTABLE_FORMAT_LIMIT 32

enum resource_dimension {
    RESOURCE_BUFFER = 1,
    RESOURCE_1D,
    RESOURCE_2D,
    RESOURCE_3D,
};

enum resource_layout {
    RESOURCE_LAYOUT_UNKNOWN,
    RESOURCE_LAYOUT_ROW_MAJOR,
    RESOURCE_LAYOUT_64K_UNDEFINED,
    RESOURCE_LAYOUT_64K_STANDARD,
};

enum resource_flag {
    RESOURCE_RENDER_TARGET = 0x1,
    RESOURCE_DEPTH_STENCIL = 0x2,
    RESOURCE_UNORDERED_ACCESS = 0x4,
    RESOURCE_DENY_SHADER_RESOURCE = 0x8,
    RESOURCE_CROSS_ADAPTER = 0x10,
    RESOURCE_SIMULTANEOUS_ACCESS = 0x20,
    RESOURCE_ACCELERATION_STRUCTURE = 0x100,
    RESOURCE_TIGHT_ALIGNMENT = 0x400,
};

/* D3D12_RESOURCE_DESC1's numbers. It has no padding, so that it can be hashed and compared as bytes. */
struct resource_desc {
    uint64_t alignment;
    uint64_t width;
    uint32_t dimension;
    uint32_t height;
    uint32_t depth_or_array;
    uint32_t mips; /* 0 is the full chain */
    uint32_t format;
    uint32_t samples;
    uint32_t quality;
    uint32_t layout;
    uint32_t flags;
    uint32_t castable;           /* 1 if it was given a list of castable formats */
    uint32_t feedback_region[2]; /* width and height of a sampler feedback map's mip region */
};

/* D3D12_HEAP_PROPERTIES without its node masks, and the heap's flags. */
struct heap_properties {
    uint32_t type, page_property, memory_pool, flags;
};

/* What GetResourceAllocationInfo answers. */
struct footprint {
    uint64_t size;
    uint64_t alignment;
};

/* Enough for both. The size is not rounded. */
static inline struct footprint footprint_max(struct footprint a, struct footprint b)
{
    return (struct footprint){max_u64(a.size, b.size), max_u64(a.alignment, b.alignment)};
}

/* What an alignment of 0 stands for. */
static inline uint64_t resource_default_alignment(const struct resource_desc *desc)
{
    return desc->samples > 1 ? ALIGNMENT_MSAA : ALIGNMENT_DEFAULT;
}

/* Orders descriptions, for sorting and searching. */
int resource_desc_compare(const struct resource_desc *a, const struct resource_desc *b);
