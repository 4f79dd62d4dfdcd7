#include "jobs/trigger.h"

#include "cli/commands.h"
#include "record/trigger_protocol.h"
#include "render/console.h"

#include <string.h>

static const struct option start_option = {.name = "--start", .help = "only start: leave a recording under way alone"};
static const struct option stop_option = {.name = "--stop", .help = "only stop"};

static void print_answer(const struct trigger_reply *reply, struct error *err)
{
    if (!strcmp(reply->result, TRIGGER_STARTED))
        console_print("%s (process %s) started recording to %s\n", reply->program, reply->pid, reply->detail);
    else if (!strcmp(reply->result, TRIGGER_STOPPED))
        console_print("%s (process %s) stopped recording to %s\n", reply->program, reply->pid, reply->detail);
    else if (!strcmp(reply->result, TRIGGER_RECORDING))
        console_print("%s (process %s) is recording already, to %s\n", reply->program, reply->pid, reply->detail);
    else if (!strcmp(reply->result, TRIGGER_RING))
        console_print("%s (process %s) is recording to its ring\n", reply->program, reply->pid);
    else if (!strcmp(reply->result, TRIGGER_SAVED))
        console_print("%s (process %s) saved its ring to %s\n", reply->program, reply->pid, reply->detail);
    else if (!strcmp(reply->result, TRIGGER_IDLE))
        console_print("%s (process %s) is not recording\n", reply->program, reply->pid);
    else
        error_write(err, "%s (process %s) %s", reply->program, reply->pid, reply->detail);
}

static int trigger(const struct arguments *arguments, struct error *err)
{
    bool starts = arguments_get(arguments, &start_option), stops = arguments_get(arguments, &stop_option);
    const char *action = starts ? TRIGGER_START : stops ? TRIGGER_STOP : TRIGGER_TOGGLE;
    struct trigger_replies replies = {0};

    if (starts && stops)
        error_write(err, "give --start or --stop, not both");
    else if (trigger_send(action, arguments->operands.items[0], &replies, err)) {
        ARRAY_EACH (reply, &replies)
            print_answer(reply, err);
    }
    trigger_replies_free(&replies);
    return STATUS_FINE;
}

const struct command trigger_command = {
    .name = "trigger",
    .usage = "[--start | --stop] [EXE-NAME]",
    .summary = "Start or stop the recording in a running program, or save its ring.",
    .options = (const struct option *const[]){&start_option, &stop_option, NULL},
    .most_operands = 1,
    .run = trigger,
};
