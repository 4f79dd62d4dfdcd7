/* The causes across a finding. */
#pragma once

#include "render/trend/view.h"

#define CAUSES_LISTED 5

/* Fills `rows` with those that matter most, and returns their count. */
size_t finding_list_causes(const struct finding *finding, const struct row *rows[CAUSES_LISTED]);

/* Appends a cause's name, with where it lies. */
void finding_describe_cause(const struct finding *finding, const struct row *row, struct buffer *out);
