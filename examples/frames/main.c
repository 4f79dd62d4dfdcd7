/* A small Direct3D 12 game with a scene for each kind of stall. docs/dev/examples.md describes them.
 *
 *     dxparity run --record frames.dxp -- frames.exe --scene queue-wait
 */
#include "../checksum.h"
#include "../truth.h"
#include "reference.h"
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
    struct pixel_counts pixels;
    uint64_t runnable_at[SLOTS]; /* by truth_now(): the GPU cannot have begun a frame earlier */

    HANDLE stream_request; /* a semaphore that starts the worker on the next frame's textures */
    struct fence streamed;
    _Atomic uint64_t stream_start, stream_end; /* of the worker's last work */
};

static void mark(const struct game *game, void (*write)(const char *name), const char *name)
{
    if (game->options.markers) {
        write(name);
        truth_count(COUNT_MARKERS);
    }
}

static void work_for(const struct game *game, const char *name, double ms)
{
    if (ms <= 0)
        return;
    mark(game, dxparity_begin, name);
    spin_for(ms);
    MARKER(game, dxparity_end());
}

static DWORD WINAPI stream_textures(void *parameter)
{
    struct game *game = parameter;

    MARKER(game, dxparity_thread_name("Streaming"));
    for (unsigned frame = 1; WaitForSingleObject(game->stream_request, INFINITE) == WAIT_OBJECT_0; frame++) {
        game->stream_start = truth_now();
        work_for(game, "Stream textures", game->options.scene.stream_ms);
        game->stream_end = truth_now();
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

static void write_stall(const struct game *game, const char *key, uint64_t start, uint64_t end)
{
    truth_write("%s = %llu %llu %llu %llu", key, start, end, (uint64_t)game->stream_start, (uint64_t)game->stream_end);
}

/* `seen_at` is when the frame's fence was seen to be reached. */
static void write_frame(struct game *game, unsigned frame, uint64_t seen_at)
{
    const struct renderer *renderer = &game->renderer;
    unsigned slot = frame % SLOTS;

    truth_write("in_flight = %llu %llu", game->runnable_at[slot], seen_at);
    if (game->options.own_timestamps)
        truth_write("gpu_time = %llu %llu", list_gpu_time(&renderer->lists[LIST_GEOMETRY], slot, false),
                    list_gpu_time(&renderer->lists[LIST_SHADING], slot, true));
    if (renderer->pixels[slot])
        reference_compare(renderer->pixels[slot], frame, game->options.draws, &game->pixels);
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
    uint64_t seen_at = truth_now();

    while (game->retired < frame) {
        unsigned slot = ++game->retired % SLOTS;

        for (int i = 0; i < LIST_COUNT; i++)
            list_collect_times(&renderer->lists[i], slot);
        if (game->options.checksum)
            game->checksum = checksum_add(game->checksum, renderer->pixels[slot], WIDTH * HEIGHT * PIXEL_SIZE);
        if (truth_is_open())
            write_frame(game, game->retired, seen_at);
    }
}

static void await_textures(struct game *game, unsigned frame)
{
    ReleaseSemaphore(game->stream_request, 1, NULL);
    uint64_t start = fence_wait(&game->streamed, frame);

    if (start)
        write_stall(game, "thread_stall", start, truth_now());
}

/* Returns when their wait began. */
static uint64_t make_queues_await_textures(struct game *game, unsigned frame)
{
    ReleaseSemaphore(game->stream_request, 1, NULL);
    uint64_t start = truth_now();

    fence_queue_wait(&game->streamed, game->gpu.direct, frame);
    fence_queue_wait(&game->streamed, game->gpu.compute, frame);
    return start;
}

/* The queues' wait ended when the worker did, which is known only once the frame is done. */
static void follow_queues(struct game *game, unsigned frame, uint64_t wait_start)
{
    fence_wait(&game->renderer.frame_done, frame);
    bool has_worker_ended = game->stream_end > game->runnable_at[(frame - 1) % SLOTS];
    gpu_check(has_worker_ended ? S_OK : E_FAIL, "ID3D12CommandQueue_Wait, which did not hold its queue");
    game->runnable_at[frame % SLOTS] = max(game->runnable_at[frame % SLOTS], game->stream_end);
    write_stall(game, "queue_stall", wait_start, game->stream_end);
}

static void play_frame(struct game *game, unsigned frame)
{
    const struct scene *scene = &game->options.scene;
    bool queues_wait = game->options.queues_wait && frame % 2 == 0;
    uint64_t wait_start = 0;

    if (game->options.sleep_ms)
        Sleep(game->options.sleep_ms);
    if (frame > SLOTS)
        retire(game, frame - SLOTS);
    if (queues_wait)
        wait_start = make_queues_await_textures(game, frame);
    else if (scene->stream_ms > 0)
        await_textures(game, frame);
    if (scene->compile_interval && frame % scene->compile_interval == 0)
        pipelines_replace_shadows(&game->renderer.pipelines, &game->gpu);
    for (unsigned i = 0; i < game->options.buffers; i++) {
        ID3D12Resource *buffer = gpu_buffer(&game->gpu, L"Scratch", D3D12_HEAP_TYPE_DEFAULT, SCRATCH_SIZE, NULL);
        ID3D12Resource_Release(buffer);
    }
    MARKER(game, dxparity_counter("Spheres", game->options.draws));
    mark(game, dxparity_begin, "Record");
    game->runnable_at[frame % SLOTS] = truth_now();
    renderer_draw(&game->renderer, frame);
    MARKER(game, dxparity_end());
    work_for(game, "Simulate", scene->simulate_ms);
    if (queues_wait)
        follow_queues(game, frame, wait_start);

    /* Some runtimes' Present waits for the GPU. Waiting first keeps that out of the scenes that are not about it. */
    if (scene->wait != WAIT_IN_PRESENT)
        retire(game, frame);
    mark(game, dxparity_mark, "Before Present");
    uint64_t before = truth_now();
    CHECK(IDXGISwapChain3_Present(game->gpu.swap_chain, 0, 0));
    truth_write("present = %llu %llu", before, truth_now());
    truth_count(COUNT_PRESENTS);
    mark(game, dxparity_mark, "After Present");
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
    if (game.options.truth)
        truth_open(game.options.truth);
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
    if (game.options.checksum) {
        printf("checksum %016llx\n", game.checksum);
        truth_write("checksum = 0x%016llx", game.checksum);
        truth_write("pixels = %u %u", game.pixels.compared, game.pixels.wrong);
    }
    if (game.options.picture && !save_picture(game.options.picture, game.renderer.pixels[frames % SLOTS])) {
        perror(game.options.picture);
        return 1;
    }
    IDXGISwapChain3_Release(game.gpu.swap_chain);
    truth_finish();
    return slow_calls_report() ? 0 : 1;
}
