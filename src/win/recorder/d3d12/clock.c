#include "win/recorder/d3d12/clock.h"

#include "win/hook/module.h"
#include "win/recorder/d3d12/owned.h"
#include "win/recorder/d3d12/queries.h"
#include "win/recorder/dxgi/adapter.h"

#include <stdlib.h>

#define TIGHT_US 100
#define PERIOD_US 250000
#define RETRY_US 15000 /* after a loose sample */
#define DRIVER_TRIES 3
#define RATE_DOUBT 0.002 /* how far the two clocks' rates may be from what they claim */
#define DRAIN_MS 2000

/* Measuring spins, so it is rationed. */
#define FIRST_TIMEOUT_US 100000 /* once in a recording */
#define TIMEOUT_US 2000
#define DRIFT_LIMIT 50e-6 /* as in the importer, a sample's error grows at this rate with its age */
#define WORRY_US 250      /* half of the bound that is aimed for */
#define CALM_REST 400     /* below that, or on a busy GPU, it rests this many times as long as it measured */
#define LEAST_REST 100    /* in the long run, whatever the bound */
#define SAVED_US 2000000  /* the most rest that may be saved up for a burst of tries */

/* The GPU's clock read `gpu_ticks` between two times of the CPU's. */
struct bracket {
    uint64_t gpu_ticks, earliest, latest;
};

struct clock_probe {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;
    ID3D12QueryHeap *heap;
    ID3D12Resource *buffer;
    ID3D12Fence *fence;
    uint64_t *value, signalled, frequency;

    uint32_t session;
    struct clock_sample best; /* zeros if the session has none */
    uint64_t unseen_since;    /* the start of a try that was given up, or 0 */
    uint64_t rested_at, calm_until;
};

static bool clock_is_tight(const struct clock_sample *sample)
{
    return sample->error_ticks <= ticks_from_us(TIGHT_US);
}

uint64_t clock_next_due(const struct clock_sample *sample)
{
    return sample->ticks + ticks_from_us(clock_is_tight(sample) ? PERIOD_US : RETRY_US);
}

/* The driver reads its clock during the call, so the call's length bounds the error whatever its CPU time means. */
bool clock_ask_driver(ID3D12CommandQueue *queue, struct clock_sample *sample)
{
    sample->error_ticks = UINT64_MAX;
    for (int i = 0; i < DRIVER_TRIES && !clock_is_tight(sample); i++) {
        uint64_t gpu = 0, cpu = 0, before = recorder_ticks();

        if (FAILED(ID3D12CommandQueue_GetClockCalibration(queue, &gpu, &cpu)) || !gpu)
            return false;
        uint64_t error = (recorder_ticks() - before) / 2 + 1;
        if (error < sample->error_ticks)
            *sample = (struct clock_sample){before + error, gpu, error};
    }
    return true;
}

bool clock_probe_is_idle(const struct clock_probe *probe)
{
    return !probe || !probe->signalled || ID3D12Fence_GetCompletedValue(probe->fence) >= probe->signalled;
}

void clock_probe_free(struct clock_probe *probe)
{
    for (unsigned waited = 0; !clock_probe_is_idle(probe) && waited < DRAIN_MS; waited++)
        Sleep(1);
    if (probe && clock_probe_is_idle(probe)) {
        void *parts[] = {probe->list,  probe->allocator, probe->heap,  probe->buffer,
                         probe->queue, probe->fence,     probe->device};

        for (size_t i = 0; i < COUNT_OF(parts); i++)
            owned_release(probe->device, parts[i]);
    }
    free(probe);
}

static ID3D12Device *device_beside(ID3D12Device *game_device, HMODULE runtime)
{
    PFN_D3D12_CREATE_DEVICE create = module_export(runtime, "D3D12CreateDevice");
    IUnknown *adapter = adapter_of_device(game_device);
    void *device = NULL;

    if (!create || !adapter || FAILED(create(adapter, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, &device)))
        device = com_query(game_device, &IID_ID3D12Device);
    com_release(adapter);
    return owned_made(device, device ? S_OK : E_FAIL) ? device : NULL;
}

static bool probe_set_up(struct clock_probe *probe)
{
    ID3D12Device *device = probe->device;
    D3D12_COMMAND_QUEUE_DESC desc = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};

    if (!owned_made(device,
                    ID3D12Device_CreateCommandQueue(device, &desc, &IID_ID3D12CommandQueue, (void **)&probe->queue)) ||
        FAILED(ID3D12CommandQueue_GetTimestampFrequency(probe->queue, &probe->frequency)) || !probe->frequency ||
        !owned_made(device, ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&probe->fence)) ||
        !owned_made(device, ID3D12Device_CreateCommandAllocator(device, desc.Type, &IID_ID3D12CommandAllocator,
                                                                (void **)&probe->allocator)) ||
        !owned_made(device, ID3D12Device_CreateCommandList(device, 0, desc.Type, probe->allocator, NULL,
                                                           &IID_ID3D12GraphicsCommandList, (void **)&probe->list)) ||
        !(probe->heap = query_heap_new(device, false, 1)) || !(probe->buffer = readback_new(device, 1, &probe->value)))
        return false;
    ID3D12GraphicsCommandList_EndQuery(probe->list, probe->heap, D3D12_QUERY_TYPE_TIMESTAMP, 0);
    ID3D12GraphicsCommandList_ResolveQueryData(probe->list, probe->heap, D3D12_QUERY_TYPE_TIMESTAMP, 0, 1,
                                               probe->buffer, 0);
    return SUCCEEDED(ID3D12GraphicsCommandList_Close(probe->list));
}

struct clock_probe *clock_probe_new(ID3D12Device *game_device, HMODULE runtime)
{
    struct clock_probe *probe = calloc(1, sizeof(*probe));

    if (probe && (probe->device = device_beside(game_device, runtime)) && probe_set_up(probe))
        return probe;
    clock_probe_free(probe);
    return NULL;
}

/* It watches the buffer, since a fence is reported later, by another thread. */
static bool probe_try(struct clock_probe *probe, uint64_t deadline, struct bracket *bracket)
{
    while (!clock_probe_is_idle(probe)) {
        if (recorder_ticks() > deadline)
            return false;
        SwitchToThread();
    }
    *probe->value = 0;
    bracket->earliest = recorder_ticks();
    ID3D12CommandQueue_ExecuteCommandLists(probe->queue, 1, (ID3D12CommandList **)&probe->list);
    while (!(bracket->gpu_ticks = __atomic_load_n(probe->value, __ATOMIC_ACQUIRE)) && recorder_ticks() < deadline)
        SwitchToThread();
    __builtin_ia32_lfence();
    bracket->latest = recorder_ticks();
    ID3D12CommandQueue_Signal(probe->queue, probe->fence, ++probe->signalled);
    probe->unseen_since = bracket->gpu_ticks ? 0 : bracket->earliest;
    return bracket->gpu_ticks != 0;
}

/* One try may start promptly and another be seen promptly, so each side keeps its best. */
static void bracket_tighten(struct bracket *bracket, const struct bracket *earlier, uint64_t frequency)
{
    double elapsed = (double)(bracket->gpu_ticks - earlier->gpu_ticks) * recorder_ticks_per_second() / frequency;
    uint64_t earliest = max_u64(bracket->earliest, earlier->earliest + (uint64_t)(elapsed * (1 - RATE_DOUBT)));
    uint64_t latest = min_u64(bracket->latest, earlier->latest + (uint64_t)(elapsed * (1 + RATE_DOUBT)));

    if (earliest <= latest) {
        bracket->earliest = earliest;
        bracket->latest = latest;
    }
}

static void keep_tighter(struct clock_sample *sample, const struct bracket *bracket)
{
    uint64_t error = (bracket->latest - bracket->earliest) / 2 + 1;

    if (error < sample->error_ticks)
        *sample = (struct clock_sample){bracket->earliest + error, bracket->gpu_ticks, error};
}

/* Tries until the sample is tight or the time is up. Behind long frames, a try that was given up is all there is. */
static struct clock_sample probe_sample(struct clock_probe *probe, uint64_t deadline)
{
    struct clock_sample sample = {.error_ticks = UINT64_MAX};
    struct bracket bracket, earlier = {0};

    if (probe->unseen_since && *probe->value) {
        earlier = (struct bracket){*probe->value, probe->unseen_since, recorder_ticks()};
        keep_tighter(&sample, &earlier);
    }
    while (!clock_is_tight(&sample) && recorder_ticks() < deadline && probe_try(probe, deadline, &bracket)) {
        if (earlier.gpu_ticks && earlier.gpu_ticks < bracket.gpu_ticks)
            bracket_tighten(&bracket, &earlier, probe->frequency);
        earlier = bracket;
        keep_tighter(&sample, &bracket);
    }
    return sample;
}

static uint64_t bound_at(const struct clock_probe *probe, uint64_t now)
{
    const struct clock_sample *best = &probe->best;

    return best->gpu_ticks ? best->error_ticks + (uint64_t)(DRIFT_LIMIT * (double)(now - best->ticks)) : UINT64_MAX;
}

/* What goes past the timeout is time off the CPU, or the recording's first sample. */
static void plan_next(struct clock_probe *probe, uint64_t start, uint64_t end)
{
    uint64_t spent = min_u64(end - start, ticks_from_us(TIMEOUT_US));

    probe->calm_until = end + max_u64(ticks_from_us(PERIOD_US), spent * CALM_REST);
    probe->rested_at = max_u64(probe->rested_at, end - min_u64(end, ticks_from_us(SAVED_US))) + spent * LEAST_REST;
}

bool clock_probe_is_due(const struct clock_probe *probe, bool gpu_is_busy)
{
    uint64_t now = recorder_ticks();
    bool hurries = !gpu_is_busy && bound_at(probe, now) >= ticks_from_us(WORRY_US);

    return probe->session != recorder_session() ||
           (now >= probe->rested_at && (hurries || now >= probe->calm_until) && clock_probe_is_idle(probe));
}

bool clock_probe_measure(struct clock_probe *probe, struct clock_sample *sample)
{
    uint64_t start = recorder_ticks();
    bool is_first = probe->session != recorder_session();

    if (is_first) {
        probe->session = recorder_session();
        probe->best = (struct clock_sample){0};
        probe->unseen_since = 0;
    }
    *sample = probe_sample(probe, start + ticks_from_us(is_first ? FIRST_TIMEOUT_US : TIMEOUT_US));
    uint64_t end = recorder_ticks();
    bool is_better = sample->error_ticks < bound_at(probe, end);
    if (is_better)
        probe->best = *sample;
    plan_next(probe, start, end);
    return is_better;
}

bool clock_probe_best(const struct clock_probe *probe, struct clock_sample *sample)
{
    *sample = probe->best;
    return probe->session == recorder_session() && sample->gpu_ticks;
}
