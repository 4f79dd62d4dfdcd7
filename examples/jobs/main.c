/* A program in a shipped game's shape. In each frame the main thread simulates, and eight workers then cull and record
 * command lists. The first of them also runs the physics. docs/dev/examples.md has the options. */
#include "../frames/spin.h"
#include "gate.h"
#include "scene.h"

#include <dxparity.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORKER_COUNT 8
#define CULL_JOBS 77 /* with one for each list, and Simulate, Physics and Submit, a frame has 200 markers */
#define TICKS_PER_MS 10000

struct worker {
    unsigned index;
    HANDLE start;
    struct gate done;
};

static struct {
    double frames, lists, draws, submissions, simulate_ms, physics_ms, hitch_every, hitch_ms;
    enum gate_kind wait; /* GATE_KINDS gives each worker another */
    bool is_headless;
} options = {.frames = 600,
             .lists = 120,
             .draws = 5000,
             .submissions = 4,
             .simulate_ms = 10,
             .physics_ms = 5,
             .hitch_ms = 100,
             .wait = GATE_KINDS};

static struct scene scene;
static UINT64 frame;

static void work_for(const char *name, double ms)
{
    dxparity_begin(name);
    if (ms > 0)
        spin_for(ms);
    dxparity_end();
}

static void do_jobs(unsigned worker)
{
    if (!worker)
        work_for("Physics", options.physics_ms);
    if (worker == 1 && options.hitch_every && frame % (UINT64)options.hitch_every == 0)
        work_for("Load level", options.hitch_ms);
    for (unsigned job = worker; job < CULL_JOBS; job += WORKER_COUNT)
        work_for("Cull", 0);
    for (unsigned list = worker; list < scene.list_count; list += WORKER_COUNT) {
        dxparity_begin("Record");
        scene_record(&scene, frame, list);
        dxparity_end();
    }
}

static DWORD WINAPI run_worker(void *parameter)
{
    struct worker *worker = parameter;
    char name[32];

    snprintf(name, sizeof(name), "Worker %u", worker->index);
    dxparity_thread_name(name);
    while (WaitForSingleObject(worker->start, INFINITE) == WAIT_OBJECT_0) {
        gate_close(&worker->done);
        do_jobs(worker->index);
        gate_open(&worker->done);
    }
    return 0;
}

static bool set_option(const char *name, const char *value)
{
    const struct {
        const char *name;
        double *number;
    } numbers[] = {{"--frames", &options.frames},
                   {"--lists", &options.lists},
                   {"--draws", &options.draws},
                   {"--submissions", &options.submissions},
                   {"--simulate-ms", &options.simulate_ms},
                   {"--physics-ms", &options.physics_ms},
                   {"--hitch-every", &options.hitch_every},
                   {"--hitch-ms", &options.hitch_ms}};
    char *end;

    for (enum gate_kind kind = 0; kind < GATE_KINDS; kind++) {
        if (!strcmp(name, "--wait") && !strcmp(value, gate_names[kind])) {
            options.wait = kind;
            return true;
        }
    }
    for (size_t i = 0; i < ARRAYSIZE(numbers); i++) {
        if (!strcmp(name, numbers[i].name)) {
            *numbers[i].number = strtod(value, &end);
            return end != value && !*end && *numbers[i].number >= 0;
        }
    }
    return false;
}

static bool read_options(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        if (!strcmp(words[i], "--headless"))
            options.is_headless = true;
        else if (i + 1 < count && set_option(words[i], words[i + 1]))
            i++;
        else
            return false;
    }
    return options.lists >= 1 && options.lists <= LIST_LIMIT && options.submissions >= 1 &&
           options.submissions <= LIST_LIMIT && (options.hitch_every == 0 || options.hitch_every >= 1);
}

static double processor_ms(void)
{
    ULARGE_INTEGER unused, kernel, user;

    GetProcessTimes(GetCurrentProcess(), (FILETIME *)&unused, (FILETIME *)&unused, (FILETIME *)&kernel,
                    (FILETIME *)&user);
    return (double)(kernel.QuadPart + user.QuadPart) / TICKS_PER_MS;
}

static void play_frame(struct worker *workers)
{
    work_for("Simulate", options.simulate_ms);
    for (unsigned i = 0; i < WORKER_COUNT; i++)
        ReleaseSemaphore(workers[i].start, 1, NULL);
    for (unsigned i = 0; i < WORKER_COUNT; i++)
        gate_wait(&workers[i].done);
    dxparity_begin("Submit");
    scene_submit(&scene, frame, (unsigned)options.submissions);
    dxparity_end();
}

int main(int count, char **words)
{
    static struct worker workers[WORKER_COUNT];

    if (!read_options(count, words)) {
        fprintf(stderr, "Usage: jobs [--frames N] [--lists N] [--draws N] [--submissions N] [--simulate-ms MS]\n"
                        "            [--physics-ms MS] [--hitch-every FRAMES] [--hitch-ms MS] [--headless]\n"
                        "            [--wait event|semaphore|condition|address|srw|section]\n");
        return 2;
    }
    dxparity_thread_name("Main");
    scene.list_count = (unsigned)options.lists;
    scene.draw_count = (unsigned)options.draws;
    scene_open(&scene, !options.is_headless);
    for (unsigned i = 0; i < WORKER_COUNT; i++) {
        workers[i] = (struct worker){i, CreateSemaphoreA(NULL, 0, 1, NULL)};
        gate_init(&workers[i].done, options.wait < GATE_KINDS ? options.wait : i % GATE_KINDS);
        CloseHandle(CreateThread(NULL, 0, run_worker, &workers[i], 0, NULL));
    }

    double start = now_ms(), processor_start = processor_ms();
    while ((double)frame < options.frames && (options.is_headless || gpu_pump_messages(&scene.gpu))) {
        frame++;
        play_frame(workers);
    }
    fence_wait(&scene.fence, frame);
    if (frame)
        printf("%.4f ms a frame, %.4f ms of processor time\n", (now_ms() - start) / (double)frame,
               (processor_ms() - processor_start) / (double)frame);
    return 0;
}
