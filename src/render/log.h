/* The warnings of a log that was given beside a recording. */
#pragma once

#include "analysis/analysis.h"
#include "base/json.h"
#include "render/document.h"

void log_write_text(struct document *document, const struct timeline *timeline, const log_counts *counts, size_t rows);

/* Writes nothing if there are none. */
void log_write_json(struct json *json, const struct timeline *timeline, const log_counts *counts, bool is_of_hitch);

/* Appends a sentence on the warnings that stand out in it, or nothing. */
void hitch_describe_log(const struct timeline *timeline, const struct hitch *hitch, struct buffer *out);
