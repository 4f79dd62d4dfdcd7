/* The trace's counts against the program's. */
#include "jobs/self_test/checks.h"

#include <string.h>

#define TALLIED SPAN_KINDS /* as a kind of span: the calls have none, and the tallies have the count's name */

static const struct counted {
    const char *name; /* after "count." */
    enum span_kind kind;
    bool is_of_named_fence; /* DXGI has fences of its own on the program's queue, but the program names all of its */
    bool is_in_etl;
} kinds[] = {
    {"draws", TALLIED},
    {"dispatches", TALLIED},
    {"barriers", TALLIED},
    {"descriptor calls", TALLIED},
    {"command lists", SPAN_PACKET},
    {"passes", SPAN_PASS},
    {"queue signals", SPAN_QUEUE_SIGNAL, .is_of_named_fence = true},
    {"queue waits", SPAN_QUEUE_WAIT, .is_of_named_fence = true},
    {"presents", SPAN_PRESENT, .is_in_etl = true},
    {"markers", SPAN_MARKER, .is_in_etl = true},
};

static bool is_counted(const struct evidence *evidence, const struct counted *counted, const struct span *span)
{
    const char *object = timeline_text(evidence->timeline, span->object);

    if (span->kind != counted->kind || span->process != evidence->process)
        return false;
    if (span->kind == SPAN_PASS)
        return !span->object; /* an inferred pass is none of the program's */
    if (span->kind == SPAN_MARKER)
        return !strcmp(object, evidence->provider);
    return !counted->is_of_named_fence || *object;
}

static uint64_t count_in_trace(const struct evidence *evidence, const struct counted *counted)
{
    const struct timeline *timeline = evidence->timeline;
    uint64_t count = 0;

    ARRAY_EACH (tally, &timeline_process(timeline, evidence->process)->tallies) {
        if (!strcmp(timeline_text(timeline, tally->name), counted->name))
            count += tally->calls;
    }
    ARRAY_EACH (span, &timeline->spans)
        count += is_counted(evidence, counted, span);
    return count;
}

void self_check_counts(const struct evidence *evidence)
{
    struct notes differences = {0};
    uint64_t compared = 0, total = 0;

    for (const struct counted *counted = kinds; counted < kinds + COUNT_OF(kinds); counted++) {
        char *key = xformat("count.%s", counted->name);
        uint64_t made = truth_number(evidence->truth, key), seen = count_in_trace(evidence, counted);

        free(key);
        if (!made || (evidence->is_etl && !counted->is_in_etl))
            continue;
        if (seen != made)
            notes_add(&differences,
                      SELF_NOTE(SELF_COUNT_DIFFERS, field_count(seen), field_text(counted->name), field_count(made)));
        compared++;
        total += made;
    }
    if (!compared)
        evidence_find(evidence, SELF_NO_TRUTH, field_text("counts"));
    else if (differences.count > 1)
        evidence_find(evidence, SELF_COUNTS_DIFFER, field_note(differences.items), field_count(differences.count - 1));
    else if (differences.count)
        notes_add_all(evidence->finding, &differences);
    else
        evidence_find(evidence, SELF_COUNTS_MATCH, field_count(compared), field_count(total));
    notes_free(&differences);
}
