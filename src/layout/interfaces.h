/* The later versions of Direct3D 12's main interfaces. A game may call all of this. */
#pragma once

#include "layout/feature.h"

/* Laid out as Windows' GUID. */
struct guid {
    uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
};

struct interface_version {
    enum feature feature;
    uint32_t version; /* 5 for ID3D12Device5 */
    struct guid iid;
};

/* Each feature's versions rise. */
extern const struct interface_version interface_versions[];
extern const size_t interface_version_count;

/* `iid` points at a GUID. NULL for a first version, which every runtime has, and for any other interface. */
const struct interface_version *interface_find(const void *iid);
