/* A moving view of a large file. It maps the file where it can, which spares the copy that reading makes. */
#pragma once

#include "base/cursor.h"
#include "os/file.h"

/* A zeroed window shows nothing. */
struct window {
    const char *data;
    uint64_t start; /* in the file */
    size_t size;
    bool mapped;
};

/* Gives `size` bytes at `offset`, which must lie inside the file. They last until the window moves.
 * If a mapped file shrinks or its disk fails, the process says so and exits with status 2. */
bool window_bytes(struct window *window, const struct input *input, uint64_t offset, size_t size, struct cursor *bytes,
                  struct error *err);

void window_close(struct window *window);
