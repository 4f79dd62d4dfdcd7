/* Living beside a third party that patches the code behind a slot, as Steam's overlay does with Present.
 *
 * For each new swap chain whose vtable lies in dxgi.dll, it detours whatever the slot holds, and keeps one global
 * original. If it detoured DXGI's function and then ours, the two would call each other until the stack ends. */
#pragma once

#include "win/hook/vtable.h"

/* If the function in this slot is detoured, gives the object a copy of its vtable, so that hooks stay out of its class.
 * False if there is no memory for that: then the object must not be hooked. */
bool detour_avoid(const struct hook *hook, void *object);
