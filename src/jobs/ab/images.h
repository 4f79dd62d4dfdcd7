/* The screenshots of a capture on both sides, and whether they match. */
#pragma once

#include "jobs/ab/side.h"

struct ab_images {
    screenshot_list wanted;
    struct image_check check;
};

/* Chooses the frames. `images` starts zeroed, and is for ab_images_free() whatever the result. */
bool ab_images_plan(struct ab_images *images, const struct ab_options *options, struct error *err);

/* Takes those that the folder lacks, as a warm-up of each side, and fills `check`. A side may give up. */
bool ab_images_compare(struct ab_images *images, struct ab_side sides[SIDES], struct error *err);

void ab_images_free(struct ab_images *images);
