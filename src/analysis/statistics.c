#include "analysis/statistics.h"

#include "timeline/timeline.h"

#include <math.h>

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

struct distribution times_take_distribution(time_list *times)
{
    struct distribution distribution =
        times->count ? times_distribution(times) : (struct distribution){NAN, NAN, NAN, NAN};

    array_free(times);
    return distribution;
}

/* It takes those from a quantile on, which its library places by Hyndman and Fan's eighth rule. */
size_t times_tail_count(size_t count, double share)
{
    return (double)count < round(1 / share) ? 0 : (size_t)((double)count * share + (1 + share) / 3);
}

double times_tail_mean(const time_list *sorted, double share)
{
    size_t count = times_tail_count(sorted->count, share);
    double sum = 0;

    for (size_t i = sorted->count - count; i < sorted->count; i++)
        sum += (double)sorted->items[i];
    return count ? sum / (double)count : NAN;
}
