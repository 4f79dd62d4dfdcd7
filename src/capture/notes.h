/* What a user should know about a capture besides the verdict, as sentences. */
#pragma once

#include "base/words.h"
#include "capture/check.h"

struct screen {
    uint32_t width, height; /* zeros if unknown */
};

/* The hazards to the replay, each with its remedy. The most harmful comes first. */
void notes_on_replay(struct words *notes, const struct capture *capture, struct screen screen);

/* Where the file leaves the capturing driver's sizes in doubt, or is cut short. */
void notes_on_sizes(struct words *notes, const struct capture *capture, const struct captured_size *captured);

/* Where the target's sizes are guessed. */
void notes_on_target(struct words *notes, const struct check *check);
