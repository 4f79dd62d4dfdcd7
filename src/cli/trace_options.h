/* The options that the commands on traces share, and the loading that follows from them. */
#pragma once

#include "analysis/analysis.h"
#include "os/output.h"
#include "cli/command.h"

extern const struct option manifest_option, provider_option, min_stall_option, pid_option, process_option,
    swap_chain_option, from_option, to_option, offset_option;

#define TRACE_OPTIONS                                                                                                \
    &pid_option, &process_option, &swap_chain_option, &from_option, &to_option, &min_stall_option, &manifest_option, \
        &provider_option, &offset_option

struct loaded_traces {
    struct timeline timeline;
    struct analysis analysis;
    bool is_read; /* even if loading failed: the traces are sound, but lack what was chosen of them */
};

/* Imports and analyses the operands. `traces` must stay where it is, and is for traces_free() whatever the result. */
bool traces_load(struct loaded_traces *traces, const struct arguments *arguments, struct error *err);

/* Opens the file that `option` names, which must be given and must be none of the inputs. */
bool traces_open_output(struct output *output, const struct arguments *arguments, const struct option *option,
                        struct error *err);

void traces_free(struct loaded_traces *traces);
