/* The one place that decides what an output may tell of the user: no folder in what is made to be passed on, and in no
 * output the value of a variable that does not bear on speed. Old recordings are cleaned here too. */
#pragma once

#include "base/buffer.h"
#include "base/variables.h"

struct timeline;

enum path_form {
    PATHS_WHOLE,
    PATHS_SHAREABLE, /* for Markdown, pages and exports */
};

/* `path`, or its last part. */
const char *redact_path(const char *path, enum path_form form);

/* Appends free text, which may be a program's own. In the shareable form a home folder in it loses its user's name. */
void redact_text(struct buffer *out, const char *text, enum path_form form);

/* Does that to every name and text of a timeline that is to be shared. */
void redact_timeline(struct timeline *timeline);

/* A text or command with a variable in place of this user's home folder, and no other user's name. NULL stays NULL. */
const char *redact_home(const char *text, struct buffer *scratch);

/* What is shown of a setting. NULL stays NULL. The result lasts until `scratch` changes. */
const char *redact_setting(const char *key, const char *value, struct buffer *scratch);
