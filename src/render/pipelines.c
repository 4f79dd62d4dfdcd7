#include "render/pipelines.h"

#include "analysis/pipelines.h"

#include <string.h>

void shader_write_json(struct json *json, const char *shader)
{
    char *stage = xstrndup(shader, strcspn(shader, " "));

    json_open_object(json, NULL);
    json_text(json, "stage", stage);
    json_text(json, "hash", shader + strlen(stage) + 1);
    json_close_object(json);
    free(stage);
}

void pipeline_write_json(struct json *json, const char *name)
{
    struct string_list shaders = pipeline_shaders(name);

    json_text(json, "name", name);
    json_open_array(json, "shaders");
    ARRAY_EACH (shader, &shaders)
        shader_write_json(json, *shader);
    json_close_array(json);
    strings_free(&shaders);
}
