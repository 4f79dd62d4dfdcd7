/* Methods of which only the time is recorded. docs/dev/recorder.md lists those that are left out. */
#pragma once

#include "win/recorder/d3d12/timing.h"

/* Defines on_NAME_hook. It hands on the whole register of the result, so it serves any method without floats. */
#define DEFINE_TIMED(vtable_type, name, method)                                  \
    HOOKED(vtable_type, name, void *, on_##name, MANY_PARAMETERS)                \
    {                                                                            \
        return timed_call(NEXT(on_##name), DXP_METHOD_##method, MANY_ARGUMENTS); \
    }

typedef void *WINAPI any_method(MANY_PARAMETERS);

void *timed_call(any_method *next, enum dxp_method method, MANY_PARAMETERS);

/* For a list, which installs it with its other hooks. */
extern const struct hook_entry list_release_hook;

/* Each takes any interface of a new object. All but the first two also time its last Release. */
void timed_calls_of_device(void *device);
void timed_calls_of_queue(void *queue);
void timed_calls_of_resource(void *resource);
void timed_calls_of_pipeline(void *pipeline);
void timed_calls_of_library(void *library);
void timed_calls_of_child(void *child);
