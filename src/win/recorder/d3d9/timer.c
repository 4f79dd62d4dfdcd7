#include "win/recorder/d3d9/timer.h"

#include "win/hook/module.h"
#include "win/recorder/recorder.h"

/* Seconds */
#define ERROR_WANTED 0.08e-3
#define ERROR_TOLERATED 0.25e-3 /* beyond this the clock is probed again */
#define ERROR_SETTLED 0.35e-3   /* leaves drift some room below what is promised */
#define ERROR_PROMISED 0.5e-3
#define CALIBRATION_TIME 0.05   /* for reaching ERROR_WANTED */
#define CALIBRATION_TIMEOUT 1.0 /* for reaching ERROR_TOLERATED */
#define CALIBRATION_LIMIT 4.0   /* for reaching ERROR_SETTLED */
#define PROBE_LIMIT 0.5e-3
#define PROBE_INTERVAL 0.1
#define PUBLISH_INTERVAL 0.25
#define CLOSE_LIMIT 1.0

#define SHORT_SLEEP_100_NS 500
#define PROBES_A_YIELD 4

static double now(void)
{
    LARGE_INTEGER counter, frequency;

    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    return (double)counter.QuadPart / (double)frequency.QuadPart;
}

/* Timestamps mean nothing without their frequency, but a driver may do without the disjoint query. */
static bool create_queries(struct d3d9_timer *timer, struct d3d9_timed_frame *frame, IDirect3DDevice9 *device)
{
    static const D3DQUERYTYPE types[D3D9_QUERY_COUNT] = {D3DQUERYTYPE_TIMESTAMPDISJOINT, D3DQUERYTYPE_TIMESTAMP,
                                                         D3DQUERYTYPE_TIMESTAMP, D3DQUERYTYPE_TIMESTAMPFREQ};

    for (int i = 0; i < D3D9_QUERY_COUNT; i++) {
        IDirect3DQuery9 *query = NULL;

        if (SUCCEEDED(IDirect3DDevice9_CreateQuery(device, types[i], &query)) && query) {
            frame->queries[i] = query;
            timer->query_count++;
        } else if (i != D3D9_QUERY_DISJOINT) {
            return false;
        }
    }
    return true;
}

/* The count falls first and rises last, so that it never overstates what the queries hold of the device. */
static void release_queries(struct d3d9_timer *timer, struct d3d9_timed_frame *frame)
{
    for (int i = 0; i < D3D9_QUERY_COUNT; i++) {
        if (frame->queries[i]) {
            timer->query_count--;
            IDirect3DQuery9_Release(frame->queries[i]);
            frame->queries[i] = NULL;
        }
    }
}

void d3d9_timer_open(struct d3d9_timer *timer, IDirect3DDevice9 *device)
{
    if (recorder_gpu_times() == GPU_TIMES_OFF)
        return;
    timer->flushes_start = GetModuleHandleA("wined3d.dll");
    timer->is_open = create_queries(timer, &timer->probe, device);
    for (int i = 0; timer->is_open && i < D3D9_TIMED_FRAMES; i++)
        timer->is_open = create_queries(timer, &timer->frames[i], device);
    if (!timer->is_open) {
        recorder_note("The Direct3D 9 device makes no timestamp queries, so its frames have no GPU times.");
        d3d9_timer_close(timer);
    }
}

static void issue(const struct d3d9_timed_frame *frame, enum d3d9_query query, DWORD flags)
{
    if (frame->queries[query])
        IDirect3DQuery9_Issue(frame->queries[query], flags);
}

static void issue_start(struct d3d9_timed_frame *frame)
{
    issue(frame, D3D9_QUERY_DISJOINT, D3DISSUE_BEGIN);
    frame->started = now();
    issue(frame, D3D9_QUERY_START, D3DISSUE_END);
}

static void issue_end(struct d3d9_timed_frame *frame)
{
    issue(frame, D3D9_QUERY_FREQUENCY, D3DISSUE_END);
    frame->ended = now();
    issue(frame, D3D9_QUERY_END, D3DISSUE_END);
    issue(frame, D3D9_QUERY_DISJOINT, D3DISSUE_END);
}

/* S_FALSE until the GPU has got there. A failure if the device is lost or the timestamps are of no use. */
static HRESULT read_frame(struct d3d9_timer *timer, const struct d3d9_timed_frame *frame, DWORD flags,
                          uint64_t times[2])
{
    uint64_t frequency = 0;
    BOOL disjoint = FALSE;
    void *const places[D3D9_QUERY_COUNT] = {&disjoint, &times[0], &times[1], &frequency};

    for (int i = 0; i < D3D9_QUERY_COUNT; i++) {
        DWORD size = i == D3D9_QUERY_DISJOINT ? sizeof(disjoint) : sizeof(uint64_t);
        HRESULT result = frame->queries[i] ? IDirect3DQuery9_GetData(frame->queries[i], places[i], size, flags) : S_OK;

        if (result != S_OK)
            return result;
    }
    if (disjoint || frequency != timer->frequency)
        timer->clock.is_known = false;
    timer->frequency = frequency;
    if (disjoint || !frequency || times[1] < times[0]) {
        recorder_note("The Direct3D 9 device's clock was unsteady at times, so some frames have no GPU times.");
        return E_FAIL;
    }

    double seen = now();
    d3d9_clock_observe(&timer->clock, frame->started, (double)times[0] / (double)frequency, seen);
    d3d9_clock_observe(&timer->clock, frame->ended, (double)times[1] / (double)frequency, seen);
    return S_OK;
}

static void yield(void)
{
    SwitchToThread();
}

/* Sleep() counts in milliseconds, and under Wine it starts with a yield. */
static void short_sleep(void)
{
    LONG(WINAPI * wait)
    (const void *, const void *, SIZE_T, const LARGE_INTEGER *) =
        module_export(GetModuleHandleA("ntdll.dll"), "RtlWaitOnAddress");
    const LARGE_INTEGER timeout = {.QuadPart = -SHORT_SLEEP_100_NS};
    const int unchanging = 0;

    if (wait)
        wait(&unchanging, &unchanging, sizeof(unchanging), &timeout);
}

/* False if there was no answer by `deadline`. */
static bool probe(struct d3d9_timer *timer, void (*pause)(void), double deadline)
{
    uint64_t times[2];
    HRESULT result;

    issue_start(&timer->probe);
    issue_end(&timer->probe);
    while ((result = read_frame(timer, &timer->probe, D3DGETDATA_FLUSH, times)) == S_FALSE && now() < deadline)
        pause();
    timer->probed = now();
    return result == S_OK;
}

static void publish_clock(struct d3d9_timer *timer)
{
    uint64_t before = recorder_ticks();
    double at = timer->published = now();
    uint64_t half_reading = (recorder_ticks() - before) / 2;

    if (!timer->clock.is_known)
        return;
    struct d3d9_offset offset = d3d9_clock_offset(&timer->clock, at);
    double error = d3d9_clock_error(&timer->clock, at);
    struct dxp_calibration record = {
        .head = {.type = DXP_CALIBRATION, .arg = 1, .ticks = before + half_reading},
        .queue = timer->queue,
        .gpu_ticks = (uint64_t)((at - (offset.low + offset.high) / 2) * (double)timer->frequency),
        .gpu_frequency = timer->frequency,
        .error_ticks = (uint64_t)(error * (double)recorder_ticks_per_second()) + half_reading,
    };
    recorder_write(&record.head, sizeof(record), NULL, 0);
    if (error > ERROR_PROMISED)
        recorder_note("The Direct3D 9 device was at times too busy for its clock to be measured within 0.5 ms.");
}

/* On a busy machine few probes run undisturbed, and this one calibration may have to serve a whole short run. */
static double calibration_goal(double spent)
{
    return spent < CALIBRATION_TIME ? ERROR_WANTED : spent < CALIBRATION_TIMEOUT ? ERROR_TOLERATED : ERROR_SETTLED;
}

/* A yield lets the runtime's threads answer on this core, but with every core busy it gives a whole time slice to
 * another program. A thread that wakes from a sleep gets the core back at once. So if yields do not succeed soon, most
 * probes sleep; not all, since Windows may round a sleep up to its timer's tick. */
static void calibrate(struct d3d9_timer *timer)
{
    double start = now(), spent = 0;

    for (unsigned tries = 0; spent < CALIBRATION_LIMIT; tries++) {
        if (!probe(timer, spent >= CALIBRATION_TIME && tries % PROBES_A_YIELD ? short_sleep : yield,
                   start + CALIBRATION_LIMIT))
            return;
        spent = timer->probed - start;
        if (d3d9_clock_error(&timer->clock, timer->probed) < calibration_goal(spent))
            return;
    }
}

void d3d9_timer_restart(struct d3d9_timer *timer)
{
    timer->read = timer->issued;
    timer->in_frame = false;
    if (timer->is_open)
        calibrate(timer);
    publish_clock(timer);
}

void d3d9_timer_begin_frame(struct d3d9_timer *timer, uint64_t execution)
{
    if (!timer->is_open)
        return;
    timer->in_frame = timer->issued - timer->read < D3D9_TIMED_FRAMES;
    if (!timer->in_frame) {
        recorder_note("The GPU fell over %d frames behind, so some frames have no GPU times.", D3D9_TIMED_FRAMES);
        return;
    }
    struct d3d9_timed_frame *frame = &timer->frames[timer->issued % D3D9_TIMED_FRAMES];
    frame->execution = execution;
    issue_start(frame);

    /* llvmpipe would batch this timestamp with the frame's draws, and take it at their last tile. */
    if (timer->flushes_start)
        IDirect3DQuery9_GetData(frame->queries[D3D9_QUERY_START], NULL, 0, D3DGETDATA_FLUSH);
}

void d3d9_timer_end_frame(struct d3d9_timer *timer)
{
    if (timer->in_frame)
        issue_end(&timer->frames[timer->issued++ % D3D9_TIMED_FRAMES]);
    timer->in_frame = false;
}

static void collect(struct d3d9_timer *timer, DWORD flags)
{
    for (; timer->read != timer->issued; timer->read++) {
        const struct d3d9_timed_frame *frame = &timer->frames[timer->read % D3D9_TIMED_FRAMES];
        uint64_t times[2];
        HRESULT result = read_frame(timer, frame, flags, times);

        if (result == S_FALSE)
            return;
        if (result == S_OK) {
            struct dxp_gpu_times record = {{.type = DXP_GPU_TIMES, .ticks = recorder_ticks()}, frame->execution};
            recorder_write(&record.head, sizeof(record), times, sizeof(times));
        }
    }
}

void d3d9_timer_collect(struct d3d9_timer *timer)
{
    collect(timer, 0);
}

/* A probe behind the game's work would tell nothing, so only an idle GPU is asked. */
void d3d9_timer_follow_clock(struct d3d9_timer *timer)
{
    double at = now();

    if (!timer->is_open)
        return;
    if (timer->read == timer->issued && at - timer->probed > PROBE_INTERVAL &&
        d3d9_clock_error(&timer->clock, at) > ERROR_TOLERATED)
        probe(timer, yield, at + PROBE_LIMIT);
    if (at - timer->published > PUBLISH_INTERVAL)
        publish_clock(timer);
}

/* The runtime is about to wait for these frames anyway, to reset or destroy the device. */
void d3d9_timer_close(struct d3d9_timer *timer)
{
    d3d9_timer_end_frame(timer);
    for (double deadline = now() + CLOSE_LIMIT; timer->read != timer->issued && now() < deadline; SwitchToThread())
        collect(timer, D3DGETDATA_FLUSH);
    publish_clock(timer);
    timer->read = timer->issued;
    timer->is_open = timer->clock.is_known = false;
    release_queries(timer, &timer->probe);
    for (int i = 0; i < D3D9_TIMED_FRAMES; i++)
        release_queries(timer, &timer->frames[i]);
}
