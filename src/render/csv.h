/* Frames, passes and stalls as comma-separated values. */
#pragma once

#include "render/records.h"

/* `kinds` has a bit for each kind of record to write. With several, a first column tells them apart. */
void csv_write(FILE *stream, const struct analysis *analysis, unsigned kinds);

/* For output_require_own(). */
bool csv_is_own(const char *start, size_t size);
