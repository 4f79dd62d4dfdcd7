/* Reads traces into one timeline, and analyses what is chosen of it. */
#pragma once

#include "analysis/analysis.h"

struct load_options {
    struct string_list manifests, providers;
    ARRAY(int64_t) offsets; /* none, or for each trace after the first: from the first's start, or TIME_UNKNOWN */
    const char *process;    /* its name, or NULL */
    bool has_pid;
    uint64_t pid, swap_chain;
    int64_t from, to; /* from the first record, or TIME_UNKNOWN */
    int64_t min_stall;

    /* For what is to be shared. Both act before analysis, so that no result can hold a copy of a private text. */
    struct intern *hidden_texts;                    /* NULL, or as `hidden` in struct etw_text */
    void (*clean_texts)(struct timeline *timeline); /* may be NULL */
};

struct loaded_traces {
    struct timeline timeline;
    struct analysis analysis;
    bool is_read; /* even if loading failed: the traces are sound, but lack what was chosen of them */
};

/* Reads and merges, without analysing. The timeline is for timeline_free() whatever the result. */
bool traces_read(struct timeline *timeline, const char *const *paths, size_t count, const struct load_options *options,
                 struct error *err);

/* `traces` must stay where it is, and is for traces_free() whatever the result. */
bool traces_load(struct loaded_traces *traces, const char *const *paths, size_t count,
                 const struct load_options *options, struct error *err);

void traces_free(struct loaded_traces *traces);
void load_options_free(struct load_options *options);
