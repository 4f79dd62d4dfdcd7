/* A private temporary folder. While one is open Ctrl-C is put off: it stops what process_run() started, and ends this
 * process in scratch_close(), once the folder is gone. So do long work of your own before opening one. */
#pragma once

#include "base/error.h"

struct scratch {
    char *path; /* absolute */
};

bool scratch_open(struct scratch *scratch, struct error *err);

/* The same inside `folder`, for files that are too large for a temporary disk. */
bool scratch_open_in(struct scratch *scratch, const char *folder, struct error *err);

/* Ends the hold on Ctrl-C, but leaves the folder and what it holds. */
void scratch_abandon(struct scratch *scratch);

/* Does nothing to a zeroed or closed one. */
void scratch_close(struct scratch *scratch);
