/* The pipelines of each pass, and the shaders of each pipeline. */
#pragma once

#include "analysis/analysis.h"
#include "base/string_list.h"

/* A pipeline is named by its shaders, each a stage and a hash: "vs HASH, ps HASH". Empty for any other name, such as a
 * bundle's. */
struct string_list pipeline_shaders(const char *name);

struct pass_pipeline {
    uint32_t pass; /* in the summary's `passes`, from 0 */
    uint32_t name; /* 0 for pipelines that are not known */
    bool is_timed;
    uint64_t calls;
    int64_t total;
};

typedef ARRAY(struct pass_pipeline) pass_pipelines;

/* By pass, and within one the slowest first. For array_free(). */
pass_pipelines pass_pipelines_find(const struct analysis *analysis, const struct process_summary *summary);
