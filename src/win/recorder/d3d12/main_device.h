/* The device that a recording describes. A game may probe every adapter, or compute on a second one. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

#define FACT_LIMIT 520

/* The main device is the latest of those that have come furthest. */
enum device_role {
    DEVICE_UNSEEN,
    DEVICE_EXISTS,
    DEVICE_SUBMITS,
    DEVICE_PRESENTS,
};

struct device_facts {
    _Atomic(enum device_role) role;
    IUnknown *adapter; /* may be NULL. From a factory of the recorder's own, so it keeps nothing of the game's alive */
    char runtime[FACT_LIMIT], gpu[FACT_LIMIT], driver[FACT_LIMIT];
    bool has_resizable_bar;
};

/* Costs nothing once the device has had this role. */
void main_device_offer(struct device_facts *facts, enum device_role role);

/* Samples its video memory. On the recorder's thread. */
void main_device_tick(void);
