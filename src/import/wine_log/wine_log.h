/* The log of Wine or Proton. It is no trace: it only adds its warnings to a recording of the same run. */
#pragma once

#include "timeline/timeline.h"

/* False too for a file that cannot be read. */
bool wine_log_recognises(const char *path);

struct wine_log_job {
    const char *path, *recording_path;
    bool is_shared;    /* only the graphics libraries' messages keep their text */
    bool is_other_run; /* set if that is why it failed, which leaves the recording as it was */
};

/* Gives each of the recording's processes a TRACK_LOG, if it has warnings. The recording must be on its own clock. */
bool wine_log_attach(struct timeline *recording, struct wine_log_job *job, struct error *err);
