/* Adds what only `replay` knows to the recording of one run. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* What the recorder wrote in one run. */
struct raw_recording {
    const char *path;
    struct packer *packer;
    struct buffer file;                    /* what that has packed */
    ARRAY(uint64_t) presents, submissions; /* the ticks of each. The replayer makes them on one thread, so in order */
    uint64_t lost;
    uint64_t first_ticks;
    struct buffer additions; /* records */
};

/* `recording` is for raw_recording_free() whatever the result. */
bool raw_recording_read(struct raw_recording *recording, const char *path, struct error *err);

void raw_recording_add_setting(struct raw_recording *recording, const char *key, const char *value);
void raw_recording_add_identity(struct raw_recording *recording, uint64_t identity); /* the capture's */
void raw_recording_add_note(struct raw_recording *recording, const char *text);

/* Marks where the upload of a trimmed capture's state ends. The replayer presents and submits for that too, so the
 * capture's own `frames`, and the `submissions` of the first of them, are counted back from the end. */
void raw_recording_mark_loading(struct raw_recording *recording, uint32_t frames, uint32_t submissions);

/* Writes a copy that ends in one more batch, which holds the additions. */
bool raw_recording_save(struct raw_recording *recording, const char *path, struct error *err);

void raw_recording_free(struct raw_recording *recording);
