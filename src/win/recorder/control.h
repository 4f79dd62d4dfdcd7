/* When recordings start and stop, and what their clients are told. For the flusher. */
#pragma once

#include "record/options.h"

/* Keeps `path`. A recording that starts at launch has begun when it returns. */
void control_start(const char *path, const struct record_options *chosen);

/* All that the recorder's thread does each time that it wakes. */
void control_tick(void);

/* For any other thread, when the process may be about to die: waits until all so far is in a file, or gives up. */
void control_secure_recording(void);

/* The process is exiting, and its other threads are gone. */
void control_exit(void);
