/* A process's graphics memory, for `report`. */
#pragma once

#include "analysis/analysis.h"
#include "base/json.h"
#include "render/document.h"

/* Appends `"Chunk #"`, `heap "Pool"` or `unnamed buffer of 4 MiB`. */
void holder_describe(const char *name, bool is_named, bool is_heap, struct buffer *out);

bool memory_has_findings(const struct process_summary *summary);

/* Nothing, for a trace that shows no memory. `rows` is the most of each table. */
void memory_write_text(struct document *document, const struct analysis *analysis,
                       const struct process_summary *summary, size_t rows);

/* Appends the sentences on growth, the budget and failures, if there are any. */
void memory_describe_faults(const struct analysis *analysis, const struct process_summary *summary, struct buffer *out);

/* The key `memory`, or nothing. */
void memory_write_json(struct json *json, const struct analysis *analysis, const struct process_summary *summary);
