/* The shaders in the parameters of a call that makes a pipeline or a state object. */
#pragma once

#include "base/cursor.h"

/* Finds the next, as the game passed it, and leaves `parameters` behind it. */
bool bytecode_next(struct cursor *parameters, struct cursor *code);

struct bytecode_parts {
    struct cursor container; /* at the next part's offset */
    uint32_t left;
    struct cursor current; /* from the part's name on */
};

struct bytecode_parts bytecode_parts(struct cursor code);
bool bytecode_next_part(struct bytecode_parts *parts);
