/* The commands of a list that are counted, or that are work for the GPU. */
#pragma once

#include "win/recorder/d3d12/watch.h"

void commands_install(struct vtable_watch *watch, void *list);
