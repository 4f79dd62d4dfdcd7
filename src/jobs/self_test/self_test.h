/* `dxparity doctor --self-test`: runs the examples plain, padded and recorded, and holds what dxparity makes of each
 * run against what the program itself knows. */
#pragma once

#include "base/error.h"
#include "base/note.h"

struct self_test_options {
    const char *runner, *steam_id; /* as in struct runner_choice */
    uint64_t limit_ns;             /* for each run of an example */
};

enum self_check_status {
    SELF_CHECK_OK,
    SELF_CHECK_FAILED,
    SELF_CHECK_NOT_CHECKED,
};

/* Its id is RUN.NAME, such as "frames.recorded.counts". */
struct self_check {
    const char *run, *name;
    enum self_check_status status;
    struct notes finding; /* one note: what was measured, or why nothing was */
};

enum self_test_verdict {
    SELF_TEST_PASSED,
    SELF_TEST_FAILED,
    SELF_TEST_INCOMPLETE, /* nothing failed, but a check of Direct3D 12 could not be made */
};

struct machine_setting {
    const char *key;
    char *value;
};

struct self_test {
    enum self_test_verdict verdict;
    ARRAY(struct self_check) checks;       /* always the same ones, in the same order */
    ARRAY(struct machine_setting) machine; /* from a recording; empty if none was made */
    struct notes warnings;                 /* of the proxy, the recorder and the importers */
};

/* False for a runner that the user named and that is not there, for an incomplete installation, and without a
 * temporary folder. `test` is for self_test_free() whatever the result. */
bool self_test_run(const struct self_test_options *options, struct self_test *test, struct error *err);

void self_test_free(struct self_test *test);
