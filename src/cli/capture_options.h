/* The options that the commands on captures share. */
#pragma once

#include "cli/command.h"
#include "layout/target.h"
#include "render/captures/notes.h"

extern const struct option target_option, source_option, adapter_option, exe_name_option;

/* A size such as 1280x800. */
bool screen_parse(struct screen *screen, const char *text);

struct size_options {
    ARRAY(struct target) targets; /* at least one */
    struct profile source;        /* empty without --source */
};

/* `options` is for size_options_free() whatever the result. */
bool size_options_load(struct size_options *options, const struct arguments *arguments, struct error *err);

void size_options_free(struct size_options *options);
