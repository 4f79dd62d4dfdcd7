/* The log that every process and DLL appends to. A line is "[PID] text", and is on disk when its call returns. */
#pragma once

#include "win/hook/settings.h"

#define LOG_FILE "dxparity.log"

/* Opens the `log` setting's file, else LOG_FILE beside this DLL, else in the temp folder. False if the first choice
 * failed; the caller may log `err`. Call it once, before any other thread logs. */
bool log_open(const struct settings *settings, struct error *err);

/* Control characters become '?', so that text from a file cannot forge a line. */
void log_line(const char *format, ...) PRINTF_LIKE(1);

#define log_warning(...) log_line("warning: " __VA_ARGS__)
#define log_error(...) log_line("error: " __VA_ARGS__)
