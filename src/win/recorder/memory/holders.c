#include "win/recorder/memory/holders.h"

#include "base/name_numbers.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>

#define BUCKET_BITS 14

/* Members of one holder have the same key and the same pattern of their names. It has no padding. */
struct key {
    struct dxp_shape shape;
    uint64_t heap_kind;
};

struct holder {
    struct key key;
    uint64_t least_width, most_width;
    char *pattern, *name; /* one block; NULL for those without a name */
    uint64_t bytes, count;
    uint64_t written_bytes, written_count;
    uint32_t bucket;
    bool is_described, is_changed;
    struct holder *next, *next_changed;
};

/* A holder's number is its place. The first ones take in what finds no other. */
static struct holder holders[DXP_HOLDER_LIMIT];
static size_t used = DXP_HEAP_KINDS;
static struct holder *buckets[1 << BUCKET_BITS], *changed;
static size_t empty_count; /* of those in the buckets: without members, as the file knows */

static struct key key_of(bool is_named, const struct dxp_shape *shape, enum dxp_heap_kind heap_kind)
{
    struct key key = {.heap_kind = heap_kind};

    if (is_named)
        key.shape.dimension = shape->dimension != DXP_SHAPE_HEAP;
    else if (shape->dimension > DXP_SHAPE_BUFFER)
        key.shape = *shape;
    else
        key.shape =
            (struct dxp_shape){UINT64_C(1) << (63 - __builtin_clzll(shape->width | 1)), .dimension = shape->dimension};
    return key;
}

static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * HASH_MULTIPLIER;
    return hash;
}

static void mark_changed(struct holder *holder)
{
    if (holder->is_changed)
        return;
    holder->is_changed = true;
    holder->next_changed = changed;
    changed = holder;
}

static bool is_empty(const struct holder *holder)
{
    return !holder->count && !holder->is_changed && holder >= holders + DXP_HEAP_KINDS;
}

/* An empty holder keeps its number for as long as there are others, since its name tends to come back. */
static struct holder *take_place(void)
{
    static size_t turn;

    if (used < DXP_HOLDER_LIMIT)
        return &holders[used++];
    if (!empty_count)
        return NULL;
    while (!is_empty(&holders[turn]))
        turn = (turn + 1) % DXP_HOLDER_LIMIT;

    struct holder *holder = &holders[turn], **link = &buckets[holder->bucket];
    while (*link != holder)
        link = &(*link)->next;
    *link = holder->next;
    free(holder->pattern);
    empty_count--;
    return holder;
}

static struct holder *add_holder(struct key key, uint32_t bucket, const char *pattern, const char *name)
{
    size_t size = name ? strlen(name) + 1 : 0;
    char *texts = name ? malloc(2 * size) : NULL;
    struct holder *holder = texts || !name ? take_place() : NULL;

    if (!holder) {
        free(texts);
        holders[key.heap_kind].key = (struct key){{.dimension = DXP_SHAPE_OTHERS}, key.heap_kind};
        return &holders[key.heap_kind];
    }
    *holder = (struct holder){key, UINT64_MAX, .bucket = bucket, .next = buckets[bucket]};
    if (name) {
        holder->pattern = memcpy(texts, pattern, strlen(pattern) + 1);
        holder->name = memcpy(texts + size, name, size);
    }
    buckets[bucket] = holder;
    return holder;
}

/* Its description widens to cover the new member. */
static void describe(struct holder *holder, const char *name, uint64_t width)
{
    char common[DXP_HOLDER_NAME_LIMIT];

    if (holder->name && name) {
        name_generalise(holder->name, name, common);
        holder->is_described &= !strcmp(common, holder->name);
        memcpy(holder->name, common, strlen(common) + 1);
    } else if (!name) {
        holder->is_described &= width >= holder->least_width && width <= holder->most_width;
        holder->least_width = min_u64(holder->least_width, width);
        holder->most_width = max_u64(holder->most_width, width);
    }
}

struct holder *holder_join(const char *name, const struct dxp_shape *shape, enum dxp_heap_kind heap_kind)
{
    struct key key = key_of(name, shape, heap_kind);
    char pattern[DXP_HOLDER_NAME_LIMIT] = "";

    if (name)
        name_pattern(name, pattern);
    uint32_t bucket = mix(mix(0, &key, sizeof(key)), pattern, strlen(pattern)) >> (64 - BUCKET_BITS);
    struct holder *holder = buckets[bucket];
    while (holder && (memcmp(&holder->key, &key, sizeof(key)) != 0 ||
                      strcmp(holder->pattern ? holder->pattern : "", pattern) != 0))
        holder = holder->next;
    if (holder)
        empty_count -= is_empty(holder);
    else
        holder = add_holder(key, bucket, pattern, name);
    describe(holder, name, shape->width);
    holder->count++;
    mark_changed(holder);
    return holder;
}

void holder_leave(struct holder *holder)
{
    holder->count--;
    mark_changed(holder);
}

void holder_move(struct holder *holder, uint64_t before, uint64_t after)
{
    holder->bytes += after - before;
    if (before != after)
        mark_changed(holder);
}

static void write_holder(struct holder *holder, uint64_t ticks)
{
    uint32_t number = holder - holders;
    struct dxp_holding holding = {{DXP_HOLDING, .arg = number, .ticks = ticks}, holder->bytes, holder->count};
    struct dxp_holder record = {
        {DXP_HOLDER, .arg = number, .ticks = ticks}, holder->key.shape, holder->most_width, holder->key.heap_kind};

    if (holder->count && !holder->is_described) {
        record.shape.width = holder->name ? 0 : holder->least_width;
        recorder_write(&record.head, sizeof(record), holder->name, holder->name ? strlen(holder->name) : 0);
        holder->is_described = true;
    }
    if (holder->bytes != holder->written_bytes || holder->count != holder->written_count)
        recorder_write(&holding.head, sizeof(holding), NULL, 0);
    holder->written_bytes = holder->bytes;
    holder->written_count = holder->count;
}

void holders_write(uint64_t ticks, bool is_new_file)
{
    for (struct holder *holder = holders; is_new_file && holder < holders + used; holder++) {
        holder->is_described = false;
        holder->written_bytes = holder->written_count = 0;
        if (holder->count)
            mark_changed(holder);
    }
    for (; changed; changed = changed->next_changed) {
        write_holder(changed, ticks);
        changed->is_changed = false;
        empty_count += is_empty(changed);
    }
}
