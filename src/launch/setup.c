#include "launch/setup.h"

#include "base/interrupt.h"
#include "system/wine.h"

#define PROXY_SOURCE "lib/dxparity/d3d12.dll"
#define PROXY_NAME "d3d12.dll"
#define CHAIN_NAME "d3d12_real.dll"
#define PROFILE_NAME "dxparity-profile.tsv"

/* GFXReconstruct's d3d12.dll needs the first of these, and prefers the second to the system's d3d12.dll. */
#define CAPTURE_NAME "d3d12_capture.dll"
#define BELOW_CAPTURE_NAME "d3d12_ms.dll"
#define WRITE_WATCH_VARIABLE "GFXRECON_PAGE_GUARD_EXTERNAL_MEMORY"

static bool add_padding(struct stage *stage, const struct setup_request *request, struct error *err)
{
    /* Proton's container may not see the profile where it is. */
    stage_add_setting(stage, "pad", request->pad_is_profile ? PROFILE_NAME : request->pad ? request->pad : "none");
    return !request->pad_is_profile || stage_add_file(stage, PROFILE_NAME, NULL, request->pad, err);
}

static bool add_log(struct stage *stage, const char *log, struct error *err)
{
    if (!log)
        return true;
    if (path_is_folder(log))
        return error_set(err, "--log: %s is a folder, not a file", log);
    char *path = path_absolute(log, err);
    if (!path)
        return error_prefix(err, "--log");
    stage_add_setting(stage, "log", path);
    free(path);
    return true;
}

static bool add_proxy(struct stage *stage, const struct game *game, struct error *err)
{
    /* A DLL of the wrong kind would keep the program from starting at all. */
    if (game->uses[PE_D3D12] && game->machine != PE_MACHINE_X64)
        return error_set(err, "%s is %s, and the Direct3D 12 proxy is only for 64-bit x86", game->exe,
                         game->machine == PE_MACHINE_X86 ? "a 32-bit program" : "for another processor");
    char *source = installed_file_find(PROXY_SOURCE, err);
    bool ok = source && stage_add_file(stage, PROXY_NAME, CHAIN_NAME, source, err);
    free(source);
    return ok;
}

static void add_variables(struct setup *setup)
{
    struct words dlls = {0};

    words_add(&dlls, PROXY_NAME);
    if (setup->under_capture) {
        if (stage_has_foreign(&setup->stage, "dxgi.dll"))
            words_add(&dlls, "dxgi.dll");
        words_add_all(&dlls, (const char *[]){CAPTURE_NAME, BELOW_CAPTURE_NAME, NULL});
        /* With the default, its GetWriteWatch calls fail under Wine. */
        if (!getenv(WRITE_WATCH_VARIABLE))
            words_add(&setup->variables, WRITE_WATCH_VARIABLE "=false");
    }
    char *overrides = wine_add_overrides(getenv("WINEDLLOVERRIDES"), words_list(&dlls));
    words_take(&setup->variables, xformat("WINEDLLOVERRIDES=%s", overrides));
    free(overrides);
    words_free(&dlls);
}

bool setup_apply(struct setup *setup, const struct game *game, const struct setup_request *request,
                 enum journal_owner owner, struct error *err)
{
    struct stage *stage = &setup->stage;

    *setup = (struct setup){.stage.chain = request->chain};
    if (!add_padding(stage, request, err) || !add_log(stage, request->log, err) || !add_proxy(stage, game, err))
        return false;
    struct staged_file *proxy = array_last(&stage->files);
    if (!stage_open(stage, game->folder, owner, err))
        return false;

    setup->under_capture = stage_has_foreign(stage, PROXY_NAME) && stage_has_foreign(stage, CAPTURE_NAME);
    setup->proxy_name = proxy->name = setup->under_capture ? BELOW_CAPTURE_NAME : PROXY_NAME;
    if (!stage_apply(stage, err))
        return false;
    setup->chained_name = stage_has_foreign(stage, CHAIN_NAME) ? CHAIN_NAME : NULL;
    add_variables(setup);
    return true;
}

void setup_close(struct setup *setup)
{
    stage_close(&setup->stage);
    words_free(&setup->variables);
}

bool setup_remove(const char *folder, struct error *err)
{
    struct stage stage = {0};

    interrupt_hold();
    bool ok = stage_open(&stage, folder, JOURNAL_INSTALL, err);
    stage_close(&stage);
    interrupt_release();
    return ok;
}
