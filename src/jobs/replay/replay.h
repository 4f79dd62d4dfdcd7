/* A fair, repeated, recorded replay of a capture by GFXReconstruct's replayer. */
#pragma once

#include "base/note.h"
#include "capture/check.h"
#include "jobs/probe/probe.h"
#include "jobs/replay/diagnosis.h"
#include "jobs/replay/images.h"
#include "launch/setup.h"

struct replay_options {
    const char *replayer;
    const char *const *arguments; /* for the replayer. Ends with NULL */
    struct runner_choice runner;
    const char *exe_name;            /* NULL for the capture's */
    const char *const *runtime_dlls; /* from runtime_dlls_find(), or NULL */
    bool has_adapter;
    uint32_t adapter;

    const struct target *target;  /* NULL to ask this machine's driver */
    const struct profile *source; /* as for sizes_captured() */
    size_t listed_faults;
    bool fixes; /* a capture that does not fit is repaired, and the repair is replayed */
    bool force; /* go on although the check, or a replay that reached its end, found errors */

    uint32_t warm_ups, runs;
    struct replay_job job;          /* a zero size is the capture's window */
    struct setup_request recording; /* `record` may be NULL without runs */
    const char *log;                /* NULL keeps one only of a replay that failed */

    const char *screenshots, *compare; /* folders, or NULL */
    const char *frames;                /* NULL to choose */
    double tolerance_percent;          /* of a frame's pixels that may differ */
};

struct replay {
    const struct capture *capture; /* what is replayed: the given one, or `repaired` */
    struct capture repaired;
    char *repaired_path;    /* NULL if there is no repair */
    bool is_earlier_repair; /* that file was there already */
    struct notes obstacles; /* to a repair */
    char *exe_name, *runner_name;

    struct probe probe;
    struct target driver; /* borrows the probe's profile */
    struct check check;   /* zeroed if none was made */
    char *unchecked;      /* why not */
    bool is_repairable;   /* the check found what `fix` repairs */
    bool is_refused;      /* by the check */
    char *profile_path;   /* of the driver, if it was asked and a repair is needed */

    uint32_t finished_warm_ups;
    char *failed_run; /* "the warm-up", "run 2". NULL if none failed */
    bool has_started;
    struct replay_ending ending; /* the latest */
    struct diagnosis diagnosis;
    screenshot_list screenshots;
    struct string_list recordings;
    char *log_path;
};

/* False only if the job could not be done: a replay that fails has a diagnosis. Says on standard error how far it is.
 * `replay` is for replay_free() whatever the result, and must stay where it is. */
bool replay_run(struct replay *replay, const struct capture *capture, const struct replay_options *options,
                struct error *err);

/* The same in steps, for runs that take turns with others. Each is false only if the job could not be done. */
struct replay_session;

/* Stages the replayer and checks the capture. `*session` is for replay_close() whatever the result. */
bool replay_open(struct replay_session **session, struct replay *replay, const struct capture *capture,
                 const struct replay_options *options, struct error *err);

/* False once the check has refused, or a run has failed. */
bool replay_may_go_on(const struct replay_session *session);

/* One of the warm-ups, which leaves these screenshots in `folder`. If it cannot, `*failure` says why, and nothing of it
 * counts: the capture may still replay without screenshots. */
bool replay_take_screenshots(struct replay_session *session, const screenshot_list *shots, const char *folder,
                             const char **failure, struct error *err);

/* Makes those of the warm-ups that are still due. */
bool replay_warm_up(struct replay_session *session, struct error *err);

/* Records one run to the first free name of `recording->record`, which must last as long as the session. */
bool replay_record(struct replay_session *session, const struct setup_request *recording, const char *name,
                   struct error *err);

bool replay_keep_log(struct replay_session *session, struct error *err);

/* Does nothing to NULL. */
void replay_close(struct replay_session *session);

void replay_free(struct replay *replay);
