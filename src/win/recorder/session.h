/* The recording that is under way. For the flusher: the recorder's thread, or the one that starts or ends it. */
#pragma once

#include "base/error.h"
#include "record/packer.h"

#include <windows.h>

/* `wake` is set when the buffers are filling. False without memory. */
bool session_set_up(HANDLE wake);

/* Starts to record to `path`, or if that is taken to STEM-2.dxp and so on. */
bool session_begin(const char *path, struct error *err);

/* `sink` never fails. */
void session_begin_in_memory(struct packer_sink sink);

bool session_is_open(void);

/* Of the latest recording that went straight to a file. */
const char *session_path(void);

/* Moves what the threads have written to the file. If that fails it ends the recording, and logs why. */
void session_flush(void);

/* Flushes, and leaves no segment open. False if that could not be written. */
bool session_end_segment(void);

void session_end(void);
