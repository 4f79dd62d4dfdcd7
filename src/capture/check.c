#include "capture/check.h"

#include "base/text.h"
#include "capture/overlaps.h"
#include "capture/support.h"
#include "layout/describe.h"

#include <string.h>

struct checker {
    struct check *check;
    const struct capture *capture;
    const struct captured_size *captured;
    size_t listed;
    uint64_t *captured_sizes, *needed_sizes, *one_byte; /* for each description */
    bool has_doubt_only;
};

static void raise_verdict(struct check *check, bool certain)
{
    check->placements = max_u64(check->placements, certain ? VERDICT_WILL_FAIL : VERDICT_MAY_FAIL);
}

static int compare_failures(const void *left, const void *right)
{
    const struct fault *a = left, *b = right;

    if (a->certain != b->certain)
        return b->certain - a->certain;
    return a->frame != b->frame
               ? compare_u64(a->frame, b->frame)
               : compare_u64(a->placement ? a->placement->block : 0, b->placement ? b->placement->block : 0);
}

static void keep_earliest_failures(const struct checker *checker)
{
    array_sort(&checker->check->failures, compare_failures);
    checker->check->failures.count = min_u64(checker->check->failures.count, checker->listed);
}

static void add_failure(const struct checker *checker, struct fault fault, uint64_t calls)
{
    struct check *check = checker->check;

    check->failing_calls += calls;
    raise_verdict(check, fault.certain);
    array_add(&check->failures, fault);
    if (check->failures.count / 2 > checker->listed)
        keep_earliest_failures(checker);
}

static struct fault fault_of(const struct checker *checker, const struct heap *heap, const struct placement *placement)
{
    const struct need *need = &checker->check->needs[placement->description];

    return (struct fault){.certain = need->answer == TARGET_MEASURED || need->answer == TARGET_REFUSED,
                          .heap = heap,
                          .placement = placement,
                          .description = placement->description,
                          .frame = placement->frame,
                          .need = need->footprint};
}

static bool find_failure(const struct checker *checker, struct fault *fault)
{
    uint64_t offset = fault->placement->offset, end = offset + fault->need.size;

    if (checker->check->needs[fault->description].answer == TARGET_REFUSED) {
        fault->kind = FAULT_REFUSED;
    } else if (fault->heap->size && end > fault->heap->size) {
        fault->kind = FAULT_PAST_END;
        fault->bytes_short = end - fault->heap->size;
    } else if (offset & (fault->need.alignment - 1)) {
        fault->kind = FAULT_MISALIGNED;
    } else if (fault->need.alignment > fault->heap->alignment) {
        fault->kind = FAULT_HEAP_MISALIGNED;
    } else {
        return false;
    }
    return true;
}

static void check_calls(const struct checker *checker, const struct heap *heap)
{
    uint64_t failed_block = 0;

    ARRAY_EACH (placement, &heap->placements) {
        struct fault fault = fault_of(checker, heap, placement);
        /* One call may map many tiles. */
        if (placement->block != failed_block && find_failure(checker, &fault)) {
            add_failure(checker, fault, 1);
            failed_block = placement->block;
        }
    }
}

static void list_collisions(const struct checker *checker, const struct overlaps *overlaps, uint32_t index)
{
    const struct heap *heap = overlaps->heap;
    struct fault fault = fault_of(checker, heap, &heap->placements.items[index]);
    size_t position = overlaps->reach[index].first;

    fault.kind = FAULT_OVERLAP;
    fault.may_be_alias = !checker->captured[fault.description].alignment;
    while (checker->check->collisions.count < checker->listed &&
           (fault.other = overlaps_next(overlaps, index, &position))) {
        fault.frame = max_u64(fault.placement->frame, fault.other->frame);
        fault.bytes_short = fault.placement->offset + fault.need.size - fault.other->offset;
        array_add(&checker->check->collisions, fault);
    }
}

static bool holds_aliases(const struct checker *checker, const struct heap *heap)
{
    struct overlaps overlaps;
    bool any = false;

    overlaps_count(&overlaps, heap, checker->one_byte, checker->captured_sizes);
    for (size_t i = 0; i < heap->placements.count; i++)
        any |= overlaps.reach[i].count > 0;
    overlaps_free(&overlaps);
    return any;
}

static void check_overlaps(struct checker *checker, const struct heap *heap)
{
    struct check *check = checker->check;
    uint64_t before = check->overlaps;
    struct overlaps overlaps;

    overlaps_count(&overlaps, heap, checker->captured_sizes, checker->needed_sizes);
    for (uint32_t i = 0; i < heap->placements.count; i++) {
        if (!overlaps.reach[i].count)
            continue;
        uint32_t description = heap->placements.items[i].description;
        bool is_new = checker->captured[description].alignment;
        check->overlaps += overlaps.reach[i].count;
        raise_verdict(check, is_new && check->needs[description].answer == TARGET_MEASURED);
        list_collisions(checker, &overlaps, i);
    }
    overlaps_free(&overlaps);
    if (check->overlaps > before && checker->has_doubt_only)
        checker->has_doubt_only = holds_aliases(checker, heap);
}

static void compare_sizes(struct checker *checker)
{
    for (size_t i = 0; i < checker->capture->descriptions.count; i++) {
        const struct need *need = &checker->check->needs[i];
        checker->one_byte[i] = 1;
        checker->captured_sizes[i] = checker->captured[i].size;
        checker->needed_sizes[i] = need->footprint.size;
        if (checker->captured[i].alignment && need->footprint.size &&
            checker->capture->descriptions.items[i].desc.dimension != RESOURCE_BUFFER) {
            checker->check->has_compared_sizes = true;
            checker->has_doubt_only &= need->footprint.size <= checker->captured[i].size;
        }
    }
}

static void check_descriptions(const struct checker *checker)
{
    const struct capture *capture = checker->capture;
    struct check *check = checker->check;

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        bool placed = capture->descriptions.items[i].placed;
        check->unmeasured += placed && check->target->has_profile && check->needs[i].answer == TARGET_BOUNDED;
        check->unknown += placed && check->needs[i].answer == TARGET_UNKNOWN;
    }
    ARRAY_EACH (creation, &capture->creations) {
        if (check->needs[creation->description].answer == TARGET_REFUSED)
            add_failure(
                checker,
                (struct fault){FAULT_REFUSED, true, .description = creation->description, .frame = creation->frame},
                creation->count);
    }
}

static void check_placements(struct check *check, const struct capture *capture, const struct captured_size *captured,
                             size_t listed)
{
    size_t count = capture->descriptions.count;
    uint64_t *sizes = xcalloc(3 * count, sizeof(*sizes));
    struct checker checker = {
        .check = check,
        .capture = capture,
        .captured = captured,
        .listed = listed,
        .captured_sizes = sizes,
        .needed_sizes = sizes + count,
        .one_byte = sizes + 2 * count,
        .has_doubt_only = true,
    };

    compare_sizes(&checker);
    for (size_t i = 0; i < capture->heaps.count; i++) {
        uint64_t before = check->failing_calls + check->overlaps;
        check_calls(&checker, &capture->heaps.items[i]);
        check_overlaps(&checker, &capture->heaps.items[i]);
        check->heap_is_faulty[i] = check->failing_calls + check->overlaps > before;
    }
    check_descriptions(&checker);
    keep_earliest_failures(&checker);
    check->overlaps_may_be_aliases = check->overlaps && !check->failing_calls && checker.has_doubt_only;
    free(sizes);
}

void check_run(struct check *check, const struct capture *capture, const struct captured_size *captured,
               const struct target *target, size_t listed)
{
    *check = (struct check){.target = target,
                            .needs = sizes_needed(capture, target),
                            .heap_is_faulty = xcalloc(capture->heaps.count, sizeof(bool))};
    check_placements(check, capture, captured, listed);
    check_support(check, capture);
    check->verdict = max_u64(check->placements, check_support_verdict(check));
}

bool check_is_repairable(const struct check *check, const struct capture *capture)
{
    return check->heap_is_faulty && memchr(check->heap_is_faulty, true, capture->heaps.count);
}

const char *verdict_name(enum verdict verdict)
{
    return verdict == VERDICT_OK ? "ok" : verdict == VERDICT_MAY_FAIL ? "may-fail" : "will-fail";
}

void check_free(struct check *check)
{
    array_free(&check->failures);
    array_free(&check->collisions);
    free(check->heap_is_faulty);
    free(check->needs);
}
