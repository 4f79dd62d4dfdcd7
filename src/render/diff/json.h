/* A comparison as JSON, which docs/json.md describes. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"
#include "render/redact.h"

/* Writes one object. */
void diff_json_write(struct json *json, const char *key, const struct comparison *comparison, enum path_form paths);

/* For output_require_own(). */
bool diff_json_is_own(const char *start, size_t size);
