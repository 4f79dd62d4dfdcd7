/* Graphics memory in a comparison. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"
#include "render/document.h"

/* Nothing, where no run shows memory. The tables come only if something differs, or `rows` is SIZE_MAX. */
void memory_diff_write_text(struct document *document, const struct comparison *comparison, size_t rows);

/* The key `memory`, which is null where no run shows any. */
void memory_diff_write_json(struct json *json, const struct comparison *comparison);
