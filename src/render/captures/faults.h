/* What a check found at fault, and the remedy, as a sentence for free(). */
#pragma once

#include "capture/check.h"

char *fault_describe(const struct capture *capture, const struct fault *fault);
char *check_describe_feature(const struct capture *capture, const struct check *check, enum feature feature);
char *check_describe_memory(const struct check *check);
