#include "win/proxy/start.h"

#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/proxy/etw/hooks.h"
#include "win/proxy/runtime.h"

#include <stdatomic.h>
#include <stdlib.h>

/* What is learned before there is a log to say it in. */
struct start {
    HMODULE runtime;
    struct error chained_error, system_error;
    char *program_path, *own_path, *runtime_path;
};

static atomic_bool started;
static HMODULE runtime;

static void log_start(const struct start *start)
{
    log_line("loaded in %s as %s, forwarding to %s", start->program_path ? path_name(start->program_path) : "?",
             start->own_path ? path_name(start->own_path) : "?", start->runtime_path ? start->runtime_path : "nothing");
    if (error_is_set(&start->chained_error))
        log_warning("%s, so it is skipped", start->chained_error.text);
    if (error_is_set(&start->system_error))
        log_error("%s", start->system_error.text);
}

static BOOL CALLBACK set_up(INIT_ONCE *once, void *parameter, void **context)
{
    const struct start *start = parameter;
    struct settings settings;
    struct error settings_error = {0}, log_failure = {0};

    (void)once, (void)context;
    bool has_settings = settings_load(&settings, &settings_error);
    bool has_log = log_open(&settings, &log_failure);
    log_start(start);
    if (!has_log)
        log_warning("%s", log_failure.text);
    if (!has_settings)
        log_error("%s; its settings are not used", settings_error.text);
    if (error_is_set(&settings.warning))
        log_warning("%s", settings.warning.text);
    proxy_configure(&settings);
    settings_free(&settings);

    runtime = start->runtime;
    atomic_store(&started, true);
    return TRUE;
}

/* Threads may race through this, to the same result. It needs the loader's lock, so it stays outside set_up(). */
static void start_up(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    struct start start = {0};

    module_pin_self();
    if (!(start.runtime = runtime_load_chained(&start.chained_error)))
        start.runtime = runtime_load_system(&start.system_error);
    start.program_path = module_path(NULL);
    start.own_path = module_path(module_self());
    start.runtime_path = start.runtime ? module_path(start.runtime) : NULL;

    InitOnceExecuteOnce(&once, set_up, &start, NULL);
    etw_hooks_start();
    free(start.program_path);
    free(start.own_path);
    free(start.runtime_path);
}

HMODULE proxy_start(void)
{
    if (!atomic_load(&started))
        start_up();
    return runtime;
}
