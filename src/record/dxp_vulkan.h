/* The records of a .dxp file that the Vulkan layer writes. */
#pragma once

#include "record/dxp.h"
