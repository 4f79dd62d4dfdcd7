/* The options that say what is recorded, and when. */
#pragma once

#include "cli/command.h"
#include "launch/setup.h"

extern const struct option record_option, gpu_times_option, delay_option, duration_option, hotkey_option, paused_option,
    per_pipeline_option, etw_option, last_option, on_hitch_option, min_hitch_option, hitch_files_option, vulkan_option,
    sample_option, label_option;

#define RECORD_OPTIONS                                                                                          \
    &record_option, &gpu_times_option, &per_pipeline_option, &etw_option, &delay_option, &duration_option,      \
        &hotkey_option, &paused_option, &last_option, &on_hitch_option, &min_hitch_option, &hitch_files_option, \
        &label_option

/* Checks them as the recorder will, and adds them to `request`. DXPARITY_RECORD stands in for a missing --record. */
bool arguments_recording(const struct arguments *arguments, struct setup_request *request, struct error *err);
