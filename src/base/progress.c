#include "base/progress.h"

static const struct progress_listener *current;
static enum severity least;

void progress_listen(const struct progress_listener *listener)
{
    current = listener;
}

void progress_set_least(enum severity severity)
{
    least = severity;
}

void progress_note(const struct note *note)
{
    if (current && note->kind->severity >= least)
        current->note(note);
}

void progress_update(struct progress *progress, uint64_t done)
{
    if (current)
        current->update(progress, done);
}

void progress_end(struct progress *progress)
{
    if (current)
        current->end(progress);
}
