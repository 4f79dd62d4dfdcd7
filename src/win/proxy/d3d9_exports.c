/* The exports of d3d9.dll. A 32-bit function pops its own arguments, so each has exactly as many as Windows'. */
#include "win/hook/d3d9_link.h"
#include "win/hook/module.h"
#include "win/hook/recorder_link.h"
#include "win/proxy/etw/hooks.h"
#include "win/proxy/export.h"
#include "win/proxy/nesting.h"
#include "win/proxy/runtime.h"
#include "win/proxy/start.h"

#include <d3d9.h>

#define FIRST_SHIM 16
#define LAST_SHIM 23
#define CREATE_ORDINAL 37
#define NO_EVENT_LEVEL (-1)

/* Functions that never call each other share a number in nesting.h. */
enum {
    IN_CREATE,
    IN_CREATE_EX,
    IN_CREATE_ON_12,
    IN_CREATE_ON_12_EX,
    IN_MARKER,
    IN_OTHER
};

_Static_assert(IN_OTHER < NESTING_D3D9_COUNT, "nesting.h has room");

const struct runtime_names runtime_names = RUNTIME_NAMES("9");

/* Windows' compatibility layer calls the nameless exports very early, when nothing may be loaded. So their arguments
 * are kept, and passed on before the next IDirect3D9 is made. */
static struct shim {
    atomic_bool is_due;
    unsigned count;
    void *first, *second;
} shims[LAST_SHIM - FIRST_SHIM + 1];

void proxy_configure(const struct settings *settings)
{
    (void)settings; /* none but the log's concerns this proxy */
}

static void pass_shims(void)
{
    HMODULE runtime = proxy_start();

    /* In a DLL that is numbered otherwise, these ordinals would be any functions at all. */
    if (module_export(runtime, MAKEINTRESOURCEA(CREATE_ORDINAL)) != module_export(runtime, "Direct3DCreate9"))
        return;
    for (size_t i = 0; i < COUNT_OF(shims); i++) {
        struct shim *shim = &shims[i];
        void *function = module_export(runtime, MAKEINTRESOURCEA(FIRST_SHIM + i));

        if (!function || !atomic_exchange(&shim->is_due, false))
            continue;
        if (shim->count == 1)
            ((void(WINAPI *)(void *))function)(shim->first);
        else
            ((void(WINAPI *)(void *, void *))function)(shim->first, shim->second);
    }
}

#define SHIM(ordinal, parameters, ...)                                   \
    intptr_t WINAPI proxy_shim_##ordinal parameters;                     \
    intptr_t WINAPI proxy_shim_##ordinal parameters                      \
    {                                                                    \
        shims[(ordinal)-FIRST_SHIM] = (struct shim){false, __VA_ARGS__}; \
        shims[(ordinal)-FIRST_SHIM].is_due = true;                       \
        return 0;                                                        \
    }

SHIM(16, (void *a), 1, a)
SHIM(17, (void *a, void *b), 2, a, b)
SHIM(18, (void *a), 1, a)
SHIM(19, (void *a), 1, a)
SHIM(22, (void *a), 1, a)
SHIM(23, (void *a), 1, a)

/* Defines the export, which leaves the runtime's answer, or else `missing`, in `result`.
 * `before` and `after` are statements that may be empty, so they can have no parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FORWARD(type, export, nest, missing, parameters, arguments, before, after) \
    type WINAPI proxy_##export parameters;                                         \
    type WINAPI proxy_##export parameters                                          \
    {                                                                              \
        static struct export_entry entry = {.name = #export, .number = (nest)};    \
        type result = (missing);                                                   \
                                                                                   \
        before;                                                                    \
        __typeof__(proxy_##export) *function = export_enter(&entry);               \
        if (function) {                                                            \
            result = function arguments;                                           \
            export_leave(&entry);                                                  \
        }                                                                          \
        after;                                                                     \
        return result;                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define FORWARD_PLAIN(export, parameters, arguments) FORWARD(intptr_t, export, IN_OTHER, 0, parameters, arguments, , )

FORWARD_PLAIN(Direct3DShaderValidatorCreate9, (void), ())
FORWARD_PLAIN(PSGPError, (void *a, void *b, void *c), (a, b, c))
FORWARD_PLAIN(PSGPSampleTexture, (void *a, void *b, void *c, void *d, void *e), (a, b, c, d, e))
FORWARD_PLAIN(DebugSetLevel, (void), ())
FORWARD_PLAIN(DebugSetMute, (void), ())
FORWARD_PLAIN(Direct3D9EnableMaximizedWindowedModeShim, (void *a), (a))
FORWARD_PLAIN(D3DPERF_QueryRepeatFrame, (void), ())
FORWARD_PLAIN(D3DPERF_SetOptions, (DWORD options), (options))

static void attach(void *direct3d)
{
    __typeof__(dxparity_d3d9_attach) *function = direct3d ? recorder_link("dxparity_d3d9_attach") : NULL;

    if (function)
        function(direct3d);
}

static void attach_ex(HRESULT result, IDirect3D9Ex **direct3d)
{
    if (direct3d && SUCCEEDED(result))
        attach(*direct3d);
    else if (direct3d)
        *direct3d = NULL;
}

FORWARD(IDirect3D9 *, Direct3DCreate9, IN_CREATE, NULL, (UINT version), (version), pass_shims(), attach(result))
FORWARD(HRESULT, Direct3DCreate9Ex, IN_CREATE_EX, D3DERR_NOTAVAILABLE, (UINT version, IDirect3D9Ex **direct3d),
        (version, direct3d), pass_shims(), attach_ex(result, direct3d))
FORWARD(IDirect3D9 *, Direct3DCreate9On12, IN_CREATE_ON_12, NULL, (UINT version, void *list, UINT count),
        (version, list, count), pass_shims(), attach(result))
FORWARD(HRESULT, Direct3DCreate9On12Ex, IN_CREATE_ON_12_EX, D3DERR_NOTAVAILABLE,
        (UINT version, void *list, UINT count, IDirect3D9Ex **direct3d), (version, list, count, direct3d), pass_shims(),
        attach_ex(result, direct3d))

/* NULL if nothing is to be recorded. */
static __typeof__(dxparity_d3d9_marker) *find_marker_writer(void)
{
    static _Atomic(void *) writer;
    static atomic_bool is_known;

    if (!is_known) {
        proxy_start();
        writer = recorder_link("dxparity_d3d9_marker");
        is_known = true;
    }
    return writer;
}

/* A marker that a chained DLL hands back has been recorded already. */
static void mark(enum d3d9_marker kind, const wchar_t *name)
{
    __typeof__(dxparity_d3d9_marker) *writer = find_marker_writer();

    if (writer && !nesting_depth(IN_MARKER))
        writer(kind, name);
}

FORWARD(int, D3DPERF_BeginEvent, IN_MARKER, NO_EVENT_LEVEL, (D3DCOLOR colour, const wchar_t *name), (colour, name),
        mark(D3D9_MARKER_BEGIN, name), )
FORWARD(int, D3DPERF_EndEvent, IN_MARKER, NO_EVENT_LEVEL, (void), (), mark(D3D9_MARKER_END, NULL), )
FORWARD(int, D3DPERF_SetMarker, IN_MARKER, 0, (D3DCOLOR colour, const wchar_t *name), (colour, name),
        mark(D3D9_MARKER_SET, name), )
FORWARD(int, D3DPERF_SetRegion, IN_MARKER, 0, (D3DCOLOR colour, const wchar_t *name), (colour, name),
        mark(D3D9_MARKER_SET, name), )

/* Engines ask once, at their start, whether a profiler wants markers. So a recording that may begin later counts. */
FORWARD(DWORD, D3DPERF_GetStatus, IN_OTHER, 0, (void), (), , result = result ? result : find_marker_writer() != NULL)

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *process_is_ending);
BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *process_is_ending)
{
    (void)instance;
    if (reason == DLL_PROCESS_ATTACH) {
        nesting_init();
        etw_hooks_attach();
    } else if (reason == DLL_PROCESS_DETACH && !process_is_ending) {
        nesting_free(); /* never used, or it would be pinned */
    }
    return TRUE;
}
