#include "cli/capture_options.h"

const struct option target_option = {
    .name = "--target",
    .value = "T",
    .help = "any (the default), steam-deck, amd, intel, nvidia or a profile; may be repeated",
    .repeats = true,
};

const struct option source_option = {
    .name = "--source",
    .value = "PROFILE",
    .help = "the capturing driver's sizes, for a trimmed capture",
};

bool size_options_load(struct size_options *options, const struct arguments *arguments, struct error *err)
{
    const char *source = arguments_get(arguments, &source_option), *name = arguments_get(arguments, &target_option);

    *options = (struct size_options){0};
    for (name = name ? name : model_name(MODEL_ANY); name;
         name = arguments_nth(arguments, &target_option, options->targets.count)) {
        struct target target;
        if (!target_open(&target, name, err))
            return false;
        array_add(&options->targets, target);
    }
    return !source || profile_load(&options->source, source, err);
}

void size_options_free(struct size_options *options)
{
    ARRAY_EACH (target, &options->targets)
        target_close(target);
    array_free(&options->targets);
    profile_free(&options->source);
}
