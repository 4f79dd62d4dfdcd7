/* DXGI formats. */
#pragma once

#include "base/util.h"

/* The name without its DXGI_FORMAT_ prefix, or NULL for a number that DXGI does not define. */
const char *format_name(uint32_t format);
