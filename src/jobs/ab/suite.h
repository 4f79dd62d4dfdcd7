/* A folder of captures, each an experiment in a sub-folder of the output. suite.ini says which are done. */
#pragma once

#include "jobs/ab/options.h"
#include "os/folder.h"

#define SUITE_MARKDOWN_NAME "summary.md"
#define SUITE_JSON_NAME "summary.json"

enum suite_failure {
    SUITE_NO_FAILURE,
    SUITE_UNREADABLE,
    SUITE_A_FAILED,
    SUITE_B_FAILED,
    SUITE_UNABLE,
};

struct suite_entry {
    char *name, *capture, *folder;
    uint64_t mark; /* of its name and its fingerprint */
    bool is_from_earlier;

    enum suite_failure failure;
    char *error; /* it may name folders */

    struct diff *diff; /* without its frames; NULL after a failure */
    char *sides[SIDES];
    size_t rounds;
    enum gate gate;
};

struct suite {
    char *folder;
    struct folder_lock lock;
    ARRAY(struct suite_entry) entries; /* by name */
    ARRAY(uint64_t) done;              /* by an earlier call that this one goes on from */
    size_t limited_at;                 /* the fewest rounds after which a limit ended an experiment; or 0 */
    double limit;                      /* of the gate, or NAN */
};

/* `options` are those of every capture, but for the folder, which is the suite's. `suite` is for suite_free() whatever
 * the result. */
bool suite_open(struct suite *suite, const char *captures, const struct ab_options *options, struct error *err);

/* Tells the user which capture is next. */
void suite_announce(const struct suite *suite, const struct suite_entry *entry);

/* Whether an earlier call has its answer. It must see the entry's own `options` before ab_run() changes them. */
bool suite_has_answer(const struct suite *suite, struct suite_entry *entry, const struct ab_options *options);

/* Reads the entry's result from its folder. */
bool suite_take_result(struct suite *suite, struct suite_entry *entry, const struct ab_options *options,
                       struct error *err);

void suite_take_failure(struct suite_entry *entry, enum suite_failure failure, const struct error *reason);

/* After each entry. With `has_ended` and no failure, the same command then starts anew. */
bool suite_save(const struct suite *suite, bool has_ended, struct error *err);

void suite_free(struct suite *suite);
