/* An estimate in JSON. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"

/* The value under `key`, and its interval under `interval_key`. */
void estimate_write_json(struct json *json, const char *key, const char *interval_key, struct estimate estimate,
                         double unit);
