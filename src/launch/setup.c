#include "launch/setup.h"

#include "base/text.h"
#include "launch/notes.h"
#include "os/interrupt.h"
#include "os/output.h"
#include "os/platform.h"
#include "system/wine.h"
#include "launch/runtime_dlls.h"

#include <string.h>

#define X64_FOLDER "lib/dxparity"
#define X86_FOLDER "lib/dxparity/x86"
#define WRITE_WATCH_VARIABLE "GFXRECON_PAGE_GUARD_EXTERNAL_MEMORY"

static bool add_padding(struct stage *stage, const struct setup_request *request, struct error *err)
{
    /* Proton's container may not see the profile where it is. */
    stage_add_setting(stage, "pad", request->pad_is_profile ? PROFILE_NAME : request->pad ? request->pad : "none");
    array_last(&stage->settings)->is_default = !request->pad;
    if (request->hides_nothing)
        stage_add_setting(stage, "hide", "none");
    if (request->sizes)
        stage_add_setting(stage, "sizes", request->sizes);
    return !request->pad_is_profile || stage_add_file(stage, PROFILE_NAME, NULL, request->pad, err);
}

/* The setting has the name of its option. */
static bool add_output(struct stage *stage, const char *key, const char *file, struct error *err)
{
    if (path_is_folder(file))
        return error_set(err, "--%s: %s is a folder, not a file", key, file);
    char *path = path_absolute(file, err);
    if (!path)
        return error_prefix(err, "--%s", key);
    stage_add_setting(stage, key, path);
    free(path);
    return true;
}

/* Each of its lines starts with "[PID] ". */
static bool is_proxy_log(const char *start, size_t size)
{
    size_t digits = size > 1 ? strspn(start + 1, "0123456789") : 0;

    return *start == '[' && digits && text_starts_with(start + 1 + digits, "] ");
}

static bool add_log(struct stage *stage, const char *file, struct error *err)
{
    return output_require_own(file, "a log of the proxy", is_proxy_log, err) && add_output(stage, "log", file, err);
}

static bool add_recording(struct stage *stage, const struct setup_request *request, struct error *err)
{
    for (const struct record_setting *setting = request->record_settings; setting->key; setting++)
        stage_add_setting(stage, setting->key, setting->value);
    if (request->record)
        return add_output(stage, "record", request->record, err);
    stage_add_setting(stage, "record", NULL);
    return true;
}

static bool add_dll(struct stage *stage, const char *folder, const char *name, const char *chain_name,
                    struct error *err)
{
    char *installed = path_join(folder, name), *source = installed_file_find(installed, err);
    bool ok = source && stage_add_file(stage, name, chain_name, source, err);

    free(source);
    free(installed);
    return ok;
}

/* The proxy that `proxy_name` stands for comes last. */
static bool add_dlls(struct setup *setup, const struct game *game, const struct setup_request *request,
                     struct error *err)
{
    /* A 32-bit game that shows no API loads Direct3D 9 from some DLL of its engine. */
    bool is_x86 = request->record && game->machine == PE_MACHINE_X86 &&
                  (!game->uses[PE_D3D12] || (game->uses[PE_D3D9] && !request->pad));
    const char *folder = is_x86 ? X86_FOLDER : X64_FOLDER;

    /* A DLL of the wrong kind would keep the program from starting at all. */
    if (!is_x86 && game->uses[PE_D3D12] && game->machine != PE_MACHINE_X64)
        return error_set(err, "%s is %s, and the Direct3D 12 proxy is only for 64-bit x86", game->exe,
                         game->machine == PE_MACHINE_X86 ? "a 32-bit program" : "for another processor");
    setup->has_d3d12 = !is_x86;
    setup->has_d3d9 = is_x86 || (request->record && game->uses[PE_D3D9] && game->machine == PE_MACHINE_X64);
    return (!request->record || add_dll(&setup->stage, folder, RECORDER_NAME, NULL, err)) &&
           (!setup->has_d3d9 || add_dll(&setup->stage, folder, D3D9_NAME, D3D9_CHAIN_NAME, err)) &&
           (!setup->has_d3d12 || add_dll(&setup->stage, folder, PROXY_NAME, CHAIN_NAME, err));
}

static const struct {
    const char *name, *chain_name;
} capture_dlls[] = {{CAPTURE_NAME, NULL}, {DXGI_NAME, DXGI_BELOW_CAPTURE_NAME}, {PROXY_NAME, CHAIN_NAME}};

char *setup_find_capture_dlls(const char *folder, struct error *err)
{
    char *inner = folder_has(folder, CAPTURE_NAME) ? NULL : folder_find(folder, "d3d12_capture");
    char *found = inner ? inner : xstrdup(folder);

    for (size_t i = 0; i < COUNT_OF(capture_dlls); i++) {
        if (!folder_has(found, capture_dlls[i].name)) {
            error_write(err, "there is no %s in %s: it takes GFXReconstruct's Windows build, also on Linux",
                        capture_dlls[i].name, found);
            free(found);
            return NULL;
        }
    }
    return found;
}

/* A copy of GFXReconstruct that is there already is set aside: chained, it would capture everything twice. */
static bool add_capture_dlls(struct stage *stage, const char *folder, struct error *err)
{
    bool has_other_copy = stage_has_foreign(stage, CAPTURE_NAME), ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(capture_dlls); i++) {
        char *source = folder_find(folder, capture_dlls[i].name);
        ok = source ? stage_add_file(stage, capture_dlls[i].name, has_other_copy ? NULL : capture_dlls[i].chain_name,
                                     source, err)
                    : error_set(err, "there is no %s in %s", capture_dlls[i].name, folder);
        free(source);
    }
    return ok;
}

static bool add_runtime_dlls(struct stage *stage, const struct setup_request *request, struct error *err)
{
    for (const char *const *path = request->runtime_dlls; path && *path; path++) {
        if (!stage_add_file(stage, runtime_dll_staged_name(*path), NULL, *path, err))
            return false;
    }
    return true;
}

/* A file that such a DLL takes the place of is set aside, and not chained. */
static void prefer_runtime_dlls(struct stage *stage)
{
    ARRAY_EACH (file, &stage->files) {
        ARRAY_EACH (other, &stage->files) {
            if (file->chain_name && text_equal_nocase(file->chain_name, other->name))
                file->chain_name = NULL;
        }
    }
}

static void add_variables(struct setup *setup, const struct setup_request *request)
{
    struct string_list dlls = {0};

    for (const char *const *path = request->runtime_dlls; path && *path; path++)
        strings_add(&dlls, runtime_dll_staged_name(*path));
    if (setup->has_d3d12)
        strings_add(&dlls, PROXY_NAME);
    if (setup->has_d3d9)
        strings_add(&dlls, D3D9_NAME);
    if (setup->under_capture) {
        if (folder_has(setup->stage.folder, DXGI_NAME))
            strings_add(&dlls, DXGI_NAME);
        strings_add_all(&dlls, (const char *[]){CAPTURE_NAME, BELOW_CAPTURE_NAME, NULL});
        /* With the default, its GetWriteWatch calls fail under Wine. */
        if (!variable_get(WRITE_WATCH_VARIABLE) && (!ON_WINDOWS || platform_is_wine()))
            strings_add(&setup->variables, WRITE_WATCH_VARIABLE "=false");
    }
    char *overrides = wine_add_overrides(variable_get("WINEDLLOVERRIDES"), strings_array(&dlls));
    strings_take(&setup->variables, xformat("WINEDLLOVERRIDES=%s", overrides));
    free(overrides);
    strings_free(&dlls);
}

bool setup_check_game(const struct game *game, const struct setup_request *request, struct error *err)
{
    if (!game->anti_cheat.product || request->allows_anti_cheat)
        return true;
    return error_set(err,
                     "the game has anti-cheat: %s shows %s. It may take dxparity's DLLs for a cheat and ban your "
                     "account, so nothing was changed. For an offline mode that runs without it, add "
                     "--allow-anti-cheat",
                     game->anti_cheat.path, game->anti_cheat.product);
}

bool setup_apply(struct setup *setup, const struct game *game, const struct setup_request *request,
                 enum journal_owner owner, struct error *err)
{
    struct stage *stage = &setup->stage;

    *setup = (struct setup){.stage.chain = request->chain};
    if (!setup_check_game(game, request, err) || !add_padding(stage, request, err) ||
        (request->log && !add_log(stage, request->log, err)) || !add_recording(stage, request, err) ||
        !add_runtime_dlls(stage, request, err) || !add_dlls(setup, game, request, err))
        return false;
    struct staged_file *proxy = array_last(&stage->files);
    if (!stage_open(stage, game->folder, owner, err))
        return false;

    setup->under_capture = request->gfxr || (setup->has_d3d12 && stage_has_foreign(stage, PROXY_NAME) &&
                                             stage_has_foreign(stage, CAPTURE_NAME));
    setup->proxy_name = proxy->name = setup->under_capture ? BELOW_CAPTURE_NAME : proxy->name;
    const char *chain_name = proxy->chain_name;
    prefer_runtime_dlls(stage);
    if (request->gfxr)
        proxy->chain_name = NULL; /* GFXReconstruct's d3d12.dll has it */
    if ((request->gfxr && !add_capture_dlls(stage, request->gfxr, err)) || !stage_apply(stage, err)) {
        stage_restore_install(stage);
        return false;
    }
    setup->chained_name = stage_has_foreign(stage, chain_name) ? chain_name : NULL;
    add_variables(setup, request);
    if (game->anti_cheat.product)
        launch_note(LAUNCH_ANTI_CHEAT_ALLOWED, field_text(game->anti_cheat.product));
    return true;
}

void setup_close(struct setup *setup)
{
    stage_close(&setup->stage);
    strings_free(&setup->variables);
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
