/* The flight recorder: a session that goes to a ring, and when that is saved. For the flusher. */
#pragma once

#include "base/error.h"
#include "record/options.h"

/* Keeps both pointers. It fails now, and not an hour later, if no file can be made beside `path`. */
bool flight_begin(const char *path, const struct record_options *options, struct error *err);

/* Flushes, lets go of what is too old, and saves the ring after a hitch or during a freeze. */
void flight_flush(void);

/* Saves the ring to the next free name, which it returns; NULL with `err` set and logged. The ring goes on. */
const char *flight_save(struct error *err);

/* Likewise when the session or the process is about to end, which the log then says. */
const char *flight_save_last(struct error *err);
