/* What makes one side of `ab` differ from the other. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/string_list.h"

struct side_settings {
    struct string_list variables; /* "NAME=value" */
    char *runner;                 /* a command, or NULL */
    bool has_own_wine;            /* that is a Wine, which cannot share a prefix with another */
    struct string_list dlls, arguments;
    struct string_list files; /* that the settings name, and whose change makes another experiment */
    struct buffer summary;    /* fit to be shared */
};

/* Adds one setting to a zeroed or used `settings`. */
bool settings_add(struct side_settings *settings, const char *text, struct error *err);

bool settings_have_variable(const struct side_settings *settings, const char *name);

/* Sets the variables in this process, and appends to `earlier` what undoes that. */
void settings_enter(const struct side_settings *settings, struct string_list *earlier);
void settings_leave(struct string_list *earlier);

void settings_free(struct side_settings *settings);
