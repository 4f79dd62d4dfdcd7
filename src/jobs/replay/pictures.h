/* Shows how two screenshots differ. */
#pragma once

#include "base/error.h"
#include "compare/images.h"

#define PICTURE_SIDE_LIMIT 512

/* Sets the frame's `box`, and its `pictures` if they are wanted. */
bool pictures_make(struct compared_image *frame, const char *a_folder, const char *b_folder, bool wants_pictures,
                   struct error *err);
