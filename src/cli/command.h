/* What a command of `dxparity` is made of. */
#pragma once

#include "base/array.h"
#include "base/error.h"

enum exit_status {
    STATUS_FINE = 0,
    STATUS_FOUND = 1,   /* the job was done, and its answer is bad news */
    STATUS_UNABLE = 2,  /* the job could not be done */
    STATUS_UNCLEAR = 3, /* the runs cannot tell what --fail-above asks */
};

struct option {
    const char *name;  /* "--output" */
    const char *value; /* what the help calls its value, or NULL if it takes none */
    const char *help;
    const char *alias; /* "-o", or NULL */
    bool repeats;
};

extern const struct option json_option;

struct given_option {
    const struct option *option;
    const char *value;
};

struct arguments {
    ARRAY(struct given_option) options;
    ARRAY(const char *) operands; /* followed by NULL */
};

struct command {
    const char *name;
    const char *usage; /* what follows the name */
    const char *summary;
    const struct option *const *options; /* ends with NULL */
    size_t least_operands, most_operands;
    bool operands_end_options; /* the operands are another program's command line */

    /* Returns the exit status. If it sets `err`, that is printed and the status is STATUS_UNABLE. */
    int (*run)(const struct arguments *arguments, struct error *err);
};

/* Sets `*wants_help` instead if --help is among the options. */
bool arguments_parse(struct arguments *arguments, const struct command *command, char **words, bool *wants_help,
                     struct error *err);

/* The option's value the `index`th time that it was given: "" for one that takes no value, NULL if there is none. */
const char *arguments_nth(const struct arguments *arguments, const struct option *option, size_t index);

static inline const char *arguments_get(const struct arguments *arguments, const struct option *option)
{
    return arguments_nth(arguments, option, 0);
}

/* These leave the result as it is if the option was not given. */
bool arguments_number(const struct arguments *arguments, const struct option *option, uint64_t *value,
                      struct error *err);

bool arguments_number_within(const struct arguments *arguments, const struct option *option, uint64_t least,
                             uint64_t most, uint32_t *value, struct error *err);
bool arguments_percent(const struct arguments *arguments, const struct option *option, double *percent,
                       struct error *err);
void arguments_free(struct arguments *arguments);

void command_print_help(const struct command *command);
