/* What a bug report must name of the machine, whether or not two sides differ in it. */
#pragma once

#include "base/json.h"
#include "compare/run.h"
#include "render/document.h"

#define MACHINE_FACTS 7

/* NULL for what the trace does not tell. It borrows the texts. */
struct machine {
    const char *values[MACHINE_FACTS];
};

struct machine machine_of_process(const struct timeline *timeline, uint32_t process);
struct machine machine_of_run(const struct run *run);

/* A table with a column for each of one or two machines, which are then A and B. */
void machines_write_text(struct document *document, const struct machine *machines, size_t count);
void machine_write_json(struct json *json, struct machine machine);
