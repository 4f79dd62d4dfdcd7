#include "system/tracefs.h"

#include "base/sync_marker.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define INSTANCE_PREFIX "dxparity-"
#define BUFFER_KIB "8192" /* for each CPU */
#define CHUNK_SIZE (64 * KIB)
#define DRAIN_MS 50 /* reading in bursts keeps our own wake-ups out of the trace */
#define SYNC_PERIOD_NS NS_PER_S
#define SYNC_BURST 3
#define LAST_DRAIN_NS (30 * NS_PER_S)

/* A kernel has some of these. A folder stands for all of its events. */
static const char *const events[] = {
    "sched/sched_switch",           "sched/sched_waking",           "gpu_scheduler",
    "amdgpu/amdgpu_cs_ioctl",       "amdgpu/amdgpu_sched_run_job",  "i915/i915_request_queue",
    "i915/i915_request_add",        "i915/i915_request_submit",     "i915/i915_request_execute",
    "i915/i915_request_in",         "i915/i915_request_out",        "i915/i915_request_retire",
    "i915/i915_request_wait_begin", "i915/i915_request_wait_end",   "i915/intel_engine_notify",
    "xe/xe_sched_job_create",       "xe/xe_sched_job_exec",         "xe/xe_sched_job_run",
    "xe/xe_sched_job_free",         "dma_fence/dma_fence_signaled", "dma_fence/dma_fence_wait_start",
    "dma_fence/dma_fence_wait_end", "drm/drm_vblank_event",
};

struct instance {
    char *path;
    int pipe, marker, guard;
};

char *tracefs_find(struct error *err)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    char *root = NULL;

    for (struct mntent *entry; mounts && !root && (entry = getmntent(mounts));) {
        if (!strcmp(entry->mnt_type, "tracefs") && !strstr(entry->mnt_dir, "/instances/"))
            root = xstrdup(entry->mnt_dir);
    }
    if (mounts)
        endmntent(mounts);
    if (!root)
        error_write(err, "tracefs is not mounted: `sudo mount -t tracefs nodev /sys/kernel/tracing` mounts it");
    return root;
}

char *tracefs_choose(struct error *err)
{
    const char *chosen = variable_get_nonempty("DXPARITY_TRACEFS");
    return chosen ? xstrdup(chosen) : tracefs_find(err);
}

bool tracefs_is_allowed(const char *root)
{
    char *instances = path_join(root, "instances");
    bool is_allowed = !access(instances, W_OK | X_OK) || errno != EACCES;

    free(instances);
    return is_allowed;
}

static int open_file(const struct instance *instance, const char *name, int flags)
{
    char *path = path_join(instance->path, name);
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW);

    free(path);
    return file;
}

static bool set(const struct instance *instance, const char *name, const char *value)
{
    int file = open_file(instance, name, O_WRONLY | O_TRUNC);
    bool ok = file >= 0 && write(file, value, strlen(value)) == (ssize_t)strlen(value);

    if (file >= 0)
        close(file);
    return ok;
}

static bool require(const struct instance *instance, const char *name, const char *value, struct error *err)
{
    return set(instance, name, value) || error_errno(err, "cannot set %s/%s", instance->path, name);
}

/* What a tracer left that was killed. The kernel refuses to remove an instance that someone still reads. */
static void remove_stale(const char *instances)
{
    struct string_list names = {0};
    uint64_t pid;

    folder_list(instances, &names);
    ARRAY_EACH (name, &names) {
        if (!text_starts_with(*name, INSTANCE_PREFIX) || !text_to_u64(*name + strlen(INSTANCE_PREFIX), &pid) || !pid ||
            pid > INT32_MAX || ((pid_t)pid != getpid() && (!kill((pid_t)pid, 0) || errno != ESRCH)))
            continue;
        char *path = path_join(instances, *name);
        rmdir(path);
        free(path);
    }
    strings_free(&names);
}

static bool enable_events(const struct instance *instance, struct error *err)
{
    size_t enabled = 0;

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        char *name = xformat("events/%s/enable", events[i]);
        enabled += set(instance, name, "1");
        free(name);
    }
    return enabled || error_set(err, "this kernel lets none of its GPU or scheduler events be traced");
}

static bool limit_to(const struct instance *instance, uint32_t pid, struct error *err)
{
    char number[sizeof("4294967295")];

    snprintf(number, sizeof(number), "%" PRIu32, pid);
    return require(instance, "options/event-fork", "1", err) && require(instance, "set_event_pid", number, err);
}

static bool set_up(struct instance *instance, uint32_t pid, struct error *err)
{
    /* A new instance inherits the system's options, some of which change the text. */
    static const char *const unwanted[] = {"options/latency-format",
                                           "options/raw",
                                           "options/hex",
                                           "options/bin",
                                           "options/fields",
                                           "options/stacktrace",
                                           "options/userstacktrace",
                                           "options/printk-msg-only"};

    if (!require(instance, "tracing_on", "0", err) || !require(instance, "trace_clock", "mono", err) ||
        !require(instance, "options/record-tgid", "1", err) || (pid && !limit_to(instance, pid, err)))
        return false;
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        set(instance, unwanted[i], "0");
    set(instance, "options/context-info", "1");
    set(instance, "options/markers", "1");
    set(instance, "buffer_size_kb", BUFFER_KIB); /* else the default serves, and the text counts what is lost */

    /* However this process ends, closing free_buffer then stops the tracing and gives back its memory. */
    if (set(instance, "options/disable_on_free", "1"))
        instance->guard = open_file(instance, "free_buffer", O_WRONLY);
    if ((instance->pipe = open_file(instance, "trace_pipe", O_RDONLY | O_NONBLOCK)) < 0 ||
        (instance->marker = open_file(instance, "trace_marker", O_WRONLY)) < 0)
        return error_errno(err, "cannot open the files of %s", instance->path);
    return enable_events(instance, err) && require(instance, "tracing_on", "1", err);
}

/* Each reading of the clock lies between two markers, which bounds its error. */
static void write_sync_points(const struct instance *instance)
{
    for (int i = 0; i < SYNC_BURST; i++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        dprintf(instance->marker, SYNC_MARKER_PREFIX "%" PRId64 "\n", now.tv_sec * NS_PER_S + now.tv_nsec);
    }
}

/* Returns after `limit_ns` even if events keep coming. */
static bool drain(const struct instance *instance, int64_t limit_ns, struct error *err)
{
    static char chunk[CHUNK_SIZE];
    uint64_t deadline = clock_now_ns() + limit_ns;
    ssize_t size = 0;

    while (clock_now_ns() < deadline && (size = read(instance->pipe, chunk, sizeof(chunk))) > 0)
        fwrite(chunk, 1, size, stdout);
    if (size < 0 && errno != EAGAIN && errno != EINTR)
        return error_errno(err, "cannot read the kernel's trace");
    return (!fflush(stdout) && !ferror(stdout)) || error_errno(err, "cannot hand on the kernel's trace");
}

static bool stream(const struct instance *instance, struct error *err)
{
    struct pollfd lifeline = {STDIN_FILENO, POLLIN};
    uint64_t next_sync_ns = 0;

    fputs("# tracer: nop\n#\n# trace_clock: mono\n#\n", stdout);
    do {
        if (clock_now_ns() >= next_sync_ns) {
            write_sync_points(instance);
            next_sync_ns = clock_now_ns() + SYNC_PERIOD_NS;
        }
        if (!drain(instance, SYNC_PERIOD_NS, err))
            return false;
    } while (poll(&lifeline, 1, DRAIN_MS) <= 0);
    write_sync_points(instance);
    set(instance, "tracing_on", "0");
    return drain(instance, LAST_DRAIN_NS, err);
}

bool tracefs_record(const char *root, uint32_t pid, struct error *err)
{
    char *instances = path_join(root, "instances");
    struct instance instance = {xformat("%s/" INSTANCE_PREFIX "%d", instances, (int)getpid()), -1, -1, -1};

    tracefs_ignore_endings();
    remove_stale(instances);
    bool exists = !mkdir(instance.path, 0750) || error_errno(err, "cannot create %s", instance.path);
    bool ok = exists && set_up(&instance, pid, err) && stream(&instance, err);

    const int files[] = {instance.pipe, instance.marker, instance.guard};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] >= 0)
            close(files[i]);
    }
    if (exists && rmdir(instance.path) && ok)
        ok = error_errno(err, "cannot remove %s", instance.path);
    free(instance.path);
    free(instances);
    return ok;
}

void tracefs_ignore_endings(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], SIG_IGN);
}
