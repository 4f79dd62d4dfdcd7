/* Checks that the recordings which the proxy's log names are really there. A game in a sandbox can write to a folder
 * of the same name that is the sandbox's own. */
#pragma once

#include "base/string_list.h"

struct recordings {
    char *folder;               /* of the file that was asked for, or NULL */
    struct string_list earlier; /* its names before the run. The recorder never overwrites one */
};

/* `record` is absolute, or NULL. */
void recordings_begin(struct recordings *recordings, const char *record);

/* Tells, as progress, where each of the log's files is, or that it is lost. False if any is. */
bool recordings_report(const struct recordings *recordings, const struct string_list *logged);

void recordings_end(struct recordings *recordings);
