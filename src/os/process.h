/* Running another program to its end. */
#pragma once

#include "base/error.h"
#include "base/note.h"

struct process_request {
    const char *const *words;             /* ends with NULL; the first is looked up in PATH */
    const char *const *environment;       /* changes to ours: "NAME=value" sets and "NAME" removes. NULL for none */
    const char *folder;                   /* NULL for ours */
    const char *output_path;              /* takes standard output and error, and input is then empty. NULL for ours */
    uint64_t limit_ns;                    /* 0 for none */
    bool awaits_leftovers;                /* also wait for the processes that it started and left behind */
    bool outlasts_interrupt;              /* it cleans up, so Ctrl-C does not end it */
    bool (*is_service)(const char *name); /* picks processes that are never awaited or ended. May be NULL */
    bool (*observe)(void *context);       /* called several times a second, until it gives false. May be NULL */
    bool (*is_done)(void *context); /* likewise, with a time limit: true brings that forward to now. May be NULL */
    void *context;
};

static const struct note_kind process_awaits_leftover = {
    "leftover-process", SEVERITY_NOTE,
    "the program has ended, and {}, which it started, is still running: waiting for that"};

struct process_result {
    int status; /* as a shell gives it: 128 and the number for a signal */
    bool timed_out;
};

static inline bool process_has_time(const struct process_request *process, uint64_t now, uint64_t deadline)
{
    return now < deadline && !(process->is_done && process->is_done(process->context));
}

/* False only if it could not be started. The time limit and Ctrl-C end the program and all that it started.
 * Ctrl-C then ends this process too, unless interrupt_hold() puts that off. */
bool process_run(const struct process_request *process, struct process_result *result, struct error *err);

/* Ends whatever earlier programs left running, services too. */
void process_end_leftovers(void);

/* The absolute path of the program that a shell would start for `name`, for free(). NULL if there is none. */
char *process_find_program(const char *name);
