/* One side of `ab`: it runs the program or the replay, with its own settings and caches. */
#pragma once

#include "jobs/ab/options.h"
#include "launch/invocation.h"

struct ab_side {
    size_t index;
    const struct ab_options *options;
    const char *folder;
    struct side_settings *settings;
    char *work, *record; /* where a run is made, before it counts */
    struct setup_request recording, by_pipeline;
    struct string_list words; /* the program's, or the replayer's */
    uint64_t running_ns;      /* in all */
    struct notes failures;
    bool has_given_up;

    struct invocation invocation;

    struct replay_options replay_options;
    struct replay replay;
    struct replay_session *session;
    char *log;
};

/* These three are false only if the job could not be done. A side that fails sets `has_given_up`.
 * `side` must stay where it is, and is for ab_side_stop() and ab_side_free() whatever the result. Its settings gain the
 * caches. */
bool ab_side_open(struct ab_side *side, size_t index, struct ab_options *options, const char *folder,
                  struct error *err);
bool ab_side_warm_up(struct ab_side *side, struct error *err);

/* The file appears at `path`, unless that is NULL, only if the run was sound. `recording` is the side's own or a copy
 * of it, and lasts as long as the side. A program that fails is tried once more. */
bool ab_side_record(struct ab_side *side, const struct setup_request *recording, const char *name, const char *path,
                    struct error *err);

/* As replay_take_screenshots(). */
bool ab_side_take_screenshots(struct ab_side *side, const screenshot_list *shots, const char *folder,
                              const char **failure, struct error *err);

/* Takes a run out of its side again, and gives up. */
bool ab_side_reject(struct ab_side *side, const char *name, const char *path, const char *reason, struct error *err);

/* The first removes what was staged. What the side found out lasts until the second. Both take a zeroed side. */
void ab_side_stop(struct ab_side *side);
void ab_side_free(struct ab_side *side);
