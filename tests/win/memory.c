/* Holds memory in known ways. Each frame is presented, and lasts at least FRAME_MS.
 *
 *     memory.exe leak FRAMES     leaks 4 MiB in each frame, beside what loads once and what streams in and out
 *     memory.exe steady FRAMES   the same without the leak
 *     memory.exe placed          heaps with placed, aliased, renamed and unnamed resources, all released at the end
 *     memory.exe full COUNT      fills the device's memory, and then has so many creations fail
 *     memory.exe fall-back       likewise, but puts five buffers that failed into upload heaps
 *     memory.exe follow          leaks 8 MiB for each line of its input, and echoes it
 *     memory.exe names           has more names, in turn and then at once, than there are holders
 *     memory.exe swap-chain      changes its swap chain's buffers and latency
 *     memory.exe cost COUNT      creates, names and releases so many resources in each frame, and prints the
 *                                processor's milliseconds for a frame, on all threads */
#include "lanes.h"

#include <dxgi1_4.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB (1ull << 20)
#define FRAME_MS 5
#define STREAMED 8
#define COST_FRAMES 400
#define MANY_NAMES 17000

static const GUID name_guid = {0x429b8c22, 0x9188, 0x4b0c, {0x87, 0x42, 0xac, 0xb0, 0xbf, 0x85, 0xc2, 0x00}};
static struct lane lane;
static IDXGISwapChain3 *chain;

static void end_frame(void)
{
    check(IDXGISwapChain3_Present(chain, 0, 0));
    lane_drain(&lane);
    Sleep(FRAME_MS);
}

static D3D12_RESOURCE_DESC buffer_desc(UINT64 bytes)
{
    return (D3D12_RESOURCE_DESC){D3D12_RESOURCE_DIMENSION_BUFFER,         0, bytes, 1, 1, 1, .SampleDesc = {1},
                                 .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
}

static D3D12_RESOURCE_DESC texture_desc(UINT side)
{
    return (D3D12_RESOURCE_DESC){
        D3D12_RESOURCE_DIMENSION_TEXTURE2D, 0, side, side, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, .SampleDesc = {1}};
}

/* `format` may be NULL, and may take the number. */
static void *named(void *object, const char *format, int number)
{
    char text[64];
    WCHAR wide[64];

    if (object && format) {
        snprintf(text, sizeof(text), format, number);
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, ARRAYSIZE(wide));
        check(ID3D12Object_SetName((ID3D12Object *)object, wide));
    }
    return object;
}

/* NULL if it fails. */
static ID3D12Resource *commit(D3D12_HEAP_TYPE type, D3D12_RESOURCE_DESC desc)
{
    D3D12_RESOURCE_STATES state = type == D3D12_HEAP_TYPE_UPLOAD ? D3D12_RESOURCE_STATE_GENERIC_READ : 0;
    void *made;

    return SUCCEEDED(ID3D12Device_CreateCommittedResource(device, &(D3D12_HEAP_PROPERTIES){type}, 0, &desc, state, NULL,
                                                          &IID_ID3D12Resource, &made))
               ? made
               : NULL;
}

static ID3D12Resource *buffer(UINT64 mib, const char *format, int number)
{
    return named(commit(D3D12_HEAP_TYPE_DEFAULT, buffer_desc(mib * MIB)), format, number);
}

static ID3D12Heap *heap_open(UINT64 mib, const char *name)
{
    D3D12_HEAP_DESC desc = {mib * MIB, {D3D12_HEAP_TYPE_DEFAULT}, .Flags = D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS};
    void *made;

    check(ID3D12Device_CreateHeap(device, &desc, &IID_ID3D12Heap, &made));
    return named(made, name, 0);
}

static ID3D12Resource *place(ID3D12Heap *heap, UINT64 offset_mib, UINT64 mib, const char *format, int number)
{
    D3D12_RESOURCE_DESC desc = buffer_desc(mib * MIB);
    void *made;

    check(
        ID3D12Device_CreatePlacedResource(device, heap, offset_mib * MIB, &desc, 0, NULL, &IID_ID3D12Resource, &made));
    return named(made, format, number);
}

static void release(void *object)
{
    if (object)
        IUnknown_Release((IUnknown *)object);
}

static void play(int frames, int leaks)
{
    ID3D12Resource *streamed[STREAMED] = {0};

    for (int frame = 0; frame < frames; frame++) {
        int turn = frame % (2 * STREAMED);

        if (frame < 10)
            buffer(8, "Level mesh %d", frame);
        if (turn < STREAMED)
            streamed[turn] = named(commit(D3D12_HEAP_TYPE_UPLOAD, buffer_desc(2 * MIB)), "Staging %d", frame);
        else
            release(streamed[turn - STREAMED]);
        if (leaks)
            check(buffer(4, "Particles %d", frame) ? S_OK : E_FAIL);
        end_frame();
    }
}

static void hold_placed(void)
{
    ID3D12Heap *pool = heap_open(64, "Pool");
    D3D12_RESOURCE_DESC sparse = buffer_desc(512 * MIB);
    ID3D12Resource *upload = commit(D3D12_HEAP_TYPE_UPLOAD, buffer_desc(3 * MIB));
    void *all[16] = {0}, **next = all;

    release(place(pool, 40, 20, "Gone", 0));
    *next++ = place(pool, 16, 8, "Chunk %d", 18);
    *next++ = place(pool, 0, 8, "Chunk %d", 17);
    *next++ = place(pool, 24, 12, "Alias %d", 1);
    *next++ = place(pool, 24, 12, "Alias %d", 2);
    *next++ = place(pool, 30, 8, "Overlap", 0);
    *next++ = pool;
    *next++ = heap_open(5, NULL);
    *next++ = named(buffer(7, "Before", 0), "GBuffer%d", 3);
    *next++ = commit(D3D12_HEAP_TYPE_DEFAULT, texture_desc(512));
    *next++ = commit(D3D12_HEAP_TYPE_DEFAULT, texture_desc(512));
    *next++ = upload;
    check(ID3D12Resource_SetPrivateData(upload, &name_guid, strlen("Constants"), "Constants"));
    if (SUCCEEDED(ID3D12Device_CreateReservedResource(device, &sparse, 0, NULL, &IID_ID3D12Resource, next)))
        named(*next++, "Sparse", 0);
    for (void **object = all; object < next; object++)
        release(*object);
}

/* The first failure is the one that ends the filling. */
static void fill(int failures, int falls_back)
{
    for (int i = 0; buffer(16, "World %d", i); i++) {
        check(i < 64 ? S_OK : E_FAIL);
        for (int frame = 0; frame < 6; frame++)
            end_frame();
    }
    for (int i = 1; i < failures; i++) {
        check(buffer(16, NULL, 0) ? E_FAIL : S_OK);
        if (falls_back)
            check(commit(D3D12_HEAP_TYPE_UPLOAD, buffer_desc(16 * MIB)) ? S_OK : E_FAIL);
        if (i % 10 == 0)
            end_frame();
    }
    for (int frame = 0; frame < 25; frame++)
        end_frame();
}

static void follow(void)
{
    char line[64];

    buffer(32, "Early", 0);
    release(buffer(48, "Released early", 0));
    check(commit(D3D12_HEAP_TYPE_UPLOAD, texture_desc(64)) ? E_FAIL : S_OK);
    for (int i = 0; fgets(line, sizeof(line), stdin); i++) {
        buffer(8, "Step %d", i);
        end_frame();
        fputs(line, stdout);
        fflush(stdout);
    }
}

static void name_in_letters(void *object, int number)
{
    WCHAR name[] = L"____";

    for (int i = 0; i < 4; i++, number /= 20)
        name[i] = L'g' + number % 20;
    check(ID3D12Object_SetName((ID3D12Object *)object, name));
}

static void use_many_names(void)
{
    ID3D12Heap *heap = heap_open(1, "Pool");
    static ID3D12Resource *all[MANY_NAMES];

    for (int i = 0; i < MANY_NAMES; i++)
        name_in_letters(all[i] = place(heap, 0, 1, NULL, 0), i);
    buffer(2, "Crowded out", 0);
    Sleep(300);
    for (int i = 0; i < MANY_NAMES; i++)
        release(all[i]);
    Sleep(300);
    buffer(64, "Late", 0);
}

static void change_swap_chain(void)
{
    const UINT flags = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;

    end_frame();
    chain = swap_chain_open(&lane, 64, 64, flags);
    end_frame();
    check(IDXGISwapChain3_SetMaximumFrameLatency(chain, 2));
    end_frame();
    check(IDXGISwapChain3_ResizeBuffers(chain, 3, 64, 64, DXGI_FORMAT_UNKNOWN, flags));
    end_frame();
}

static double processor_ms(void)
{
    ULARGE_INTEGER times[4];

    GetProcessTimes(GetCurrentProcess(), (FILETIME *)&times[0], (FILETIME *)&times[1], (FILETIME *)&times[2],
                    (FILETIME *)&times[3]);
    return (double)(times[2].QuadPart + times[3].QuadPart) / 1e4;
}

/* Each resource lives for a frame or more, beside 2,000 that stay. */
static void measure_cost(int count)
{
    ID3D12Heap *heap = heap_open(64, "Pool");
    ID3D12Resource *alive[1024] = {0};

    for (int i = 0; i < 2000; i++)
        name_in_letters(place(heap, i % 64, 1, NULL, 0), i);
    double start = processor_ms();
    for (int i = 0; i < COST_FRAMES * count; i++) {
        ID3D12Resource **slot = &alive[i % ARRAYSIZE(alive)];

        release(*slot);
        if (i % 3 == 0)
            *slot = place(heap, i % 64, 1, "Transient %d", i);
        else
            *slot = named(commit(D3D12_HEAP_TYPE_DEFAULT, i % 3 == 1 ? texture_desc(64 << i % 2) : buffer_desc(4096)),
                          "Streamed %d", i);
        if ((i + 1) % count == 0)
            end_frame();
    }
    printf("%f\n", (processor_ms() - start) / COST_FRAMES);
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;

    device_open();
    lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    chain = swap_chain_open(&lane, 64, 64, 0);
    if (!strcmp(scene, "leak") || !strcmp(scene, "steady"))
        play(count, !strcmp(scene, "leak"));
    else if (!strcmp(scene, "placed"))
        hold_placed();
    else if (!strcmp(scene, "full"))
        fill(count, 0);
    else if (!strcmp(scene, "fall-back"))
        fill(6, 1);
    else if (!strcmp(scene, "follow"))
        follow();
    else if (!strcmp(scene, "names"))
        use_many_names();
    else if (!strcmp(scene, "swap-chain"))
        change_swap_chain();
    else if (!strcmp(scene, "cost"))
        measure_cost(count);
    else
        return 2;
    return 0;
}
