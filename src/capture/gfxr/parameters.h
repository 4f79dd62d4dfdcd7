/* How GFXReconstruct encodes a call's parameters. Whatever is malformed sets the cursor's `overrun`. */
#pragma once

#include "base/cursor.h"
#include "layout/interfaces.h"
#include "layout/resource.h"

#define GUID_SIZE 36
#define DESC_SIZE 48
#define DESC1_SIZE 60
#define CLEAR_VALUE_SIZE 40

/* What a pointer points at: one item, an array or a string. Empty if it is null or has no data. */
struct cursor parameter_pointer(struct cursor *in, size_t item_size);

/* The same for a pointer to one struct, which must not be null. It leaves `in` at the struct. */
void parameter_enter_struct(struct cursor *in);

/* The start of an array of arrays. Returns its rows, each of which parameter_row() then reads. */
uint64_t parameter_rows(struct cursor *in);
struct cursor parameter_row(struct cursor *in, size_t item_size);

/* A D3D12_RESOURCE_DESC of DESC_SIZE bytes, or a D3D12_RESOURCE_DESC1 of DESC1_SIZE. */
struct resource_desc parameter_desc(struct cursor *in, size_t size);

/* The HRESULT that ends the parameters. */
int32_t parameter_result(struct cursor *in);

/* The object that a successful call's last parameter received, or 0. */
uint64_t parameter_created(const struct cursor *in);

/* The interface that it was asked for by. False if the parameters are too short to hold one. */
bool parameter_created_iid(const struct cursor *in, struct guid *iid);

/* The parameters of UpdateTileMappings. Each cursor is an array, and empty if it was null. */
struct tile_update {
    uint64_t resource, heap;
    uint32_t region_count, range_count;
    struct cursor corners, boxes, flags, starts, counts;
};

#define TILE_CORNER_SIZE 16
#define TILE_BOX_SIZE 16

enum tile_range_flag {
    TILE_RANGE_NULL = 1,
    TILE_RANGE_SKIP = 2,
    TILE_RANGE_REUSE = 4,
};

struct tile_update parameter_tile_update(struct cursor *in);

/* Whether a range with this flag points at tiles of the heap. */
static inline bool tile_range_maps(const struct tile_update *update, uint32_t flag)
{
    return update->heap && !(flag & (TILE_RANGE_NULL | TILE_RANGE_SKIP));
}
