/* A Direct3D 9 triangle that writes six ETW events a frame, as a programmer would for GPUView. It knows nothing of
 * dxparity. triangle9.man names the events, and docs/dev/examples.md describes the options.
 *
 *     dxparity run --record triangle.dxp -- triangle9.exe
 *     dxparity report triangle.dxp --manifest triangle9.man --markers
 */
#include "checksum.h"
#include "truth.h"

#include <windows.h>

#include <d3d9.h>
#include <evntprov.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 320
#define HEIGHT 240
#define PIXEL_SIZE 4
#define TURN 6.2831853f
#define FRAMES_A_TURN 120
#define HEAVY_LAYERS 200
#define NUMBER_LIMIT 100000000
#define LEVEL_INFORMATION 4
#define STATUS_USAGE 2
#define CHECK(call) check(call, #call)

/* The events' numbers in the manifest. */
enum marker {
    BEGIN_SCENE = 1,
    BEFORE_DRAW,
    AFTER_DRAW,
    END_SCENE,
    BEFORE_PRESENT,
    AFTER_PRESENT
};

struct vertex {
    float x, y, z, w;
    D3DCOLOR colour;
};

static const GUID provider_guid = {0x7d1c5a52, 0x3b0e, 0x4f69, {0x9a, 0x47, 0xc2, 0xe8, 0x1f, 0x6d, 0x09, 0xb3}};
static REGHANDLE provider;
static volatile LONG provider_is_enabled;

static struct {
    unsigned frames, layers, sleeps[AFTER_PRESENT + 1];
    bool checksum, d3dperf, vsync;
} options = {.frames = 60};

static void check(HRESULT result, const char *call)
{
    if (FAILED(result)) {
        fprintf(stderr, "triangle9: error 0x%08lx from %s\n", result, call);
        truth_write("failure = error 0x%08lx from %s", result, call);
        exit(1);
    }
}

static _Noreturn void show_usage(FILE *out, int status)
{
    fputs("Usage: triangle9.exe [OPTIONS]\n\n"
          "  --frames N           how many to draw (60)\n"
          "  --sleep-after M=MS   sleep after a marker: 1 Begin Scene, 2 Before Draw, 3 After Draw, 4 End Scene,\n"
          "                       5 Before Present, 6 After Present\n"
          "  --block-present      give the GPU so much work that Present blocks\n"
          "  --layers N           that work, in invisible layers over the window (200 with --block-present)\n"
          "  --vsync              present at the vertical blank\n"
          "  --d3dperf            also write D3DPERF markers\n"
          "  --checksum           read each frame back, and print a checksum of them all\n"
          "  --truth FILE         write down the program's own counts and times\n",
          out);
    exit(status);
}

static unsigned parse_number(const char *text)
{
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : -1;

    if (value < 0 || value > NUMBER_LIMIT || end == text || *end)
        show_usage(stderr, STATUS_USAGE);
    return value;
}

static void parse_sleep(const char *text)
{
    if (!text || text[0] < '0' + BEGIN_SCENE || text[0] > '0' + AFTER_PRESENT || text[1] != '=')
        show_usage(stderr, STATUS_USAGE);
    options.sleeps[text[0] - '0'] = parse_number(text + 2);
}

static void parse_options(char **words)
{
    for (const char *word; (word = *++words);) {
        if (!strcmp(word, "--frames"))
            options.frames = parse_number(*++words);
        else if (!strcmp(word, "--sleep-after"))
            parse_sleep(*++words);
        else if (!strcmp(word, "--block-present"))
            options.layers = options.layers ? options.layers : HEAVY_LAYERS;
        else if (!strcmp(word, "--layers"))
            options.layers = parse_number(*++words);
        else if (!strcmp(word, "--vsync"))
            options.vsync = true;
        else if (!strcmp(word, "--d3dperf"))
            options.d3dperf = true;
        else if (!strcmp(word, "--checksum"))
            options.checksum = true;
        else if (!strcmp(word, "--truth") && words[1])
            truth_open(*++words);
        else if (!strcmp(word, "--help"))
            show_usage(stdout, 0);
        else
            show_usage(stderr, STATUS_USAGE);
    }
}

static void NTAPI provider_changed(const GUID *session, ULONG control, UCHAR level, ULONGLONG any, ULONGLONG all,
                                   EVENT_FILTER_DESCRIPTOR *filter, void *context)
{
    (void)session, (void)level, (void)any, (void)all, (void)filter, (void)context;
    if (control <= 1) /* 0 disables, 1 enables, and 2 asks for the provider's state */
        provider_is_enabled = control;
}

static void mark(enum marker marker, UINT32 frame)
{
    if (provider_is_enabled) {
        EVENT_DESCRIPTOR event = {.Id = marker, .Level = LEVEL_INFORMATION, .Task = marker};
        EVENT_DATA_DESCRIPTOR data = {.Ptr = (uintptr_t)&frame, .Size = sizeof(frame)};

        EventWrite(provider, &event, 1, &data);
    }
    truth_count(COUNT_MARKERS);
    if (options.sleeps[marker]) {
        uint64_t start = truth_now();

        Sleep(options.sleeps[marker]);
        truth_write("sleep = %llu %llu", start, truth_now());
    }
}

static HWND open_window(void)
{
    WNDCLASSA class = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "triangle9"};
    RECT area = {0, 0, WIDTH, HEIGHT};

    RegisterClassA(&class);
    AdjustWindowRect(&area, WS_CAPTION, FALSE);
    return CreateWindowA("triangle9", "triangle9", WS_CAPTION | WS_SYSMENU | WS_VISIBLE, CW_USEDEFAULT, CW_USEDEFAULT,
                         area.right - area.left, area.bottom - area.top, NULL, NULL, NULL, NULL);
}

static IDirect3DDevice9 *create_device(HWND window)
{
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    D3DPRESENT_PARAMETERS parameters = {
        .BackBufferWidth = WIDTH,
        .BackBufferHeight = HEIGHT,
        .BackBufferFormat = D3DFMT_X8R8G8B8,
        .SwapEffect = D3DSWAPEFFECT_DISCARD,
        .Windowed = TRUE,
        .PresentationInterval = options.vsync ? D3DPRESENT_INTERVAL_ONE : D3DPRESENT_INTERVAL_IMMEDIATE,
    };
    IDirect3DDevice9 *device;

    check(direct3d && window ? S_OK : E_FAIL, "Direct3DCreate9: is there a display?");
    check(IDirect3D9_CreateDevice(direct3d, D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window,
                                  D3DCREATE_HARDWARE_VERTEXPROCESSING, &parameters, &device),
          "IDirect3D9_CreateDevice");
    truth_write("device = 1");
    IDirect3D9_Release(direct3d);
    IDirect3DDevice9_SetFVF(device, D3DFVF_XYZRHW | D3DFVF_DIFFUSE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_LIGHTING, FALSE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_CULLMODE, D3DCULL_NONE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_ALPHABLENDENABLE, TRUE);
    IDirect3DDevice9_SetRenderState(device, D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    IDirect3DDevice9_SetRenderState(device, D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);
    return device;
}

/* The triangle, then the layers. Those are wholly transparent, and cost the GPU time all the same. */
static struct vertex *create_vertices(void)
{
    struct vertex *vertices = calloc(1 + options.layers, 3 * sizeof(*vertices));

    check(vertices ? S_OK : E_OUTOFMEMORY, "calloc");
    for (unsigned i = 3; i < 3 * (1 + options.layers); i++)
        vertices[i] = (struct vertex){i % 3 == 1 ? 2 * WIDTH : 0, i % 3 == 2 ? 2 * HEIGHT : 0, 0, 1, i % 3};
    return vertices;
}

static void turn_triangle(struct vertex *vertices, unsigned frame)
{
    for (int i = 0; i < 3; i++) {
        float angle = TURN * ((float)(frame % FRAMES_A_TURN) / FRAMES_A_TURN + i / 3.0f), radius = HEIGHT * 0.45f;

        vertices[i] = (struct vertex){WIDTH * 0.5f + radius * sinf(angle), HEIGHT * 0.5f - radius * cosf(angle), 0, 1,
                                      D3DCOLOR_XRGB(255 * (i == 0), 255 * (i == 1), 255 * (i == 2))};
    }
}

static uint64_t add_back_buffer(IDirect3DDevice9 *device, uint64_t sum)
{
    IDirect3DSurface9 *back, *copy;
    D3DLOCKED_RECT pixels;

    CHECK(IDirect3DDevice9_GetRenderTarget(device, 0, &back));
    CHECK(IDirect3DDevice9_CreateOffscreenPlainSurface(device, WIDTH, HEIGHT, D3DFMT_X8R8G8B8, D3DPOOL_SYSTEMMEM, &copy,
                                                       NULL));
    CHECK(IDirect3DDevice9_GetRenderTargetData(device, back, copy));
    CHECK(IDirect3DSurface9_LockRect(copy, &pixels, NULL, D3DLOCK_READONLY));
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) /* a pixel's fourth byte is undefined */
            sum = checksum_add(sum, (unsigned char *)pixels.pBits + y * pixels.Pitch + x * PIXEL_SIZE, 3);
    }
    IDirect3DSurface9_UnlockRect(copy);
    IDirect3DSurface9_Release(copy);
    IDirect3DSurface9_Release(back);
    return sum;
}

static void draw_scene(IDirect3DDevice9 *device, const struct vertex *vertices, unsigned frame)
{
    mark(BEGIN_SCENE, frame);
    if (options.d3dperf)
        D3DPERF_BeginEvent(0, L"Scene");
    CHECK(IDirect3DDevice9_BeginScene(device));
    CHECK(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, D3DCOLOR_XRGB(20, 30, 60), 1, 0));
    mark(BEFORE_DRAW, frame);
    if (options.d3dperf)
        D3DPERF_SetMarker(0, L"Triangle");
    CHECK(
        IDirect3DDevice9_DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, 1 + options.layers, vertices, sizeof(*vertices)));
    truth_count(COUNT_DRAWS);
    mark(AFTER_DRAW, frame);
    CHECK(IDirect3DDevice9_EndScene(device));
    if (options.d3dperf)
        D3DPERF_EndEvent();
    mark(END_SCENE, frame);
}

static void present(IDirect3DDevice9 *device, unsigned frame)
{
    mark(BEFORE_PRESENT, frame);
    uint64_t before = truth_now();
    CHECK(IDirect3DDevice9_Present(device, NULL, NULL, NULL, NULL));
    truth_write("present = %llu %llu", before, truth_now());
    truth_count(COUNT_PRESENTS);
    mark(AFTER_PRESENT, frame);
}

static bool pump_messages(HWND window)
{
    MSG message;

    while (PeekMessageW(&message, NULL, 0, 0, PM_REMOVE))
        DispatchMessageW(&message);
    return IsWindow(window);
}

int main(int count, char **words)
{
    uint64_t sum = CHECKSUM_START, last_began = 0;
    unsigned frame = 0;

    (void)count;
    parse_options(words);
    EventRegister(&provider_guid, provider_changed, NULL, &provider);
    HWND window = open_window();
    IDirect3DDevice9 *device = create_device(window);
    struct vertex *vertices = create_vertices();

    DWORD start = GetTickCount();
    while (frame < options.frames && pump_messages(window)) {
        uint64_t began = truth_now();

        turn_triangle(vertices, ++frame);
        draw_scene(device, vertices, frame);
        if (options.checksum)
            sum = add_back_buffer(device, sum);
        /* Reading this frame back shows that the GPU is done with all of the one before, its Present too. */
        if (options.checksum && last_began)
            truth_write("in_flight = %llu %llu", last_began, truth_now());
        last_began = began;
        present(device, frame);
    }
    printf("drew %u frames in %lu ms\n", frame, GetTickCount() - start);
    if (options.checksum) {
        printf("checksum %016llx\n", sum);
        truth_write("checksum = 0x%016llx", sum);
    }
    free(vertices);
    EventUnregister(provider);
    check(IDirect3DDevice9_Release(device) ? E_FAIL : S_OK, "Release, which left the device alive");
    truth_finish();
    return 0;
}
