/* Uses Direct3D 12 in ways that the example does not, for the recorder's tests and benchmark.
 *
 *     submitter.exe odd       lists that run twice, never, on a copy queue, and behind a wait; then timeouts and polls
 *     submitter.exe cost      prints the ticks of an rdtsc, a draw, a pass, a submission and a Reset
 *     submitter.exe cost-own  the same, while it takes the passes' timestamps itself
 *     submitter.exe hour      prints the working set after 216,000 frames */
#include "lanes.h"

#include <psapi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define HOUR_FRAMES 216000
#define FRAMES_IN_FLIGHT 8

static void poll_with_sleeps(void)
{
    HANDLE thread = signal_later(fence, ++fence_value);

    while (ID3D12Fence_GetCompletedValue(fence) < fence_value)
        Sleep(1);
    WaitForSingleObject(thread, INFINITE);
}

static void run_odd(const struct lane *direct)
{
    struct lane copy = lane_open(D3D12_COMMAND_LIST_TYPE_COPY);

    ID3D12CommandQueue_SetName(copy.queue, L"Uploads");
    record_two_passes(direct);
    lane_reset(direct);
    record_two_passes(direct);
    record_two_passes(&copy);

    check(ID3D12CommandQueue_Wait(direct->queue, fence, ++fence_value));
    lane_submit(direct, 1);
    lane_submit(direct, 2);
    check(ID3D12Fence_SetEventOnCompletion(fence, fence_value, event));
    WaitForSingleObject(event, DELAY_MS);
    check(ID3D12Fence_Signal(fence, fence_value));
    WaitForSingleObject(event, INFINITE);
    lane_drain(direct);
    lane_submit(&copy, 1);
    lane_drain(&copy);
    poll_with_sleeps();
    lane_close(&copy);
}

static void run_cost(const struct lane *lane, BOOL takes_own)
{
    D3D12_QUERY_HEAP_DESC desc = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, 2 * CALLS};
    ID3D12QueryHeap *heap;
    double draw = 0, pass = 0, submission = 0, reset = 0;

    check(ID3D12Device_CreateQueryHeap(device, &desc, &IID_ID3D12QueryHeap, (void **)&heap));
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = __builtin_ia32_rdtsc();
        for (int i = 0; i < CALLS; i++)
            ID3D12GraphicsCommandList_DrawInstanced(lane->list, 3, 1, 0, 0);
        keep_best(&draw, start, CALLS);

        start = __builtin_ia32_rdtsc();
        for (int i = 0; i < CALLS; i++)
            add_pass(lane->list, takes_own ? heap : NULL, i);
        keep_best(&pass, start, CALLS);
        check(ID3D12GraphicsCommandList_Close(lane->list));

        lane_reset(lane);
        record_two_passes(lane);
        start = __builtin_ia32_rdtsc();
        lane_submit(lane, 1);
        keep_best(&submission, start, 1);
        lane_drain(lane);
        start = __builtin_ia32_rdtsc();
        lane_reset(lane);
        keep_best(&reset, start, 1);
    }
    printf("%f %f %f %f %f\n", rdtsc_cost(), draw, pass, submission, reset);
    ID3D12QueryHeap_Release(heap);
}

static void run_hour(const struct lane *lane)
{
    PROCESS_MEMORY_COUNTERS memory;

    for (int frame = 1; frame <= HOUR_FRAMES; frame++) {
        record_two_passes(lane);
        lane_submit(lane, 1);
        if (frame % FRAMES_IN_FLIGHT) {
            check(ID3D12GraphicsCommandList_Reset(lane->list, lane->allocator, NULL));
        } else {
            lane_drain(lane);
            lane_reset(lane);
        }
    }
    K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof(memory));
    printf("%.0f\n", (double)memory.WorkingSetSize);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    device_open();
    struct lane direct = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    if (!strcmp(argv[1], "odd"))
        run_odd(&direct);
    else if (!strcmp(argv[1], "hour"))
        run_hour(&direct);
    else
        run_cost(&direct, !strcmp(argv[1], "cost-own"));
    lane_close(&direct);
    ID3D12Fence_Release(fence);
    printf("%lu\n", ID3D12Device_Release(device));
    return 0;
}
