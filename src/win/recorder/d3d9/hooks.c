/* The hooks on Direct3D 9's objects. What they record is d3d9_device.c's matter. */
#include <windows.h>

#include <initguid.h>

#include <d3d9.h>

#include "win/hook/d3d9_link.h"
#include "win/recorder/d3d9/device.h"
#include "win/recorder/d3d9/method.h"
#include "win/recorder/d3d9/timed_calls.h"
#include "win/recorder/waits.h"

static void hook_device(IDirect3DDevice9 *object);

METHOD(ULONG, IDirect3DDevice9, AddRef, add_ref)
{
    ULONG count = NEXT(add_ref);

    return count - d3d9_device_own_references(d3d9_device_find(self));
}

/* The game must see its own count, and its last Release must destroy the device. The record is read first, since
 * another thread may then make the last call. */
METHOD(ULONG, IDirect3DDevice9, Release, release)
{
    struct d3d9_device *device = d3d9_device_find(self);
    __typeof__(release) *next = HOOK_NEXT(&release_hook, release);
    ULONG own = d3d9_device_own_references(device), count = next(self);

    if (device && !count) {
        d3d9_device_remove(device);
    } else if (device && count == own) {
        IDirect3DDevice9_AddRef(self);
        d3d9_device_remove(device);
        return next(self);
    }
    return count > own ? count - own : count;
}

#define COMMAND(method, function, arguments, ...)                      \
    METHOD(HRESULT, IDirect3DDevice9, method, function, ##__VA_ARGS__) \
    {                                                                  \
        d3d9_device_command(d3d9_device_find(self));                   \
        return HOOK_NEXT(&function##_hook, function) arguments;        \
    }

COMMAND(BeginScene, begin_scene, (self))
COMMAND(Clear, clear, (self, count, areas, flags, colour, depth, stencil), DWORD count, const D3DRECT *areas,
        DWORD flags, D3DCOLOR colour, float depth, DWORD stencil)
COMMAND(ColorFill, colour_fill, (self, surface, area, colour), IDirect3DSurface9 *surface, const RECT *area,
        D3DCOLOR colour)
COMMAND(StretchRect, stretch, (self, from, from_area, to, to_area, filter), IDirect3DSurface9 *from,
        const RECT *from_area, IDirect3DSurface9 *to, const RECT *to_area, D3DTEXTUREFILTERTYPE filter)

#define DRAW(method, function, arguments, ...)                                              \
    METHOD(HRESULT, IDirect3DDevice9, method, function, D3DPRIMITIVETYPE type, __VA_ARGS__) \
    {                                                                                       \
        struct d3d9_device *device = d3d9_device_find(self);                                \
        uint64_t start = d3d9_device_before_draw(device);                                   \
        HRESULT result = HOOK_NEXT(&function##_hook, function) arguments;                   \
                                                                                            \
        d3d9_device_after_draw(device, start);                                              \
        return result;                                                                      \
    }

DRAW(DrawPrimitive, draw, (self, type, first, count), UINT first, UINT count)
DRAW(DrawIndexedPrimitive, draw_indexed, (self, type, base, lowest, vertex_count, first, count), INT base, UINT lowest,
     UINT vertex_count, UINT first, UINT count)
DRAW(DrawPrimitiveUP, draw_memory, (self, type, count, vertices, stride), UINT count, const void *vertices, UINT stride)
DRAW(DrawIndexedPrimitiveUP, draw_indexed_memory,
     (self, type, lowest, vertex_count, count, indices, format, vertices, stride), UINT lowest, UINT vertex_count,
     UINT count, const void *indices, D3DFORMAT format, const void *vertices, UINT stride)

/* Windows' runtime keeps a device's vtable inside the device, and rewrites it for a state block. */
METHOD(HRESULT, IDirect3DDevice9, BeginStateBlock, begin_state_block)
{
    HRESULT result = NEXT(begin_state_block);

    hook_device(self);
    return result;
}

METHOD(HRESULT, IDirect3DDevice9, EndStateBlock, end_state_block, IDirect3DStateBlock9 **block)
{
    HRESULT result = NEXT(end_state_block, block);

    hook_device(self);
    return result;
}

METHOD(HRESULT, IDirect3DDevice9, Present, present, const RECT *from, const RECT *to, HWND window, const RGNDATA *dirty)
{
    struct d3d9_device *device = d3d9_device_find(self);
    struct dxp_present record;

    d3d9_device_before_present(device, NULL, 0, &record);
    HRESULT result = NEXT(present, from, to, window, dirty);
    d3d9_device_after_present(device, &record, result);
    return result;
}

METHOD(HRESULT, IDirect3DDevice9Ex, PresentEx, present_ex, const RECT *from, const RECT *to, HWND window,
       const RGNDATA *dirty, DWORD flags)
{
    struct d3d9_device *device = d3d9_device_find(self);
    struct dxp_present record;

    d3d9_device_before_present(device, NULL, flags, &record);
    HRESULT result = NEXT(present_ex, from, to, window, dirty, flags);
    d3d9_device_after_present(device, &record, result);
    return result;
}

/* Takes over the reference that a child's GetDevice gave. The child has one of its own. */
static struct d3d9_device *find_parent(IDirect3DDevice9 *object)
{
    if (!object)
        return NULL;
    IDirect3DDevice9_Release(object);
    return d3d9_device_find(object);
}

METHOD(HRESULT, IDirect3DSwapChain9, Present, present_chain, const RECT *from, const RECT *to, HWND window,
       const RGNDATA *dirty, DWORD flags)
{
    IDirect3DDevice9 *object = NULL;
    struct dxp_present record;

    IDirect3DSwapChain9_GetDevice(self, &object);
    struct d3d9_device *device = find_parent(object);
    d3d9_device_before_present(device, self, flags, &record);
    HRESULT result = NEXT(present_chain, from, to, window, dirty, flags);
    d3d9_device_after_present(device, &record, result);
    return result;
}

METHOD(HRESULT, IDirect3DDevice9, GetSwapChain, get_swap_chain, UINT index, IDirect3DSwapChain9 **chain)
{
    HRESULT result = NEXT(get_swap_chain, index, chain);

    if (SUCCEEDED(result) && chain && *chain)
        install(&present_chain_hook, *chain);
    return result;
}

METHOD(HRESULT, IDirect3DDevice9, CreateAdditionalSwapChain, create_swap_chain, D3DPRESENT_PARAMETERS *parameters,
       IDirect3DSwapChain9 **chain)
{
    HRESULT result = NEXT(create_swap_chain, parameters, chain);

    if (SUCCEEDED(result) && chain && *chain) {
        d3d9_device_add_swap_chain(*chain);
        install(&present_chain_hook, *chain);
    }
    return result;
}

METHOD(HRESULT, IDirect3DQuery9, GetData, get_data, void *data, DWORD size, DWORD flags)
{
    uint64_t start = recorder_ticks();
    HRESULT result = NEXT(get_data, data, size, flags);
    IDirect3DDevice9 *object = NULL;

    if (recorder_session() && SUCCEEDED(IDirect3DQuery9_GetDevice(self, &object)))
        d3d9_device_query_polled(find_parent(object), self, start, result);
    return result;
}

METHOD(HRESULT, IDirect3DDevice9, CreateQuery, create_query, D3DQUERYTYPE type, IDirect3DQuery9 **query)
{
    HRESULT result = NEXT(create_query, type, query);

    if (SUCCEEDED(result) && query && *query)
        install(&get_data_hook, *query);
    return result;
}

static HRESULT finish_reset(IDirect3DDevice9 *object, HRESULT result)
{
    hook_device(object);
    D3D9_TIMED(DXP_METHOD_OWN_OBJECT, d3d9_device_after_reset(d3d9_device_find(object), result));
    return result;
}

METHOD(HRESULT, IDirect3DDevice9, Reset, reset, D3DPRESENT_PARAMETERS *parameters)
{
    HRESULT result;

    D3D9_TIMED(DXP_METHOD_OWN_OBJECT, d3d9_device_before_reset(d3d9_device_find(self)));
    D3D9_TIMED(DXP_METHOD_RESET_DEVICE, result = NEXT(reset, parameters));
    return finish_reset(self, result);
}

METHOD(HRESULT, IDirect3DDevice9Ex, ResetEx, reset_ex, D3DPRESENT_PARAMETERS *parameters, D3DDISPLAYMODEEX *mode)
{
    HRESULT result;

    D3D9_TIMED(DXP_METHOD_OWN_OBJECT, d3d9_device_before_reset(d3d9_device_find(self)));
    D3D9_TIMED(DXP_METHOD_RESET_DEVICE, result = NEXT(reset_ex, parameters, mode));
    return finish_reset((IDirect3DDevice9 *)self, result);
}

/* The vtable of an object that is not an Ex one may end before the Ex methods. */
static bool is_also(void *object, const IID *iid)
{
    IUnknown *unknown = object, *view = NULL;

    if (FAILED(unknown->lpVtbl->QueryInterface(unknown, iid, (void **)&view)) || !view)
        return false;
    view->lpVtbl->Release(view);
    return view == unknown;
}

static void hook_device(IDirect3DDevice9 *object)
{
    static struct hook *const hooks[] = {
        &add_ref_hook,
        &release_hook,
        &begin_scene_hook,
        &clear_hook,
        &colour_fill_hook,
        &stretch_hook,
        &draw_hook,
        &draw_indexed_hook,
        &draw_memory_hook,
        &draw_indexed_memory_hook,
        &begin_state_block_hook,
        &end_state_block_hook,
        &present_hook,
        &get_swap_chain_hook,
        &create_swap_chain_hook,
        &create_query_hook,
        &reset_hook,
    };

    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        install(hooks[i], object);
    d3d9_timed_calls_install(object);
    if (is_also(object, &IID_IDirect3DDevice9Ex)) {
        install(&present_ex_hook, object);
        install(&reset_ex_hook, object);
    }
}

/* A runtime may build CreateDevice on CreateDeviceEx. Without the hook on Release, queries would keep the device. */
static HRESULT finish_creation(HRESULT result, IDirect3DDevice9 **object)
{
    if (SUCCEEDED(result) && object && *object && !d3d9_device_find(*object)) {
        hook_device(*object);
        if (hook_install(&add_ref_hook, *object) != HOOK_FAILED && hook_install(&release_hook, *object) != HOOK_FAILED)
            D3D9_TIMED(DXP_METHOD_OWN_OBJECT, d3d9_device_add(*object));
        waits_install();
    }
    return result;
}

METHOD(HRESULT, IDirect3D9, CreateDevice, create_device, UINT adapter, D3DDEVTYPE type, HWND window, DWORD flags,
       D3DPRESENT_PARAMETERS *parameters, IDirect3DDevice9 **object)
{
    return finish_creation(NEXT(create_device, adapter, type, window, flags, parameters, object), object);
}

METHOD(HRESULT, IDirect3D9Ex, CreateDeviceEx, create_device_ex, UINT adapter, D3DDEVTYPE type, HWND window, DWORD flags,
       D3DPRESENT_PARAMETERS *parameters, D3DDISPLAYMODEEX *mode, IDirect3DDevice9Ex **object)
{
    HRESULT result = NEXT(create_device_ex, adapter, type, window, flags, parameters, mode, object);

    return finish_creation(result, (IDirect3DDevice9 **)object);
}

__declspec(dllexport) void dxparity_d3d9_attach(void *direct3d)
{
    if (!recorder_start())
        return;
    d3d9_timed_calls_start();
    install(&create_device_hook, direct3d);
    if (is_also(direct3d, &IID_IDirect3D9Ex))
        install(&create_device_ex_hook, direct3d);
}
