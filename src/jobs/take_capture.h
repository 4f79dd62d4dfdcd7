/* Takes a capture of a program with GFXReconstruct's DLLs, padded for a target. */
#pragma once

#include "base/note.h"
#include "launch/launch.h"
#include "layout/target.h"

struct take_options {
    const char *output; /* which does not exist yet */
    const char *gfxr;   /* GFXReconstruct's folder */
    const struct target *target;
    uint32_t first_frame, last_frame; /* 0 for all */
    const char *hotkey;               /* as take_find_hotkey() spells it, or NULL */
    struct setup_request setup;       /* the padding, the log and the chain */
};

struct taken_captures {
    struct string_list paths; /* `output`, then one for each further capture, as of a second press of the hotkey */
    uint64_t heaps_changed;   /* that the padding alone did not make fit */
    struct notes obstacles;   /* what could not be repaired */
    struct launch_result launch;
};

/* GFXReconstruct's name for the key, or NULL if it has no such key. */
const char *take_find_hotkey(const char *name);

/* Ctrl-C ends the program, and the capture so far is kept: call interrupt_hold() first to see the result.
 * `taken` is for taken_captures_free() whatever the result. */
bool take_capture(struct taken_captures *taken, struct invocation *invocation, const struct take_options *options,
                  struct error *err);

void taken_captures_free(struct taken_captures *taken);
