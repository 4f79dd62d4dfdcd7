/* Runs a program under the proxy, from staging to putting everything back. */
#pragma once

#include "launch/invocation.h"
#include "launch/setup.h"

struct launch_options {
    const char *const *environment; /* these three are as in struct process_request */
    const char *output_path;
    uint64_t limit_ns;
    uint64_t recording_ns; /* with a limit: the program is ended once its recording has lasted this long. 0 for never */
};

struct launch_result {
    int status; /* the program's, or 0 after a restart */
    bool timed_out;
    bool was_ended;                      /* after its recording */
    bool has_loaded;                     /* the proxy */
    bool was_restarted;                  /* by Steam, and so without our environment */
    bool has_lost_recording;             /* the game wrote one that is not to be found here */
    struct string_list vendor_libraries; /* for strings_free(): those that it saw under the setting `sizes` */
};

/* Says on standard error what the proxy did. `options` may be NULL. After Ctrl-C it cleans up, and then
 * ends this process, unless the caller holds that off. */
bool launch_run(struct invocation *invocation, const struct setup_request *request,
                const struct launch_options *options, struct launch_result *result, struct error *err);
