/* What output.c needs of each system. On failure errno says why. */
#pragma once

#include "base/alloc.h"
#include "os/clock.h"
#include "os/output.h"
#include "os/path.h"

#include <unistd.h>

/* Sets `stream`, to a file that vanishes with this process. */
bool output_create_file(struct output *output);

/* Makes the flushed file last, under `temporary_path`. */
bool output_keep_file(struct output *output);

/* Removes `temporary_path`, which is set, once the stream is closed. */
void output_drop_name(struct output *output);

/* The free bytes, or UINT64_MAX if the file system does not say. */
uint64_t output_free_space(const struct output *output);

/* For the above: sets `temporary_path` to a new name beside the final one. */
static inline void output_choose_name(struct output *output)
{
    int folder_length = (int)(path_name(output->final_path) - output->final_path);

    output->temporary_path =
        xformat("%.*s.dxparity-%d-%" PRIx64, folder_length, output->final_path, (int)getpid(), clock_now_ns());
}
