#include "cli/commands.h"
#include "os/platform.h"
#include "render/console.h"

#include <string.h>

static const struct command *const commands[] = {
    &capture_command,
    &check_command,
    &fix_command,
    &probe_command,
    &replay_command,
    &run_command,
    &install_command,
    &uninstall_command,
    &trigger_command,
    &report_command,
    &view_command,
    &export_command,
    &diff_command,
    &trend_command,
    &ab_command,
    &doctor_command,
    ON_WINDOWS ? NULL : &trace_kernel_command,
    NULL,
};

static void print_overview(void)
{
    console_print("Usage: dxparity COMMAND [ARGUMENTS]\n\nCompare a Direct3D 12 game on Windows and on Linux.\n\n");
    for (size_t i = 0; commands[i]; i++)
        console_print("  %-12s %s\n", commands[i]->name, commands[i]->summary);
    console_print("\n`dxparity COMMAND --help` lists a command's options.\n");
}

static int start_command(const struct command *command, char **words, struct error *err)
{
    struct arguments arguments = {0};
    bool wants_help = false;
    int status = STATUS_FINE;

    if (!arguments_parse(&arguments, command, words, &wants_help, err)) {
        struct error cause = *err;
        error_write(err, "%s. Usage: dxparity %s %s", cause.text, command->name, command->usage);
    } else if (wants_help) {
        command_print_help(command);
    } else {
        status = command->run(&arguments, err);
    }
    arguments_free(&arguments);
    return status;
}

static int dispatch(char **words, struct error *err)
{
    if (!words[0] || !strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help")) {
        print_overview();
        return words[0] ? STATUS_FINE : STATUS_UNABLE;
    }
    if (!strcmp(words[0], "--version")) {
        console_print("dxparity %s\n", DXPARITY_VERSION);
        return STATUS_FINE;
    }
    for (size_t i = 0; commands[i]; i++) {
        if (!strcmp(words[0], commands[i]->name))
            return start_command(commands[i], words + 1, err);
    }
    error_write(err, "there is no command %s: `dxparity --help` lists them", words[0]);
    return STATUS_UNABLE;
}

int main(int count, char **words)
{
    struct error err = {0};

    progress_listen(&console_listener);
    int status = dispatch(platform_start(count, words), &err);

    if (!error_is_set(&err) && (fflush(stdout) || ferror(stdout)))
        error_write_errno(&err, "cannot write to standard output");
    if (!error_is_set(&err))
        return status;
    console_warn("%s", err.text);
    return STATUS_UNABLE;
}
