/* The part of a check that no repair changes: does the target have the capture's features, and its memory? */
#pragma once

#include "capture/check.h"

/* Sets `features`, `memory` and `peak`. */
void check_support(struct check *check, const struct capture *capture);

/* The worst verdict among them. */
enum verdict check_support_verdict(const struct check *check);
