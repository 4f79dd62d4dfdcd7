#include "win/recorder/dxgi/swap_chain.h"

#include "win/hook/detour.h"
#include "win/recorder/d3d12/queue.h"
#include "win/recorder/d3d12/timed_calls.h"
#include "win/recorder/dxgi/api.h"
#include "win/recorder/dxgi/frame_generation.h"
#include "win/recorder/dxgi/swap_settings.h"
#include "win/recorder/facts.h"
#include "win/recorder/sync/open_waits.h"

#define HANDLE_LIMIT 16 /* each request gives another handle; the oldest gives way */

struct swap_chain {
    struct object object;
    uint64_t queue;
    struct device *device; /* held; NULL with the queue 0 */
    bool has_presented;
    UINT width, height, sync_interval; /* as last put in the settings */
    struct swap_settings settings;
};

static struct {
    _Atomic(HANDLE) handle;
    _Atomic uint64_t swap_chain;
} latency_handles[HANDLE_LIMIT];

uint64_t swap_chain_of_handle(HANDLE handle)
{
    for (size_t i = 0; handle && i < HANDLE_LIMIT; i++) {
        if (latency_handles[i].handle == handle)
            return latency_handles[i].swap_chain;
    }
    return 0;
}

void swap_chain_forget_handle(HANDLE handle)
{
    for (size_t i = 0; i < HANDLE_LIMIT; i++) {
        if (latency_handles[i].handle == handle)
            latency_handles[i].handle = NULL;
    }
}

HOOKED(IDXGISwapChain2Vtbl, GetFrameLatencyWaitableObject, HANDLE, get_latency_handle, void *self)
{
    static _Atomic uint32_t turn;
    const struct object *swap_chain = object_at(self, OBJECT_SWAP_CHAIN);
    HANDLE handle = NEXT(get_latency_handle)(self);

    if (handle && swap_chain && swap_chain_of_handle(handle) != swap_chain->id) {
        uint32_t index = turn++ % HANDLE_LIMIT;

        swap_chain_forget_handle(handle);
        latency_handles[index].swap_chain = swap_chain->id;
        latency_handles[index].handle = handle;
    }
    return handle;
}

static void swap_chain_ended(struct object *object)
{
    struct device *device = ((struct swap_chain *)object)->device;

    if (device)
        object_drop(&device->object);
    for (size_t i = 0; i < HANDLE_LIMIT; i++) {
        if (latency_handles[i].swap_chain == object->id)
            latency_handles[i].handle = NULL;
    }
}

static void update_settings(struct swap_chain *swap_chain, const struct dxp_present *record)
{
    if (!swap_chain->has_presented)
        frame_generation_look();
    if (swap_chain->device)
        main_device_offer(&swap_chain->device->facts, DEVICE_PRESENTS);
    swap_chain->has_presented = true;
    if (swap_chain->width != record->width || swap_chain->height != record->height)
        recorder_setting("resolution", "%ux%u", record->width, record->height);
    if (swap_chain->sync_interval != record->sync_interval)
        recorder_setting("sync_interval", "%u", record->sync_interval);
    swap_chain->width = record->width;
    swap_chain->height = record->height;
    swap_chain->sync_interval = record->sync_interval;
}

/* Present has no use for the last parameter. */
typedef HRESULT WINAPI present_method(IDXGISwapChain *self, UINT sync_interval, UINT flags, const void *parameters);

/* A runtime's Present may call Present1, signal the queue, or wait: none of that is the game's. */
static HRESULT present_by(present_method *next, IDXGISwapChain *self, UINT sync_interval, UINT flags,
                          const void *parameters)
{
    struct swap_chain *swap_chain = recorder_session() ? object_at(self, OBJECT_SWAP_CHAIN) : NULL;
    struct thread *thread = swap_chain && !(flags & DXGI_PRESENT_TEST) ? thread_enter() : NULL;
    DXGI_SWAP_CHAIN_DESC desc = {0};

    if (!thread)
        return next(self, sync_interval, flags, parameters);
    recorder_mark_render_thread();
    IDXGISwapChain_GetDesc(self, &desc);
    struct dxp_present record = {{DXP_PRESENT, .ticks = recorder_ticks()},
                                 .swap_chain = swap_chain->object.id,
                                 .queue = swap_chain->queue,
                                 .sync_interval = sync_interval,
                                 .flags = flags,
                                 .width = desc.BufferDesc.Width,
                                 .height = desc.BufferDesc.Height};
    struct open_wait *open = open_wait_begin(DXP_WAIT_PRESENT, record.head.ticks, 0, 0);
    record.result = next(self, sync_interval, flags, parameters);
    open_wait_end(open);
    record.end = recorder_ticks();
    recorder_write(&record.head, sizeof(record), NULL, 0);
    update_settings(swap_chain, &record);
    swap_settings_update(&swap_chain->settings, &desc);
    facts_after_present();
    thread_leave(thread);
    return record.result;
}

HOOKED(IDXGISwapChainVtbl, Present, HRESULT, present, IDXGISwapChain *self, UINT sync_interval, UINT flags,
       const void *unused)
{
    return present_by(NEXT(present), self, sync_interval, flags, unused);
}

HOOKED(IDXGISwapChain1Vtbl, Present1, HRESULT, present1, IDXGISwapChain *self, UINT sync_interval, UINT flags,
       const void *parameters)
{
    return present_by(NEXT(present1), self, sync_interval, flags, parameters);
}

/* Other wrappers than Streamline's are seen through by their private data, which they hand on. */
static struct object *find_queue(void *address)
{
    struct object *queue = object_at(address, OBJECT_QUEUE);

    if (!queue)
        queue = object_from_private_data(address);
    return queue && queue->kind == OBJECT_QUEUE ? queue : NULL;
}

DEFINE_TIMED(IDXGISwapChain3Vtbl, ResizeBuffers, RESIZE_BUFFERS)
DEFINE_TIMED(IDXGISwapChain3Vtbl, ResizeBuffers1, RESIZE_BUFFERS)
DEFINE_TIMED(IDXGISwapChain3Vtbl, ResizeTarget, DISPLAY_MODE)
DEFINE_TIMED(IDXGISwapChain3Vtbl, SetFullscreenState, DISPLAY_MODE)

static void hook_swap_chain(void *self)
{
    static const struct hook_entry entries[] = {{&present_hook, &IID_IDXGISwapChain},
                                                {&on_ResizeBuffers_hook, &IID_IDXGISwapChain},
                                                {&on_ResizeTarget_hook, &IID_IDXGISwapChain},
                                                {&on_SetFullscreenState_hook, &IID_IDXGISwapChain},
                                                {&on_ResizeBuffers1_hook, &IID_IDXGISwapChain3},
                                                {&present1_hook, &IID_IDXGISwapChain1},
                                                {&get_latency_handle_hook, &IID_IDXGISwapChain2}};
    bool is_safe = true;

    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        void *view = com_query(self, entries[i].iid);

        is_safe &= !view || detour_avoid(entries[i].hook, view);
        com_release(view);
    }
    if (is_safe)
        hooks_install(self, entries, COUNT_OF(entries));
    else
        recorder_note("There was no memory to hook a swap chain beside an overlay, so Present is not recorded.");
}

/* A swap chain of Direct3D 11, such as a launcher's or an overlay's, has no frames of the game's. */
static void swap_chain_attach(void *self, void *source)
{
    void *address = com_query_base(source, &IID_ID3D12CommandQueue);
    struct swap_chain *swap_chain =
        address ? object_new(sizeof(*swap_chain), OBJECT_SWAP_CHAIN, self, swap_chain_ended) : NULL;

    if (swap_chain) {
        struct object *queue = find_queue(address);

        swap_chain->queue = object_id(queue);
        swap_chain->device = queue ? queue_device(queue) : NULL;
        swap_chain->sync_interval = UINT32_MAX;
        swap_chain->settings.waitable = com_query(self, &IID_IDXGISwapChain2);
        com_release(swap_chain->settings.waitable);
        if (swap_chain->device)
            object_hold(&swap_chain->device->object);
        if (object_attach(&swap_chain->object))
            hook_swap_chain(self);
    }
    com_release(address);
}

typedef HRESULT WINAPI creator(MANY_PARAMETERS);

/* The first parameter is the queue, and the last receives the swap chain. */
static HRESULT create(creator *next, unsigned parameter_count, MANY_PARAMETERS)
{
    void *arguments[] = {MANY_ARGUMENTS}, **made = arguments[parameter_count];
    struct timing timing = timing_from(thread_enter());
    HRESULT result = next(MANY_ARGUMENTS);

    timing_lap(&timing, DXP_METHOD_CREATE_SWAP_CHAIN);
    if (timing.thread && SUCCEEDED(result) && a && made && *made)
        swap_chain_attach(*made, a);
    timing_end(&timing, DXP_METHOD_OWN_OBJECT);
    return result;
}

#define DEFINE_CREATOR(method, parameter_count)                              \
    CHECK_PARAMETER_COUNT(IDXGIFactory2Vtbl, method, parameter_count);       \
    HOOKED(IDXGIFactory2Vtbl, method, HRESULT, on_##method, MANY_PARAMETERS) \
    {                                                                        \
        return create(NEXT(on_##method), parameter_count, MANY_ARGUMENTS);   \
    }

DEFINE_CREATOR(CreateSwapChain, 3)
DEFINE_CREATOR(CreateSwapChainForHwnd, 6)
DEFINE_CREATOR(CreateSwapChainForCoreWindow, 5)
DEFINE_CREATOR(CreateSwapChainForComposition, 4)

void swap_chains_install(void)
{
    static const struct hook_entry entries[] = {{&on_CreateSwapChain_hook, &IID_IDXGIFactory},
                                                {&on_CreateSwapChainForHwnd_hook, &IID_IDXGIFactory2},
                                                {&on_CreateSwapChainForCoreWindow_hook, &IID_IDXGIFactory2},
                                                {&on_CreateSwapChainForComposition_hook, &IID_IDXGIFactory2}};
    IDXGIFactory4 *factory = dxgi_factory_new();

    if (factory)
        hooks_install(factory, entries, COUNT_OF(entries));
    else
        recorder_note("DXGI gave no factory, so Present is not recorded.");
    com_release(factory);
}
