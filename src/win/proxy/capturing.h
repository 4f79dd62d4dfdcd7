/* What the proxy does for `dxparity capture`, under the setting `sizes`: it notes what the capture will not hold. */
#pragma once

#include "layout/resource.h"
#include "win/hook/settings.h"

/* For proxy_configure(). */
void capturing_configure(const struct settings *settings);

/* From here on the log names each vendor library that is loaded. It needs the loader's lock. */
void capturing_watch_libraries(void);

bool capturing_is_on(void);

/* Whether this is the first placement of such a resource. */
bool capturing_is_new_placement(const struct resource_desc *desc);

/* Appends a row to the profile of sizes. Of several rows for one description, the largest counts. */
void capturing_note_size(struct resource_desc desc, struct footprint size);
