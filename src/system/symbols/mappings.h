/* What a Linux process has mapped: its files, and its anonymous code. */
#pragma once

#include "base/intern.h"
#include "os/file.h"

#include <sys/stat.h>

struct mapping {
    int64_t start, end;
    uint64_t offset;
    uint64_t inode;   /* 0 for what is in no file */
    const char *path; /* as the process sees it */
    bool is_code;
    int64_t time; /* when it was made, or read from /proc */
    void *module; /* the user's. It starts as NULL */
};

/* A zeroed one is empty. */
struct mappings {
    ARRAY(struct mapping) ranges; /* by address */
    struct intern paths;
};

/* Replaces them all from /proc, unless the process has ended. */
void mappings_read(struct mappings *mappings, uint32_t pid, int64_t time);

/* Replaces whatever it overlaps. The path is copied. */
void mappings_add(struct mappings *mappings, struct mapping mapping);

/* These results last until the mappings change. NULL if there is none. */
struct mapping *mappings_find(const struct mappings *mappings, uint64_t address);

/* The nearest one, at or below this, of a file's first byte: where a Windows module would have its base. */
struct mapping *mappings_find_header(const struct mappings *mappings, struct mapping *mapping);

/* A path by which we reach the very file that is mapped, for free(). NULL if it is gone, or not a regular file. */
char *mapping_find_file(const struct mapping *mapping, uint32_t pid, struct stat *status);

void mappings_free(struct mappings *mappings);
