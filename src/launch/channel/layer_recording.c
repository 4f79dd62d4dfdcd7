#include "launch/channel/layer_recording.h"

#include "base/text.h"
#include "launch/notes.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/output.h"
#include "os/platform.h"
#include "os/running.h"
#include "record/dxp_vulkan.h"
#include "system/sandbox.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define SESSION UINT32_C(0x80000000) /* a recorder counts its own from 1 */
#define SEGMENT_NS NS_PER_S
#define CLOCK_TRIES 5

struct layer_recording {
    struct channel_slot *slot; /* NULL once it has ended */
    char *program, *api;       /* the former is NULL for a program that is not recorded */
    uint64_t starts_ns, ends_ns, segment_ns;
    uint64_t presents;
    struct writer *writer; /* NULL until it starts */
    struct output output;
    struct error err;
};

/* The writer's hook has no context, and there is one thread. */
static struct layer_recording *flushing;

static void count_presents(const void *records, size_t size)
{
    DXP_EACH_RECORD (record, records, size)
        flushing->presents += record->type == DXP_VULKAN_CALL && record->arg == DXP_VK_QueuePresentKHR;
}

static void ignore_hurry(void *context)
{
    (void)context;
}

static bool write_at(void *context, uint64_t offset, const void *data, size_t size)
{
    struct layer_recording *recording = context;

    if (error_is_set(&recording->err))
        return false;
    if (fseeko(recording->output.stream, (off_t)offset, SEEK_SET))
        return error_errno(&recording->err, "cannot write %s", recording->output.path);
    return output_write(&recording->output, data, size, &recording->err);
}

static uint64_t read_clock(clockid_t id)
{
    struct timespec time;

    clock_gettime(id, &time);
    return (uint64_t)time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* Wine's QueryPerformanceCounter is this clock. The quickest try is the one that no interrupt fell into. */
static void put_clock(struct layer_recording *recording)
{
    struct dxp_clock clock = {.head.type = DXP_CLOCK, .frequency = NS_PER_S};
    uint64_t narrowest = UINT64_MAX;

    for (int i = 0; i < CLOCK_TRIES; i++) {
        uint64_t before = clock_ticks(), counter = read_clock(CLOCK_MONOTONIC_RAW), width = clock_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            clock.head.ticks = before + width / 2;
            clock.counter = counter;
            clock.unix_ns = read_clock(CLOCK_REALTIME);
        }
    }
    writer_put(recording->writer, 0, &clock.head, sizeof(clock), NULL, 0);
}

static void describe(struct layer_recording *recording, const struct record_options *options)
{
    struct channel_slot *slot = recording->slot;
    struct dxp_head program = {.type = DXP_PROGRAM, .ticks = clock_ticks()};
    struct utsname system = {0};

    uname(&system);
    char *os = xformat("%s %s", system.sysname, system.release);
    char *cores = xformat("%ld", sysconf(_SC_NPROCESSORS_ONLN));
    char *engine = xformat("%.*s", (int)sizeof(slot->engine), slot->engine);
    const char *const settings[][2] = {
        {"dxparity", DXPARITY_VERSION},
        {DXP_KEY_VULKAN_ALONE, "1"},
        {DXP_KEY_GPU_TIMES, gpu_times_name(slot->times_gpu ? GPU_TIMES_LISTS : options->gpu_times)},
        {"api", recording->api},
        {"runtime", *engine ? engine : "unknown"},
        {"os", os},
        {"cores", cores},
    };

    channel_write(slot, 0, &program, sizeof(program), recording->program, strlen(recording->program));
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        channel_write_setting(slot, program.ticks, settings[i][0], settings[i][1]);
    if (*options->label)
        channel_write_setting(slot, program.ticks, DXP_KEY_LABEL, options->label);
    free(engine);
    free(cores);
    free(os);
}

static void start(struct layer_recorder *recorder, struct layer_recording *recording)
{
    struct channel_slot *slot = recording->slot;
    struct writer *writer = recording->writer = aligned_alloc(CACHE_LINE_SIZE, sizeof(*writer));

    if (!writer)
        return;
    memset(writer, 0, sizeof(*writer));
    writer->hooks = (struct writer_hooks){ignore_hurry, count_presents};
    writer->packer.sink = (struct packer_sink){write_at, recording};
    writer->pool.memory = xcalloc(POOL_SIZE, 1);
    output_open(&recording->output, recorder->path, &recording->err);
    writer_begin(writer, SESSION, slot->presenter);
    put_clock(recording);
    recording->segment_ns = clock_now_ns();
    recording->ends_ns = recorder->options.duration_ns ? clock_now_ns() + recorder->options.duration_ns : UINT64_MAX;
    slot->times_gpu = recorder->options.gpu_times != GPU_TIMES_OFF;
    describe(recording, &recorder->options);
    slot->session = SESSION;
    recorder->has_started = true;
}

static void flush(struct layer_recording *recording)
{
    bool has_more;

    flushing = recording;
    do
        has_more = channel_drain(recording->slot, recording->writer, SESSION);
    while (writer_flush(recording->writer) && has_more);
}

static void end(struct layer_recording *recording)
{
    recording->slot->session = 0;
    if (recording->writer) {
        flush(recording);
        put_clock(recording);
        struct dxp_head finish = {.type = DXP_FINISH, .ticks = clock_ticks()};
        writer_put(recording->writer, 0, &finish, sizeof(finish), NULL, 0);
        writer_end_segment(recording->writer);
        free(recording->writer->pool.memory);
        free(recording->writer);
        recording->writer = NULL;
    }
}

static char *find_api(uint32_t pid, const char *engine)
{
    static const char *const apis[][2] = {
        {"d3d10core.dll", "Direct3D 10"}, {"d3d11.dll", "Direct3D 11"}, {"d3d9.dll", "Direct3D 9"}};
    struct string_list paths = {0};
    const char *api = text_starts_with(engine, "vkd3d") ? "Direct3D 12" : "Vulkan";
    bool is_older_runtime = text_starts_with(engine, "DXVK") || text_starts_with(engine, "Damavand"); /* wined3d's */

    for (size_t i = 0; is_older_runtime && !paths.count && i < COUNT_OF(apis); i++) {
        running_find_dll(pid, apis[i][0], &paths);
        api = paths.count ? apis[i][1] : api;
    }
    strings_free(&paths);
    return xstrdup(api);
}

/* NULL for a launcher's browser and the like. */
static char *find_program(uint32_t pid)
{
    struct running_programs programs = {0};
    const char *exe = "";

    running_list(&programs);
    ARRAY_EACH (program, &programs)
        exe = program->id == pid ? program->exe : exe;
    char *name = game_is_helper(exe) ? NULL : xstrdup(path_name(exe));
    running_free(&programs);
    return name;
}

static void add_recording(struct layer_recorder *recorder, struct channel_slot *slot)
{
    const struct record_options *options = &recorder->options;
    struct layer_recording *recording = xcalloc(1, sizeof(*recording));

    *recording = (struct layer_recording){slot, find_program(slot->linux_pid), find_api(slot->linux_pid, slot->engine),
                                          .starts_ns = clock_now_ns() + options->delay_ns};
    if (recording->program && (options->paused || options->keys[0] || options->last_ns || options->on_hitch)) {
        recorder->lacks_recorder = true;
        recording->starts_ns = UINT64_MAX;
    }
    array_add(&recorder->recordings, recording);
}

static struct layer_recording *recording_of(const struct layer_recorder *recorder, const struct channel_slot *slot)
{
    ARRAY_EACH (recording, &recorder->recordings) {
        if ((*recording)->slot == slot)
            return *recording;
    }
    return NULL;
}

void layer_recorder_let_go(struct layer_recorder *recorder, struct channel_slot *slot)
{
    struct layer_recording *recording = recording_of(recorder, slot);

    if (recording) {
        end(recording);
        recording->slot = NULL;
    }
}

void layer_recorder_poll(struct layer_recorder *recorder, struct channel_slot *slot)
{
    uint32_t unread = CHANNEL_UNREAD;

    if (slot->reader == CHANNEL_WANTED) {
        layer_recorder_let_go(recorder, slot);
        slot->reader = CHANNEL_RECORDER;
    } else if (slot->presenter && atomic_compare_exchange_strong(&slot->reader, &unread, CHANNEL_LAUNCHER)) {
        add_recording(recorder, slot);
    }

    struct layer_recording *recording = recording_of(recorder, slot);
    uint64_t now = clock_now_ns();
    if (!recording || !recording->program || now < recording->starts_ns)
        return;
    if (!recording->segment_ns)
        start(recorder, recording);
    if (!recording->writer)
        return;
    flush(recording);
    if (now >= recording->ends_ns) {
        end(recording);
    } else if (now >= recording->segment_ns + SEGMENT_NS) {
        recording->segment_ns = now;
        put_clock(recording);
        writer_end_segment(recording->writer);
    }
}

void layer_recorder_init(struct layer_recorder *recorder, const struct setup_request *request, const char *path)
{
    *recorder = (struct layer_recorder){path, RECORD_OPTIONS_DEFAULT};
    for (const struct record_setting *setting = request->record_settings; setting->key; setting++) {
        const char *value = setting->value ? setting->value : variable_get(setting->variable);
        if (value)
            record_options_set(&recorder->options, setting->key, value, &(struct error){0});
    }
}

static bool save(const struct layer_recorder *recorder, struct layer_recording *recording)
{
    char *path = path_unused(recorder->path, ".dxp", NULL), *outer = sandbox_outer_path(path);

    if (!error_is_set(&recording->err)) {
        output_rename(&recording->output, path);
        output_commit(&recording->output, &recording->err);
    }
    bool ok = !error_is_set(&recording->err);
    if (ok) {
        launch_note(LAUNCH_LAYER_ALONE, field_text(recording->program), field_text(recording->api));
        launch_note(LAUNCH_RECORDED, field_text(outer));
    } else {
        launch_note(LAUNCH_FAILURE, field_text(recording->err.text));
    }
    free(outer);
    free(path);
    return ok;
}

static int compare_presents(const void *a, const void *b)
{
    return compare_u64((*(struct layer_recording *const *)b)->presents,
                       (*(struct layer_recording *const *)a)->presents);
}

size_t layer_recorder_finish(struct layer_recorder *recorder, bool keeps)
{
    size_t saved = 0;

    ARRAY_EACH (recording, &recorder->recordings) {
        if ((*recording)->slot)
            end(*recording);
    }
    if (keeps && recorder->lacks_recorder)
        launch_note(LAUNCH_LAYER_LACKS_CONTROL);
    array_sort(&recorder->recordings, compare_presents);
    ARRAY_EACH (entry, &recorder->recordings) {
        struct layer_recording *recording = *entry;

        if (keeps && (recording->presents || error_is_set(&recording->err)))
            saved += save(recorder, recording);
        output_discard(&recording->output);
        free(recording->program);
        free(recording->api);
        free(recording);
    }
    array_free(&recorder->recordings);
    return saved;
}
