#include "win/recorder/d3d9/timed_calls.h"

#include "win/hook/pointer_map.h"
#include "win/recorder/call_sums.h"
#include "win/recorder/d3d9/method.h"

#include <d3d9.h>
#include <stdlib.h>

struct d3d9_thread {
    bool is_inside; /* a runtime may lock a texture through its surface */
    struct call_sums calls;
};

/* By the thread's id, which later threads reuse. */
static struct pointer_map threads;

static struct d3d9_thread *current_thread(void)
{
    const void *key = (const void *)(uintptr_t)GetCurrentThreadId(); /* NOLINT(performance-no-int-to-ptr) */
    struct d3d9_thread *thread = pointer_map_get(&threads, key);

    if (thread)
        return thread;
    if (!(thread = calloc(1, sizeof(*thread))) || !pointer_map_put(&threads, key, thread)) {
        free(thread);
        return NULL;
    }
    call_sums_register(&thread->calls);
    return thread;
}

struct d3d9_timing d3d9_timing_begin(void)
{
    struct d3d9_thread *thread = recorder_session() ? current_thread() : NULL;

    if (!thread || thread->is_inside)
        return (struct d3d9_timing){0};
    thread->is_inside = true;
    return (struct d3d9_timing){thread, recorder_ticks()};
}

static void leave(struct d3d9_timing timing)
{
    if (timing.thread)
        timing.thread->is_inside = false;
}

void d3d9_timing_end(struct d3d9_timing timing, enum dxp_method method)
{
    if (timing.thread)
        call_sums_add(&timing.thread->calls, method, timing.start, recorder_ticks());
    leave(timing);
}

#define TIMED_METHOD(interface, method, function, timed_as, arguments, ...)                          \
    METHOD(HRESULT, interface, method, function, ##__VA_ARGS__)                                      \
    {                                                                                                \
        HRESULT result;                                                                              \
        D3D9_TIMED(DXP_METHOD_##timed_as, result = HOOK_NEXT(&function##_hook, function) arguments); \
        return result;                                                                               \
    }

TIMED_METHOD(IDirect3DVertexBuffer9, Lock, lock_vertices, LOCK, (self, offset, size, data, flags), UINT offset,
             UINT size, void **data, DWORD flags)
TIMED_METHOD(IDirect3DVertexBuffer9, Unlock, unlock_vertices, UNLOCK, (self))
TIMED_METHOD(IDirect3DIndexBuffer9, Lock, lock_indices, LOCK, (self, offset, size, data, flags), UINT offset, UINT size,
             void **data, DWORD flags)
TIMED_METHOD(IDirect3DIndexBuffer9, Unlock, unlock_indices, UNLOCK, (self))
TIMED_METHOD(IDirect3DSurface9, LockRect, lock_surface, LOCK, (self, locked, area, flags), D3DLOCKED_RECT *locked,
             const RECT *area, DWORD flags)
TIMED_METHOD(IDirect3DSurface9, UnlockRect, unlock_surface, UNLOCK, (self))
TIMED_METHOD(IDirect3DVolume9, LockBox, lock_volume, LOCK, (self, locked, box, flags), D3DLOCKED_BOX *locked,
             const D3DBOX *box, DWORD flags)
TIMED_METHOD(IDirect3DVolume9, UnlockBox, unlock_volume, UNLOCK, (self))
TIMED_METHOD(IDirect3DTexture9, LockRect, lock_texture, LOCK, (self, level, locked, area, flags), UINT level,
             D3DLOCKED_RECT *locked, const RECT *area, DWORD flags)
TIMED_METHOD(IDirect3DTexture9, UnlockRect, unlock_texture, UNLOCK, (self, level), UINT level)
TIMED_METHOD(IDirect3DCubeTexture9, LockRect, lock_cube, LOCK, (self, face, level, locked, area, flags),
             D3DCUBEMAP_FACES face, UINT level, D3DLOCKED_RECT *locked, const RECT *area, DWORD flags)
TIMED_METHOD(IDirect3DCubeTexture9, UnlockRect, unlock_cube, UNLOCK, (self, face, level), D3DCUBEMAP_FACES face,
             UINT level)
TIMED_METHOD(IDirect3DVolumeTexture9, LockBox, lock_volume_texture, LOCK, (self, level, locked, box, flags), UINT level,
             D3DLOCKED_BOX *locked, const D3DBOX *box, DWORD flags)
TIMED_METHOD(IDirect3DVolumeTexture9, UnlockBox, unlock_volume_texture, UNLOCK, (self, level), UINT level)

TIMED_METHOD(IDirect3DDevice9, GetRenderTargetData, read_target, READ_BACK, (self, from, to), IDirect3DSurface9 *from,
             IDirect3DSurface9 *to)
TIMED_METHOD(IDirect3DDevice9, GetFrontBufferData, read_front, READ_BACK, (self, chain, to), UINT chain,
             IDirect3DSurface9 *to)
TIMED_METHOD(IDirect3DDevice9, UpdateSurface, update_surface, UPDATE_TEXTURE, (self, from, area, to, place),
             IDirect3DSurface9 *from, const RECT *area, IDirect3DSurface9 *to, const POINT *place)
TIMED_METHOD(IDirect3DDevice9, UpdateTexture, update_texture, UPDATE_TEXTURE, (self, from, to),
             IDirect3DBaseTexture9 *from, IDirect3DBaseTexture9 *to)
TIMED_METHOD(IDirect3DDevice9, CreateVertexShader, create_vertex_shader, CREATE_SHADER, (self, code, made),
             const DWORD *code, IDirect3DVertexShader9 **made)
TIMED_METHOD(IDirect3DDevice9, CreatePixelShader, create_pixel_shader, CREATE_SHADER, (self, code, made),
             const DWORD *code, IDirect3DPixelShader9 **made)
TIMED_METHOD(IDirect3DDevice9, EvictManagedResources, evict, EVICT, (self))

METHOD(ULONG, IDirect3DResource9, Release, release_resource)
{
    __typeof__(release_resource) *next = HOOK_NEXT(&release_resource_hook, release_resource);
    struct d3d9_timing timing = d3d9_timing_begin();
    ULONG left = next(self);

    if (left)
        leave(timing);
    else
        d3d9_timing_end(timing, DXP_METHOD_RELEASE);
    return left;
}

#define HOOK_LOCKS(name, object) hook_resource(object, &lock_##name##_hook, &unlock_##name##_hook)

static void hook_resource(void *object, struct hook *lock, struct hook *unlock)
{
    install(lock, object);
    install(unlock, object);
    install(&release_resource_hook, object);
}

/* A texture's levels and a back buffer are not created by the game, so their classes are hooked when it gets one. */
#define GETTER(interface, method, function, name, arguments, ...)         \
    METHOD(HRESULT, interface, method, function, __VA_ARGS__)             \
    {                                                                     \
        HRESULT result = HOOK_NEXT(&function##_hook, function) arguments; \
        if (SUCCEEDED(result) && made && *made)                           \
            HOOK_LOCKS(name, *made);                                      \
        return result;                                                    \
    }

GETTER(IDirect3DTexture9, GetSurfaceLevel, get_level, surface, (self, level, made), UINT level, void **made)
GETTER(IDirect3DCubeTexture9, GetCubeMapSurface, get_face, surface, (self, face, level, made), D3DCUBEMAP_FACES face,
       UINT level, void **made)
GETTER(IDirect3DVolumeTexture9, GetVolumeLevel, get_volume, volume, (self, level, made), UINT level, void **made)
GETTER(IDirect3DDevice9, GetBackBuffer, get_back_buffer, surface, (self, chain, index, type, made), UINT chain,
       UINT index, D3DBACKBUFFER_TYPE type, void **made)

/* `getter` is the hook on the method that gives its levels, or NULL. */
#define CREATOR(method, function, name, getter, arguments, ...)                                           \
    METHOD(HRESULT, IDirect3DDevice9, method, function, __VA_ARGS__)                                      \
    {                                                                                                     \
        struct hook *on_level = getter;                                                                   \
        HRESULT result;                                                                                   \
        D3D9_TIMED(DXP_METHOD_CREATE_RESOURCE, result = HOOK_NEXT(&function##_hook, function) arguments); \
        if (FAILED(result) || !made || !*made)                                                            \
            return result;                                                                                \
        HOOK_LOCKS(name, *made);                                                                          \
        if (on_level)                                                                                     \
            install(on_level, *made);                                                                     \
        return result;                                                                                    \
    }

CREATOR(CreateVertexBuffer, create_vertices, vertices, NULL, (self, size, usage, layout, pool, made, shared), UINT size,
        DWORD usage, DWORD layout, D3DPOOL pool, void **made, HANDLE *shared)
CREATOR(CreateIndexBuffer, create_indices, indices, NULL, (self, size, usage, format, pool, made, shared), UINT size,
        DWORD usage, D3DFORMAT format, D3DPOOL pool, void **made, HANDLE *shared)
CREATOR(CreateTexture, create_texture, texture, &get_level_hook,
        (self, width, height, levels, usage, format, pool, made, shared), UINT width, UINT height, UINT levels,
        DWORD usage, D3DFORMAT format, D3DPOOL pool, void **made, HANDLE *shared)
CREATOR(CreateCubeTexture, create_cube, cube, &get_face_hook, (self, edge, levels, usage, format, pool, made, shared),
        UINT edge, UINT levels, DWORD usage, D3DFORMAT format, D3DPOOL pool, void **made, HANDLE *shared)
CREATOR(CreateVolumeTexture, create_volume_texture, volume_texture, &get_volume_hook,
        (self, width, height, depth, levels, usage, format, pool, made, shared), UINT width, UINT height, UINT depth,
        UINT levels, DWORD usage, D3DFORMAT format, D3DPOOL pool, void **made, HANDLE *shared)
CREATOR(CreateRenderTarget, create_target, surface, NULL,
        (self, width, height, format, samples, quality, lockable, made, shared), UINT width, UINT height,
        D3DFORMAT format, D3DMULTISAMPLE_TYPE samples, DWORD quality, BOOL lockable, void **made, HANDLE *shared)
CREATOR(CreateDepthStencilSurface, create_depth, surface, NULL,
        (self, width, height, format, samples, quality, discards, made, shared), UINT width, UINT height,
        D3DFORMAT format, D3DMULTISAMPLE_TYPE samples, DWORD quality, BOOL discards, void **made, HANDLE *shared)
CREATOR(CreateOffscreenPlainSurface, create_plain, surface, NULL, (self, width, height, format, pool, made, shared),
        UINT width, UINT height, D3DFORMAT format, D3DPOOL pool, void **made, HANDLE *shared)

void d3d9_timed_calls_install(void *device)
{
    static struct hook *const hooks[] = {&read_target_hook,
                                         &read_front_hook,
                                         &update_surface_hook,
                                         &update_texture_hook,
                                         &create_vertex_shader_hook,
                                         &create_pixel_shader_hook,
                                         &create_vertices_hook,
                                         &create_indices_hook,
                                         &create_texture_hook,
                                         &create_cube_hook,
                                         &create_volume_texture_hook,
                                         &create_target_hook,
                                         &create_depth_hook,
                                         &create_plain_hook,
                                         &evict_hook,
                                         &get_back_buffer_hook};

    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        install(hooks[i], device);
}

static void stopping(bool exiting)
{
    (void)exiting;
    call_sums_finish();
}

void d3d9_timed_calls_start(void)
{
    static struct recorder_client client = {.stopping = stopping};
    static atomic_bool has_started;

    if (!atomic_exchange(&has_started, true)) {
        recorder_setting(DXP_KEY_CALLS, "all");
        recorder_add_client(&client);
    }
}
