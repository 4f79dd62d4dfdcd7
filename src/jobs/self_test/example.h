/* One run of one example, in a folder of its own. */
#pragma once

#include "jobs/self_test/self_test.h"
#include "jobs/self_test/truth.h"
#include "launch/pe.h"

#define EXAMPLE_FRAMES 20
#define EXAMPLE_PAD_TARGET "any"

struct example {
    const char *exe; /* among the installed files */
    uint16_t machine;
    enum pe_api api;
    bool draws;                   /* it takes --frames */
    const char *const *arguments; /* the same in every mode, so that the runs can be compared */
    const char *manifest;         /* of its ETW events, or NULL */
    const char *provider;         /* of its markers */
};

enum example_mode {
    EXAMPLE_PLAIN,
    EXAMPLE_PADDED,
    EXAMPLE_RECORDED,
    EXAMPLE_TRACED, /* plain, while Windows writes an ETL */
};

struct example_run {
    const char *name; /* "frames.recorded" */
    const struct example *example;
    enum example_mode mode;
    const struct truth *plain; /* of the same example without dxparity, unless this is that run */

    char *folder;
    char *trace; /* the recording or the ETL, which may not exist; NULL in other modes */
    struct truth truth;
};

/* Opaque, since os/process.h and timeline/timeline.h cannot be included together: each has a struct process. */
struct example_host;

/* That there is no Wine is no failure here, but a finding of each run. `warnings` takes those of the proxy's logs. */
struct example_host *example_host_open(const struct self_test_options *options, struct notes *warnings,
                                       struct error *err);

/* Removes all that the runs wrote. After Ctrl-C it then ends this process. */
void example_host_close(struct example_host *host);

/* Adds one note to `ending`: how the example ended, or why it was not started. False after Ctrl-C, or if it cannot be
 * staged. */
bool example_run(struct example_host *host, struct example_run *run, struct notes *ending, struct error *err);

void example_run_free(struct example_run *run);
