/* Whose code a module is, on Linux and on Windows. */
#pragma once

#include "record/dxp.h"
#include "timeline/timeline.h"

/* `name` is the file's, without its folder. */
enum code_kind module_kind(const char *name, enum dxp_module_origin origin);
