/* The Windows programs that are running on this machine, under Wine too, whoever started them. Nothing here changes
 * a process. One that has ended, or that may not be looked at, gives nothing. */
#pragma once

#include "base/string_list.h"

struct running_program {
    uint64_t id;
    char *exe; /* resolved, and as this system spells it */
};

struct running_programs {
    struct running_program *items;
    size_t count, capacity;
};

void running_list(struct running_programs *programs);

static inline void running_free(struct running_programs *programs)
{
    ARRAY_EACH (program, programs)
        free(program->exe);
    array_free(programs);
}

/* Unlike the others, this takes none of the process's locks, so it may be asked while frames are timed. */
bool running_is_alive(uint64_t id);

/* Appends the resolved path of each DLL called `name`, in any letter case, that it has loaded. */
void running_find_dll(uint64_t id, const char *name, struct string_list *paths);

/* The value with which it started, for free(): "" if it had none, and NULL if that cannot be told, as on Windows. */
char *running_variable(uint64_t id, const char *name);
