/* A pipeline in JSON. */
#pragma once

#include "base/json.h"

/* Writes `name` and `shaders` into the open object. */
void pipeline_write_json(struct json *json, const char *name);

/* One of a pipeline's shaders, such as "ps e7f8dace41c7a129", as an object in the open array. */
void shader_write_json(struct json *json, const char *shader);
