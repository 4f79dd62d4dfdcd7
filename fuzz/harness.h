/* What the fuzz targets share. Each target is fuzz_NAME.c, and seeds_NAME.py gives it its first inputs. */
#pragma once

#include "base/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory with these bytes, until the next call. */
const char *harness_file(const uint8_t *data, size_t size);

/* A stream that discards what it gets. */
FILE *harness_sink(void);

/* Imports the bytes as a trace, explains it, and exports it in one of the forms. */
void harness_trace(const uint8_t *data, size_t size);

/* The same for a finished timeline. Forms from 3 on are not exported. */
struct timeline;
void harness_explain(const struct timeline *timeline, size_t form);
