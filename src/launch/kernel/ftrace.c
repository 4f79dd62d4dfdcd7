/* Linux's side. A keeper process, with the user's rights, saves what the tracer writes to a pipe. Neither is a
 * descendant of ours, since those are the game's to process_run(), which waits for them and ends them. */
#include "launch/kernel/kernel.h"

#include "launch/notes.h"
#include "os/folder.h"
#include "os/process.h"
#include "system/tracefs.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHUNK_SIZE (64 * KIB)

struct plan {
    char *root;
    uint32_t pid;
    struct string_list elevated; /* the helper's command line; empty if our own rights do */
};

/* sudo asks on the terminal, and pkexec on the desktop, which is all that a game started by Steam has. */
static char *find_elevator(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    char *program = process_find_program(terminal >= 0 ? "sudo" : "pkexec");

    if (terminal >= 0)
        close(terminal);
    return program ? program : process_find_program(terminal >= 0 ? "pkexec" : "sudo");
}

static bool make_plan(struct plan *plan, const struct kernel_request *request, struct error *err)
{
    char *elevator, *self;

    plan->pid = request->program_only ? getpid() : 0;
    if (!(plan->root = tracefs_choose(err)))
        return false;
    if (tracefs_is_allowed(plan->root))
        return true;
    if (!(elevator = find_elevator()))
        return error_set(err, "you may not write to %s, and there is no sudo or pkexec", plan->root);
    strings_take(&plan->elevated, elevator);
    if (!(self = path_resolve("/proc/self/exe", err)))
        return false;
    strings_take(&plan->elevated, self);
    strings_add(&plan->elevated, KERNEL_HELPER_COMMAND);
    if (plan->pid)
        strings_take(&plan->elevated, xformat("%" PRIu32, plan->pid));
    launch_note(LAUNCH_NEEDS_ROOT, field_text(path_name(elevator)));
    return true;
}

static _Noreturn void become_tracer(const struct plan *plan, int lifeline, int text)
{
    struct error err = {0};

    if (dup2(lifeline, STDIN_FILENO) < 0 || dup2(text, STDOUT_FILENO) < 0) {
        error_write_errno(&err, "cannot connect the tracer");
    } else if (plan->elevated.count) {
        signal(SIGINT, SIG_DFL); /* for the password prompt */
        execv(plan->elevated.items[0], plan->elevated.items);
        error_write_errno(&err, "cannot start %s", plan->elevated.items[0]);
    } else if (tracefs_record(plan->root, plan->pid, &err)) {
        _exit(0);
    }
    launch_note(LAUNCH_FAILURE, field_text(err.text));
    _exit(1);
}

/* The keeper reports twice, each time with an error or an empty one: when tracing has begun, and at the end. */
static void report(int reports, const struct error *err)
{
    if (write(reports, err, sizeof(*err)) < 0)
        _exit(1); /* nobody is left to want the file, and the tracer ends with its pipes */
}

static bool await_report(int reports, struct error *err)
{
    struct error reported = {0};

    if (read(reports, &reported, sizeof(reported)) != sizeof(reported))
        return error_set(err, "the process that saves it was killed");
    return !error_is_set(&reported) || error_set(err, "%s", reported.text);
}

/* Returns how many lines are not comments. */
static uint64_t save_text(int text, struct output *output, int reports, struct error *err)
{
    static char chunk[CHUNK_SIZE];
    uint64_t lines = 0;
    char previous = 0;

    for (ssize_t size; (size = read(text, chunk, sizeof(chunk))) > 0 && output_write(output, chunk, size, err);) {
        if (!previous)
            report(reports, err);
        for (ssize_t i = 0; i < size; previous = chunk[i++])
            lines += previous == '\n' && chunk[i] != '#';
    }
    if (!previous && !error_is_set(err))
        error_write(err, "the tracer did not start");
    return lines;
}

static _Noreturn void become_keeper(const struct plan *plan, struct output *output, int lifeline, int reports)
{
    struct error err = {0};
    int text[2], status = 0;

    tracefs_ignore_endings();
    pid_t tracer = pipe2(text, O_CLOEXEC) ? -1 : fork();
    if (tracer < 0) {
        error_write_errno(&err, "cannot start the tracer");
        report(reports, &err);
        _exit(1);
    }
    if (!tracer) {
        close(text[0]);
        close(reports);
        become_tracer(plan, lifeline, text[1]);
    }
    close(text[1]);
    uint64_t lines = save_text(text[0], output, reports, &err);
    close(text[0]);
    waitpid(tracer, &status, 0);
    if (!error_is_set(&err) && !lines)
        error_write(&err, "the kernel gave no events");
    if (!error_is_set(&err) && fflush(output->stream))
        error_write_errno(&err, "cannot write %s", output->path);
    if (!error_is_set(&err) && status)
        launch_note(LAUNCH_TRACER_FAILED);
    report(reports, &err);
    _exit(0);
}

static void close_pipes(const struct kernel_trace *trace)
{
    close(trace->lifeline);
    close(trace->reports);
}

static bool start_keeper(struct kernel_trace *trace, const struct plan *plan, struct error *err)
{
    int lifeline[2], reports[2];

    if (pipe2(lifeline, O_CLOEXEC))
        return error_errno(err, "cannot make a pipe");
    if (pipe2(reports, O_CLOEXEC)) {
        close(lifeline[0]);
        close(lifeline[1]);
        return error_errno(err, "cannot make a pipe");
    }
    trace->lifeline = lifeline[1];
    trace->reports = reports[0];
    fflush(NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    signal(SIGCHLD, SIG_DFL);
    pid_t between = fork();
    if (!between) {
        close_pipes(trace);
        if (!fork())
            become_keeper(plan, &trace->output, lifeline[0], reports[1]);
        _exit(0);
    }
    bool ok = between > 0 || error_errno(err, "cannot start the tracer");
    close(lifeline[0]);
    close(reports[1]);
    if (ok && waitpid(between, NULL, 0) > 0 && await_report(trace->reports, err))
        return true;
    close_pipes(trace);
    return false;
}

static bool start(struct kernel_trace *trace, const struct kernel_request *request, struct error *err)
{
    struct plan plan = {0};

    if (request->providers)
        launch_note(LAUNCH_PROVIDERS_UNNEEDED);
    bool ok = make_plan(&plan, request, err) && output_open(&trace->output, trace->path, err) &&
              start_keeper(trace, &plan, err);
    if (!ok)
        output_discard(&trace->output);
    strings_free(&plan.elevated);
    free(plan.root);
    return ok;
}

static bool stop(struct kernel_trace *trace, struct error *err)
{
    close(trace->lifeline);
    bool ok = await_report(trace->reports, err) && output_commit(&trace->output, err);
    close(trace->reports);
    output_discard(&trace->output);
    return ok;
}

const struct kernel_tracer ftrace_tracer = {".ftrace", start, stop};
