/* A recording's file. It gets its name only once it would open, since the program may be killed at any moment. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <windows.h>

/* Starts zeroed, and may be used again once it is closed. */
struct recording_file {
    HANDLE handle;
    DWORD error; /* of the latest step */
    wchar_t *draft;
    char *path; /* the latest that was taken */
};

/* Creates a draft beside `path`. */
bool recording_file_create(struct recording_file *file, const char *path);

/* As in struct packer_sink. */
bool recording_file_write_at(void *file, uint64_t offset, const void *data, size_t size);

/* Moves the draft to `path`, or if that is taken to STEM-2.dxp and so on. */
bool recording_file_name(struct recording_file *file, const char *path);

/* Cuts the file to `size`. One that has no name is deleted. */
void recording_file_close(struct recording_file *file, uint64_t size);

/* Why the latest step failed. */
struct short_text recording_file_error(const struct recording_file *file);

/* Closes it, and sets `err` to say that `path` cannot be recorded to. Always false. */
bool recording_file_abandon(struct recording_file *file, const char *path, struct error *err);
