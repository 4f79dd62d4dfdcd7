/* Compares two sides, each a trace or a folder of runs. */
#pragma once

#include "compare/comparison.h"
#include "jobs/load.h"
#include "os/thread.h"

struct side_options {
    const char *path;
    const struct string_list *runs; /* NULL; or the traces that are the runs, which `path` then only names */
    struct load_options load;
    int64_t warm_up; /* frames; negative to find out */
};

struct diff_options {
    struct side_options sides[SIDES];
    struct comparison_options comparison;
    bool is_for_page; /* keeps each side's last run loaded, and finds stalls */
};

struct side_loader {
    struct load_options options;
    struct loaded_traces traces;
    const struct process_summary *summary;
    char *loaded; /* the first file of that run */
    char *folder; /* the side's path without a final separator */
    struct {
        struct thread thread;
        struct string_list paths;
        struct error failure;
        struct intern hidden_texts;
    } ahead;
};

struct diff {
    struct comparison comparison;
    struct side_loader loaders[SIDES];
};

/* `diff` borrows from `options`, must stay where it is, and is for diff_free() whatever the result. */
bool diff_run(struct diff *diff, const struct diff_options *options, struct error *err);

/* Leaves that run in the side's loader. */
bool diff_load_run(struct diff *diff, size_t side, const struct run *run, struct error *err);

void diff_free(struct diff *diff);
