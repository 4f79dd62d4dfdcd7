#include "vulkan/output.h"

#include <asm/prctl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THREAD_NAME_SIZE 16
#define OWNER_COUNT 4096
#define VALUE_LIMIT 1024

/* The start of Windows' thread environment block, which Wine keeps behind GS. */
struct thread_block {
    void *before_self[6];
    struct thread_block *self;
    void *environment;
    uint64_t pid, tid;
};

static _Atomic(struct channel *) the_channel;
static uint32_t windows_pid;

/* By Windows' number for a thread: Linux's. */
static _Atomic uint32_t owners[OWNER_COUNT];

static __thread struct {
    uint32_t tid, linux_tid, session;
} thread;

static const struct thread_block *find_thread_block(void)
{
    const struct thread_block *block = NULL;

    syscall(SYS_arch_prctl, ARCH_GET_GS, &block);
    return block;
}

static struct channel *map_channel(void)
{
    const char *path = getenv(CHANNEL_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

    if (file < 0)
        return NULL;
    struct channel *channel = lseek(file, 0, SEEK_END) == sizeof(*channel)
                                  ? mmap(NULL, sizeof(*channel), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                                  : MAP_FAILED;
    close(file);
    return channel == MAP_FAILED || memcmp(channel->magic, CHANNEL_MAGIC, sizeof(channel->magic)) != 0 ? NULL : channel;
}

/* Whether the thread has a Windows id of its own. A driver's threads inherit GS from the thread that started them. */
static bool owns_block(const struct thread_block *block)
{
    _Atomic uint32_t *entry = &owners[block->tid / 4 % OWNER_COUNT];
    uint32_t owner = *entry;

    if (owner && owner != thread.linux_tid && !syscall(SYS_tgkill, getpid(), owner, 0))
        return false;
    *entry = thread.linux_tid;
    return true;
}

static void identify_thread(void)
{
    const struct thread_block *block = find_thread_block();
    unsigned char is_resident;

    thread.linux_tid = syscall(SYS_gettid);
    bool is_readable = block && !mincore((void *)block, 1, &is_resident);
    thread.tid =
        is_readable && block->self == block && owns_block(block) ? block->tid : DXP_NATIVE_THREAD | thread.linux_tid;
}

struct channel_slot *output_open_slot(void)
{
    identify_thread();
    if (thread.tid & DXP_NATIVE_THREAD)
        return NULL;
    windows_pid = find_thread_block()->pid;
    if (!the_channel)
        the_channel = map_channel();
    return the_channel ? channel_claim(the_channel, getpid()) : NULL;
}

uint32_t output_windows_pid(void)
{
    return windows_pid;
}

uint64_t output_ticks_from_us(uint64_t microseconds)
{
    return microseconds * the_channel->ticks_per_us;
}

/* A thread that was not named has its process's name. */
static bool has_own_name(const char *name)
{
    char process[THREAD_NAME_SIZE + 1] = "";
    int file = open("/proc/self/comm", O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return false;
    bool is_read = read(file, process, THREAD_NAME_SIZE) > 0;
    close(file);
    process[strcspn(process, "\n")] = 0;
    return is_read && strcmp(name, process) != 0;
}

static void introduce_thread(struct channel_slot *slot, uint32_t session)
{
    int error = errno;
    char name[THREAD_NAME_SIZE + 1] = "";

    if (!thread.tid)
        identify_thread();

    struct dxp_linux_thread ids = {
        {DXP_LINUX_THREAD, .arg = thread.tid, .ticks = clock_ticks()}, getpid(), thread.linux_tid};
    struct dxp_head named = {DXP_THREAD_NAME, .arg = DXP_NATIVE_THREAD | thread.linux_tid, .ticks = ids.head.ticks};
    if (channel_write(slot, thread.tid, &ids.head, sizeof(ids), NULL, 0))
        thread.session = session;
    if (!prctl(PR_GET_NAME, name) && has_own_name(name))
        channel_write(slot, thread.tid, &named, sizeof(named), name, strlen(name));
    errno = error;
}

bool output_write(const struct device *device, struct dxp_head *record, size_t size, const void *tail, size_t tail_size)
{
    uint32_t session = output_session(device);

    if (!session)
        return false;
    if (thread.session != session)
        introduce_thread(device->slot, session);
    return channel_write(device->slot, thread.tid, record, size, tail, tail_size);
}

void output_setting(const struct device *device, const char *key, const char *format, ...)
{
    char value[VALUE_LIMIT];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(value, sizeof(value), format, arguments);
    va_end(arguments);
    channel_write_setting(device->slot, clock_ticks(), key, value);
}

void call_prepare(struct call *call, enum dxp_vulkan_function function)
{
    call->record = (struct dxp_vulkan_call){.head = {.type = DXP_VULKAN_CALL, .arg = function}};
    call->use_count = 0;
}

void call_add_use(struct call *call, enum dxp_vulkan_use_kind kind, uint64_t object, uint64_t value)
{
    if (!object)
        return;
    if (call->use_count == CALL_USE_LIMIT)
        call->uses[CALL_USE_LIMIT - 1] = (struct dxp_vulkan_use){DXP_VULKAN_UNKNOWN};
    else
        call->uses[call->use_count++] = (struct dxp_vulkan_use){kind, object, value};
}

VkResult call_end(const struct device *device, struct call *call, VkResult result)
{
    call->record.end = clock_ticks();
    call->record.result = result;
    output_write(device, &call->record.head, sizeof(call->record), call->uses, call->use_count * sizeof(*call->uses));
    return result;
}

void output_plain_call(const struct device *device, enum dxp_vulkan_function function, uint64_t start)
{
    struct dxp_vulkan_call record = {{DXP_VULKAN_CALL, .arg = function, .ticks = start}, clock_ticks()};

    if (record.end - start >= output_ticks_from_us(DXP_VULKAN_SLOW_US))
        output_write(device, &record.head, sizeof(record), NULL, 0);
}
