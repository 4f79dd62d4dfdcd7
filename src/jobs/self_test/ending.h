/* How a run of an example ended, and whether that is a failure or only something that this machine lacks. */
#pragma once

#include "jobs/self_test/example.h"
#include "os/process.h"

/* What was seen from outside the program. */
struct example_exit {
    struct error start_error; /* set if not even the runner could be started */
    struct process_result process;
    uint64_t limit_ns;
    bool has_loaded_proxy;
};

/* Adds one note to `ending`. */
void ending_judge(const struct example_run *run, const struct example_exit *exit, struct notes *ending);
