/* Records the kernel's side while a program runs: docs/dev/kernel-tracing.md. */
#pragma once

#include "base/string_list.h"
#include "os/output.h"
#include "os/scratch.h"

/* The command of this program that sudo or pkexec starts. */
#define KERNEL_HELPER_COMMAND "trace-kernel"

struct kernel_request {
    const char *record;           /* the trace is saved beside this */
    bool program_only;            /* Linux: leave out every other process */
    const char *const *providers; /* Windows: the program's, as GUIDs or TraceLogging names. May be NULL */
};

struct kernel_trace {
    const struct kernel_tracer *tracer;
    char *path;

    struct output output; /* ftrace's */
    int lifeline, reports;

    struct scratch scratch; /* wpr's */
    bool needs_elevation;
};

/* A failed start leaves nothing to stop. */
struct kernel_tracer {
    const char *extension;
    bool (*start)(struct kernel_trace *trace, const struct kernel_request *request, struct error *err);
    bool (*stop)(struct kernel_trace *trace, struct error *err);
};

extern const struct kernel_tracer ftrace_tracer, wpr_tracer;

/* Returns once events are being recorded. Ctrl-C is put off from here to the end of kernel_trace_stop(). */
bool kernel_trace_start(struct kernel_trace *trace, const struct kernel_request *request, struct error *err);

/* Saves the trace and prints its name. False if no file was made. */
bool kernel_trace_stop(struct kernel_trace *trace, struct error *err);
