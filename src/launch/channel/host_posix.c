#include "launch/channel/host.h"

#include "base/text.h"
#include "launch/channel/layer_recording.h"
#include "launch/notes.h"
#include "launch/sampler.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/platform.h"
#include "os/running.h"
#include "os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* Proton's container shares this folder with its host. */
#define MEMORY_FOLDER "/dev/shm"
#define NAME_START "dxparity-channel-"

#define LAYER_MANIFEST "lib/dxparity/vulkan/implicit_layer.d/dxparity.json"
#define LAYER_VARIABLE "DXPARITY_VULKAN_LAYER"
#define DEFAULT_DATA_FOLDERS "/usr/local/share:/usr/share"
#define POLL_NS (10 * NS_PER_MS)
#define POLLS_PER_SURVEY 20

struct channel_host {
    char *path;
    struct channel *channel;
    struct sampler *sampler;
    struct layer_recorder recorder;
    struct thread thread;
    atomic_bool is_closing;
};

/* A launcher that was killed leaves its file. */
static void remove_leftovers(void)
{
    struct string_list names = {0};

    folder_list(MEMORY_FOLDER, &names);
    ARRAY_EACH (name, &names) {
        char *path = path_join(MEMORY_FOLDER, *name);
        int file = text_starts_with(*name, NAME_START) ? open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;

        if (file >= 0 && lseek(file, 0, SEEK_END) > 0 && !flock(file, LOCK_EX | LOCK_NB))
            unlink(path);
        if (file >= 0)
            close(file);
        free(path);
    }
    strings_free(&names);
}

static uint64_t measure_ticks_per_us(void)
{
    uint64_t ns = clock_now_ns(), ticks = clock_ticks();

    clock_sleep_ns(NS_PER_MS);
    return max_u64((clock_ticks() - ticks) * NS_PER_US / max_u64(clock_now_ns() - ns, 1), 1);
}

/* All of its memory is taken now: a page that the system could not give later would be a crash in the game.
 * The mapping keeps the lock for as long as this process lives. */
static bool create_channel(struct channel_host *host, struct error *err)
{
    host->path = xstrdup(MEMORY_FOLDER "/" NAME_START "XXXXXX");
    int file = mkostemp(host->path, O_CLOEXEC);
    void *memory = MAP_FAILED;

    if (file >= 0 && !flock(file, LOCK_SH) && !(errno = posix_fallocate(file, 0, sizeof(struct channel))))
        memory = mmap(NULL, sizeof(struct channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        error_write_errno(err, "cannot take %s in " MEMORY_FOLDER, text_bytes(sizeof(struct channel)).text);
    if (memory == MAP_FAILED && file >= 0)
        unlink(host->path);
    if (file >= 0)
        close(file);
    if (memory == MAP_FAILED)
        return false;
    host->channel = memory;
    host->channel->ticks_per_us = measure_ticks_per_us();
    memcpy(host->channel->magic, CHANNEL_MAGIC, sizeof(host->channel->magic));
    return true;
}

static void extend_variable(struct string_list *environment, const char *name, const char *usual, const char *folder)
{
    const char *value = variable_get_nonempty(name);

    if (value || usual)
        strings_take(environment, xformat("%s=%s:%s", name, value ? value : usual, folder));
}

/* An implicit layer that is found last lies below the overlays, whose time is thus not taken for the driver's. */
static void switch_layer_on(struct string_list *environment)
{
    struct error err = {0};
    char *manifest = installed_file_find(LAYER_MANIFEST, &err);
    char *layers = manifest ? path_folder(manifest) : NULL;

    if (layers && strchr(layers, ':'))
        error_write(&err, "Vulkan's loader cannot search a folder whose path has a colon: %s", layers);
    if (!layers || error_is_set(&err)) {
        launch_note(LAUNCH_NO_LAYER, field_text(err.text));
    } else {
        extend_variable(environment, "VK_IMPLICIT_LAYER_PATH", NULL, layers);
        layers[strlen(layers) - strlen("/vulkan/implicit_layer.d")] = 0;
        extend_variable(environment, "XDG_DATA_DIRS", DEFAULT_DATA_FOLDERS, layers);
        strings_add(environment, LAYER_VARIABLE "=1");
    }
    free(layers);
    free(manifest);
}

static struct sampler *start_sampler(uint32_t hz)
{
    static bool has_told;
    struct error err = {0};
    struct sampler *sampler = sampler_open(hz ? hz : SAMPLE_DEFAULT_HZ, &err);

    if (!sampler && !has_told)
        launch_note(LAUNCH_NO_SAMPLES, field_text(err.text));
    has_told |= !sampler;
    return sampler;
}

static void poll_channel(void *context)
{
    struct channel_host *host = context;
    sigset_t all;

    /* The thread that awaits the program needs them. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (unsigned polls = 1; !host->is_closing; polls++) {
        clock_sleep_ns(POLL_NS);
        if (host->sampler)
            sampler_poll(host->sampler, host->channel);
        for (size_t i = 0; i < CHANNEL_SLOTS; i++) {
            struct channel_slot *slot = &host->channel->slots[i];
            uint32_t pid = slot->linux_pid;

            layer_recorder_poll(&host->recorder, slot);
            if (pid && polls % POLLS_PER_SURVEY == 0 && !running_is_alive(pid)) {
                layer_recorder_let_go(&host->recorder, slot);
                channel_release(slot);
            }
        }
    }
}

struct channel_host *channel_host_open(const struct setup_request *request, const char *record,
                                       struct string_list *environment)
{
    struct error err = {0};

    strings_add_all(environment, (const char *[]){CHANNEL_VARIABLE, LAYER_VARIABLE, NULL});
    if (!record || (request->without_vulkan && request->without_samples))
        return NULL;

    struct channel_host *host = xcalloc(1, sizeof(*host));
    remove_leftovers();
    if (!create_channel(host, &err)) {
        launch_note(LAUNCH_NO_CHANNEL, field_text(err.text));
        free(host->path);
        free(host);
        return NULL;
    }
    strings_take(environment, xformat(CHANNEL_VARIABLE "=%s", host->path));
    if (!request->without_vulkan)
        switch_layer_on(environment);
    layer_recorder_init(&host->recorder, request, record);
    if (!request->without_samples)
        host->sampler = start_sampler(request->sample_hz);
    if (!thread_try_start(&host->thread, poll_channel, host))
        launch_note(LAUNCH_NO_CHANNEL, field_text("cannot start a thread"));
    return host;
}

bool channel_host_records_alone(const struct channel_host *host)
{
    return host && host->recorder.has_started;
}

size_t channel_host_close(struct channel_host *host, bool keeps)
{
    if (!host)
        return 0;
    host->is_closing = true;
    thread_join(&host->thread);
    sampler_close(host->sampler);

    size_t count = layer_recorder_finish(&host->recorder, keeps);
    unlink(host->path);
    munmap(host->channel, sizeof(*host->channel));
    free(host->path);
    free(host);
    return count;
}
