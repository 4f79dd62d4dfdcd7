/* Every command. Each is defined in the file of its name. */
#pragma once

#include "cli/command.h"

extern const struct command run_command, install_command, uninstall_command, trigger_command, trace_kernel_command;
extern const struct command capture_command, check_command, fix_command, probe_command, replay_command, doctor_command;
extern const struct command report_command, view_command, export_command, diff_command, trend_command, ab_command;
