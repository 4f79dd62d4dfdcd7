#include "win/proxy/proxy.h"

#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/proxy/capturing.h"
#include "win/proxy/hiding.h"
#include "win/proxy/runtime.h"
#include "win/proxy/summary.h"

#include <stdlib.h>

const struct runtime_names runtime_names = RUNTIME_NAMES("12");

static struct padding padding;
static char *pad_setting; /* `padding` points into it */

static void open_padding(const struct settings *settings)
{
    struct error err = {0};

    pad_setting = settings_get(settings, "pad");
    if (padding_names_file(pad_setting)) {
        char *name = pad_setting;
        pad_setting = module_resolve(name);
        if (!path_may_exist(pad_setting)) {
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

void proxy_configure(const struct settings *settings)
{
    open_padding(settings);
    hiding_configure(settings);
    capturing_configure(settings);
    summary_start();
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
