/* The replayer's screenshots: which frames to take, and how they differ from another system's.
 * The replayer numbers frames from 1, also in a trimmed capture, and so does all of this. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#define SCREENSHOT_LIMIT 1000
#define CHANNEL_TOLERANCE 16 /* of 255. GPUs round and filter differently */

struct screenshot {
    uint32_t number;
    bool is_taken, is_compared;
    uint32_t width, height;
    uint32_t crc; /* CRC-32 of the R, G, B bytes, from the top down */
    uint32_t other_width, other_height;
    uint64_t differing; /* pixels in which a channel is off by more than the tolerance: all, for another size */
    uint32_t largest;   /* difference in any channel */
};

typedef ARRAY(struct screenshot) screenshot_list;

/* Each of these fills an empty list, in rising order. `frames` is how many the capture has. */
bool screenshots_choose(screenshot_list *list, const char *ranges, uint32_t frames, struct error *err); /* "1,5-7" */
bool screenshots_find(screenshot_list *list, const char *folder, uint32_t frames, struct error *err);
void screenshots_spread(screenshot_list *list, uint32_t frames);

/* The value for the replayer's --screenshots, and the path of one file. For free(). */
char *screenshots_ranges(const screenshot_list *list) RETURNS_NONNULL;
char *screenshot_path(const char *folder, uint32_t number) RETURNS_NONNULL;

bool screenshots_are_in(const screenshot_list *list, const char *folder);

/* Reads the file in `folder`, and compares it with that in `other_folder`, which may be NULL. */
bool screenshot_examine(struct screenshot *shot, const char *folder, const char *other_folder, struct error *err);

static inline double screenshot_differing_percent(const struct screenshot *shot)
{
    return 100.0 * (double)shot->differing / ((double)shot->width * shot->height);
}
