/* The counters that a program reports, in `report`. */
#pragma once

#include "analysis/analysis.h"
#include "base/json.h"
#include "base/text.h"
#include "render/document.h"

/* With four digits or more, however small or large it is. "-" if it is not known. */
struct short_text counter_value_text(double value);

void counters_write_text(struct document *document, const struct timeline *timeline,
                         const struct process_summary *summary, size_t rows);
void counters_write_json(struct json *json, const struct timeline *timeline, const struct process_summary *summary);

/* Appends "Counters: particles 9,000 (usually 120), enemies 40.", or nothing. */
void hitch_describe_counters(const struct timeline *timeline, const struct hitch *hitch, struct buffer *out);
void hitch_write_counters_json(struct json *json, const struct timeline *timeline, const struct hitch *hitch);
