#include "base/text.h"
#include "import/etl/reader.h"
#include "import/modules.h"

#include <ctype.h>

#define KERNEL_PID 0
#define FILE_NAME_LIMIT 255
#define SPACE_LIMIT 4096 /* images of one process at one time. Real ones have some hundreds */

enum image_opcode {
    OPCODE_UNLOAD = 2,
    OPCODE_RUNDOWN_START,
    OPCODE_RUNDOWN_END,
    OPCODE_LOAD = 10,
};

/* Steps over "\Device\HarddiskVolume2", "\??\C:" or "C:". A game may well have a folder Windows further down. */
static const char *skip_volume(const char *path)
{
    const char *colon = strchr(path, ':');

    if (!text_starts_with_nocase(path, "\\Device\\"))
        return colon ? colon + 1 : path;
    path += strlen("\\Device\\");
    return path + strcspn(path, "\\");
}

/* The driver store also has the kernel's drivers for every other device, so those go by their names. */
static enum dxp_module_origin origin_of(const char *path, bool in_kernel)
{
    if (in_kernel)
        return DXP_MODULE_WINDOWS;
    path = skip_volume(path);
    if (!text_starts_with_nocase(path, "\\Windows\\") && !text_starts_with_nocase(path, "\\SystemRoot\\"))
        return DXP_MODULE_PROGRAM;
    return text_contains_nocase(path, "DriverStore\\") ? DXP_MODULE_DRIVER : DXP_MODULE_WINDOWS;
}

/* A 32-bit process may reach into the upper half of its addresses. */
static bool is_in_kernel(const struct etl_record *record, uint32_t pid, uint64_t base)
{
    if (record->pointer_size == sizeof(uint64_t))
        return base > INT64_MAX;
    return base > INT32_MAX && (pid == KERNEL_PID || pid == ETL_SYSTEM_PID);
}

static void survey_image(struct etl_reader *reader, struct etl_record *record)
{
    struct etl_images *images = &reader->images;
    uint64_t base = etl_pointer(record), size = etl_pointer(record);
    uint32_t pid = etl_u32(record);
    bool in_kernel = is_in_kernel(record, pid, base);

    if (record->version >= 2)
        etl_skip(record, 1, 7);
    if (!etl_is_whole(record) || base + size <= base || ++images->events_seen > ETL_IMAGE_EVENT_LIMIT)
        return;
    reader->text.count = 0;
    append_string(&reader->text, take_string(&record->payload, UNIT_WIDE), UNIT_WIDE);

    const char *path = buffer_text(&reader->text), *slash = strrchr(path, '\\'), *name = slash ? slash + 1 : path;
    struct etl_image_event event = {
        .ticks = record->ticks,
        .base = base,
        .end = base + size,
        .pid = in_kernel ? KERNEL_PID : pid,
        .name = *name ? intern_add(&images->names, name, strnlen(name, FILE_NAME_LIMIT)) : 0,
        .opcode = record->id,
        .origin = origin_of(path, in_kernel),
    };
    for (char *at = reader->text.items; at < name; at++)
        *at = (char)tolower((unsigned char)*at);
    event.folder = hash_bytes(path, name - path);
    if (text_equal_nocase(name, "dxparity.dll"))
        map_put(&images->recorders, pid, event.folder, true);
    array_add(&images->events, event);
}

/* The first image that ends after the address. */
static size_t search_space(const etl_address_space *space, uint64_t address)
{
    size_t low = 0, high = space->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->items[middle]->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whatever lay at its addresses is gone, even if that was not logged. */
static void place_image(struct etl_images *images, const struct etl_image_event *image, bool is_there)
{
    if (!map_get(&images->space_ids, image->pid, 0)) {
        array_add(&images->spaces, (etl_address_space){0});
        map_put(&images->space_ids, image->pid, 0, images->spaces.count);
    }

    etl_address_space *space = &images->spaces.items[map_get(&images->space_ids, image->pid, 0) - 1];
    size_t first = search_space(space, image->base), end = first;
    while (end < space->count && space->items[end]->base < image->end)
        end++;

    size_t added = is_there && space->count - (end - first) < SPACE_LIMIT;
    array_reserve(space, 1);
    memmove(space->items + first + added, space->items + end, (space->count - end) * array_item_size(space));
    space->count = space->count - (end - first) + added;
    if (added)
        space->items[first] = image;
}

static int compare_events(const void *a, const void *b)
{
    return compare_u64(((const struct etl_image_event *)a)->ticks, ((const struct etl_image_event *)b)->ticks);
}

/* Some traces list images only at their end. Undoing all events from the last gives what there was at the start. */
void etl_images_prepare(struct etl_images *images)
{
    array_sort(&images->events, compare_events);
    for (size_t i = images->events.count; i--;) {
        struct etl_image_event *event = &images->events.items[i];
        const char *name = intern_get(&images->names, event->name);

        if (map_get(&images->recorders, event->pid, event->folder) &&
            (text_equal_nocase(name, "d3d12.dll") || text_equal_nocase(name, "d3d9.dll")))
            event->origin = DXP_MODULE_DXPARITY;
        place_image(images, event, event->opcode != OPCODE_LOAD);
    }
}

void etl_images_advance(struct etl_images *images, uint64_t ticks)
{
    for (; images->next < images->events.count && images->events.items[images->next].ticks <= ticks; images->next++) {
        const struct etl_image_event *event = &images->events.items[images->next];
        place_image(images, event, event->opcode != OPCODE_UNLOAD);
    }
}

static const struct etl_image_event *find_image(const struct etl_images *images, uint32_t pid, uint64_t address)
{
    size_t id = map_get(&images->space_ids, pid, 0);

    if (!id)
        return NULL;
    const etl_address_space *space = &images->spaces.items[id - 1];
    size_t at = search_space(space, address);
    return at < space->count && space->items[at]->base <= address ? space->items[at] : NULL;
}

uint32_t etl_images_site(struct etl_images *images, struct timeline *timeline, uint32_t pid, uint64_t address,
                         bool interrupts)
{
    const struct etl_image_event *image = find_image(images, pid, address);

    image = image ? image : find_image(images, KERNEL_PID, address);
    uint32_t name = image ? image->name : 0;
    enum dxp_module_origin origin = name ? image->origin : DXP_MODULE_UNKNOWN;
    uint32_t site = map_get(&images->sites, name, origin << 1 | interrupts);

    if (!site) {
        const char *module = name ? intern_get(&images->names, name) : "[unknown]";
        site = timeline_add_site(timeline, (struct code_site){timeline_intern(timeline, module),
                                                              interrupts ? timeline_intern(timeline, "[interrupt]") : 0,
                                                              interrupts ? CODE_SYSTEM : module_kind(module, origin)});
        map_put(&images->sites, name, origin << 1 | interrupts, site);
    }
    return site;
}

void etl_images_free(struct etl_images *images)
{
    ARRAY_EACH (space, &images->spaces)
        array_free(space);
    array_free(&images->spaces);
    array_free(&images->events);
    intern_free(&images->names);
    map_free(&images->recorders);
    map_free(&images->space_ids);
    map_free(&images->sites);
}

/* In the file a load is in the group of processes, though Windows' API hands it out as an image's. */
const struct etl_handler etl_image_handlers[] = {
    {"image load", ETL_PROCESS, OPCODE_LOAD, 1, 3, NULL, survey_image},
    {"image load", ETL_IMAGE, OPCODE_LOAD, 1, 3, NULL, survey_image},
    {"image unload", ETL_IMAGE, OPCODE_UNLOAD, 1, 3, NULL, survey_image},
    {"image rundown", ETL_IMAGE, OPCODE_RUNDOWN_START, 1, 3, NULL, survey_image},
    {"image rundown", ETL_IMAGE, OPCODE_RUNDOWN_END, 1, 3, NULL, survey_image},
    {0},
};
