/* The data of Direct3D 12's BeginEvent and SetMarker. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

enum pix_metadata {
    PIX_WIDE_TEXT = 0,
    PIX_NARROW_TEXT = 1,
    PIX_BLOB = 2,
    PIX_BLOB_V2 = 6345127,
};

/* Appends the event's text as UTF-8, with a blob's arguments put into its format string. A conversion that is unknown
 * or has no argument stays as it was written. Any other `metadata` gives "event METADATA". */
void pix_decode(uint32_t metadata, struct cursor data, struct buffer *text);
