#include "analysis/statistics.h"

#include "timeline/timeline.h"

void times_sort(time_list *times)
{
    struct keyed *order = xrealloc(NULL, times->count, sizeof(*order));

    for (size_t i = 0; i < times->count; i++)
        order[i] = (struct keyed){time_key(times->items[i]), times->items[i]};
    sort_keyed(order, times->count);
    for (size_t i = 0; i < times->count; i++)
        times->items[i] = (int64_t)order[i].index;
    free(order);
}

double times_quantile(const time_list *sorted, double fraction)
{
    if (!sorted->count)
        return 0;

    double position = fraction * (double)(sorted->count - 1);
    size_t below = (size_t)position, above = min_u64(below + 1, sorted->count - 1);
    return (double)sorted->items[below] +
           (position - (double)below) * (double)(sorted->items[above] - sorted->items[below]);
}

struct distribution times_distribution(time_list *times)
{
    double sum = 0;

    times_sort(times);
    ARRAY_EACH (time, times)
        sum += (double)*time;
    return (struct distribution){times->count ? sum / (double)times->count : 0, times_quantile(times, 0.5),
                                 times_quantile(times, 0.99), times_quantile(times, 1)};
}

size_t times_count_until(const time_list *sorted, int64_t time)
{
    const struct {
        const struct {
            int64_t time;
        } * items;
        size_t count;
    } list = {(const void *)sorted->items, sorted->count};

    return array_search(&list, time, time + 1);
}
