/* A comparison as JSON, which docs/comparing.md describes. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"

/* Writes one object. Without `folders`, files are given by their names alone. */
void diff_json_write(struct json *json, const char *key, const struct comparison *comparison, bool folders);
