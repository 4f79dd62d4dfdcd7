/* How each trace was aligned. */
#pragma once

#include "base/note.h"

enum merge_note {
    MERGE_BY_CLOCK,
    MERGE_BY_UNCONFIRMED_CLOCK,
    MERGE_BY_MARKERS,
    MERGE_BY_PRESENTS,
    MERGE_BY_SYNC_POINTS,
    MERGE_BY_OFFSET,
};

extern const struct note_kind merge_notes[];

/* Takes a kind and its fields. */
#define merge_note(timeline, ...) notes_add(&(timeline)->notes, NOTE_FROM(merge_notes, __VA_ARGS__))
