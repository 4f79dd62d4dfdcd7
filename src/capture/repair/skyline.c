#include "capture/repair/skyline.h"

#include "base/alloc.h"

void skyline_init(struct skyline *skyline, size_t size)
{
    *skyline = (struct skyline){size, xcalloc(2 * size, sizeof(uint64_t)), xcalloc(2 * size, sizeof(uint64_t))};
}

void skyline_raise(struct skyline *skyline, size_t start, size_t end, uint64_t value)
{
    uint64_t *covering = skyline->covering;

    for (size_t node = start + skyline->size; node && skyline->starting[node] < value; node /= 2)
        skyline->starting[node] = value;
    for (size_t low = start + skyline->size, high = end + skyline->size; low < high; low = (low + 1) / 2, high /= 2) {
        if (low % 2)
            covering[low] = max_u64(covering[low], value);
        if (high % 2)
            covering[high - 1] = max_u64(covering[high - 1], value);
    }
}

uint64_t skyline_height(const struct skyline *skyline, size_t start, size_t end)
{
    uint64_t height = 0;

    for (size_t node = start + skyline->size; node; node /= 2)
        height = max_u64(height, skyline->covering[node]);
    for (size_t low = start + skyline->size, high = end + skyline->size; low < high; low = (low + 1) / 2, high /= 2) {
        if (low % 2)
            height = max_u64(height, skyline->starting[low]);
        if (high % 2)
            height = max_u64(height, skyline->starting[high - 1]);
    }
    return height;
}

void skyline_free(struct skyline *skyline)
{
    free(skyline->covering);
    free(skyline->starting);
}
