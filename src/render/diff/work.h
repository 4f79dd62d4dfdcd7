/* Whether the sides did the same work. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "compare/comparison.h"

/* Appends how the work differs, or nothing. It stands before any time. */
void work_describe_difference(const struct comparison *comparison, struct buffer *out);

/* Appends what was found alike, and what could not be compared. */
void work_describe_coverage(const struct comparison *comparison, struct buffer *out);

/* For a gate that is unclear: why the work keeps it so, or NULL if it does not. */
const char *work_gate_reason(const struct comparison *comparison);

/* The keys `same_work` and `work`. */
void work_write_json(struct json *json, const struct comparison *comparison);
