/* Stands in for gfxrecon-replay.exe, with its habits: it never flushes its output, waits for a key when it is alone in
 * its console, and opens files by their ANSI names. It reads no capture: options of its own say what to do. */
#include "win/hook/d3d12_api.h"

#include <dxgi1_4.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 50 /* a BMP's rows then need padding */
#define HEIGHT 40

static char **words;

static const char *const *find(const char *name, const char *const *from)
{
    while (*from && strcmp(*from, name) != 0)
        from++;
    return *from ? from : NULL;
}

static bool has(const char *name)
{
    return find(name, (const char *const *)words);
}

static const char *value(const char *name, const char *otherwise)
{
    const char *const *found = find(name, (const char *const *)words);
    return found ? found[1] : otherwise;
}

static long number(const char *name, const char *otherwise)
{
    return strtol(value(name, otherwise), NULL, 10);
}

static void say(const char *line)
{
    puts(line);
    if (has("--log-debugview"))
        OutputDebugStringA(line);
}

static bool exists(const char *path)
{
    return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES;
}

/* One line a run, with tabs between the fields. */
static void write_journal(const char *path)
{
    char exe[MAX_PATH];
    FILE *file = fopen(path, "ab");

    GetModuleFileNameA(NULL, exe, sizeof(exe));
    fprintf(file, "%s\t%dx%d\t%s\t%s", strrchr(exe, '\\') + 1, GetSystemMetrics(SM_CXSCREEN),
            GetSystemMetrics(SM_CYSCREEN), exists("dxparity.dll") ? "recorded" : "plain",
            exists("D3D12\\D3D12Core.dll") && exists("dxcompiler.dll") && !exists("d3d12_capture.dll") ? "whole"
                                                                                                       : "bare");
    for (char **word = words + 1; *word; word++)
        fprintf(file, "\t%s", *word);
    fputs("\n", file);
    fclose(file);
}

static long journal_lines(void)
{
    FILE *file = fopen(value("--journal", ""), "rb");
    long lines = 0;

    for (int letter; (letter = fgetc(file)) != EOF;)
        lines += letter == '\n';
    fclose(file);
    return lines;
}

/* Red is the frame's number, green the row from the top, and blue --shade in the first --shaded-pixels of the file.
 * Each run in the journal adds --flicker to those. */
static void write_screenshot(const char *folder, long frame)
{
    uint8_t row[(WIDTH * 3 + 3) / 4 * 4] = {0};
    const BITMAPINFOHEADER info = {sizeof(info), WIDTH, HEIGHT, 1, 24};
    const BITMAPFILEHEADER header = {0x4d42, .bfOffBits = sizeof(header) + sizeof(info)};
    long shaded = number("--shaded-pixels", "0") + (has("--flicker") ? journal_lines() * number("--flicker", "0") : 0);
    char path[MAX_PATH];

    snprintf(path, sizeof(path), "%s\\screenshot_frame_%ld.bmp", folder, frame);
    FILE *file = fopen(path, "wb");
    fwrite(&header, sizeof(header), 1, file);
    fwrite(&info, sizeof(info), 1, file);
    for (int y = HEIGHT; y--;) {
        for (size_t x = 0; x < WIDTH; x++)
            memcpy(row + 3 * x, (uint8_t[]){shaded-- > 0 ? number("--shade", "255") : 0, y, frame}, 3);
        fwrite(row, sizeof(row), 1, file);
    }
    fclose(file);
}

/* The runtime itself says that the heap is too small. */
static void overfill_heap(ID3D12Device *device)
{
    const D3D12_HEAP_DESC heap_desc = {
        65536, {D3D12_HEAP_TYPE_DEFAULT}, .Flags = D3D12_HEAP_FLAG_ALLOW_ONLY_NON_RT_DS_TEXTURES};
    const D3D12_RESOURCE_DESC desc = {D3D12_RESOURCE_DIMENSION_TEXTURE2D, 0,  512, 512, 1, 1,
                                      DXGI_FORMAT_R8G8B8A8_UNORM,         {1}};
    ID3D12Heap *heap;
    ID3D12Resource *texture;

    if (SUCCEEDED(ID3D12Device_CreateHeap(device, &heap_desc, &IID_ID3D12Heap, (void **)&heap)))
        ID3D12Device_CreatePlacedResource(device, heap, 0, &desc, D3D12_RESOURCE_STATE_COMMON, NULL,
                                          &IID_ID3D12Resource, (void **)&texture);
}

static void submit(ID3D12Device *device, ID3D12CommandQueue *queue)
{
    ID3D12CommandAllocator *allocator;
    ID3D12GraphicsCommandList *list;

    ID3D12Device_CreateCommandAllocator(device, 0, &IID_ID3D12CommandAllocator, (void **)&allocator);
    ID3D12Device_CreateCommandList(device, 0, 0, allocator, NULL, &IID_ID3D12GraphicsCommandList, (void **)&list);
    ID3D12GraphicsCommandList_Close(list);
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
}

static bool present(long frames)
{
    const D3D12_COMMAND_QUEUE_DESC queue_desc = {D3D12_COMMAND_LIST_TYPE_DIRECT};
    const DXGI_SWAP_CHAIN_DESC1 desc = {WIDTH,
                                        HEIGHT,
                                        DXGI_FORMAT_B8G8R8A8_UNORM,
                                        .SampleDesc = {1},
                                        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                        .BufferCount = 2,
                                        .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    static const IID factory_iid = {0x50c83a1c, 0xe072, 0x4c48, {0x87, 0xb0, 0x36, 0x30, 0xfa, 0x36, 0xa6, 0xd0}};
    HWND window = CreateWindowA("static", "", WS_POPUP | WS_VISIBLE, 0, 0, WIDTH, HEIGHT, NULL, NULL, NULL, NULL);
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    IDXGIFactory2 *factory;
    IDXGISwapChain1 *chain;

    if (FAILED(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device)) ||
        FAILED(ID3D12Device_CreateCommandQueue(device, &queue_desc, &IID_ID3D12CommandQueue, (void **)&queue)) ||
        FAILED(CreateDXGIFactory1(&factory_iid, (void **)&factory)) ||
        FAILED(IDXGIFactory2_CreateSwapChainForHwnd(factory, (IUnknown *)queue, window, &desc, NULL, NULL, &chain)))
        return false;
    if (has("--overfill"))
        overfill_heap(device);
    for (long i = number("--uploads", "0"); i--;)
        submit(device, queue);
    while (frames--) {
        if (has("--uploads"))
            submit(device, queue);
        IDXGISwapChain1_Present(chain, 0, 0);
    }
    IDXGISwapChain1_Release(chain);
    return true;
}

int main(int count, char **given)
{
    static char buffer[1 << 16];
    DWORD sharers[2];

    words = given;
    setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
    if (has("--journal"))
        write_journal(value("--journal", NULL));
    if (!exists(given[count - 1])) {
        say("Failed to load file");
        return -1;
    }
    for (const char *const *at = (const char *const *)words; (at = find("--say", at)); at++)
        say(at[1]);
    const char *level = getenv("VKD3D_DEBUG");
    if (level && !strcmp(level, "warn") && has("--warn"))
        say(value("--warn", NULL));
    if (!has("--without-direct3d") && !present(number("--presents", "0")))
        return -2;
    if (has("--screenshots") && has("--cannot-shoot"))
        return number("--cannot-shoot", "0");
    for (char *at = (char *)value("--screenshots", ""); *at; at += *at == ',')
        write_screenshot(value("--screenshot-dir", "."), strtol(at, &at, 10));
    if (has("--crash"))
        RaiseException(has("--by-zero") ? EXCEPTION_INT_DIVIDE_BY_ZERO : EXCEPTION_ACCESS_VIOLATION,
                       EXCEPTION_NONCONTINUABLE, 0, NULL);
    say("Total time: 1 seconds");
    if (has("--hang") || GetConsoleProcessList(sharers, 2) <= 1)
        Sleep(INFINITE);
    return number("--exit", "0");
}
