/* The runs of the self-test, and the checks of each. */
#pragma once

#include "jobs/self_test/checks.h"
#include "jobs/self_test/example.h"

struct planned_check {
    const char *name;
    void (*make)(const struct evidence *evidence);
};

/* Besides its `checks`, every run has the check "runs", and one that leaves a trace has "file". */
struct planned_run {
    const char *name;
    const struct example *example;
    enum example_mode mode;
    const struct planned_check *checks; /* up to one without a name. May be NULL */
};

/* Up to one without a name. An example's runs follow one another, and its plain one comes first. */
extern const struct planned_run self_test_plan[];
