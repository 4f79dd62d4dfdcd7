#include "win/proxy/export.h"

#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/proxy/nesting.h"
#include "win/proxy/runtime.h"
#include "win/proxy/start.h"

static void *export_find(struct export_entry *entry)
{
    void *function = atomic_load(&entry->function);

    if (!function)
        atomic_store(&entry->function, function = module_export(proxy_start(), entry->name));
    return function;
}

/* A call that comes back while it is being forwarded is from a chained DLL that takes the proxy for the runtime. */
static void *export_find_behind_chain(const struct export_entry *entry)
{
    struct error err = {0};

    return module_export(runtime_load_system(&err), entry->name);
}

void *export_enter(struct export_entry *entry)
{
    unsigned depth = nesting_depth(entry->number);
    void *function = NULL;

    if (depth < DEEPEST_NESTING)
        function = depth ? export_find_behind_chain(entry) : export_find(entry);
    if (function)
        nesting_enter(entry->number);
    else if (proxy_start() && !atomic_exchange(&entry->reported, true))
        log_warning("%s fails: %s", entry->name, depth ? "it only leads back to the proxy" : "the runtime lacks it");
    return function;
}

void export_leave(const struct export_entry *entry)
{
    nesting_leave(entry->number);
}
