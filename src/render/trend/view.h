/* A trend, with what each form of output needs beside it. */
#pragma once

#include "compare/trend/trend.h"
#include "render/redact.h"

/* An option that chose the frames or the measure, and that a command of `diff` must repeat. */
struct repeated_option {
    const char *name, *value;
    bool is_path;
};

typedef ARRAY(struct repeated_option) repeated_options;

struct trend_view {
    const struct trend *trend;
    const repeated_options *options;
    enum path_form paths;
};

/* Appends the command that compares the builds on both sides of a finding. In the shareable form it is to be run in the
 * folder that holds all the builds. */
void finding_describe_command(const struct trend_view *view, const struct finding *finding, struct buffer *out);

/* Appends a build's path, as that command has it but without quotes. */
void trend_describe_path(const struct trend_view *view, const char *path, struct buffer *out);
