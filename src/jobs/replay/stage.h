/* A private copy of the replayer under the game's name, and one run of it. The replayer's own folder is only read. */
#pragma once

#include "base/buffer.h"
#include "launch/runner.h"
#include "launch/setup.h"
#include "record/replay_protocol.h"

struct replay_stage {
    struct scratch scratch;
    struct game game;                    /* the copy */
    uint32_t checksum;                   /* of the replayer */
    struct string_list dlls;             /* that came with it */
    struct setup setup;                  /* zeroed until the proxy is staged */
    struct string_list changes;          /* to the environment */
    bool wants_warnings;                 /* of the runtime, and not only its errors */
    char *recording;                     /* where a recorded run leaves its file */
    const struct setup_request *request; /* of recorded runs, or NULL */
};

/* `stage` is for replay_stage_close() whatever the result. `runtime_dlls`, or NULL, replace any that came with it. */
bool replay_stage_open(struct replay_stage *stage, const char *replayer, const char *exe_name,
                       const char *const *runtime_dlls, struct error *err);

/* Later runs are under the proxy. They are recorded with the settings of `request`, unless that is NULL. */
bool replay_stage_add_proxy(struct replay_stage *stage, const struct setup_request *request, struct error *err);

/* Appends to `log` all that was said in the run. False if the replayer could not be started, or after Ctrl-C. */
bool replay_stage_run(const struct replay_stage *stage, struct runner *runner, const struct replay_job *job,
                      const char *capture, const char *const *arguments, struct replay_ending *ending,
                      struct buffer *log, struct error *err);

void replay_stage_close(struct replay_stage *stage);
