/* Hooks on the commands that give the GPU work. The frequent ones are counted. */
#pragma once

#include "base/util.h"

void commands_install(void *list);

/* Looks at one slot, which stands for all. */
bool commands_were_unhooked(void *list);
