/* Plays the recorder's ledger. Its holders that differ only in their kind of heap become one. */
#include "import/dxp/reader.h"

#include "base/name_numbers.h"
#include "base/text.h"
#include "layout/describe.h"

#include <assert.h>

_Static_assert((int)HEAP_KINDS == DXP_HEAP_KINDS && (int)HEAP_GPU_UPLOAD == DXP_HEAP_GPU_UPLOAD, "the same numbers");

/* What one of the recorder's numbers stands for at present. */
struct slot {
    uint32_t holder; /* from 1 */
    uint64_t bytes, count;
};

/* What is kept beside each of the timeline's holders. */
struct tab {
    uint64_t bytes, count;
    uint64_t least_width, most_width;
    bool is_changed;
};

struct ledger {
    struct dxp_reader *reader;
    struct memory_use *use;
    struct slot *slots;
    ARRAY(struct tab) tabs;
    struct map holder_ids; /* by key, and whether it is named and a heap */
    ARRAY(uint32_t) changed;
    uint64_t sum;
    bool has_kind[HEAP_KINDS];
};

static uint32_t describe_unnamed(struct timeline *timeline, const struct dxp_shape *shape, uint64_t least,
                                 uint64_t most)
{
    const char *what = shape->dimension == DXP_SHAPE_HEAP ? "heap" : "buffer";
    struct resource_desc desc = {.width = shape->width,
                                 .dimension = shape->dimension,
                                 .height = shape->height,
                                 .depth_or_array = shape->depth_or_array,
                                 .mips = shape->mips,
                                 .format = shape->format,
                                 .samples = shape->samples,
                                 .flags = shape->flags};

    if (shape->dimension == DXP_SHAPE_OTHERS)
        return timeline_intern(timeline, "others, of too many names to keep");
    if (shape->dimension > DXP_SHAPE_BUFFER)
        return timeline_intern_format(timeline, "unnamed %s", resource_describe(&desc).text);
    if (least >= most)
        return timeline_intern_format(timeline, "unnamed %s of %s", what, text_bytes(least).text);
    return timeline_intern_format(timeline, "unnamed %s of %s to %s", what, text_bytes(least).text,
                                  text_bytes(most).text);
}

static uint32_t find_holder(struct ledger *ledger, struct holder wanted)
{
    uint64_t kind = 2 * wanted.is_named + wanted.is_heap;
    uint32_t id = map_get(&ledger->holder_ids, wanted.key, kind);

    if (!id) {
        array_add(&ledger->use->holders, wanted);
        array_add(&ledger->tabs, (struct tab){.least_width = UINT64_MAX});
        map_put(&ledger->holder_ids, wanted.key, kind, id = ledger->tabs.count);
    }
    assert(ledger->tabs.items && ledger->use->holders.items);
    return id;
}

static uint32_t find_named(struct ledger *ledger, const char *name, bool is_heap)
{
    struct timeline *timeline = ledger->reader->timeline;
    char text[DXP_HOLDER_NAME_LIMIT];

    name_pattern(name, text);
    uint32_t id = find_holder(ledger, (struct holder){0, timeline_intern(timeline, text), is_heap, .is_named = true});
    struct holder *holder = &ledger->use->holders.items[id - 1];
    name_generalise(name, holder->name ? timeline_text(timeline, holder->name) : name, text);
    holder->name = timeline_intern(timeline, text);
    return id;
}

static uint32_t find_unnamed(struct ledger *ledger, const struct dxp_holder *record)
{
    struct timeline *timeline = ledger->reader->timeline;
    const struct dxp_shape *shape = &record->shape;
    uint64_t size_class = UINT64_C(1) << (63 - __builtin_clzll(dxp_bytes(shape->width) | 1));
    uint32_t id = find_holder(ledger, (struct holder){0, describe_unnamed(timeline, shape, size_class, 2 * size_class),
                                                      shape->dimension == DXP_SHAPE_HEAP});
    struct tab *tab = &ledger->tabs.items[id - 1];

    tab->least_width = min_u64(tab->least_width, shape->width);
    tab->most_width = max_u64(tab->most_width, record->most_width);
    ledger->use->holders.items[id - 1].name = describe_unnamed(timeline, shape, tab->least_width, tab->most_width);
    return id;
}

static void add_to_tab(struct ledger *ledger, uint32_t id, uint64_t bytes, uint64_t count)
{
    assert(ledger->tabs.items);
    struct tab *tab = &ledger->tabs.items[id - 1];

    tab->bytes += bytes;
    tab->count += count;
    ledger->sum += bytes;
    if (!tab->is_changed && (bytes || count))
        array_add(&ledger->changed, id);
    tab->is_changed |= bytes || count;
}

static void set_slot(struct ledger *ledger, struct slot *slot, struct slot value)
{
    if (slot->holder)
        add_to_tab(ledger, slot->holder, -slot->bytes, -slot->count);
    *slot = value;
    add_to_tab(ledger, slot->holder, slot->bytes, slot->count);
}

static void play_description(struct ledger *ledger, struct slot *slot, const struct holder_description *description)
{
    const struct dxp_holder *record = &description->record;
    const char *name = intern_get(&ledger->reader->memory.names, description->name);
    uint32_t id =
        *name ? find_named(ledger, name, record->shape.dimension == DXP_SHAPE_HEAP) : find_unnamed(ledger, record);

    if (record->heap_kind < HEAP_KINDS)
        ledger->use->holders.items[id - 1].heap_kinds |= 1 << record->heap_kind;
    set_slot(ledger, slot, (struct slot){id, slot->bytes, slot->count});
}

static void play_holding(struct ledger *ledger, struct slot *slot, const struct ledger_step *step)
{
    uint32_t id = slot->holder;

    if (!id) {
        uint32_t name = timeline_intern(ledger->reader->timeline, "unknown, since a name was lost");
        id = find_holder(ledger, (struct holder){name, name});
    }
    set_slot(ledger, slot, (struct slot){id, step->bytes, step->count});
}

static void play_totals(struct ledger *ledger, const struct dxp_heap_totals *totals)
{
    struct dxp_reader *reader = ledger->reader;
    int64_t time = time_max(dxp_time(reader, totals->head.ticks), reader->timeline->start);
    uint64_t all = 0;

    for (enum heap_kind kind = 0; kind < HEAP_KINDS; kind++) {
        all += dxp_bytes(totals->bytes[kind]);
        if (ledger->has_kind[kind])
            dxp_add_memory_sample(reader, heap_kind_counter(kind), time, dxp_bytes(totals->bytes[kind]));
    }
    dxp_add_memory_sample(reader, COUNTER_HEAPS, time, all);

    /* A ring may have let go of a part of its oldest step. */
    ledger->use->has_lost_holders |= all != ledger->sum && totals->head.ticks >= reader->ring_start;
    ARRAY_EACH (id, &ledger->changed) {
        struct holder *holder = &ledger->use->holders.items[*id - 1];
        struct tab *tab = &ledger->tabs.items[*id - 1];

        if (holder->levels.count && array_last(&holder->levels)->time >= time)
            holder->levels.count--;
        array_add(&holder->levels, (struct holder_level){time, tab->bytes, tab->count});
        tab->is_changed = false;
    }
    ledger->changed.count = 0;
}

static int compare_steps(const void *left, const void *right)
{
    const struct ledger_step *a = left, *b = right;

    return a->ticks != b->ticks ? compare_u64(a->ticks, b->ticks) : compare_u64(a->type, b->type);
}

void dxp_finish_holders(struct dxp_reader *reader)
{
    struct memory_reader *memory = &reader->memory;
    struct ledger ledger = {reader, &timeline_process(reader->timeline, reader->process)->memory};

    if (!memory->totals.count)
        return;
    ledger.slots = xcalloc(DXP_HOLDER_LIMIT, sizeof(*ledger.slots));
    ARRAY_EACH (totals, &memory->totals) {
        for (enum heap_kind kind = 0; kind < HEAP_KINDS; kind++)
            ledger.has_kind[kind] |= totals->bytes[kind] > 0;
    }
    array_sort(&memory->steps, compare_steps);
    ARRAY_EACH (step, &memory->steps) {
        if (step->type == DXP_HOLDER)
            play_description(&ledger, &ledger.slots[step->number], &memory->descriptions.items[step->index]);
        else if (step->type == DXP_HOLDING)
            play_holding(&ledger, &ledger.slots[step->number], step);
        else
            play_totals(&ledger, &memory->totals.items[step->index]);
    }
    free(ledger.slots);
    array_free(&ledger.tabs);
    array_free(&ledger.changed);
    map_free(&ledger.holder_ids);
}
