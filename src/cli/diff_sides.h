/* Reads the two operands of `diff`: each a trace, or a folder of runs. */
#pragma once

#include "os/thread.h"
#include "cli/trace_options.h"
#include "compare/comparison.h"

/* Each of these holds for both sides, and has a twin for A and one for B. */
enum {
    SIDE_OPTION_COUNT = 6
};
extern const struct option warm_up_option, side_options[SIDE_OPTION_COUNT][SIDES];

#define TWIN_OPTIONS(i) &side_options[i][0], &side_options[i][1]
#define SIDE_OPTIONS                                                                                                   \
    &process_option, TWIN_OPTIONS(0), &pid_option, TWIN_OPTIONS(1), &swap_chain_option, TWIN_OPTIONS(2), &from_option, \
        TWIN_OPTIONS(3), &to_option, TWIN_OPTIONS(4), &warm_up_option, TWIN_OPTIONS(5), &manifest_option,              \
        &provider_option

struct side_loader {
    struct arguments arguments; /* as `report` would be given them, for the run that is loaded */
    struct loaded_traces traces;
    const struct process_summary *summary;
    char *loaded;    /* the first file of that run */
    char *folder;    /* the operand without a final separator */
    bool keeps_last; /* for side_recall() */
    struct {
        struct thread thread;
        struct words paths;
        struct error failure;
    } ahead;
};

/* If the operand is one trace, starts to read it on another thread, for side_load(). */
void side_read_ahead(struct side_loader *loader, const struct arguments *arguments, size_t index);

/* Measures each run of the operand into the side. `loader` starts zeroed, must stay where it is, and is for
 * side_loader_free() whatever the result. `output` is a file that is going to be written, or NULL. */
bool side_load(struct side_loader *loader, const struct arguments *arguments, struct comparison *comparison,
               size_t index, const char *output, struct error *err);

/* Has `traces` and `summary` hold one of the side's runs. */
bool side_recall(struct side_loader *loader, const struct run *run, struct error *err);

void side_loader_free(struct side_loader *loader);
