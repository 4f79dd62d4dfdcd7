/* What a user should know about a capture besides the verdict, as sentences. */
#pragma once

#include "base/string_list.h"
#include "render/captures/faults.h"

#define NOTE_NO_FRAMES "The capture has no frames, so there is nothing to time: the program never presented one."

struct screen {
    uint32_t width, height; /* zeros if unknown */
};

struct screen screen_of_target(const struct target *target);

/* The hazards to the replay, each with its remedy. The most harmful comes first. */
void notes_on_replay(struct string_list *notes, const struct capture *capture, struct screen screen);

/* Where the file leaves the capturing driver's sizes in doubt, or is cut short. */
void notes_on_sizes(struct string_list *notes, const struct capture *capture, const struct captured_size *captured);

/* Where the target's sizes are guessed. */
void notes_on_target(struct string_list *notes, const struct check *check);

/* What a repair leaves as it is: the features and the memory that the target lacks. */
void notes_on_support(struct string_list *notes, const struct capture *capture, const struct check *check);
