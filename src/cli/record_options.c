#include "cli/record_options.h"

#include "base/text.h"
#include "os/platform.h"
#include "record/options.h"

#define VULKAN_VARIABLE "DXPARITY_VULKAN"
#define SAMPLE_VARIABLE "DXPARITY_SAMPLE"
#define LEAST_SAMPLE_HZ 10
#define MOST_SAMPLE_HZ 10000

const struct option record_option = {
    .name = "--record",
    .value = "FILE",
    .help = "record CPU and GPU work to FILE, then to STEM-2.dxp and so on; nothing is overwritten",
};

const struct option gpu_times_option = {
    .name = "--gpu-times",
    .value = "DETAIL",
    .help = "what to time on the GPU: passes (the default), inferred (passes, ignoring markers), lists or off",
};

const struct option per_pipeline_option = {
    .name = "--per-pipeline",
    .help = "also time each pipeline on the GPU, with a timestamp at each change of pipeline",
};

const struct option etw_option = {
    .name = "--etw",
    .value = "LIST",
    .help = "the program's ETW events, as [PROVIDER=]LEVEL,...: auto (the default: within a budget), off, info or all",
};

const struct option delay_option = {
    .name = "--delay",
    .value = "SECONDS",
    .help = "start recording after this long",
};

const struct option duration_option = {
    .name = "--duration",
    .value = "SECONDS",
    .help = "stop each recording after this long",
};

const struct option hotkey_option = {
    .name = "--hotkey",
    .value = "KEY",
    .help = "start and stop recording with a key such as F9 or Ctrl+Shift+R",
};

const struct option paused_option = {
    .name = "--paused",
    .help = "do not record until `dxparity trigger` says so",
};

const struct option last_option = {
    .name = "--last",
    .value = "SECONDS",
    .help = "keep only this much, in memory, and save it on the hotkey, `dxparity trigger` or exit",
};

const struct option on_hitch_option = {
    .name = "--on-hitch",
    .help = "also save it after a hitch and during a freeze (default for --last: 10)",
};

const struct option min_hitch_option = {
    .name = "--min-hitch",
    .value = "MS",
    .help = "with --on-hitch: the shortest frame that is a hitch (default: 50)",
};

const struct option hitch_files_option = {
    .name = "--hitch-files",
    .value = "N",
    .help = "with --on-hitch: the most files that it saves (default: 10)",
};

const struct option label_option = {
    .name = "--label",
    .value = "TEXT",
    .help = "a name for the build that is recorded, such as its commit, which `trend` shows",
};

const struct option vulkan_option = {
    .name = "--vulkan",
    .value = "on|off",
    .help = "on Linux, also record Vulkan's calls, by a layer (default: on)",
};

const struct option sample_option = {
    .name = "--sample",
    .value = "HZ|off",
    .help = "on Linux, how often to sample each running thread (default: 499, where the kernel allows it)",
};

static const struct recording_option {
    const struct option *option;
    const char *key, *variable;
} recording_options[] = {
    {&gpu_times_option, "gpu_times", "DXPARITY_GPU_TIMES"},
    {&delay_option, "delay", "DXPARITY_DELAY"},
    {&duration_option, "duration", "DXPARITY_DURATION"},
    {&hotkey_option, "hotkey", "DXPARITY_HOTKEY"},
    {&paused_option, "paused", "DXPARITY_PAUSED"},
    {&per_pipeline_option, "per_pipeline", "DXPARITY_PER_PIPELINE"},
    {&etw_option, "etw", "DXPARITY_ETW"},
    {&last_option, "last", "DXPARITY_LAST"},
    {&on_hitch_option, "on_hitch", "DXPARITY_ON_HITCH"},
    {&min_hitch_option, "min_hitch", "DXPARITY_MIN_HITCH"},
    {&hitch_files_option, "hitch_files", "DXPARITY_HITCH_FILES"},
    {&label_option, "label", "DXPARITY_LABEL"},
};
_Static_assert(COUNT_OF(recording_options) < RECORD_SETTING_LIMIT, "a request holds them all");

static bool take_option(const struct recording_option *known, const char *value, struct record_options *options,
                        struct error *err)
{
    if (!record_options_set(options, known->key, value, err))
        return error_prefix(err, "%s", known->option->name);
    if (known->option == &duration_option && !options->duration_ns)
        return error_set(err, "--duration must be more than 0 seconds");
    if (known->option == &last_option && !options->last_ns)
        return error_set(err, "--last must be at least 1 second");
    if ((known->option == &min_hitch_option || known->option == &hitch_files_option) && !options->on_hitch)
        return error_set(err, "%s needs --on-hitch", known->option->name);
    return true;
}

/* These are the launcher's own, and not the recorder's. */
static bool take_layer_and_sampling(const struct arguments *arguments, struct setup_request *request, struct error *err)
{
    const char *vulkan = arguments_get(arguments, &vulkan_option), *sample = arguments_get(arguments, &sample_option);
    uint64_t hz = 0;

    if (!request->record)
        return !(vulkan || sample) || error_set(err, "%s needs --record FILE", vulkan ? "--vulkan" : "--sample");
    vulkan = vulkan ? vulkan : variable_get_nonempty(VULKAN_VARIABLE);
    sample = sample ? sample : variable_get_nonempty(SAMPLE_VARIABLE);
    request->without_vulkan = vulkan && text_equal_nocase(vulkan, "off");
    request->without_samples = sample && text_equal_nocase(sample, "off");
    if (vulkan && !request->without_vulkan && !text_equal_nocase(vulkan, "on"))
        return error_set(err, "--vulkan and " VULKAN_VARIABLE " take on or off, not %s", vulkan);
    if (sample && !request->without_samples &&
        (!text_to_u64(sample, &hz) || hz < LEAST_SAMPLE_HZ || hz > MOST_SAMPLE_HZ))
        return error_set(err, "--sample and " SAMPLE_VARIABLE " take off or a whole number from %d to %d, not %s",
                         LEAST_SAMPLE_HZ, MOST_SAMPLE_HZ, sample);
    request->sample_hz = hz;
    return true;
}

bool arguments_recording(const struct arguments *arguments, struct setup_request *request, struct error *err)
{
    struct record_options options = RECORD_OPTIONS_DEFAULT;
    const char *given = arguments_get(arguments, &record_option);
    request->record = given ? given : variable_get_nonempty(RECORD_VARIABLE);
    for (size_t i = 0; i < COUNT_OF(recording_options); i++) {
        const struct recording_option *known = &recording_options[i];
        const char *value = arguments_get(arguments, known->option);

        value = value && !known->option->value ? "1" : value;
        if (value && !request->record)
            return error_set(err, "%s needs --record FILE", known->option->name);
        if (value && !take_option(known, value, &options, err))
            return false;
        request->record_settings[i] = (struct record_setting){known->key, known->variable, value};
    }
    if (options.per_pipeline && options.gpu_times < GPU_TIMES_PASSES)
        return error_set(err, "--per-pipeline needs --gpu-times passes or inferred");
    return take_layer_and_sampling(arguments, request, err);
}
