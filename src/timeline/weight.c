#include "timeline/weight.h"

#include "os/platform.h"
#include "base/text.h"

/* Under this, twice the number of spans still fits an id. */
#define MOST_WEIGHT (256 * GIB)

/* A weight overstates what `report` needs, and under a lower cap memory runs out soon enough. */
#define LEAST_CAP (2 * GIB)

/* A merge holds its sources beside its result. */
static uint64_t cap_per_weight = 2;

void weight_count_twice(void)
{
    cap_per_weight = 4;
}

uint64_t weight_limit(void)
{
    return min_u64(max_u64(platform_memory_limit(), LEAST_CAP) / cap_per_weight, MOST_WEIGHT);
}

bool weight_refuse(const char *subject, struct error *err)
{
    if (weight_limit() == MOST_WEIGHT)
        return error_set(err,
                         "%s has too many events, frames, stalls and names: they weigh over %s, which is the limit",
                         subject, text_bytes(MOST_WEIGHT).text);
    return error_set(
        err,
        "%s has too many events, frames, stalls and names: they weigh over %s, which is this command's limit "
        "for the %s of memory that it may use. Raise `ulimit -v`",
        subject, text_bytes(weight_limit()).text, text_bytes(platform_memory_limit()).text);
}
