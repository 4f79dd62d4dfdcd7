/* How the sides differ in their pacing. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"

/* Appends the sentences that open the headline, each with a space after it; or nothing. */
void pacing_describe_changes(const struct comparison *comparison, struct buffer *out);

/* Appends each side's patterns, in sentences with a space before them. */
void pacing_describe_patterns(const struct comparison *comparison, struct buffer *out);

void pacing_write_changes(struct json *json, const struct comparison *comparison);
