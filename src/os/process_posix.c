#include "os/process.h"

#include "base/progress.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define GRACE_NS (3 * NS_PER_S) /* between asking a process to end and killing it */
#define POLL_NS (100 * NS_PER_MS)
#define IDLE_NS NS_PER_S /* between looks at a program that is simply running */
#define SIGNAL_STATUS 128

struct relative {
    pid_t pid, parent;
    char name[16];
};

struct family {
    struct relative *items;
    size_t count, capacity;
};

struct watch {
    const struct process_request *process;
    pid_t child; /* 0 once it has ended */
    int status;
    bool is_observed;
};

static bool read_relative(const char *number, struct relative *relative)
{
    char path[64], line[256] = "";
    uint64_t pid;

    if (!text_to_u64(number, &pid))
        return false;
    snprintf(path, sizeof(path), "/proc/%" PRIu64 "/stat", pid);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    size_t size = fread(line, 1, sizeof(line) - 1, stream);
    fclose(stream);

    /* "PID (NAME) STATE PARENT", where NAME may hold anything. */
    const char *open = strchr(line, '('), *close = strrchr(line, ')');
    if (!open || !close || close + strlen(") S ") >= line + size)
        return false;
    *relative = (struct relative){.pid = (pid_t)pid, .parent = (pid_t)strtol(close + strlen(") S "), NULL, 10)};
    snprintf(relative->name, sizeof(relative->name), "%.*s", (int)(close - open - 1), open + 1);
    return true;
}

/* Our descendants, without the services and theirs. Orphans are among them, because this process adopts them. */
static struct family list_family(const struct process_request *process)
{
    struct family everyone = {0}, family = {0};
    struct string_list numbers = {0};
    struct relative relative;

    folder_list("/proc", &numbers);
    ARRAY_EACH (number, &numbers) {
        if (read_relative(*number, &relative) && !(process->is_service && process->is_service(relative.name)))
            array_add(&everyone, relative);
    }
    for (size_t i = 0; i <= family.count; i++) {
        pid_t parent = i ? family.items[i - 1].pid : getpid();
        ARRAY_EACH (other, &everyone) {
            if (other->parent == parent) {
                array_add(&family, *other);
                other->parent = -1;
            }
        }
    }
    array_free(&everyone);
    strings_free(&numbers);
    return family;
}

static bool signal_one(pid_t pid, int number)
{
    /* The terminal has told its own process group already, and a second Ctrl-C makes some programs give up saving. */
    bool has_heard = number == interrupt_pending() && interrupt_came_from_terminal() && getpgid(pid) == getpgrp();
    return !kill(pid, has_heard ? 0 : number);
}

/* Returns how many there are. The signal 0 only counts them. */
static size_t signal_family(const struct watch *watch, int number)
{
    struct family family = list_family(watch->process);
    size_t count = 0;
    bool child_seen = false;

    ARRAY_EACH (relative, &family) {
        count += signal_one(relative->pid, number);
        child_seen |= relative->pid == watch->child;
    }
    if (watch->child && !child_seen)
        count += signal_one(watch->child, number);
    array_free(&family);
    return count;
}

static void collect_ended(struct watch *watch)
{
    int status;

    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == watch->child) {
            watch->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
            watch->child = 0;
        }
    }
}

static sigset_t child_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

/* Returns early when a child ends or a signal comes. */
static void doze(struct watch *watch, int64_t ns)
{
    sigset_t set = child_signal();
    sigtimedwait(&set, NULL, &(struct timespec){ns / NS_PER_S, ns % NS_PER_S});
    collect_ended(watch);
}

static void observe_and_doze(struct watch *watch, int64_t ns)
{
    watch->is_observed = watch->is_observed && watch->process->observe(watch->process->context);
    doze(watch, watch->is_observed ? POLL_NS : ns);
}

static void end_family(struct watch *watch, int first_signal)
{
    uint64_t start = clock_now_ns(), waited = 0;

    /* A process that hangs in a GPU driver outlasts even SIGKILL. */
    for (int number = first_signal; waited < 2 * GRACE_NS && signal_family(watch, number);) {
        doze(watch, POLL_NS);
        waited = clock_now_ns() - start;
        number = waited > GRACE_NS ? SIGKILL : 0;
    }
}

/* `*announce_ns` is when to say what is being waited for, and 0 once that is said. */
static bool leftovers_live(const struct process_request *process, uint64_t *announce_ns)
{
    struct family family = list_family(process);
    bool live = family.count > 0;

    if (live && *announce_ns && clock_now_ns() > *announce_ns) {
        progress_note(NOTE(&process_awaits_leftover, field_text(family.items[0].name)));
        *announce_ns = 0;
    }
    array_free(&family);
    return live;
}

static int interruption_of(const struct process_request *process)
{
    return process->outlasts_interrupt ? 0 : interrupt_pending();
}

static struct process_result watch_child(const struct process_request *process, pid_t child)
{
    struct watch watch = {process, child, SIGNAL_STATUS + SIGKILL, process->observe != NULL};
    uint64_t deadline = process->limit_ns ? clock_now_ns() + process->limit_ns : UINT64_MAX;

    while (watch.child && !interruption_of(process) && process_has_time(process, clock_now_ns(), deadline))
        observe_and_doze(&watch, process->limit_ns ? POLL_NS : IDLE_NS);
    bool timed_out = watch.child && !interruption_of(process);

    uint64_t announce_ns = clock_now_ns() + GRACE_NS;
    while (process->awaits_leftovers && !interruption_of(process) &&
           process_has_time(process, clock_now_ns(), deadline) && leftovers_live(process, &announce_ns))
        observe_and_doze(&watch, IDLE_NS);
    timed_out |=
        process->awaits_leftovers && !interruption_of(process) && !process_has_time(process, clock_now_ns(), deadline);

    if (interruption_of(process))
        end_family(&watch, interruption_of(process));
    else if (timed_out)
        end_family(&watch, SIGTERM);
    return (struct process_result){watch.status, timed_out};
}

/* Runs in the child, and returns only on failure. */
static void become_program(const struct process_request *process, const char *program, struct error *err)
{
    for (const char *const *change = process->environment; change && *change; change++) {
        if (strchr(*change, '='))
            putenv((char *)*change);
        else
            unsetenv(*change);
    }
    if (process->output_path) {
        int in = open("/dev/null", O_RDONLY | O_CLOEXEC);
        int out = open(process->output_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
        if (out < 0 || dup2(in, STDIN_FILENO) < 0 || dup2(out, STDOUT_FILENO) < 0 || dup2(out, STDERR_FILENO) < 0) {
            error_write_errno(err, "cannot write %s", process->output_path);
            return;
        }
    }
    if (process->folder && chdir(process->folder)) {
        error_write_errno(err, "cannot enter %s", process->folder);
        return;
    }
    signal(SIGXFSZ, SIG_DFL); /* we ignore it while writing files */
    execvp(program, (char *const *)process->words);
    error_write_errno(err, "cannot start %s", program);
}

/* The child's id, or -1. A child that cannot become the program sends its error back through a pipe. */
static pid_t start_child(const struct process_request *process, const char *program, const sigset_t *mask,
                         struct error *err)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC)) {
        error_write_errno(err, "cannot start %s", program);
        return -1;
    }
    pid_t child = fork();
    if (!child) {
        sigprocmask(SIG_SETMASK, mask, NULL);
        become_program(process, program, err);
        _exit(write(ends[1], err, sizeof(*err)) > 0 ? 1 : 2);
    }
    if (child < 0)
        error_write_errno(err, "cannot start %s", program);
    close(ends[1]);
    if (child > 0 && read(ends[0], err, sizeof(*err)) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(ends[0]);
    return child;
}

bool process_run(const struct process_request *process, struct process_result *result, struct error *err)
{
    char *program = process_find_program(process->words[0]);
    sigset_t blocked = child_signal(), mask;

    if (!program)
        return error_set(err, "cannot start %s: there is no such program", process->words[0]);
    fflush(NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, exit statuses would be lost */
    interrupt_hold();
    sigprocmask(SIG_BLOCK, &blocked, &mask);
    pid_t child = start_child(process, program, &mask, err);
    if (child > 0)
        *result = watch_child(process, child);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    interrupt_release();
    free(program);
    return child > 0;
}

void process_end_leftovers(void)
{
    const struct process_request everything = {0};
    struct watch watch = {.process = &everything};

    end_family(&watch, SIGTERM);
}

static char *program_at(const char *path)
{
    struct error ignored = {0};
    return path_is_file(path) && !access(path, X_OK) ? path_absolute(path, &ignored) : NULL;
}

char *process_find_program(const char *name)
{
    const char *search = getenv("PATH");
    char *found = NULL;

    if (strchr(name, '/'))
        return program_at(name);
    for (const char *at = search ? search : "/usr/bin:/bin"; *at && !found; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        char *path = xformat("%.*s%s%s", length, at, length ? "/" : "", name);
        found = program_at(path);
        free(path);
        at += length;
    }
    return found;
}
