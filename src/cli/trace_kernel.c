/* What `run --kernel` starts as root. It takes no path and no command, and reads no variable. */
#include "base/text.h"
#include "cli/commands.h"
#include "launch/kernel/kernel.h"
#include "system/tracefs.h"

static int run(const struct arguments *arguments, struct error *err)
{
    uint64_t pid = 0;

    if (arguments->operands.count && (!text_to_u64(arguments->operands.items[0], &pid) || !pid || pid > INT32_MAX)) {
        error_write(err, "%s is not a process id", arguments->operands.items[0]);
        return STATUS_UNABLE;
    }
    char *root = tracefs_find(err);
    bool ok = root && tracefs_record(root, pid, err);
    free(root);
    return ok ? STATUS_FINE : STATUS_UNABLE;
}

const struct command trace_kernel_command = {
    .name = KERNEL_HELPER_COMMAND,
    .usage = "[PID]",
    .summary =
        "For `run --kernel`: write Linux's GPU and scheduler events to standard output until standard input ends.",
    .options = (const struct option *const[]){NULL},
    .most_operands = 1,
    .run = run,
};
