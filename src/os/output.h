/* A file that appears whole or not at all. Until output_commit() it has no name, or a temporary one. */
#pragma once

#include "os/file.h"

struct output {
    FILE *stream; /* write to it freely: output_commit() reports any failure */
    const char *path;
    char *final_path;     /* `path` with links followed */
    char *temporary_path; /* NULL while the file has no name */
    char *pending;        /* the stream's buffer */
    struct output *next_open;
};

/* `output` must stay where it is until it is committed or discarded. */
bool output_open(struct output *output, const char *path, struct error *err);

/* Fails if `path` is the file `input_path`, under any name: inputs are never changed. */
bool output_require_distinct(const char *path, const char *input_path, struct error *err);

/* Fails if a file at `path` holds anything but an earlier output of this `kind`, such as "a page of dxparity's".
 * `is_own` is given its first few KiB, with a zero byte after them. */
bool output_require_own(const char *path, const char *kind, bool (*is_own)(const char *start, size_t size),
                        struct error *err);

/* Sets the error of that, and is false. */
bool output_refuse_foreign(const char *path, const char *kind, struct error *err);

/* Fails if the disk has no room for `size` bytes. */
bool output_require_space(const struct output *output, uint64_t size, struct error *err);

bool output_write(struct output *output, const void *data, size_t size, struct error *err);

/* Appends a range of `input`. */
bool output_copy(struct output *output, const struct input *input, uint64_t offset, uint64_t size, struct error *err);

/* Gives an open output another name in the same folder. */
void output_rename(struct output *output, const char *path);

/* Puts the file in place. Whatever the result, `output` is closed. */
bool output_commit(struct output *output, struct error *err);

/* Does nothing to a zeroed or closed output. */
void output_discard(struct output *output);

/* All of the above for bytes in memory. */
bool output_save(const char *path, const void *data, size_t size, struct error *err);
