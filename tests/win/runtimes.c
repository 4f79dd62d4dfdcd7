/* For the modes of tests/win/mock_gpu.c. What is printed is the draws, dispatches and tables that the runtime got.
 *
 *     runtimes.exe random SEED  four threads create, reset, switch and release lists; first prints what they called
 *     runtimes.exe slots        the slots change hands in an open list, which is then reset and used again
 *     runtimes.exe vtable       a closed list loses all hooks, and is used twice more
 *     runtimes.exe third-party  another hook lies over the recorder's in the class's vtable; prints its calls too
 *     runtimes.exe batches      a build, a copy and a draw, each in an event; then the same without events
 *     runtimes.exe copy-queue   events on a copy list, before and after there is a queue for it */
#include "lanes.h"
#include "mock_driver.h"

#include "base/util.h"

#include <stdatomic.h>
#include <stdlib.h>

#define THREAD_COUNT 4
#define LIST_COUNT 6
#define STEP_COUNT 2000
#define DRAWS 10
#define MOCK(type, name) ((type)(void *)GetProcAddress(GetModuleHandleA("d3d12_real.dll"), name))
#define SWITCH(what, list) MOCK(void (*)(void *), "mock_switch_" what)(list)

typedef ID3D12GraphicsCommandList command_list;

static _Atomic int made[BYPASSED_COUNT], third_party_calls;
static void(WINAPI *below_third_party)(void *self, UINT vertices, UINT instances, UINT first, UINT first_instance);

static unsigned pick(uint64_t *state, unsigned bound)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 33) % bound;
}

static void draw(command_list *list, int count)
{
    for (int i = 0; i < count; i++)
        ID3D12GraphicsCommandList_DrawInstanced(list, 0, 1, 0, 0);
    made[BYPASSED_DRAW] += count;
}

static command_list *list_new(D3D12_COMMAND_LIST_TYPE type, bool is_open)
{
    const IID *iid = &IID_ID3D12GraphicsCommandList;
    void *list;

    check(is_open ? ID3D12Device_CreateCommandList(device, 0, type, NULL, NULL, iid, &list)
                  : ID3D12Device4_CreateCommandList1((ID3D12Device4 *)device, 0, type, 0, iid, &list));
    return list;
}

static void finish(const struct lane *lane, command_list *list)
{
    check(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(lane->queue, 1, (ID3D12CommandList **)&list);
}

static void record_randomly(const struct lane *lane, command_list *list, uint64_t *state)
{
    draw(list, (int)pick(state, DRAWS));
    for (unsigned left = pick(state, 3); left; left--, made[BYPASSED_DISPATCH]++)
        ID3D12GraphicsCommandList_Dispatch(list, 1, 1, 1);
    for (unsigned left = pick(state, 3); left; left--, made[BYPASSED_TABLE]++)
        ID3D12GraphicsCommandList_SetGraphicsRootDescriptorTable(list, 0, (D3D12_GPU_DESCRIPTOR_HANDLE){0});
    ID3D12GraphicsCommandList_SetName(list, L"List");
    ID3D12Fence_SetName(fence, L"Fence");
    finish(lane, list);
}

static DWORD WINAPI play_randomly(void *seed)
{
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    command_list *lists[LIST_COUNT] = {0};
    uint64_t state = (uintptr_t)seed;

    for (int step = 0; step < STEP_COUNT; step++) {
        command_list **list = &lists[pick(&state, LIST_COUNT)];
        unsigned choice = pick(&state, 6);

        if (!*list) {
            *list = list_new(choice % 3 ? D3D12_COMMAND_LIST_TYPE_DIRECT : D3D12_COMMAND_LIST_TYPE_COMPUTE, choice % 2);
            if (choice % 2)
                record_randomly(&lane, *list, &state);
        } else if (choice == 0) {
            ID3D12GraphicsCommandList_Release(*list);
            *list = NULL;
        } else if (choice == 1) {
            SWITCH("slots", *list);
        } else if (choice == 2) {
            MOCK(void (*)(bool), "mock_trace")(pick(&state, 2));
        } else {
            check(ID3D12GraphicsCommandList_Reset(*list, NULL, NULL));
            record_randomly(&lane, *list, &state);
        }
    }
    return 0;
}

static void run_random(uintptr_t seed)
{
    HANDLE threads[THREAD_COUNT];

    for (uintptr_t i = 0; i < THREAD_COUNT; i++)
        threads[i] = CreateThread(NULL, 0, play_randomly, (void *)(seed * THREAD_COUNT + i), 0, NULL);
    WaitForMultipleObjects(THREAD_COUNT, threads, TRUE, INFINITE);
    printf("%d %d %d\n", made[BYPASSED_DRAW], made[BYPASSED_DISPATCH], made[BYPASSED_TABLE]);
}

static void use_again(const struct lane *lane, command_list *list)
{
    check(ID3D12GraphicsCommandList_Reset(list, NULL, NULL));
    draw(list, DRAWS);
    finish(lane, list);
}

static void run_slots(const struct lane *lane)
{
    draw(lane->list, 1);
    SWITCH("slots", lane->list);
    draw(lane->list, DRAWS);
    finish(lane, lane->list);
    use_again(lane, lane->list);
}

static void run_vtable(const struct lane *lane)
{
    draw(lane->list, 1);
    finish(lane, lane->list);
    SWITCH("vtable", lane->list);
    use_again(lane, lane->list);
    use_again(lane, lane->list);
}

static void WINAPI third_party_draw(void *self, UINT vertices, UINT instances, UINT first, UINT first_instance)
{
    third_party_calls++;
    below_third_party(self, vertices, instances, first, first_instance);
}

static void run_third_party(const struct lane *lane)
{
    command_list *list = list_new(D3D12_COMMAND_LIST_TYPE_DIRECT, false);

    below_third_party = (void *)list->lpVtbl->DrawInstanced;
    list->lpVtbl->DrawInstanced = (void *)third_party_draw;
    MOCK(void (*)(bool), "mock_trace")(true);
    use_again(lane, list);
    use_again(lane, list);
    printf("%d\n", third_party_calls);
}

static void add_work(command_list *list, const char *name, bool in_event)
{
    if (in_event)
        ID3D12GraphicsCommandList_BeginEvent(list, METADATA_TEXT, name, 0);
    if (!strcmp(name, "Build"))
        ID3D12GraphicsCommandList4_BuildRaytracingAccelerationStructure((ID3D12GraphicsCommandList4 *)list, NULL, 0,
                                                                        NULL);
    else if (!strcmp(name, "Copy"))
        ID3D12GraphicsCommandList_CopyBufferRegion(list, NULL, 0, NULL, 0, 1);
    else
        draw(list, 1);
    if (in_event)
        ID3D12GraphicsCommandList_EndEvent(list);
}

static void run_batches(const struct lane *lane)
{
    for (int in_events = 1; in_events >= 0; in_events--) {
        add_work(lane->list, "Build", in_events);
        add_work(lane->list, "Copy", in_events);
        add_work(lane->list, "Draw", in_events);
        finish(lane, lane->list);
        lane_drain(lane);
        lane_reset(lane);
    }
}

static void run_copy_queue(void)
{
    command_list *early = list_new(D3D12_COMMAND_LIST_TYPE_COPY, true);

    add_work(early, "Copy", true);
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_COPY);
    add_work(lane.list, "Copy", true);
    finish(&lane, early);
    finish(&lane, lane.list);
    lane_drain(&lane);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    device_open();
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    if (!strcmp(argv[1], "random"))
        run_random(argc > 2 ? strtoul(argv[2], NULL, 10) : 0);
    else if (!strcmp(argv[1], "slots"))
        run_slots(&lane);
    else if (!strcmp(argv[1], "vtable"))
        run_vtable(&lane);
    else if (!strcmp(argv[1], "third-party"))
        run_third_party(&lane);
    else if (!strcmp(argv[1], "batches"))
        run_batches(&lane);
    else
        run_copy_queue();
    for (enum bypassed method = 0; method < BYPASSED_COUNT; method++)
        printf("%d ", MOCK(int (*)(enum bypassed), "mock_calls")(method));
    return 0;
}
