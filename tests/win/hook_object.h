/* The class whose method the hook tests patch. */
#pragma once

#include "win/hook/vtable.h"

struct object {
    struct object_vtable *volatile vtable;
};

typedef int object_method(struct object *self);
typedef enum hook_result object_installer(struct object *object);

struct object_vtable {
    object_method *query_interface, *add_ref, *release;
    object_method *volatile method;
};
