#include "base/progress.h"

static const struct progress_listener *current;

void progress_listen(const struct progress_listener *listener)
{
    current = listener;
}

void progress_note(const struct note *note)
{
    if (current)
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
