/* The result of `doctor --self-test`. Both forms are made to be published, so neither names a user or a folder. */
#pragma once

#include "jobs/self_test/self_test.h"

void self_test_print_text(const struct self_test *test);
void self_test_print_json(const struct self_test *test);
