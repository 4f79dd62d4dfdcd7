/* The repair for `replay --fix`. */
#pragma once

#include "jobs/replay/replay.h"

/* Makes `replay->capture` a repair for `target`, in a file beside the capture. If there can be none it fills
 * `replay->obstacles` instead, which is no error. */
bool replay_fix(struct replay *replay, const struct target *target, const struct profile *source, struct error *err);
