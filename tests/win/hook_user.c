/* A DLL with one hook, which writes DIGIT behind the result. It is built twice. */
#include "win/hook/vtable.h"

#include "hook_object.h"

static int digit_method(struct object *self);
static struct hook hook = HOOK(struct object_vtable, method, digit_method);

static int digit_method(struct object *self)
{
    return HOOK_NEXT(&hook, digit_method)(self) * 10 + DIGIT;
}

__declspec(dllexport) object_installer install;

enum hook_result install(struct object *object)
{
    return hook_install(&hook, object);
}
