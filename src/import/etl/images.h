/* Which module holds an address, as programs, DLLs and drivers come and go. */
#pragma once

#include "import/etl/record.h"
#include "timeline/timeline.h"

#define ETL_IMAGE_EVENT_LIMIT 2000000

struct etl_image_event {
    uint64_t ticks, base, end;
    uint64_t folder; /* a hash of its path */
    uint32_t pid, name;
    uint8_t opcode, origin;
};

typedef ARRAY(const struct etl_image_event *) etl_address_space; /* by address */

struct etl_images {
    ARRAY(struct etl_image_event) events;
    uint64_t events_seen; /* those over the limit are not kept */
    size_t next;          /* the first that is yet to happen */
    struct intern names;
    struct map recorders; /* pid and folder -> whether it has our recorder from there */
    struct map space_ids; /* pid -> its place in `spaces`, from 1 */
    ARRAY(etl_address_space) spaces;
    struct map sites; /* name, and origin with whether it interrupts -> site */
};

/* Comes after the survey, and before any address is looked up. */
void etl_images_prepare(struct etl_images *images);

/* Loads and unloads up to this moment, which may not go back. */
void etl_images_advance(struct etl_images *images, uint64_t ticks);

/* An interrupt is the system's in whichever module, since it does not work for the thread that it borrows. */
uint32_t etl_images_site(struct etl_images *images, struct timeline *timeline, uint32_t pid, uint64_t address,
                         bool interrupts);

void etl_images_free(struct etl_images *images);
