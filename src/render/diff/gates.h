/* What each gate found. Without --fail-above there is nothing to write. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"
#include "render/document.h"

/* Appends why the gate fails, passes or cannot tell, as a sentence without its full stop. */
void gate_describe(const struct comparison *comparison, const struct gate_finding *gate, double limit,
                   struct buffer *out);

void gates_write_text(struct document *document, const struct comparison *comparison);

/* The keys `gate` and `gates` of the open object. */
void gates_write_json(struct json *json, const struct comparison *comparison);
