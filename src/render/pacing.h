/* What `report` says of how evenly frames come and reach the screen, and the sentence for a pattern. */
#pragma once

#include "analysis/analysis.h"
#include "base/json.h"
#include "render/document.h"

/* A table and its sentences; or nothing, as for samples. */
void pacing_write_text(struct document *document, const struct process_summary *summary);

/* Appends the sentences on dropped frames and steady patterns, if there are any. */
void pacing_describe_faults(const struct process_summary *summary, struct buffer *out);

/* Keys of the open object. */
void pacing_write_json(struct json *json, const struct process_summary *summary);

/* Appends a clause, such as "frames alternate between 5.5 and 12.5 ms". */
void pattern_describe(enum pattern_kind kind, const struct pattern *pattern, struct buffer *out);
void patterns_write_json(struct json *json, const struct pattern patterns[PATTERN_KINDS]);
