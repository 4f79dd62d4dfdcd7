/* Writes PNG files. */
#pragma once

#include "base/buffer.h"

/* `rgb` has three bytes a pixel, in rows from the top. */
void png_encode(struct buffer *out, const uint8_t *rgb, uint32_t width, uint32_t height);
