#include "layout/resource.h"

#include <string.h>

_Static_assert(sizeof(struct resource_desc) == 2 * 8 + 12 * 4, "a description has no padding");

int resource_desc_compare(const struct resource_desc *a, const struct resource_desc *b)
{
    return memcmp(a, b, sizeof(*a));
}
