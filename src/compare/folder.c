#include "compare/folder.h"

/* The sides name things alike if this share of either's time is in causes that both have. */
#define COMMON_SHARE 0.5

bool folder_names_alike(const struct folder *folder, is_member_of *is_member)
{
    double(*totals)[SIDES] = xcalloc(folder->causes->all.count + 1, sizeof(*totals));
    double all[SIDES] = {0}, common[SIDES] = {0};

    for (uint32_t id = 1; id <= folder->count; id++) {
        for (size_t side = 0; side < SIDES; side++)
            totals[folder->comparer->folded.items[id]][side] += folder->totals[side][id];
    }
    for (uint32_t id = 1; id <= folder->causes->all.count; id++) {
        for (size_t side = 0; side < SIDES && is_member(causes_get(folder->causes, id)); side++) {
            all[side] += totals[id][side];
            common[side] += totals[id][!side] > 0 ? totals[id][side] : 0;
        }
    }
    free(totals);
    return all[0] + all[1] <= 0 || common[0] > COMMON_SHARE * all[0] || common[1] > COMMON_SHARE * all[1];
}
