#include "win/proxy/proxy.h"

#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/proxy/runtime.h"
#include "win/proxy/summary.h"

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
static struct padding padding;
static char *pad_setting; /* `padding` points into it */

static void log_start(const struct start *start)
{
    log_line("loaded in %s as %s, forwarding to %s", start->program_path ? path_name(start->program_path) : "?",
             start->own_path ? path_name(start->own_path) : "?", start->runtime_path ? start->runtime_path : "nothing");
    if (error_is_set(&start->chained_error))
        log_warning("%s, so it is passed over", start->chained_error.text);
    if (error_is_set(&start->system_error))
        log_error("%s", start->system_error.text);
}

static void open_padding(const struct settings *settings)
{
    struct error err;

    pad_setting = settings_get(settings, "pad");
    if (padding_names_file(pad_setting)) {
        char *name = pad_setting;
        pad_setting = module_resolve(name);
        if (!path_exists(pad_setting)) {
            log_error("nothing is padded: %s is no model, no factor such as 6x, and no file (%s)", name,
                      pad_setting ? pad_setting : "out of memory");
            free(name);
            return;
        }
        free(name);
    }

    if (!padding_open(&padding, pad_setting, &err))
        log_error("nothing is padded: %s", err.text);
    else
        log_line("padding: %s", padding.kind == PADDING_NONE ? "none" : pad_setting);
}

static BOOL CALLBACK set_up(INIT_ONCE *once, void *parameter, void **context)
{
    const struct start *start = parameter;
    struct settings settings;
    struct error settings_error, log_failure;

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
    open_padding(&settings);
    settings_free(&settings);

    summary_start();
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

const struct padding *proxy_padding(void)
{
    return &padding;
}

static BOOL CALLBACK claim(INIT_ONCE *once, void *parameter, void **context)
{
    bool *claimed = parameter;

    (void)once, (void)context;
    HANDLE token = CreateEventA(NULL, TRUE, FALSE, module_shared_name("devices").text);
    *claimed = !token || GetLastError() != ERROR_ALREADY_EXISTS;
    if (!*claimed) {
        log_warning("two copies of the proxy are loaded; the one nearer to the runtime pads");
        summary_abandon();
    }
    return TRUE;
}

bool proxy_claim_devices(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static bool claimed;

    InitOnceExecuteOnce(&once, claim, &claimed, NULL);
    return claimed;
}
