/* Pipelines and state objects, and the hashes of their shaders. */
#pragma once

#include "win/recorder/d3d12/object.h"

enum pipeline_form {
    FORM_GRAPHICS,
    FORM_COMPUTE,
    FORM_STREAM,
    FORM_STATE_OBJECT,
};

struct pipeline {
    struct object object;
    atomic_bool used;
    _Atomic uint32_t described; /* the session that has its shaders */
    enum dxp_work_kind work;    /* what ExecuteIndirect does with it */
    bool writes_depth;
    uint32_t key; /* of all its shaders, in any order; 0 if they are not known */
    uint32_t shader_count;
    struct dxp_shader shaders[DXP_SHADER_LIMIT];
};

/* As object_new(). `desc` is one that the runtime has accepted, or NULL. */
struct object *pipeline_new(void *address, enum pipeline_form form, const void *desc);

/* As object_id(), and the first use in each recording also writes its shaders. */
uint64_t pipeline_id(struct pipeline *pipeline);
