#include "jobs/probe/plan.h"

#include "base/text.h"
#include "layout/describe.h"

#include <string.h>

/* Steps that the driver cannot tell apart are taken once. */
static void add_step(struct probe_plan *plan, struct map *seen, uint64_t key, uint64_t subkey, struct planned_step step)
{
    uint64_t number = map_get(seen, key, subkey);

    if (!number) {
        array_add(&plan->steps, step);
        map_put(seen, key, subkey, number = plan->steps.count);
    }
    plan->steps.items[number - 1].calls++;
}

static struct probe_step heap_step(const struct heap *heap)
{
    return (struct probe_step){PROBE_CREATE_HEAP, 0, heap->size, heap->alignment, heap->properties};
}

/* Heaps of one shape are made once, one after another, so that the probe needs memory only for the largest. */
static void add_heaps(struct probe_plan *plan)
{
    const struct capture *capture = plan->capture;
    ARRAY(struct keyed) order = {0};
    struct intern shapes = {0};
    struct map seen = {0};

    for (size_t i = 0; i < capture->heaps.count; i++) {
        struct probe_step step = heap_step(&capture->heaps.items[i]);
        if (capture->heaps.items[i].origin == HEAP_CREATED)
            array_add(&order, (struct keyed){intern_add(&shapes, &step, sizeof(step)), i});
        else
            plan->untried += capture->heaps.items[i].placements.count;
    }
    sort_keyed(order.items, order.count);

    ARRAY_EACH (at, &order) {
        const struct heap *heap = &capture->heaps.items[at->index];
        add_step(plan, &seen, at->key << 32 | NEVER, 0,
                 (struct planned_step){heap_step(heap), heap, .frame = heap->frame});
        ARRAY_EACH (placement, &heap->placements) {
            struct probe_step step = {PROBE_PLACE, placement->description, placement->offset};
            if (!placement->is_tile)
                add_step(plan, &seen, at->key << 32 | step.desc, step.bytes,
                         (struct planned_step){step, heap, placement, placement->frame});
        }
    }
    map_free(&seen);
    intern_free(&shapes);
    array_free(&order);
}

void probe_plan_make(struct probe_plan *plan, const struct capture *capture)
{
    *plan = (struct probe_plan){.capture = capture};
    for (uint32_t i = 0; i < capture->descriptions.count; i++)
        array_add(&plan->steps, (struct planned_step){.step = {PROBE_ASK_SIZE, i}});
    add_heaps(plan);
    ARRAY_EACH (creation, &capture->creations) {
        struct probe_step step = {creation->reserved ? PROBE_RESERVE : PROBE_COMMIT, creation->description,
                                  .properties = creation->properties};
        array_add(&plan->steps, (struct planned_step){step, .frame = creation->frame, .calls = creation->count});
    }
}

static uint64_t current_heap(const struct probe_plan *plan, size_t first)
{
    for (size_t i = first; i--;) {
        if (plan->steps.items[i].step.action == PROBE_CREATE_HEAP)
            return plan->steps.items[i].result.result < 0 ? UINT64_MAX : i;
    }
    return UINT64_MAX;
}

void probe_plan_encode(const struct probe_plan *plan, uint32_t adapter, size_t first, struct buffer *out)
{
    const struct capture *capture = plan->capture;
    struct probe_job job = {adapter, capture->descriptions.count, plan->steps.count, first, current_heap(plan, first)};

    buffer_add(out, &job, sizeof(job));
    ARRAY_EACH (description, &capture->descriptions) {
        struct probe_desc desc = {.desc = description->desc};
        if (description->castable_formats) {
            const struct interned *formats = &capture->strings.strings.items[description->castable_formats - 1];
            memcpy(desc.castable_formats, formats->data, formats->size);
            desc.castable_count = formats->size / sizeof(desc.castable_formats[0]);
        }
        buffer_add(out, &desc, sizeof(desc));
    }
    ARRAY_EACH (planned, &plan->steps)
        buffer_add(out, &planned->step, sizeof(planned->step));
}

static struct short_text result_name(int32_t result)
{
    static const struct {
        uint32_t result;
        const char *name;
    } names[] = {
        {(uint32_t)PROBE_CRASHED, "the driver crashed"},
        {0x80004001, "E_NOTIMPL"},
        {0x80004005, "E_FAIL"},
        {0x8007000e, "E_OUTOFMEMORY"},
        {0x80070057, "E_INVALIDARG"},
        {0x887a0005, "DXGI_ERROR_DEVICE_REMOVED"},
    };
    struct short_text text;

    snprintf(text.text, sizeof(text.text), "0x%08" PRIx32, (uint32_t)result);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].result == (uint32_t)result)
            snprintf(text.text, sizeof(text.text), "%s", names[i].name);
    }
    return text;
}

static bool is_answer(struct footprint footprint)
{
    return footprint.size && footprint.size <= HEAP_SIZE_LIMIT && is_power_of_two(footprint.alignment) &&
           footprint.alignment <= GIB;
}

static char *describe_failure(const struct probe_plan *plan, const struct planned_step *planned)
{
    const struct capture *capture = plan->capture;
    const struct probe_step *step = &planned->step;
    struct short_text why = result_name(planned->result.result);

    if (step->action == PROBE_CREATE_HEAP)
        return xformat("CreateHeap failed (%s): %s of %s bytes", why.text,
                       capture_heap_label(capture, planned->heap).text, text_count(step->bytes).text);
    if (step->action != PROBE_PLACE)
        return xformat("Create%sResource failed (%s): %s", step->action == PROBE_COMMIT ? "Committed" : "Reserved",
                       why.text, resource_describe(&capture->descriptions.items[step->desc].desc).text);

    struct footprint need = plan->steps.items[step->desc].result.footprint;
    struct buffer text = {0};
    buffer_format(&text, "CreatePlacedResource failed (%s): %s at offset %s of %s, which has %s bytes", why.text,
                  capture_placement_label(capture, planned->placement).text, text_count(step->bytes).text,
                  capture_heap_label(capture, planned->heap).text, text_count(planned->heap->size).text);
    if (is_answer(need))
        buffer_format(&text, ". The driver asks for %s, aligned to %s", text_count(need.size).text,
                      text_bytes(need.alignment).text);
    return buffer_text(&text);
}

static void fill_profile(const struct probe_plan *plan, struct profile *profile)
{
    size_t count = plan->capture->descriptions.count;
    bool *was_created = xcalloc(count, sizeof(bool));

    ARRAY_EACH (planned, &plan->steps) {
        if (planned->step.action > PROBE_CREATE_HEAP && planned->result.result >= 0 && !planned->result.skipped)
            was_created[planned->step.desc] = true;
    }
    profile->rows = xcalloc(count, sizeof(*profile->rows));
    for (size_t i = 0; i < count; i++) {
        struct footprint answer = plan->steps.items[i].result.footprint;
        /* A runtime may create what it cannot measure. That is no refusal, and is left to the models. */
        if (is_answer(answer) || !was_created[i])
            profile->rows[profile->count++] =
                (struct profile_row){plan->capture->descriptions.items[i].desc,
                                     is_answer(answer) ? answer : (struct footprint){PROFILE_REFUSED, 0}};
    }
    profile_sort(profile);
    free(was_created);
}

void probe_plan_conclude(const struct probe_plan *plan, struct probe *probe)
{
    fill_profile(plan, &probe->profile);
    probe->profile.features = probe->device.features;
    probe->untried = plan->untried;
    ARRAY_EACH (planned, &plan->steps) {
        if (planned->result.skipped) {
            probe->untried += planned->calls;
            continue;
        }
        probe->tried[planned->step.action]++;
        if (planned->result.result < 0 && planned->step.action != PROBE_ASK_SIZE) {
            probe->failing_calls += planned->calls;
            array_add(&probe->failures,
                      (struct probe_failure){planned->frame, planned->calls, describe_failure(plan, planned)});
        }
    }
}
