#include "win/recorder/d3d9/device.h"

#include "win/hook/pointer_map.h"
#include "win/recorder/d3d9/settings.h"
#include "win/recorder/d3d9/timed_calls.h"
#include "win/recorder/d3d9/timer.h"
#include "win/recorder/facts.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>

#define DRAW_SAMPLE_INTERVAL 64
#define SPIN_MINIMUM_POLLS 2
#define SPIN_GAPS_A_SECOND 50 /* polls further apart than even Sleep(1) makes them are no spin */
#define QUEUE_NAME "Direct3D 9"
#define PRESENT_FORCE_IMMEDIATE 0x100 /* D3DPRESENT_FORCEIMMEDIATE, which mingw lacks */

struct spin {
    const void *query;
    uint64_t start, latest;
    uint32_t polls, draws;
};

struct d3d9_device {
    IDirect3DDevice9 *object;
    bool queries_hold_references;
    _Atomic DWORD presenting_thread;
    _Atomic uint32_t draws, sampled_draws; /* `draws` is never reset, so that not every frame's first is sampled */
    _Atomic uint64_t sampled_ticks;
    _Atomic uint32_t frame_session; /* of the frame that is open, or 0 */

    atomic_bool is_taken; /* guards the rest */
    uint32_t session, tallied_draws;
    uint64_t swap_chain;
    D3DPRESENT_PARAMETERS parameters;
    struct spin spin;
    struct d3d9_timer timer;
};

static struct pointer_map devices, swap_chain_numbers;

/* Never waits: the other thread of a multithreaded device may need a lock of the runtime's that this one holds.
 * It also keeps the hooks away from the recorder's own calls. */
static bool take(struct d3d9_device *device)
{
    return device && !atomic_exchange(&device->is_taken, true);
}

static void give_back(struct d3d9_device *device)
{
    device->is_taken = false;
}

static void follow_session(struct d3d9_device *device)
{
    uint32_t session = recorder_session();

    if (!session || session == device->session)
        return;
    struct dxp_object queue = {{DXP_QUEUE, .arg = DXP_QUEUE_D3D9, .ticks = recorder_ticks()}, device->timer.queue};
    struct dxp_object name = {{DXP_OBJECT_NAME, .ticks = queue.head.ticks}, queue.object};
    recorder_write(&queue.head, sizeof(queue), NULL, 0);
    recorder_write(&name.head, sizeof(name), QUEUE_NAME, sizeof(QUEUE_NAME) - 1);
    device->session = session;
    device->tallied_draws = device->draws;
    device->sampled_draws = 0;
    device->sampled_ticks = 0;
    d3d9_timer_restart(&device->timer);
}

static void read_parameters(struct d3d9_device *device)
{
    IDirect3DSwapChain9 *chain;

    if (FAILED(IDirect3DDevice9_GetSwapChain(device->object, 0, &chain)))
        return;
    pointer_map_put(&swap_chain_numbers, chain, NULL); /* it may have the address of an additional one that is gone */
    if (SUCCEEDED(IDirect3DSwapChain9_GetPresentParameters(chain, &device->parameters)))
        d3d9_settings_record_swap_chain(&device->parameters);
    IDirect3DSwapChain9_Release(chain);
}

static ULONG count_references(IDirect3DDevice9 *object)
{
    IDirect3DDevice9_AddRef(object);
    return IDirect3DDevice9_Release(object);
}

void d3d9_device_add(IDirect3DDevice9 *object)
{
    struct d3d9_device *device = calloc(1, sizeof(*device));

    if (!device || !pointer_map_put(&devices, object, device)) {
        recorder_note("A Direct3D 9 device is not recorded, for lack of memory.");
        free(device);
        return;
    }
    take(device);
    device->object = object;
    device->timer.queue = recorder_new_object();
    device->swap_chain = recorder_new_object();
    d3d9_settings_record_device(object);
    read_parameters(device);

    /* The game has not seen the device yet, so nothing else changes the count. */
    ULONG before = count_references(object);
    d3d9_timer_open(&device->timer, object);
    device->queries_hold_references = count_references(object) > before;
    follow_session(device);
    give_back(device);
}

struct d3d9_device *d3d9_device_find(const void *object)
{
    return pointer_map_get(&devices, object);
}

ULONG d3d9_device_own_references(const struct d3d9_device *device)
{
    return device && device->queries_hold_references ? device->timer.query_count : 0;
}

void d3d9_device_remove(struct d3d9_device *device)
{
    pointer_map_put(&devices, device->object, NULL);
    d3d9_timer_close(&device->timer);
    free(device);
}

void d3d9_device_before_reset(struct d3d9_device *device)
{
    if (take(device)) {
        d3d9_timer_close(&device->timer);
        device->frame_session = 0;
        give_back(device);
    }
}

/* An Ex device goes on working after a Reset that failed. Any other is lost until one succeeds. */
void d3d9_device_after_reset(struct d3d9_device *device, HRESULT result)
{
    if (!take(device))
        return;
    if (!device->timer.is_open &&
        (SUCCEEDED(result) || IDirect3DDevice9_TestCooperativeLevel(device->object) == D3D_OK)) {
        if (SUCCEEDED(result))
            read_parameters(device);
        d3d9_timer_open(&device->timer, device->object);
        if (recorder_session())
            d3d9_timer_restart(&device->timer);
    }
    give_back(device);
}

static void begin_frame(struct d3d9_device *device)
{
    const uint64_t unknown_recording = 0;
    struct d3d9_timing own = d3d9_timing_begin();

    follow_session(device);
    d3d9_timer_collect(&device->timer);
    d3d9_timer_follow_clock(&device->timer);

    struct dxp_submit submit = {{DXP_SUBMIT, .ticks = recorder_ticks()},
                                .queue = device->timer.queue,
                                .first_execution = recorder_new_executions(1)};
    d3d9_timer_begin_frame(&device->timer, submit.first_execution);
    submit.end = submit.head.ticks; /* the game makes no such call, so the time is the recorder's */
    recorder_write(&submit.head, sizeof(submit), &unknown_recording, sizeof(unknown_recording));
    device->frame_session = device->session;
    d3d9_timing_end(own, DXP_METHOD_OWN_SUBMIT);
}

void d3d9_device_command(struct d3d9_device *device)
{
    uint32_t session = recorder_session();

    /* A runtime may clear or copy through its own interface while it presents. */
    if (!session || !device || device->frame_session == session || device->presenting_thread || !take(device))
        return;
    if (device->frame_session != session)
        begin_frame(device);
    give_back(device);
}

uint64_t d3d9_device_before_draw(struct d3d9_device *device)
{
    if (!recorder_session() || !device)
        return 0;
    d3d9_device_command(device);
    uint32_t earlier = atomic_fetch_add_explicit(&device->draws, 1, memory_order_relaxed);
    return earlier % DRAW_SAMPLE_INTERVAL == 1 ? recorder_ticks() : 0;
}

void d3d9_device_after_draw(struct d3d9_device *device, uint64_t start)
{
    if (start) {
        device->sampled_ticks += recorder_ticks() - start;
        device->sampled_draws++;
    }
}

static void write_tally(struct d3d9_device *device)
{
    struct dxp_tally tally = {
        .head = {DXP_TALLY, .arg = DXP_TALLY_DRAW, .ticks = recorder_ticks()},
        .sampled = atomic_exchange(&device->sampled_draws, 0),
        .sampled_ticks = atomic_exchange(&device->sampled_ticks, 0),
        .calls = device->draws - device->tallied_draws,
    };

    device->tallied_draws += tally.calls;
    if (tally.calls)
        recorder_write(&tally.head, sizeof(tally), NULL, 0);
}

void d3d9_device_add_swap_chain(const IDirect3DSwapChain9 *chain)
{
    pointer_map_put(&swap_chain_numbers, chain, (void *)(uintptr_t)recorder_new_object());
}

static void describe_present(const struct d3d9_device *device, IDirect3DSwapChain9 *chain, DWORD flags,
                             struct dxp_present *record)
{
    uintptr_t additional = chain ? (uintptr_t)pointer_map_get(&swap_chain_numbers, chain) : 0;
    D3DPRESENT_PARAMETERS parameters = device->parameters;

    if (chain)
        IDirect3DSwapChain9_GetPresentParameters(chain, &parameters);
    *record = (struct dxp_present){
        .head.type = DXP_PRESENT,
        .swap_chain = additional ? additional : device->swap_chain,
        .queue = device->timer.queue,
        .sync_interval = flags & PRESENT_FORCE_IMMEDIATE ? 0 : d3d9_sync_interval(&parameters),
        .flags = flags & D3DPRESENT_DONOTWAIT ? DXP_PRESENT_DO_NOT_WAIT : 0,
        .width = parameters.BackBufferWidth,
        .height = parameters.BackBufferHeight,
    };
}

/* A runtime may build one kind of Present on another, and then only the outermost is the game's. */
void d3d9_device_before_present(struct d3d9_device *device, IDirect3DSwapChain9 *chain, DWORD flags,
                                struct dxp_present *record)
{
    *record = (struct dxp_present){0};
    if (!device || !recorder_session() || device->presenting_thread == GetCurrentThreadId())
        return;
    recorder_mark_render_thread();
    if (take(device)) {
        follow_session(device);
        D3D9_TIMED(DXP_METHOD_OWN_SUBMIT, d3d9_timer_end_frame(&device->timer));
        write_tally(device);
        device->frame_session = 0;
        device->spin.query = NULL;
        give_back(device);
    }
    describe_present(device, chain, flags, record);
    device->presenting_thread = GetCurrentThreadId();
    record->head.ticks = recorder_ticks();
}

void d3d9_device_after_present(struct d3d9_device *device, struct dxp_present *record, HRESULT result)
{
    if (record->head.type != DXP_PRESENT)
        return;
    record->end = recorder_ticks();
    record->result = result;
    device->presenting_thread = 0;

    /* A Present that would not wait has shown nothing, and the game tries again. */
    if (result != D3DERR_WASSTILLDRAWING)
        recorder_write(&record->head, sizeof(*record), NULL, 0);
    facts_after_present();
    if (take(device)) {
        D3D9_TIMED(DXP_METHOD_OWN_SUBMIT, d3d9_timer_collect(&device->timer));
        give_back(device);
    }
}

void d3d9_device_query_polled(struct d3d9_device *device, const void *query, uint64_t start, HRESULT result)
{
    uint64_t end = recorder_ticks();

    if (!take(device))
        return;
    struct spin *spin = &device->spin;
    if (spin->query != query || spin->draws != device->draws ||
        start - spin->latest > recorder_ticks_per_second() / SPIN_GAPS_A_SECOND)
        *spin = (struct spin){query, start, .draws = device->draws};
    spin->latest = end;
    if (result == S_FALSE) {
        spin->polls++;
    } else {
        struct dxp_call wait = {{DXP_CALL, .arg = DXP_CALL_QUERY_WAIT, .ticks = spin->start}, end, device->timer.queue};

        if (result == S_OK && spin->polls >= SPIN_MINIMUM_POLLS) {
            recorder_write(&wait.head, sizeof(wait), NULL, 0);
            d3d9_timer_collect(&device->timer);
        }
        spin->query = NULL;
    }
    give_back(device);
}
