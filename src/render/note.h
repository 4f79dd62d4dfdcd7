/* A note as a sentence. */
#pragma once

#include "base/json.h"
#include "base/note.h"
#include "render/redact.h"

void note_describe(const struct note *note, enum path_form paths, struct buffer *out);

/* A list of sentences. */
void notes_write_json(struct json *json, const char *key, const struct notes *notes, enum path_form paths);
