#include "jobs/self_test/host.h"

#include "base/text.h"
#include "launch/setup.h"
#include "os/clock.h"
#include "os/platform.h"
#include "record/options.h"

#include <ctype.h>
#include <string.h>

#define NEW_PREFIX_NS (180 * NS_PER_S)

/* A setting that was meant for a game, such as DXPARITY_DELAY, would change what is tested. */
static void clear_own_variables(struct string_list *environment)
{
    strings_add_all(environment, (const char *[]){PAD_VARIABLE, LOG_VARIABLE, HIDE_VARIABLE, RECORD_VARIABLE, NULL});
    for (const char *const *key = record_option_keys; *key; key++) {
        char *name = xformat("DXPARITY_%s", *key);

        for (char *at = name; *at; at++)
            *at = (char)toupper((unsigned char)*at);
        strings_take(environment, name);
    }
}

/* Without their variables, vkd3d-proton and DXVK write in the working folder. */
static void keep_files_in(struct string_list *environment, const char *folder)
{
    strings_add_all(environment, (const char *[]){"VKD3D_SHADER_CACHE_PATH", "VKD3D_LOG_FILE", "VKD3D_QUEUE_PROFILE",
                                                  "DXVK_STATE_CACHE_PATH", "DXVK_LOG_PATH", NULL});
    strings_take(environment, xformat("MESA_SHADER_CACHE_DIR=%s", folder));
    strings_take(environment, xformat("__GL_SHADER_DISK_CACHE_PATH=%s", folder));
}

/* The user's prefix is what is tested, since it may hold vkd3d-proton. But none is made for them. */
static bool lacks_prefix(const struct runner *runner)
{
    const char *chosen = variable_get_nonempty("WINEPREFIX"), *home = variable_get("HOME");

    /* Any other command may choose a prefix of its own. */
    if (ON_WINDOWS || runner->words.count != 1 || !text_starts_with(path_name(runner->words.items[0]), "wine"))
        return false;
    char *prefix = chosen ? xstrdup(chosen) : xformat("%s/.wine", home ? home : "");
    bool lacks = !folder_has(prefix, "system.reg");
    free(prefix);
    return lacks;
}

static bool set_up(struct example_host *host, struct error *err)
{
    if (!scratch_open(&host->scratch, err))
        return false;
    clear_own_variables(&host->environment);
    keep_files_in(&host->environment, host->scratch.path);
    host->has_own_prefix = lacks_prefix(&host->runner);
    if (host->has_own_prefix) {
        strings_take(&host->environment, xformat("WINEPREFIX=%s/prefix", host->scratch.path));
        strings_take(&host->environment, xformat("TMPDIR=%s", host->scratch.path)); /* for Debian's wineserver */
    }
    host->setup_ns = host->has_own_prefix || host->runner.is_proton ? NEW_PREFIX_NS : 0;
    return true;
}

struct example_host *example_host_open(const struct self_test_options *options, struct notes *warnings,
                                       struct error *err)
{
    const struct runner_choice choice = {options->runner, options->steam_id};
    struct example_host *host = xcalloc(1, sizeof(*host));
    bool is_named = choice.command || choice.steam_id;
    struct error no_wine = {0};

    host->limit_ns = options->limit_ns;
    host->warnings = warnings;
    host->has_runner = runner_open(&host->runner, &choice, is_named ? err : &no_wine);
    if (host->has_runner ? set_up(host, err) : !is_named)
        return host;
    example_host_close(host);
    return NULL;
}

void example_host_close(struct example_host *host)
{
    if (host->has_own_prefix)
        process_end_leftovers(); /* or its wineserver would write the registry back */
    runner_close(&host->runner);
    strings_free(&host->environment);
    scratch_close(&host->scratch);
    free(host);
}

/* Wine's debugger would hold a crash in a dialog. A new prefix would offer downloads, and add to the user's menus. */
void example_host_add_environment(const struct example_host *host, struct string_list *environment)
{
    static const char name[] = "WINEDLLOVERRIDES=";
    const char *earlier = variable_get("WINEDLLOVERRIDES");

    ARRAY_EACH (change, environment) {
        if (text_starts_with(*change, name))
            earlier = *change + strlen(name);
    }
    strings_take(environment, xformat("%s%s;winedbg.exe=d%s", name, earlier ? earlier : "",
                                      host->has_own_prefix ? ";mscoree,mshtml,winemenubuilder.exe=d" : ""));
    strings_add_all(environment, strings_array(&host->environment));
}
