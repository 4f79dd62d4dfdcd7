/* Forwarding an export. Each is looked up when it is first called, since no runtime but Windows' has them all. */
#pragma once

#include <stdatomic.h>

struct export_entry {
    const char *name;
    unsigned number; /* for nesting.h */
    _Atomic(void *) function;
    atomic_bool reported;
};

/* The function to forward to. Unless that is NULL, export_leave() must follow. */
void *export_enter(struct export_entry *entry);
void export_leave(const struct export_entry *entry);
