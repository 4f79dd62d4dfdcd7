/* The counters that the program reports, in a comparison. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"
#include "render/document.h"

/* Appends a sentence on those that differ, or nothing. */
void comparison_describe_counters(const struct comparison *comparison, struct buffer *out);

void counter_changes_write_text(struct document *document, const struct comparison *comparison, size_t rows);
void counter_changes_write_json(struct json *json, const struct comparison *comparison);
