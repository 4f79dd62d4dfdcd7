/* Which arguments make which build, and what each is called. */
#pragma once

#include "compare/trend/trend.h"
#include "jobs/load.h"

/* Fills the builds' arguments, paths and names, and notes an order that looks like a mistake. */
bool builds_list(struct trend *trend, const char *const *paths, size_t count, const struct load_options *load,
                 struct error *err);

/* Names a folder's build by its runs' label, once they are read. */
void builds_take_label(struct build *build, const struct side *side);

/* Notes a label that builds in different places have. */
void builds_check_labels(struct trend *trend);
