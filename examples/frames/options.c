#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_LIMIT 100000000
#define FACTOR_LIMIT 10000
#define MS_LIMIT 10000
#define REPEAT_LIMIT 65535 /* of a dispatch's groups */
#define STATUS_USAGE 2

const char *const pass_names[PASS_COUNT] = {"Shadows", "GBuffer", "Lighting", "Highlights", "Post"};

static const struct scene scenes[] = {
    {"balanced", "the CPU and the GPU work side by side", {4, 4, 4, 2, 4}, .simulate_ms = 15},
    {"cpu-bound", "the render thread spins in Simulate", {1, 1, 1, 1, 1}, .simulate_ms = 30},
    {"gpu-bound", "Lighting is heavy, and the render thread waits for a fence", {1, 1, 75, 1, 1}},
    {"queue-wait", "the direct queue waits for Shadows on the compute queue", {60, 1, 1, 1, 1}},
    {"thread-wait", "the render thread waits for a fence that a worker signals", {1, 1, 1, 1, 1}, .stream_ms = 30},
    {"present-block", "Present blocks behind a heavy Lighting", {1, 1, 75, 1, 1}, .wait = WAIT_IN_PRESENT},
    {"compile", "every fifth frame creates a pipeline", {1, 1, 1, 1, 1}, .simulate_ms = 8, .compile_interval = 5},
    {"poll", "the render thread spins on GetCompletedValue", {1, 1, 60, 1, 1}, .wait = WAIT_BY_POLLING},
};

#define SCENE_COUNT (sizeof(scenes) / sizeof(scenes[0]))

/* What changes the scene, whichever option comes first. */
struct changes {
    double passes[PASS_COUNT], simulate, stream; /* factors */
    double cpu_ms;                               /* 0 for the scene's own */
};

static _Noreturn void show_help(void)
{
    puts("Usage: frames.exe [OPTIONS]\n\n"
         "  --frames N           how many to draw (60)\n"
         "  --scene NAME         what holds the frames back (balanced)\n"
         "  --slow PASS=FACTOR   more GPU work in Shadows, GBuffer, Lighting, Highlights or Post, or in all\n"
         "  --slow WORK=FACTOR   a longer spin in Simulate, or in the worker's Stream\n"
         "  --cpu-ms MS          how long the scene's Simulate or Stream spins, before any factor\n"
         "  --slow-call CALL=US  that many microseconds more in each such call, as in a slower driver\n"
         "  --sleep MS           sleep at the start of each frame\n"
         "  --draws N            draw calls in GBuffer (24)\n"
         "  --descriptors N      calls of CreateRenderTargetView in a frame (1)\n"
         "  --buffers N          calls of CreateCommittedResource in a frame (0)\n"
         "  --checksum           read each frame back, and print a checksum of them all\n"
         "  --picture FILE       save the last frame as a PPM image\n"
         "  --truth FILE         write down the program's own counts and times\n"
         "  --queues-wait        in thread-wait, the queues wait for the worker in every second frame\n"
         "  --no-markers         write nothing through dxparity.h\n"
         "  --no-passes          do not call BeginEvent and EndEvent\n"
         "  --own-timestamps     time the lists and passes without the recorder, and print their means\n\n"
         "Scenes:");
    for (size_t i = 0; i < SCENE_COUNT; i++)
        printf("  %-20s %s\n", scenes[i].name, scenes[i].summary);
    puts("\nCalls:");
    for (int call = 0; call < CALL_COUNT; call++)
        printf("  %s\n", call_names[call]);
    exit(0);
}

static _Noreturn void refuse(const char *word, const char *reason)
{
    fprintf(stderr, "frames: '%s' %s; see --help\n", word, reason);
    exit(STATUS_USAGE);
}

static unsigned parse_count(const char *word)
{
    char *end;
    long value = strtol(word, &end, 10);

    if (end == word || *end || value < 0 || value > COUNT_LIMIT)
        refuse(word, "is no count from 0 to 100000000");
    return value;
}

static double parse_ms(const char *word)
{
    char *end;
    double ms = strtod(word, &end);

    if (!(ms > 0 && ms <= MS_LIMIT) || *end)
        refuse(word, "is no time above 0 and up to 10000 ms");
    return ms;
}

static struct scene find_scene(const char *name)
{
    for (size_t i = 0; i < SCENE_COUNT; i++) {
        if (!strcmp(name, scenes[i].name))
            return scenes[i];
    }
    refuse(name, "is no scene");
}

static bool names_before_equals(const char *word, const char *name)
{
    return !_strnicmp(word, name, strlen(name)) && word[strlen(name)] == '=';
}

static void parse_slow(const char *word, struct changes *changes)
{
    const char *equals = strchr(word, '=');
    char *end = NULL;
    double factor = equals ? strtod(equals + 1, &end) : 0;
    bool known = false;

    if (!(factor > 0 && factor <= FACTOR_LIMIT) || *end)
        refuse(word, "is not PASS=FACTOR, with a factor above 0 and up to 10000");
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        if (names_before_equals(word, pass_names[pass]) || names_before_equals(word, "all")) {
            changes->passes[pass] *= factor;
            known = true;
        }
    }
    if (names_before_equals(word, "Simulate"))
        changes->simulate *= factor;
    else if (names_before_equals(word, "Stream"))
        changes->stream *= factor;
    else if (!known)
        refuse(word, "names no pass");
}

static void parse_slow_call(const char *word, unsigned microseconds[CALL_COUNT])
{
    for (int call = 0; call < CALL_COUNT; call++) {
        if (names_before_equals(word, call_names[call])) {
            microseconds[call] = parse_count(strchr(word, '=') + 1);
            return;
        }
    }
    refuse(word, "is not CALL=MICROSECONDS with a call that can be slowed");
}

static void change_scene(struct scene *scene, const struct changes *changes)
{
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        double repeats = scene->repeats[pass] * changes->passes[pass] + 0.5;
        scene->repeats[pass] = repeats < 1 ? 1 : repeats > REPEAT_LIMIT ? REPEAT_LIMIT : (unsigned)repeats;
    }
    if (changes->cpu_ms > 0)
        *(scene->stream_ms > 0 ? &scene->stream_ms : &scene->simulate_ms) = changes->cpu_ms;
    if (changes->simulate != 1 && scene->simulate_ms == 0)
        refuse(scene->name, "has no Simulate to slow");
    if (changes->stream != 1 && scene->stream_ms == 0)
        refuse(scene->name, "has no Stream to slow");
    scene->simulate_ms *= changes->simulate;
    scene->stream_ms *= changes->stream;
}

static bool parse_switch(struct options *options, const char *word)
{
    if (!strcmp(word, "--help") || !strcmp(word, "-h"))
        show_help();
    else if (!strcmp(word, "--checksum"))
        options->checksum = true;
    else if (!strcmp(word, "--no-markers"))
        options->markers = false;
    else if (!strcmp(word, "--no-passes"))
        options->passes = false;
    else if (!strcmp(word, "--own-timestamps"))
        options->own_timestamps = true;
    else if (!strcmp(word, "--queues-wait"))
        options->queues_wait = true;
    else
        return false;
    return true;
}

struct options options_parse(int count, char **words)
{
    struct options options = {.scene = scenes[0], .frames = 60, .draws = 24, .markers = true, .passes = true};
    struct changes changes = {{1, 1, 1, 1, 1}, 1, 1};

    for (int i = 1; i < count; i++) {
        const char *word = words[i];

        if (parse_switch(&options, word))
            continue;
        const char *value = ++i < count ? words[i] : NULL;
        if (value && !strcmp(word, "--frames"))
            options.frames = parse_count(value);
        else if (value && !strcmp(word, "--draws"))
            options.draws = parse_count(value);
        else if (value && !strcmp(word, "--scene"))
            options.scene = find_scene(value);
        else if (value && !strcmp(word, "--slow"))
            parse_slow(value, &changes);
        else if (value && !strcmp(word, "--slow-call"))
            parse_slow_call(value, options.call_microseconds);
        else if (value && !strcmp(word, "--cpu-ms"))
            changes.cpu_ms = parse_ms(value);
        else if (value && !strcmp(word, "--sleep"))
            options.sleep_ms = parse_count(value);
        else if (value && !strcmp(word, "--descriptors"))
            options.descriptors = parse_count(value);
        else if (value && !strcmp(word, "--buffers"))
            options.buffers = parse_count(value);
        else if (value && !strcmp(word, "--picture"))
            options.picture = value;
        else if (value && !strcmp(word, "--truth"))
            options.truth = value;
        else
            refuse(word, "is no option, or lacks its value");
    }
    change_scene(&options.scene, &changes);
    if (options.queues_wait && options.scene.stream_ms == 0)
        refuse(options.scene.name, "has no worker for the queues to wait for");
    return options;
}
