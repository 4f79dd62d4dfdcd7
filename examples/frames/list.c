#include "list.h"

#include "../truth.h"

#include <stdio.h>
#include <string.h>

#define TIMESTAMPS_A_SLOT (2 * LIST_SPANS)
#define EVENT_IS_ANSI_TEXT 1

static void create_queries(struct list *list, const struct gpu *gpu)
{
    D3D12_QUERY_HEAP_DESC desc = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, SLOTS * TIMESTAMPS_A_SLOT};

    CHECK(ID3D12Device_CreateQueryHeap(gpu->device, &desc, &IID_ID3D12QueryHeap, (void **)&list->queries));
    list->readback = gpu_buffer(gpu, L"Timestamps", D3D12_HEAP_TYPE_READBACK, desc.Count * sizeof(UINT64),
                                (void **)&list->timestamps);
}

void list_create(struct list *list, const struct gpu *gpu, ID3D12CommandQueue *queue, const wchar_t *name,
                 const struct options *options)
{
    D3D12_COMMAND_LIST_TYPE type =
        queue == gpu->compute ? D3D12_COMMAND_LIST_TYPE_COMPUTE : D3D12_COMMAND_LIST_TYPE_DIRECT;

    *list = (struct list){.queue = queue, .name = name, .names_passes = options->passes};
    for (int i = 0; i < SLOTS; i++) {
        CHECK(ID3D12Device_CreateCommandAllocator(gpu->device, type, &IID_ID3D12CommandAllocator,
                                                  (void **)&list->allocators[i]));
    }
    CHECK(ID3D12Device_CreateCommandList(gpu->device, 0, type, list->allocators[0], NULL,
                                         &IID_ID3D12GraphicsCommandList, (void **)&list->commands));
    gpu_name(list->commands, name);
    CHECK(ID3D12GraphicsCommandList_Close(list->commands));
    if (options->own_timestamps)
        create_queries(list, gpu);
}

static void stamp(struct list *list, unsigned span, bool is_end)
{
    if (!list->queries)
        return;
    list->places[span][is_end] = list->used;
    ID3D12GraphicsCommandList_EndQuery(list->commands, list->queries, D3D12_QUERY_TYPE_TIMESTAMP,
                                       list->slot * TIMESTAMPS_A_SLOT + list->used++);
}

void list_open(struct list *list, unsigned slot)
{
    list->slot = slot;
    list->used = 0;
    CHECK(ID3D12CommandAllocator_Reset(list->allocators[slot]));
    CHECK(ID3D12GraphicsCommandList_Reset(list->commands, list->allocators[slot], NULL));
    stamp(list, LIST_WHOLE, false);
}

void list_submit(struct list *list)
{
    UINT first = list->slot * TIMESTAMPS_A_SLOT;

    stamp(list, LIST_WHOLE, true);
    if (list->queries) {
        ID3D12GraphicsCommandList_ResolveQueryData(list->commands, list->queries, D3D12_QUERY_TYPE_TIMESTAMP, first,
                                                   list->used, list->readback, first * sizeof(UINT64));
    }
    CHECK(ID3D12GraphicsCommandList_Close(list->commands));
    ID3D12CommandQueue_ExecuteCommandLists(list->queue, 1, (ID3D12CommandList **)&list->commands);
    truth_count(COUNT_LISTS);
}

void list_begin_pass(struct list *list, enum pass pass)
{
    const char *name = pass_names[pass];

    if (list->names_passes) {
        ID3D12GraphicsCommandList_BeginEvent(list->commands, EVENT_IS_ANSI_TEXT, name, strlen(name) + 1);
        stamp(list, pass, false);
        truth_count(COUNT_PASSES);
    }
}

void list_end_pass(struct list *list, enum pass pass)
{
    if (list->names_passes) {
        stamp(list, pass, true);
        ID3D12GraphicsCommandList_EndEvent(list->commands);
    }
}

void list_collect_times(struct list *list, unsigned slot)
{
    if (!list->queries)
        return;
    const UINT64 *times = list->timestamps + slot * TIMESTAMPS_A_SLOT;
    for (int span = 0; span < LIST_SPANS; span++)
        list->total_ticks[span] += times[list->places[span][1]] - times[list->places[span][0]];
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        if (list->places[pass][1])
            list->outer_ticks[pass] += times[list->places[pass][1] + 1] - times[list->places[pass][0] - 1];
    }
    list->timed_frames++;
}

static UINT64 ticks_to_ns(const struct list *list, UINT64 ticks)
{
    UINT64 frequency = 0;

    CHECK(ID3D12CommandQueue_GetTimestampFrequency(list->queue, &frequency));
    gpu_check(frequency ? S_OK : E_FAIL, "GetTimestampFrequency, which gave 0");
    return (UINT64)((double)ticks * 1e9 / (double)frequency);
}

UINT64 list_gpu_time(const struct list *list, unsigned slot, bool is_end)
{
    return ticks_to_ns(list, list->timestamps[slot * TIMESTAMPS_A_SLOT + list->places[LIST_WHOLE][is_end]]);
}

void list_print_times(const struct list *list)
{
    if (!list->timed_frames)
        return;
    double scale = 1e-6 / list->timed_frames;
    printf("list %ls: %.3f ms\n", list->name, (double)ticks_to_ns(list, list->total_ticks[LIST_WHOLE]) * scale);
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        if (!list->places[pass][1])
            continue;
        UINT64 total = ticks_to_ns(list, list->total_ticks[pass]);
        printf("pass %s: %.3f ms\n", pass_names[pass], (double)total * scale);
        /* A profiler may time a pass that opens a list from before that list, where no timestamp of ours can be. */
        if (list->places[pass][0] == list->places[LIST_WHOLE][0] + 1)
            truth_write("pass.%s = %llu", pass_names[pass], total);
        else
            truth_write("pass.%s = %llu %llu", pass_names[pass], total, ticks_to_ns(list, list->outer_ticks[pass]));
    }
}
