#include "launch/kernel/kernel.h"

#include "launch/notes.h"
#include "os/folder.h"
#include "os/interrupt.h"
#include "os/platform.h"

#include <string.h>

/* Windows sets this variable for every process. With it, the tests reach wpr's side on Linux too. */
static const struct kernel_tracer *choose_tracer(void)
{
    const char *system = variable_get("OS");
    return ON_WINDOWS || (system && !strcmp(system, "Windows_NT")) ? &wpr_tracer : &ftrace_tracer;
}

/* Numbered like recordings: nothing is overwritten. */
static char *choose_path(const char *record, const char *extension)
{
    char *first = xformat("%.*s%s", (int)path_stem_length(record), record, extension);
    char *path = path_unused(first, extension, record);
    free(first);
    return path;
}

static void release(struct kernel_trace *trace)
{
    free(trace->path);
    trace->path = NULL;
    interrupt_release();
}

bool kernel_trace_start(struct kernel_trace *trace, const struct kernel_request *request, struct error *err)
{
    char *record = path_absolute(request->record, err);

    if (!record)
        return false;
    *trace = (struct kernel_trace){choose_tracer()};
    trace->path = choose_path(record, trace->tracer->extension);
    free(record);
    interrupt_hold();
    if (trace->tracer->start(trace, request, err))
        return true;
    release(trace);
    return error_prefix(err, "cannot trace the kernel");
}

bool kernel_trace_stop(struct kernel_trace *trace, struct error *err)
{
    bool ok = trace->tracer->stop(trace, err) || error_prefix(err, "the kernel's trace was not saved");

    if (ok)
        launch_note(LAUNCH_KERNEL_TRACE, field_path(trace->path));
    else if (interrupt_pending())
        launch_note(LAUNCH_FAILURE, field_text(err->text)); /* the caller will not live to say it */
    release(trace);
    return ok;
}
