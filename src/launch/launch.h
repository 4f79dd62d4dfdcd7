/* Runs a program under the proxy, from staging to putting everything back. */
#pragma once

#include "launch/invocation.h"
#include "launch/setup.h"

/* Says on standard error what the proxy did, and sets `*status` to the program's. After Ctrl-C it cleans up, and then
 * ends this process. */
bool launch_run(struct invocation *invocation, const struct setup_request *request, int *status, struct error *err);
