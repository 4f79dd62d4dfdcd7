/* From a sample's address and stack to numbered functions. */
#pragma once

#include "launch/sampler/modules.h"
#include "system/perf.h"

struct site {
    const struct module *module;
    const char *name; /* or NULL */
    int64_t entry;    /* its address in the module, or -1 if the module's file could not be read */
};

/* A zeroed one is empty. A site's number is its index and 1. */
struct sites {
    ARRAY(struct site) all;
    struct map numbers; /* by module and entry */
    struct modules modules;
};

/* Fills in `site` and `caller`. False while a module is being read: ask again later. */
bool sites_resolve(struct sites *sites, struct mappings *mappings, const struct perf_record *record,
                   struct dxp_cpu_sample *sample);

void sites_free(struct sites *sites);
