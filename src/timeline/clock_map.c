#include "timeline/clock_map.h"

/* Two crystals differ by less than this. A neighbour's error grows at this rate with its distance. */
#define DRIFT_LIMIT 50e-6

static int compare_points(const void *a, const void *b)
{
    return compare_u64(((const struct clock_point *)a)->ticks, ((const struct clock_point *)b)->ticks);
}

static double error_from(const struct clock_point *point, int64_t time)
{
    return (double)point->error + DRIFT_LIMIT * (double)llabs(time - point->time);
}

static bool is_outdone(const struct clock_point *point, const struct clock_point *by)
{
    return error_from(by, point->time) < (double)point->error;
}

bool clock_map_fit(struct clock_map *map, int64_t spacing)
{
    struct clock_point *points = map->points.items;
    size_t kept = 0;

    if (!map->points.count)
        return false;
    array_sort(&map->points, compare_points);
    struct clock_point first = points[0], last = *array_last(&map->points);
    if (!map->ns_per_tick && last.ticks > first.ticks && last.time > first.time)
        map->ns_per_tick = (double)(last.time - first.time) / (double)(last.ticks - first.ticks);

    ARRAY_EACH (at, &map->points) {
        struct clock_point point = *at;
        while (kept && (is_outdone(&points[kept - 1], &point) ||
                        (point.time - points[kept - 1].time < spacing && point.error < points[kept - 1].error)))
            kept--;
        if (!kept || (point.time - points[kept - 1].time >= spacing && point.ticks > points[kept - 1].ticks &&
                      !is_outdone(&point, &points[kept - 1])))
            points[kept++] = point;
    }
    map->points.count = kept;
    ARRAY_EACH (point, &map->points)
        map->error = time_max(map->error, point->error);
    return map->ns_per_tick > 0;
}

int64_t clock_map_time(const struct clock_map *map, uint64_t ticks)
{
    const struct clock_point *points = map->points.items;
    size_t low = 0;

    /* Without a branch to mispredict: a long recording asks for millions of times. */
    for (size_t count = map->points.count; count > 1; count -= count / 2)
        low += points[low + count / 2].ticks <= ticks ? count / 2 : 0;

    size_t high = low + 1;
    double rate = map->ns_per_tick;
    if (high < map->points.count && points[low].ticks <= ticks)
        rate = (double)(points[high].time - points[low].time) / (double)(points[high].ticks - points[low].ticks);
    return time_clamp(points[low].time + time_from_double(rate * (double)(int64_t)(ticks - points[low].ticks)));
}

int64_t clock_map_error(const struct clock_map *map, int64_t time)
{
    const struct clock_point *first = map->points.items, *last = array_last(&map->points);

    if (time >= first->time && time <= last->time)
        return map->error;
    return time_max(map->error, time_from_double(error_from(time < first->time ? first : last, time)));
}
