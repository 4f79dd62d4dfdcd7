/* The numbers of GFXReconstruct's file format. Everything is little-endian and unpadded. */
#pragma once

#include "base/util.h"

#define BLOCK_HEADER_SIZE 12  /* u64 size of the rest, u32 type */
#define METHOD_HEADER_SIZE 20 /* u32 call, u64 object, u64 thread; a function call has no object */
#define BLOCK_COMPRESSED UINT32_C(0x80000000)

enum block_type {
    BLOCK_FRAME_MARKER = 1,
    BLOCK_STATE_MARKER,
    BLOCK_METADATA,
    BLOCK_FUNCTION,
    BLOCK_ANNOTATION,
    BLOCK_METHOD,
};

enum marker_kind {
    MARKER_BEGIN = 1,
    MARKER_END,
};

/* The upper half of a call's number. */
enum family {
    FAMILY_VULKAN = 1,
    FAMILY_DXGI,
    FAMILY_D3D12,
    FAMILY_AGS,
    FAMILY_D3D11,
    FAMILY_D3D11_ON_12,
    FAMILY_OPENXR,
    FAMILY_COUNT,
};

/* The lower half of a metadata block's number. */
enum metadata_kind {
    METADATA_BEGIN_CONTENTS = 5,
    METADATA_HEAP_MEMORY = 16,
    METADATA_SUBRESOURCE_CONTENTS = 17,
    METADATA_EXE = 18,
    METADATA_OLD_ACCELERATION_STRUCTURE = 19,
    METADATA_RESOURCE_VALUES = 20,
    METADATA_ADAPTER = 21,
    METADATA_ACCELERATION_STRUCTURE = 38,
};

/* The calls whose parameters are read. src/capture/scan/calls.c lists every call that matters. */
enum call_id {
    CALL_PRESENT = 0x21021,
    CALL_SET_FULLSCREEN_STATE = 0x21023,
    CALL_RESIZE_BUFFERS = 0x21026,
    CALL_ENUM_ADAPTERS = 0x2102b,
    CALL_CREATE_SWAP_CHAIN = 0x2102e,
    CALL_ENUM_ADAPTERS_1 = 0x21035,
    CALL_PRESENT_1 = 0x2104e,
    CALL_CREATE_SWAP_CHAIN_FOR_HWND = 0x21056,
    CALL_CREATE_SWAP_CHAIN_FOR_CORE_WINDOW = 0x21057,
    CALL_CREATE_SWAP_CHAIN_FOR_COMPOSITION = 0x2105f,
    CALL_RESIZE_BUFFERS_1 = 0x21083,
    CALL_QUERY_INTERFACE = 0x21099,
    CALL_RELEASE = 0x2109b,
    CALL_CREATE_DEVICE = 0x31004,
    CALL_SET_PRIVATE_DATA = 0x31008,
    CALL_SET_NAME = 0x3100a,
    CALL_UPDATE_TILE_MAPPINGS = 0x3105b,
    CALL_COPY_TILE_MAPPINGS = 0x3105c,
    CALL_EXECUTE_COMMAND_LISTS = 0x3105d,
    CALL_ALLOCATION_INFO = 0x31078,
    CALL_CREATE_COMMITTED = 0x3107a,
    CALL_CREATE_HEAP = 0x3107b,
    CALL_CREATE_PLACED = 0x3107c,
    CALL_CREATE_RESERVED = 0x3107d,
    CALL_OPEN_SHARED_HANDLE = 0x3107f,
    CALL_CREATE_QUERY_HEAP = 0x31086,
    CALL_HEAP_FROM_ADDRESS = 0x31095,
    CALL_HEAP_FROM_FILE_MAPPING = 0x31096,
    CALL_CREATE_COMMITTED_1 = 0x3109d,
    CALL_CREATE_HEAP_1 = 0x3109e,
    CALL_CREATE_RESERVED_1 = 0x3109f,
    CALL_ALLOCATION_INFO_1 = 0x310a0,
    CALL_ADD_TO_STATE_OBJECT = 0x310bd,
    CALL_ALLOCATION_INFO_2 = 0x310bf,
    CALL_CREATE_COMMITTED_2 = 0x310c0,
    CALL_CREATE_PLACED_1 = 0x310c1,
    CALL_COPY_ACCELERATION_STRUCTURE = 0x310cf,
    CALL_CREATE_COMMITTED_3 = 0x3112a,
    CALL_CREATE_PLACED_2 = 0x3112b,
    CALL_CREATE_RESERVED_2 = 0x3112c,
    CALL_ALLOCATION_INFO_3 = 0x31145,
    CALL_HEAP_FROM_ADDRESS_1 = 0x31159,
};

/* DXGI's and D3D12's calls are numbered from 0x1000, and have a slot each in tables of this size. */
#define CALL_SLOTS 1024
#define CALL_FIRST_SLOTTED UINT32_C(0x21000)
#define CALL_SLOT_BITS UINT32_C(0x101ff)

static inline bool call_has_slot(uint32_t call)
{
    return (call & ~CALL_SLOT_BITS) == CALL_FIRST_SLOTTED;
}

static inline uint32_t call_slot(uint32_t call)
{
    return (call & 0x1ff) | (call >> 7 & 0x200);
}

/* Where the fields that a repair changes lie in a call's parameters. */
#define HEAP_SIZE_AT 12
#define HEAP_ALIGNMENT_AT 40
#define PLACEMENT_OFFSET_AT 8

#define TILE_SIZE (64 * KIB)
