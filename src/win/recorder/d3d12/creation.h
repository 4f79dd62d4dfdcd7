/* Times the creation of pipelines, heaps and resources. */
#pragma once

#include "record/dxp.h"

void creation_install(void *device);

void failure_write(enum dxp_failure kind);
