/* The one table of `ab` on a folder of captures. */
#pragma once

#include "jobs/ab/suite.h"

/* Markdown is passed on, so it names no folder. */
void suite_text_write(FILE *out, const struct suite *suite, bool is_markdown);
void suite_json_write(FILE *out, const struct suite *suite);
