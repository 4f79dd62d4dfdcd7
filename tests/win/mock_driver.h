/* Between the stand-in runtime and its driver. */
#pragma once

#include "win/hook/d3d12_api.h"

enum bypassed {
    BYPASSED_DRAW,
    BYPASSED_DISPATCH,
    BYPASSED_TABLE,
    BYPASSED_COUNT,
};

/* The driver's object leads back to the runtime, which does the work and keeps the counts. */
struct driver_list {
    void (*record)(void *list, enum bypassed method, UINT first_argument);
};
