/* Bytes as text, for a page. */
#pragma once

#include "base/buffer.h"

void base64_write(FILE *out, const struct buffer *bytes);
