#include "cli/command.h"

#include "base/text.h"
#include "render/console.h"

#include <string.h>

const struct option json_option = {.name = "--json", .help = "print the result as JSON"};

static const struct option *find_option(const struct command *command, const char *word, size_t length)
{
    for (const struct option *const *option = command->options; *option; option++) {
        const char *names[] = {(*option)->name, (*option)->alias};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            if (names[i] && strlen(names[i]) == length && !strncmp(names[i], word, length))
                return *option;
        }
    }
    return NULL;
}

/* Takes `--name`, `--name=value` or `--name value`, and leaves `*words` at the last word that it used. */
static bool parse_option(struct arguments *arguments, const struct command *command, char ***words, struct error *err)
{
    const char *word = **words;
    size_t length = strcspn(word, "=");
    const struct option *option = find_option(command, word, length);

    if (!option)
        return error_set(err, "%s has no option %.*s", command->name, (int)length, word);
    if (!option->repeats && arguments_get(arguments, option))
        return error_set(err, "%s is given twice", option->name);
    if (!option->value && word[length])
        return error_set(err, "%s takes no value", option->name);

    const char *value = !option->value ? "" : word[length] ? word + length + 1 : *++*words;
    if (option->value && (!value || !*value))
        return error_set(err, "%s needs a value: %s", option->name, option->value);
    array_add(&arguments->options, (struct given_option){option, value});
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct command *command, char **words, bool *wants_help,
                     struct error *err)
{
    bool in_options = true;

    for (; *words; words++) {
        if (!in_options || (*words)[0] != '-' || !(*words)[1]) {
            array_add(&arguments->operands, *words);
            in_options &= !command->operands_end_options;
        } else if (!strcmp(*words, "--")) {
            in_options = false;
        } else if (!strcmp(*words, "--help") || !strcmp(*words, "-h")) {
            return *wants_help = true;
        } else if (!parse_option(arguments, command, &words, err)) {
            return false;
        }
    }
    array_add(&arguments->operands, NULL);
    arguments->operands.count--;

    if (arguments->operands.count < command->least_operands)
        return error_set(err, "%s needs more arguments", command->name);
    if (arguments->operands.count > command->most_operands)
        return error_set(err, "%s does not expect %s", command->name,
                         arguments->operands.items[command->most_operands]);
    return true;
}

const char *arguments_nth(const struct arguments *arguments, const struct option *option, size_t index)
{
    ARRAY_EACH (given, &arguments->options) {
        if (given->option == option && !index--)
            return given->value;
    }
    return NULL;
}

bool arguments_number(const struct arguments *arguments, const struct option *option, uint64_t *value,
                      struct error *err)
{
    const char *text = arguments_get(arguments, option);

    if (text && !text_to_u64(text, value))
        return error_set(err, "%s takes a whole number, not %s", option->name, text);
    return true;
}

bool arguments_percent(const struct arguments *arguments, const struct option *option, double *percent,
                       struct error *err)
{
    const char *text = arguments_get(arguments, option);
    char *end;
    if (!text)
        return true;
    *percent = strtod(text, &end);
    return (end > text && (!*end || !strcmp(end, "%")) && __builtin_isfinite(*percent) && *percent >= 0) ||
           error_set(err, "%s takes a percentage such as 5 or 2.5%%, not %s", option->name, text);
}

void arguments_free(struct arguments *arguments)
{
    array_free(&arguments->options);
    array_free(&arguments->operands);
}

void command_print_help(const struct command *command)
{
    console_print("Usage: dxparity %s %s\n\n%s\n", command->name, command->usage, command->summary);
    for (const struct option *const *at = command->options; *at; at++) {
        const struct option *option = *at;
        char *form = xformat("%s%s%s %s", option->alias ? option->alias : "", option->alias ? ", " : "", option->name,
                             option->value ? option->value : "");
        console_print(at == command->options ? "\n  %-23s  %s\n" : "  %-23s  %s\n", form, option->help);
        free(form);
    }
}

bool arguments_number_within(const struct arguments *arguments, const struct option *option, uint64_t least,
                             uint64_t most, uint32_t *value, struct error *err)
{
    uint64_t number = *value;

    if (!arguments_number(arguments, option, &number, err))
        return false;
    if (number < least || number > most)
        return error_set(err, "%s takes a number from %" PRIu64 " to %s", option->name, least, text_count(most).text);
    *value = number;
    return true;
}
