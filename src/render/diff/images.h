/* What the sides' screenshots show. */
#pragma once

#include "base/json.h"
#include "compare/images.h"
#include "render/document.h"

void images_write_text(struct document *document, const struct image_check *check);
void images_write_json(struct json *json, const struct image_check *check);

/* The elements of a page that hold the pictures, for viewer/diff/images.js. */
void images_write_pictures(FILE *out, const struct image_check *check);
