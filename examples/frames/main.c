/* A small Direct3D 12 game with a scene for each kind of stall. docs/dev/examples.md describes them.
 *
 *     dxparity run --record frames.dxp -- frames.exe --scene queue-wait
 */
#include "../checksum.h"
#include "renderer.h"
#include "spin.h"

#include <dxparity.h>
#include <stdio.h>

#define SCRATCH_SIZE 65536
#define MARKER(game, call) ((game)->options.markers ? (call) : (void)0)

struct game {
    struct options options;
    struct gpu gpu;
    struct renderer renderer;
    unsigned retired; /* the last frame whose results were collected */
    uint64_t checksum;

    HANDLE stream_request; /* a semaphore that starts the worker on the next frame's textures */
    struct fence streamed;
};

static void work_for(const struct game *game, const char *name, double ms)
{
    if (ms <= 0)
        return;
    MARKER(game, dxparity_begin(name));
    spin_for(ms);
    MARKER(game, dxparity_end());
}

static DWORD WINAPI stream_textures(void *parameter)
{
    const struct game *game = parameter;

    MARKER(game, dxparity_thread_name("Streaming"));
    for (unsigned frame = 1; WaitForSingleObject(game->stream_request, INFINITE) == WAIT_OBJECT_0; frame++) {
        work_for(game, "Stream textures", game->options.scene.stream_ms);
        CHECK(ID3D12Fence_Signal(game->streamed.object, frame));
    }
    return 0;
}

static void start_streaming(struct game *game)
{
    game->streamed = fence_create(&game->gpu, L"Textures streamed");
    game->stream_request = CreateSemaphoreA(NULL, 0, 1, NULL);
    gpu_check(CreateThread(NULL, 0, stream_textures, game, 0, NULL) ? S_OK : E_FAIL, "CreateThread");
}

/* Waits for the frames up to `frame`, and collects what the GPU wrote for them. */
static void retire(struct game *game, unsigned frame)
{
    struct renderer *renderer = &game->renderer;

    if (game->retired >= frame)
        return;
    if (game->options.scene.wait == WAIT_BY_POLLING)
        fence_poll(&renderer->frame_done, frame);
    else
        fence_wait(&renderer->frame_done, frame);

    while (game->retired < frame) {
        unsigned slot = ++game->retired % SLOTS;

        for (int i = 0; i < LIST_COUNT; i++)
            list_collect_times(&renderer->lists[i], slot);
        if (game->options.checksum)
            game->checksum = checksum_add(game->checksum, renderer->pixels[slot], WIDTH * HEIGHT * PIXEL_SIZE);
    }
}

static void play_frame(struct game *game, unsigned frame)
{
    const struct scene *scene = &game->options.scene;

    if (game->options.sleep_ms)
        Sleep(game->options.sleep_ms);
    if (frame > SLOTS)
        retire(game, frame - SLOTS);
    if (scene->stream_ms > 0) {
        ReleaseSemaphore(game->stream_request, 1, NULL);
        fence_wait(&game->streamed, frame);
    }
    if (scene->compile_interval && frame % scene->compile_interval == 0)
        pipelines_replace_shadows(&game->renderer.pipelines, &game->gpu);
    for (unsigned i = 0; i < game->options.buffers; i++) {
        ID3D12Resource *buffer = gpu_buffer(&game->gpu, L"Scratch", D3D12_HEAP_TYPE_DEFAULT, SCRATCH_SIZE, NULL);
        ID3D12Resource_Release(buffer);
    }
    MARKER(game, dxparity_counter("Spheres", game->options.draws));
    MARKER(game, dxparity_begin("Record"));
    renderer_draw(&game->renderer, frame);
    MARKER(game, dxparity_end());
    work_for(game, "Simulate", scene->simulate_ms);

    /* Some runtimes' Present waits for the GPU. Waiting first keeps that out of the scenes that are not about it. */
    if (scene->wait != WAIT_IN_PRESENT)
        retire(game, frame);
    MARKER(game, dxparity_mark("Before Present"));
    CHECK(IDXGISwapChain3_Present(game->gpu.swap_chain, 0, 0));
    MARKER(game, dxparity_mark("After Present"));
}

static bool save_picture(const char *path, const unsigned char *pixels)
{
    FILE *file = fopen(path, "wb");

    if (!file)
        return false;
    fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
    for (size_t i = 0; i < WIDTH * HEIGHT; i++)
        fwrite(pixels + i * PIXEL_SIZE, 1, 3, file);
    bool failed = ferror(file);
    return !fclose(file) && !failed;
}

int main(int count, char **words)
{
    static struct game game = {.checksum = CHECKSUM_START};
    unsigned frames = 0;

    game.options = options_parse(count, words);
    MARKER(&game, dxparity_thread_name("Render"));
    slow_calls_install(game.options.call_microseconds);
    gpu_open(&game.gpu, D3D12CreateDevice);
    renderer_create(&game.renderer, &game.gpu, &game.options);
    if (game.options.scene.stream_ms > 0)
        start_streaming(&game);

    slow_calls_start();
    double start = now_ms();
    while (frames < game.options.frames && gpu_pump_messages(&game.gpu))
        play_frame(&game, ++frames);
    retire(&game, frames);
    printf("drew %u frames of %s in %.0f ms\n", frames, game.options.scene.name, now_ms() - start);

    for (int i = 0; i < LIST_COUNT; i++)
        list_print_times(&game.renderer.lists[i]);
    if (game.options.checksum)
        printf("checksum %016llx\n", game.checksum);
    if (game.options.picture && !save_picture(game.options.picture, game.renderer.pixels[frames % SLOTS])) {
        perror(game.options.picture);
        return 1;
    }
    IDXGISwapChain3_Release(game.gpu.swap_chain);
    return slow_calls_report() ? 0 : 1;
}
