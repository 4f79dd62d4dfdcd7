/* What the commands that compare have in common: their options, their forms of output and their gate. */
#pragma once

#include "cli/command.h"
#include "cli/trace_options.h"
#include "jobs/diff.h"

extern const struct option markdown_option, all_option, threshold_option, fail_option, gate_option, run_noise_option,
    phases_option, method_option, measure_option, warm_up_option;

enum diff_form {
    FORM_TEXT,
    FORM_PAGE,
    FORM_MARKDOWN,
    FORM_JSON,
};

/* `*limit` is NAN without --fail-above. */
bool arguments_comparison(const struct arguments *arguments, struct comparison_options *options, double *limit,
                          struct error *err);

/* All but the side's path. */
bool arguments_side(const struct arguments *arguments, struct side_options *options, struct error *err);

/* The form that standard output is to have. */
enum diff_form arguments_form(const struct arguments *arguments);

bool diff_write(FILE *out, struct diff *diff, enum diff_form form, const struct arguments *arguments,
                struct error *err);

/* The exit status, whose reason it tells. `limit` may be NAN. */
int diff_gate_status(const struct comparison *comparison, double limit);

/* By form, what an output of `diff` may replace. */
extern const struct output_kind diff_kinds[];

/* Opens the file that `option` names, in the form that its suffix tells. Without one, `*form` stays as it is. */
bool arguments_open_form(struct output *output, enum diff_form *form, const struct arguments *arguments,
                         const struct option *option, const struct output_kind *kinds, struct error *err);
