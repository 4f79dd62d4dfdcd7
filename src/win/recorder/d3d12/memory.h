/* What the creation of a heap or a resource asks for, and what became of it. */
#pragma once

#include "record/dxp_memory.h"
#include "win/recorder/d3d12/object.h"

/* GetResourceAllocationInfo's size, as the runtime itself gives it. */
typedef uint64_t size_query(void *device, const D3D12_RESOURCE_DESC *desc);

struct creation {
    enum dxp_creator creator;
    void *const *arguments; /* from the device on */
    uint64_t start, end;    /* ticks */
};

void memory_install(size_query *ask_size);

/* Follows a new heap or resource, which is given as its ID3D12Object. NULL if that failed. */
struct object *memory_follow(const struct creation *creation, void *self);

void memory_write_failure(const struct creation *creation, HRESULT result);
