/* The state of capture_scan(), shared by the files that read each kind of block. */
#pragma once

#include "capture/capture.h"
#include "capture/gfxr/annotation.h"
#include "capture/gfxr/parameters.h"
#include "capture/gfxr/reader.h"
#include "capture/scan/objects.h"
#include "capture/scan/tile_table.h"

#define INTERFACE_VERSION_LIMIT 32

struct scan;

/* Reads a call that succeeded. A malformed one sets `in->overrun`; anything else that is wrong sets `scan->err`. */
typedef void call_reader(struct scan *scan, struct cursor *in);

enum call_trait {
    CALL_HAS_RESULT = 0x1,
    CALL_MAY_FAIL = 0x2, /* failure is its usual way to say "no" */
    CALL_CREATES = 0x4 | CALL_HAS_RESULT,
    CALL_TAKES_MEMORY = 0x8, /* overlooking one would make the verdict wrong */
};

struct call {
    uint32_t id;
    const char *name;
    uint32_t traits;
    enum hazard hazard; /* that its mere use brings */
    call_reader *read;
    struct {
        enum feature feature;
        uint32_t level;
    } uses; /* whatever its parameters */
};

extern const struct call known_calls[];
extern const size_t known_call_count;

/* A device or a list that the game got, or asked for again, under a newer interface. */
struct interface_holder {
    enum feature feature;
    uint8_t queries[INTERFACE_VERSION_LIMIT]; /* how often QueryInterface gave each version */
    struct feature_use version, level;        /* what the replay needs, if the object is used from here on */
};

struct reserved_resource {
    struct tile_table tiles; /* coordinate -> the tile's placement */
    uint32_t holders;
};

struct scan {
    struct capture *capture;
    struct error *err;
    struct reader reader;
    struct call_filter filter;
    const struct call *calls[CALL_SLOTS];
    const struct call_range *call_ranges[CALL_SLOTS];
    bool families[FAMILY_COUNT];
    bool has_annotation;
    bool is_in_state; /* between the markers of a trimmed capture's state */

    struct block block; /* the current one */
    const struct call *call;
    uint64_t created; /* the object that it made, or 0 */
    uint32_t frame;

    struct objects objects;
    struct intern descs;        /* numbered as capture->descriptions, from 1 */
    struct map creations;       /* description and properties -> capture->creations, from 1 */
    struct map external_memory; /* address or handle -> size */
    struct tile_table tiles;    /* heap and tile -> its latest placement */
    ARRAY(struct reserved_resource) reserved;
    ARRAY(struct interface_holder) interfaces;
    struct map interfaces_by_object;                  /* -> `interfaces`, from 1 */
    struct map address_signatures;                    /* command signatures whose arguments hold GPU addresses */
    struct buffer annotations[ANNOTATION_KIND_COUNT]; /* the texts of ours, joined */

    uint64_t steps, step_limit;
};

/* Counts a hazard, and keeps the current call and frame if it is the first. */
void scan_hazard(struct scan *scan, enum hazard hazard, uint64_t detail);

uint32_t scan_description(struct scan *scan, const struct resource_desc *desc);

/* These two set the error. */
bool scan_require_size(struct scan *scan, uint64_t size, const char *what); /* up to HEAP_SIZE_LIMIT */
bool scan_take_steps(struct scan *scan, uint64_t count);

/* resources.c */
call_reader scan_size_query, scan_committed, scan_reserved, scan_placed;

/* heaps.c */
call_reader scan_heap, scan_external_heap, scan_name, scan_private_data;
struct heap_properties scan_heap_properties(struct scan *scan, struct cursor *in,
                                            uint64_t *alignment); /* may be NULL */
uint32_t scan_allocate(struct scan *scan, struct allocation allocation);
struct allocation *scan_heap_allocation(const struct scan *scan, uint32_t heap);
void scan_release_allocation(struct scan *scan, struct allocation *allocation);
uint32_t scan_find_heap(struct scan *scan, uint64_t object);
bool scan_place(struct scan *scan, uint32_t heap, struct placement placement, struct object *placed);
struct placement *scan_placement(const struct scan *scan, struct object placed);
void scan_release_placement(struct scan *scan, struct object placed);

/* lifetimes.c */
call_reader scan_query_interface, scan_release;

/* tiles.c */
call_reader scan_update_tiles, scan_copy_tiles;
struct reserved_resource *scan_add_reserved(struct scan *scan, uint64_t object);
void scan_unmap_all(struct scan *scan, struct reserved_resource *resource);

/* features.c */
void scan_use_by(struct scan *scan, enum feature feature, uint32_t level, const char *by);
void scan_use_replayers_copies(struct scan *scan, const char *by);
void scan_use(struct scan *scan, enum feature feature, uint32_t level); /* by the current call */
call_reader scan_pipeline, scan_state_object, scan_shading_rate, scan_shading_rate_image, scan_command_signature,
    scan_execute_indirect;

/* interfaces.c */
void scan_index_call_ranges(struct scan *scan);
void scan_use_method(struct scan *scan);
void scan_use_object(struct scan *scan); /* whose method has just succeeded */
void scan_received_interface(struct scan *scan, const struct cursor *parameters, bool is_new);
void scan_device_level(struct scan *scan, uint32_t level);
void scan_release_interface(struct scan *scan, uint32_t references);

/* setup.c */
call_reader scan_swap_chain, scan_resize, scan_fullscreen, scan_adapter, scan_device, scan_query_heap,
    scan_structure_copy;
bool scan_metadata(struct scan *scan);
