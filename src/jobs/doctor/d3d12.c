/* Which d3d12.dll and dxgi.dll a program would really get, and whether they go together. */
#include "jobs/doctor/checks.h"

#include "os/folder.h"
#include "os/platform.h"
#include "system/dll.h"
#include "system/wine_order.h"

#include <string.h>

#define MOD_ADVICE "If that is a mod or an overlay, its time is measured too: move it away."

struct loaded {
    struct dll dll; /* DLL_ABSENT if loading fails */
    char *path;     /* NULL for Wine's own */
};

static void find_game(struct doctor *doctor)
{
    const struct doctor_request *request = doctor->request;
    struct game_hints hints = {request->exe, .folder = doctor->app.folder, .records = true};
    struct error err = {0};

    if (!hints.folder && request->folders.count == 1) {
        hints.folder = request->folders.items[0];
        hints.program = request->program;
    }
    if (!hints.folder && !hints.chosen_exe)
        return;
    if (!game_find(&doctor->game, &hints, &err)) {
        game_free(&doctor->game);
        doctor_say(doctor, request->exe ? FINDING_PROBLEM : FINDING_NOTE, "exe", "%s", err.text);
        doctor_advise(doctor, "Name the exe that uses Direct3D with --exe, to have the DLLs beside it checked.");
    } else if (doctor->game.uses[PE_D3D12] && doctor->game.machine != PE_MACHINE_X64) {
        doctor_say(doctor, FINDING_PROBLEM, "exe", "%s is not for 64-bit x86, as the proxy is", doctor->game.exe);
        doctor_advise(doctor, "Name the game's 64-bit exe with --exe.");
    } else {
        doctor_say(doctor, FINDING_OK, "exe", "%s%s", doctor->game.exe,
                   doctor->game.uses[PE_D3D12] ? "" : ", which shows no use of Direct3D 12");
    }
}

/* Proton copies its DLLs into the prefix at every start, and marks them native, so the prefix does not count. */
static bool proton_supplies(const struct doctor *doctor, const char *name)
{
    const char *wined3d = doctor_variable(doctor, "PROTON_USE_WINED3D");
    const char *overrides = doctor_variable(doctor, "WINEDLLOVERRIDES");

    return doctor->proton && (!wined3d || !strcmp(wined3d, "0")) &&
           !(!strcmp(name, "dxgi") && overrides && strstr(overrides, "dxgi=b"));
}

static enum wine_order order_of(const struct doctor *doctor, const char *name)
{
    if (proton_supplies(doctor, name))
        return ORDER_NATIVE_ONLY;
    return wine_order_of(name, doctor_variable(doctor, "WINEDLLOVERRIDES"), doctor->prefix,
                         doctor->game.exe ? path_name(doctor->game.exe) : NULL);
}

static char *find_in_windows(const char *name)
{
    const char *root = variable_get("SystemRoot");
    return root ? xformat("%s\\System32\\%s.dll", root, name) : NULL;
}

static char *find_in_prefix(const struct doctor *doctor, const char *name)
{
    char *file = xformat("%s.dll", name), *below = path_join("drive_c/windows/system32", file), *path = NULL;

    if (proton_supplies(doctor, name))
        path = doctor_proton_dll(doctor->proton, !strcmp(name, "dxgi") ? "dxvk" : "vkd3d-proton", file);
    else if (doctor->prefix && !doctor->proton)
        path = folder_find_path(doctor->prefix, below);
    free(below);
    free(file);
    return path;
}

static char *find_beside_game(const struct doctor *doctor, const char *file)
{
    return doctor->game.folder ? folder_find(doctor->game.folder, file) : NULL;
}

/* The proxy and GFXReconstruct's layer only pass calls on: to a file beside them, or else to the system's. */
static char *find_file(const struct doctor *doctor, const char *name)
{
    char *file = xformat("%s.dll", name), *path = find_beside_game(doctor, file);

    if (path && folder_has(doctor->game.folder, "d3d12_capture.dll")) {
        free(path);
        path = !strcmp(name, "d3d12") ? find_beside_game(doctor, "d3d12_ms.dll") : NULL;
    }
    if (dll_identify(path).maker == DLL_PROXY) {
        free(path);
        path = find_beside_game(doctor, "d3d12_real.dll");
    }
    free(file);
    return path ? path : ON_WINDOWS ? find_in_windows(name) : find_in_prefix(doctor, name);
}

static struct loaded load(const struct doctor *doctor, const char *name, enum wine_order order)
{
    char *path = find_file(doctor, name);
    struct dll dll = dll_identify(path);
    bool is_native = dll.maker != DLL_ABSENT && dll.maker != DLL_WINE;

    if (is_native && (order == ORDER_NATIVE_FIRST || order == ORDER_NATIVE_ONLY))
        return (struct loaded){dll, path};
    free(path);
    return (struct loaded){{order == ORDER_BUILTIN || order == ORDER_NATIVE_FIRST ? DLL_WINE : DLL_ABSENT}};
}

static void say_loaded(struct doctor *doctor, enum finding_status status, const char *name, const struct loaded *loaded,
                       const char *remark)
{
    const char *version = loaded->dll.version.text;

    doctor_say(doctor, status, name, "%s%s%s%s%s%s", dll_maker_name(loaded->dll.maker), *version ? " " : "", version,
               loaded->path ? ", from " : "", loaded->path ? loaded->path : "", remark);
}

static void describe_runtime(struct doctor *doctor, const struct loaded *d3d12)
{
    switch (d3d12->dll.maker) {
    case DLL_VKD3D_PROTON:
        say_loaded(doctor, FINDING_OK, "d3d12.dll", d3d12, "");
        break;
    case DLL_WINE:
        say_loaded(doctor, FINDING_WARNING, "d3d12.dll", d3d12, " vkd3d, which is not what Proton runs games on");
        doctor_advise(doctor, "To measure vkd3d-proton, use --steam APPID or --runner PROTON/proton, "
                              "or put vkd3d-proton and DXVK into the prefix.");
        break;
    case DLL_MICROSOFT:
        say_loaded(doctor, FINDING_PROBLEM, "d3d12.dll", d3d12, ", which needs a Windows driver");
        doctor_advise(doctor, "Move that file away.");
        break;
    case DLL_ABSENT:
        doctor_say(doctor, FINDING_PROBLEM, "d3d12.dll", "cannot be loaded: it is disabled, or native with no file");
        doctor_advise(doctor, doctor->proton ? "Use a Proton with vkd3d-proton, or verify this one's files in Steam."
                                             : "Set d3d12=n,b in WINEDLLOVERRIDES or in winecfg.");
        break;
    default:
        say_loaded(doctor, FINDING_WARNING, "d3d12.dll", d3d12, "");
        doctor_advise(doctor, MOD_ADVICE);
    }
}

static void describe_dxgi(struct doctor *doctor, enum dll_maker runtime)
{
    struct loaded dxgi = load(doctor, "dxgi", order_of(doctor, "dxgi"));
    enum dll_maker maker = dxgi.dll.maker;

    if (maker == DLL_UNKNOWN) {
        say_loaded(doctor, FINDING_WARNING, "dxgi.dll", &dxgi, "");
        doctor_advise(doctor, MOD_ADVICE);
    } else if (runtime == DLL_VKD3D_PROTON && maker != DLL_DXVK) {
        say_loaded(doctor, FINDING_PROBLEM, "dxgi.dll", &dxgi, ", and vkd3d-proton presents only through DXVK's");
        doctor_advise(doctor, doctor->proton ? "Take dxgi=b out of WINEDLLOVERRIDES, or verify Proton's files in Steam."
                                             : "Put DXVK's dxgi.dll into the prefix's system32, and set dxgi=n,b.");
    } else if (maker == DLL_ABSENT || (runtime == DLL_WINE && maker != DLL_WINE)) {
        say_loaded(doctor, FINDING_PROBLEM, "dxgi.dll", &dxgi, ", and Wine's vkd3d presents only through Wine's");
        doctor_advise(doctor, "Set dxgi=b in WINEDLLOVERRIDES, or put vkd3d-proton into the prefix too.");
    } else {
        say_loaded(doctor, FINDING_OK, "dxgi.dll", &dxgi, "");
    }
    free(dxgi.path);
}

/* Since 2.9 its d3d12.dll only loads d3d12core.dll. */
static void check_core(struct doctor *doctor, const struct loaded *d3d12)
{
    if (d3d12->dll.maker != DLL_VKD3D_PROTON || !binary_holds(d3d12->path, "d3d12core"))
        return;
    char *folder = path_folder(d3d12->path), *core = folder_find(folder, "d3d12core.dll");
    if (dll_identify(core).maker != DLL_VKD3D_PROTON) {
        doctor_say(doctor, FINDING_PROBLEM, "d3d12core.dll", "vkd3d-proton's is not in %s", folder);
        doctor_advise(doctor, "Copy it there from the same release as d3d12.dll.");
    } else if (!ON_WINDOWS && order_of(doctor, "d3d12core") == ORDER_BUILTIN) {
        doctor_say(doctor, FINDING_WARNING, "d3d12core.dll", "is not native, so a Wine that has its own loads that");
        doctor_advise(doctor, "Set d3d12core=n,b in WINEDLLOVERRIDES or in winecfg.");
    }
    free(core);
    free(folder);
}

/* `run` sets d3d12=n,b for the proxy's sake, which also lets in a file that Wine would skip. */
static void check_under_proxy(struct doctor *doctor, const struct loaded *d3d12)
{
    struct loaded below = load(doctor, "d3d12", ORDER_NATIVE_FIRST);
    char *beside = find_beside_game(doctor, "d3d12.dll");

    if (beside && dll_identify(beside).maker != DLL_PROXY && !doctor->request->setup.chain &&
        !folder_has(doctor->game.folder, "d3d12_capture.dll")) {
        doctor_say(doctor, FINDING_WARNING, "under run", "%s is in the proxy's way", beside);
        doctor_advise(doctor, "Give `run` and `install` --chain, or move it away.");
    } else if (below.path && below.dll.maker != d3d12->dll.maker) {
        say_loaded(doctor, FINDING_WARNING, "under run", &below, ", is loaded instead, since `run` sets d3d12=n,b");
        doctor_advise(doctor, "Set d3d12, d3d12core and dxgi to n,b for every run, or move that file away.");
    }
    free(beside);
    free(below.path);
}

void doctor_check_d3d12(struct doctor *doctor)
{
    find_game(doctor);
    if (!doctor->runner.words.count)
        return;
    struct loaded d3d12 = load(doctor, "d3d12", order_of(doctor, "d3d12"));
    describe_runtime(doctor, &d3d12);
    check_core(doctor, &d3d12);
    describe_dxgi(doctor, d3d12.dll.maker);
    check_under_proxy(doctor, &d3d12);
    free(d3d12.path);
}

static void describe_on_windows(struct doctor *doctor, const char *name, const struct loaded *loaded)
{
    if (loaded->dll.maker == DLL_ABSENT) {
        doctor_say(doctor, FINDING_PROBLEM, name, "is not in System32");
        doctor_advise(doctor, "Direct3D 12 needs Windows 10 or later.");
    } else if (loaded->dll.maker == DLL_UNKNOWN) {
        say_loaded(doctor, FINDING_WARNING, name, loaded, "");
        doctor_advise(doctor, MOD_ADVICE);
    } else {
        say_loaded(doctor, FINDING_OK, name, loaded, "");
    }
}

void doctor_check_windows_d3d12(struct doctor *doctor)
{
    enum wine_order order = platform_is_wine() ? ORDER_NATIVE_FIRST : ORDER_NATIVE_ONLY;
    find_game(doctor);
    struct loaded d3d12 = load(doctor, "d3d12", order), dxgi = load(doctor, "dxgi", order);
    describe_on_windows(doctor, "d3d12.dll", &d3d12);
    check_core(doctor, &d3d12);
    if (d3d12.dll.maker == DLL_VKD3D_PROTON && dxgi.dll.maker != DLL_DXVK) {
        say_loaded(doctor, FINDING_PROBLEM, "dxgi.dll", &dxgi, ", and vkd3d-proton presents only through DXVK's");
        doctor_advise(doctor, "Put DXVK's dxgi.dll beside the game's exe.");
    } else {
        describe_on_windows(doctor, "dxgi.dll", &dxgi);
    }
    check_under_proxy(doctor, &d3d12);
    free(dxgi.path);
    free(d3d12.path);
}
