/* appcache/appinfo.vdf: the client's copy of what Valve and the publishers say about each app. */
#pragma once

#include "system/vdf.h"

/* Fills a zeroed `section`, which is for vdf_free() whatever the result. It stays empty if the file lacks the app. */
bool appinfo_load(struct vdf *section, const char *path, uint32_t app_id, struct error *err);
