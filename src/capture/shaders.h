/* The shaders that a capture holds. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct captured_shader {
    uint64_t hash;
    const char *extension; /* as in vkd3d-proton's dumps: "dxbc", "dxil" or "lib.dxil" */
    struct cursor code;    /* valid for the call */
};

/* False, with `err` set, ends the search. */
typedef bool shader_visitor(void *context, const struct captured_shader *shader, struct error *err);

/* Visits the shaders of each pipeline and state object, so one may come many times. */
bool capture_visit_shaders(const char *path, shader_visitor *visit, void *context, struct error *err);
