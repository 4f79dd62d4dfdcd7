/* What only one side tells apart would seem to vanish from the other. So it is compared as a whole. */
#include "compare/comparer.h"

/* The sides name things alike if this share of either's time is in causes that both have. */
#define COMMON_SHARE 0.5

struct family {
    uint32_t kinds; /* a bit for each */
    uint32_t whole;
    const struct note_kind *note;
};

static const struct family families[] = {
    {1 << CAUSE_PASS | 1 << CAUSE_WORK, FIXED_GPU, &caveats[CAVEAT_UNLIKE_PASSES]},
    {1 << CAUSE_CALL | 1 << CAUSE_RECORDING, FIXED_CPU, &caveats[CAVEAT_UNLIKE_CALLS]},
    {1 << CAUSE_MARKER, FIXED_OWN, &caveats[CAVEAT_UNLIKE_MARKERS]},
    {1 << CAUSE_WORKER, FIXED_THREADS, NULL},
};

static bool is_member(const struct causes *causes, const struct family *family, uint32_t id)
{
    return family->kinds >> causes_get(causes, id)->kind & 1;
}

static bool is_named_alike(const struct causes *causes, const struct family *family, double *const totals[SIDES])
{
    double all[SIDES] = {0}, common[SIDES] = {0};

    for (uint32_t id = 1; id <= causes->all.count; id++) {
        for (size_t side = 0; side < SIDES && is_member(causes, family, id); side++) {
            all[side] += totals[side][id];
            common[side] += totals[!side][id] > 0 ? totals[side][id] : 0;
        }
    }
    return all[0] + all[1] <= 0 || common[0] > COMMON_SHARE * all[0] || common[1] > COMMON_SHARE * all[1];
}

void fold_to_common_detail(struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    const struct causes *causes = &comparison->causes;
    double *totals[SIDES];

    comparer->folded = xcalloc(causes->all.count + 1, sizeof(uint32_t));
    for (uint32_t id = 1; id <= causes->all.count; id++)
        comparer->folded[id] = id;
    for (size_t side = 0; side < SIDES; side++) {
        totals[side] = xcalloc(causes->all.count + 1, sizeof(double));
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            ARRAY_EACH (share, &run->shares[comparison->measure])
                totals[side][share->cause] += share->total;
        }
    }
    for (const struct family *family = families; family < families + COUNT_OF(families); family++) {
        if (is_named_alike(causes, family, totals))
            continue;
        for (uint32_t id = 1; id <= causes->all.count; id++)
            comparer->folded[id] =
                is_member(causes, family, id) ? comparer->folded[family->whole] : comparer->folded[id];
        if (family->whole == FIXED_CPU)
            comparer->folded[FIXED_OWN] = comparer->folded[FIXED_BEFORE_LIST] = FIXED_CPU;
        if (family->note)
            notes_add(&comparison->notes, NOTE(family->note));
    }
    free(totals[0]);
    free(totals[1]);
}
