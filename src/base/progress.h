/* How a job tells the user what it is doing while it runs. Without a listener, nothing is told. */
#pragma once

#include "base/note.h"

/* How far a long step is. */
struct progress {
    const char *verb;
    uint64_t total;
    uint64_t next_ns; /* these two are the listener's */
    bool shown;
};

struct progress_listener {
    void (*note)(const struct note *note);
    void (*update)(struct progress *progress, uint64_t done);
    void (*end)(struct progress *progress);
};

/* Call it before any thread starts. */
void progress_listen(const struct progress_listener *listener);

/* For what cannot wait for the result, such as a warning before a game starts. */
void progress_note(const struct note *note);

/* Notes below this are not told from now on. */
void progress_set_least(enum severity severity);

void progress_update(struct progress *progress, uint64_t done);
void progress_end(struct progress *progress);
