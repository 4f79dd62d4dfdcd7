/* The files that sampled code is in. Each is read once, on a thread of its own, so that the rings are still emptied. */
#pragma once

#include "os/thread.h"
#include "record/dxp.h"
#include "system/symbols/mappings.h"
#include "system/symbols/symbols.h"

#include <stdatomic.h>

struct module {
    char *path; /* as the process sees it, or "[vdso]" or "[anonymous]" */
    struct stat status;
    bool is_library; /* a general one, such as libc, whose time is its caller's */

    char *source; /* our own path to it, or NULL if it has no file that we can read */
    struct thread loader;
    _Atomic bool is_loaded; /* the rest is the loader's until then */
    enum dxp_module_origin origin;
    struct symbols symbols;
};

/* A zeroed one is empty. */
struct modules {
    ARRAY(struct module *) all;
    int64_t deadline; /* by perf_now(): how long to wait for a loader */
};

/* What is mapped there. NULL while it is being read: ask again later. */
struct module *modules_get(struct modules *modules, struct mapping *mapping, uint32_t pid);

/* For code in no file. */
struct module *modules_anonymous(struct modules *modules);

void modules_free(struct modules *modules);
