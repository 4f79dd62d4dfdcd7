/* A folder of Direct3D DLLs that a run is to use: a release or a build tree of vkd3d-proton or DXVK. */
#pragma once

#include "base/error.h"
#include "base/string_list.h"

/* Appends the paths of its 64-bit ones. Fails if there is none, or two of one name. */
bool runtime_dlls_find(const char *folder, struct string_list *paths, struct error *err);

/* The name that one of those has beside the proxy. */
const char *runtime_dll_staged_name(const char *path);
