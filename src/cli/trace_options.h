/* The options that the commands on traces share, and the loading that follows from them. */
#pragma once

#include "cli/command.h"
#include "jobs/load.h"
#include "os/output.h"
#include "render/redact.h"

extern const struct option manifest_option, provider_option, min_stall_option, pid_option, process_option,
    swap_chain_option, from_option, to_option, offset_option, event_text_option;

#define TRACE_OPTIONS                                                                                                \
    &pid_option, &process_option, &swap_chain_option, &from_option, &to_option, &min_stall_option, &manifest_option, \
        &provider_option, &offset_option

/* `options` is for load_options_free() whatever the result. */
bool arguments_load_options(const struct arguments *arguments, struct load_options *options, struct error *err);

/* Has private text left out, since the result goes into an output that is made to be shared. Traces that are compared
 * need the same `hidden_texts`, which is for intern_free(). */
void arguments_load_shareably(const struct arguments *arguments, struct load_options *options,
                              struct intern *hidden_texts);

/* `traces` starts zeroed, must stay where it is, and is for traces_free() whatever the result. */
bool traces_load_operands(struct loaded_traces *traces, const struct arguments *arguments, enum path_form form,
                          struct error *err);

/* As output_require_own() takes it. */
struct output_kind {
    const char *name;
    bool (*is_own)(const char *start, size_t size);
};

/* Opens the file that `option` names, which must be given, and may replace only an earlier output of its kind. */
bool traces_open_output(struct output *output, const struct arguments *arguments, const struct option *option,
                        const struct output_kind *kind, struct error *err);
