/* What all runs share: the runner, the temporary folder and the environment. */
#pragma once

#include "jobs/self_test/example.h"
#include "launch/runner.h"

struct example_host {
    struct scratch scratch;
    struct runner runner;
    bool has_runner;
    struct string_list environment; /* as in struct process_request */
    bool has_own_prefix;            /* the user has no Wine prefix yet, so one is made in `scratch` */
    uint64_t limit_ns;
    uint64_t setup_ns; /* added to the limit of the first run, which may have to make a prefix */
    struct notes *warnings;
};

/* Appends the host's changes to those of one run. */
void example_host_add_environment(const struct example_host *host, struct string_list *environment);
