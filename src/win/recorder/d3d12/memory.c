#include "win/recorder/d3d12/memory.h"

#include "win/recorder/memory/allocation.h"

#include <string.h>

#define BUFFER_ALIGNMENT (64 * KIB)
#define TIGHT_BUFFER_ALIGNMENT 256
#define FLAG_TIGHT_ALIGNMENT 0x400
#define SHAPE_FLAGS 0x7 /* render target, depth-stencil, UAV */
#define SIZE_CACHE_BITS 10

struct memory_object {
    struct object object;
    struct allocation *allocation; /* NULL if it takes no memory of its own, or of a heap that is followed */
};

/* All that a texture's size depends on. It has no padding. */
struct size_key {
    void *device;
    struct dxp_shape shape;
    uint64_t alignment;
    uint32_t flags;
    uint16_t layout, quality;
};

/* vkd3d makes a Vulkan image to answer, so a texture that is created again and again is asked about once. */
static struct known_size {
    struct size_key key;
    uint64_t bytes;
} known_sizes[1 << SIZE_CACHE_BITS];

static SRWLOCK sizes_lock = SRWLOCK_INIT;
static _Atomic(size_query *) query_size;

void memory_install(size_query *ask_size)
{
    if (!atomic_exchange(&query_size, ask_size))
        allocations_install();
}

static struct dxp_shape shape_of(const D3D12_RESOURCE_DESC *desc)
{
    return (struct dxp_shape){.width = desc->Width,
                              .height = desc->Height,
                              .format = desc->Format,
                              .depth_or_array = desc->DepthOrArraySize,
                              .mips = desc->MipLevels,
                              .flags = desc->Flags & SHAPE_FLAGS,
                              .samples = desc->SampleDesc.Count,
                              .dimension = desc->Dimension};
}

/* A compressed texture may be a UAV only by its castable formats, of which this query knows nothing. */
static uint64_t ask_runtime(void *device, D3D12_RESOURCE_DESC desc)
{
    uint64_t bytes = query_size(device, &desc);

    if ((!bytes || bytes == UINT64_MAX) && desc.Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) {
        desc.Flags &= ~D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
        bytes = query_size(device, &desc);
    }
    return bytes == UINT64_MAX ? 0 : bytes;
}

/* 0 if the runtime does not say. */
static uint64_t texture_bytes(void *device, const D3D12_RESOURCE_DESC *desc)
{
    struct size_key key = {device,      shape_of(desc), desc->Alignment,
                           desc->Flags, desc->Layout,   desc->SampleDesc.Quality};
    uint64_t words[sizeof(key) / sizeof(uint64_t)], hash = 0;

    memcpy(words, &key, sizeof(key));
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = (hash ^ hash >> 32 ^ words[i]) * HASH_MULTIPLIER;
    struct known_size *known = &known_sizes[hash >> (64 - SIZE_CACHE_BITS)];

    AcquireSRWLockShared(&sizes_lock);
    uint64_t bytes = memcmp(&known->key, &key, sizeof(key)) ? 0 : known->bytes;
    ReleaseSRWLockShared(&sizes_lock);
    if (bytes)
        return bytes;
    bytes = ask_runtime(device, *desc);
    AcquireSRWLockExclusive(&sizes_lock);
    *known = (struct known_size){key, bytes};
    ReleaseSRWLockExclusive(&sizes_lock);
    return bytes;
}

static bool is_heap(const struct creation *creation)
{
    return creation->creator < DXP_CreateCommittedResource;
}

static bool is_placed(const struct creation *creation)
{
    return creation->creator >= DXP_CreatePlacedResource && creation->creator < DXP_CreateReservedResource;
}

static bool is_reserved(const struct creation *creation)
{
    return creation->creator >= DXP_CreateReservedResource;
}

/* DXP_HEAP_KINDS for none. */
static enum dxp_heap_kind heap_kind_of(const D3D12_HEAP_PROPERTIES *properties)
{
    return properties && properties->Type && properties->Type <= (UINT)DXP_HEAP_KINDS ? properties->Type - 1
                                                                                      : DXP_HEAP_KINDS;
}

/* All versions of a method start with the same parameters, and D3D12_RESOURCE_DESC1 with the older description.
 * A call that failed may have been given anything, so the runtime is not always asked about it again. */
static struct allocation_desc describe(const struct creation *creation, bool may_ask)
{
    void *const *arguments = creation->arguments;
    struct allocation_desc made = {.heap_kind = DXP_HEAP_KINDS};

    if (is_heap(creation)) {
        const D3D12_HEAP_DESC *desc = arguments[1];

        return desc ? (struct allocation_desc){{desc->SizeInBytes}, desc->SizeInBytes, heap_kind_of(&desc->Properties)}
                    : made;
    }
    const D3D12_RESOURCE_DESC *desc = arguments[is_reserved(creation) ? 1 : 3];
    if (is_placed(creation))
        made.offset = (uintptr_t)arguments[2];
    else if (!is_reserved(creation))
        made.heap_kind = heap_kind_of(arguments[1]);
    if (!desc)
        return made;
    made.shape = shape_of(desc);
    if (desc->Dimension == D3D12_RESOURCE_DIMENSION_BUFFER)
        made.bytes =
            max_u64(desc->Width, round_up(desc->Width, desc->Flags & FLAG_TIGHT_ALIGNMENT ? TIGHT_BUFFER_ALIGNMENT
                                                                                          : BUFFER_ALIGNMENT));
    else if (may_ask && !is_reserved(creation))
        made.bytes = texture_bytes(arguments[0], desc);
    return made;
}

static void memory_ended(struct object *object)
{
    struct allocation *allocation = ((struct memory_object *)object)->allocation;

    if (allocation)
        allocation_end(allocation);
}

static void memory_renamed(struct object *object, const char *name)
{
    struct allocation *allocation = ((struct memory_object *)object)->allocation;

    if (allocation)
        allocation_rename(allocation, name);
}

/* NULL for a heap that was opened and not created, whose memory is someone else's. */
static struct allocation *allocation_of_heap(void *heap)
{
    struct object *object = heap ? object_from_private_data(heap) : NULL;

    return object && object->ended == memory_ended ? ((struct memory_object *)object)->allocation : NULL;
}

struct object *memory_follow(const struct creation *creation, void *self)
{
    struct memory_object *memory = object_new(sizeof(*memory), OBJECT_MEMORY, self, memory_ended);

    if (!memory)
        return NULL;
    struct allocation_desc desc = describe(creation, true);
    desc.heap = is_placed(creation) ? allocation_of_heap(creation->arguments[1]) : NULL;
    if (desc.heap || desc.heap_kind < DXP_HEAP_KINDS)
        memory->allocation = allocation_begin(&desc);
    if (memory->allocation && !desc.bytes && desc.shape.dimension > DXP_SHAPE_BUFFER)
        recorder_note("The runtime gave no size for some textures, so their memory is not counted.");
    memory->object.renamed = memory_renamed;
    return object_attach(&memory->object) ? &memory->object : NULL;
}

void memory_write_failure(const struct creation *creation, HRESULT result)
{
    struct allocation_desc desc = describe(creation, result == E_OUTOFMEMORY);
    struct dxp_failed_creation record = {{DXP_FAILURE, .arg = DXP_FAILURE_RESOURCE, .ticks = creation->start},
                                         .end = creation->end,
                                         .bytes = desc.bytes,
                                         .result = result,
                                         .creator = creation->creator,
                                         .heap_kind = desc.heap_kind};

    recorder_write(&record.head, sizeof(record), NULL, 0);
    allocation_count_failure();
}
