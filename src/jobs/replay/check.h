/* The check before a replay. The only fair target is the driver that is about to replay, so that is asked. */
#pragma once

#include "jobs/replay/replay.h"

/* Fills the check's part of `replay`, repairs the capture if it may, and adds to the diagnosis what
 * no log will show. `scratch` is a folder for drafts. */
bool replay_check(struct replay *replay, const struct replay_options *options, struct runner *runner,
                  const char *scratch, struct error *err);
