/* Reading files. Paths are UTF-8 on every system. Nothing here ends the process, so a game may call it. */
#pragma once

#include "base/error.h"

/* fopen() for a UTF-8 path. The stream is not inherited by child processes. */
FILE *file_open(const char *path, const char *mode);

/* An input that is read at any offset. */
struct input {
    const char *path;
    FILE *stream;
    uint64_t size;
};

/* Refuses folders, pipes and devices. */
bool input_open(struct input *input, const char *path, struct error *err);

/* Reads exactly `size` bytes. */
bool input_read(const struct input *input, uint64_t offset, void *data, size_t size, struct error *err);

bool input_require_size(const struct input *input, uint64_t limit, struct error *err);
void input_close(struct input *input);

/* 0 if there is no such file. */
uint64_t file_size(const char *path);

/* The whole file with a zero byte after it, for free(). Refuses a file of more than `limit` bytes. */
char *file_read(const char *path, uint64_t limit, size_t *size, struct error *err);

/* "gzip", "xz", "zstd", "zip" or the like, if these first bytes of a file are an archive's. Otherwise NULL. */
const char *file_archive_kind(const void *start, size_t size);

/* Refuses a file whose first bytes are an archive's. */
bool file_require_unpacked(const char *path, const void *start, size_t size, struct error *err);
