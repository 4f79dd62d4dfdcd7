#include "system/perf.h"

#include "base/cursor.h"
#include "os/clock.h"
#include "system/sysfs.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define RING_SIZE (512 * KIB) /* with its first page, the default of perf_event_mlock_kb, which is for each CPU */
#define SMALLEST_RING_SIZE (64 * KIB)
#define RECORD_LIMIT (8 * KIB) /* the largest has a path */
#define STACK_SIZE 1024
#define TRAILER_SIZE 16 /* process, thread and time */
#define REGISTERS 0xc0  /* x86's frame and stack pointers */
#define HIGHEST_PARANOIA 2

struct ring {
    int descriptor;
    struct perf_event_mmap_page *page; /* the data follow it */
};

struct perf {
    ARRAY(struct ring) rings;
    size_t page_size, ring_size;
};

int64_t perf_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static bool explain_refusal(int cause, struct error *err)
{
    char *folder = sysfs_path("/proc/sys/kernel");
    struct sysfs_value paranoid = sysfs_read(folder, "perf_event_paranoid");

    free(folder);
    if ((cause == EACCES || cause == EPERM) && strtol(paranoid.text, NULL, 10) > HIGHEST_PARANOIA)
        return error_set(err,
                         "perf_event_paranoid is %s, and `sudo sysctl kernel.perf_event_paranoid=%d` would allow "
                         "sampling",
                         paranoid.text, HIGHEST_PARANOIA);
    if (cause == ENOSYS && !*paranoid.text)
        return error_set(err, "sampling needs a kernel that was built with CONFIG_PERF_EVENTS");
    if (cause == EACCES || cause == EPERM || cause == ENOSYS)
        return error_set(err, "a sandbox or a security policy forbids perf_event_open, which Flatpak allows with "
                              "`--allow=devel` and Docker with `--cap-add PERFMON`");
    errno = cause;
    return error_errno(err, "perf_event_open failed");
}

/* The kernel maps no ring for an inherited event unless it is bound to one CPU. */
static bool open_events(struct perf *perf, uint32_t hz, struct error *err)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(attributes),
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = NS_PER_S / hz,
        .sample_type =
            PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = REGISTERS,
        .sample_stack_user = STACK_SIZE,
        .sample_id_all = 1,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .context_switch = 1,
        .comm = 1,
        .task = 1,
        .mmap = 1,
        .mmap2 = 1,
        .mmap_data = 1, /* for the headers of Windows' modules */
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC_RAW,
    };

    for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
        int descriptor = (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (descriptor >= 0)
            array_add(&perf->rings, (struct ring){descriptor});
        else if (errno != ENODEV) /* which says that the CPU is offline */
            return explain_refusal(errno, err);
    }
    return perf->rings.count || explain_refusal(ENODEV, err);
}

static void unmap_rings(struct perf *perf)
{
    ARRAY_EACH (ring, &perf->rings) {
        if (ring->page)
            munmap(ring->page, perf->page_size + perf->ring_size);
        ring->page = NULL;
    }
}

static bool map_rings(struct perf *perf)
{
    ARRAY_EACH (ring, &perf->rings) {
        void *page =
            mmap(NULL, perf->page_size + perf->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
        if (page == MAP_FAILED) {
            unmap_rings(perf);
            return false;
        }
        ring->page = page;
    }
    return true;
}

/* The user's other profilers draw on the same allowance. */
static bool map_largest_rings(struct perf *perf, struct error *err)
{
    for (perf->ring_size = RING_SIZE; perf->ring_size >= SMALLEST_RING_SIZE; perf->ring_size /= 2) {
        if (map_rings(perf))
            return true;
    }
    return error_set(err, "too little memory may be locked for samples, and "
                          "`sudo sysctl kernel.perf_event_mlock_kb=2048` would allow more");
}

struct perf *perf_open(uint32_t hz, struct error *err)
{
    struct perf *perf = xcalloc(1, sizeof(*perf));

    perf->page_size = sysconf(_SC_PAGESIZE);
    if (open_events(perf, hz, err) && map_largest_rings(perf, err))
        return perf;
    perf_close(perf);
    return NULL;
}

void perf_enable(struct perf *perf, bool enabled)
{
    ARRAY_EACH (ring, &perf->rings)
        ioctl(ring->descriptor, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void parse_sample(struct cursor *in, struct perf_record *record, struct cursor *data)
{
    record->kind = PERF_SAMPLED;
    record->sampled.address = cursor_u64(in);
    record->pid = cursor_u32(in);
    record->tid = cursor_u32(in);
    record->time = (int64_t)cursor_u64(in);

    uint64_t abi = cursor_u64(in);
    record->sampled.word_size = abi == PERF_SAMPLE_REGS_ABI_32 ? sizeof(uint32_t) : sizeof(uint64_t);
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
        record->sampled.frame_pointer = cursor_u64(in);
        record->sampled.stack_pointer = cursor_u64(in);
    }
    struct cursor stack = cursor_take(in, cursor_u64(in));
    if (stack.size)
        *data = cursor_take(&stack, cursor_u64(in));
}

static void parse_mapping(struct cursor *in, struct perf_record *record)
{
    record->kind = PERF_MAPPED;
    cursor_skip(in, 2 * sizeof(uint32_t)); /* process and thread */
    record->mapped.start = cursor_u64(in);
    record->mapped.size = cursor_u64(in);
    record->mapped.offset = cursor_u64(in);
    cursor_skip(in, 2 * sizeof(uint32_t)); /* device */
    record->mapped.inode = cursor_u64(in);
    cursor_skip(in, sizeof(uint64_t)); /* its generation */
    record->mapped.is_code = cursor_u32(in) & PROT_EXEC;
    cursor_skip(in, sizeof(uint32_t)); /* flags */
}

/* False for a record of another kind. */
static bool parse_record(const struct perf_event_header *header, struct cursor whole, struct perf_record *record,
                         struct cursor *data)
{
    if (header->type == PERF_RECORD_SAMPLE) {
        parse_sample(&whole, record, data);
        return !whole.overrun;
    }

    struct cursor in = cursor_take(&whole, whole.size - TRAILER_SIZE);
    record->pid = cursor_u32(&whole);
    record->tid = cursor_u32(&whole);
    record->time = (int64_t)cursor_u64(&whole);
    switch (header->type) {
    case PERF_RECORD_SWITCH:
        record->kind = header->misc & PERF_RECORD_MISC_SWITCH_OUT ? PERF_BLOCKED : PERF_SWITCHED_IN;
        if (header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
            record->kind = PERF_PREEMPTED;
        break;
    case PERF_RECORD_MMAP2:
        parse_mapping(&in, record);
        *data = cursor_take(&in, cursor_left(&in));
        break;
    case PERF_RECORD_COMM: /* one thread may rename another */
        record->kind = header->misc & PERF_RECORD_MISC_COMM_EXEC ? PERF_EXECUTED : PERF_RENAMED;
        record->pid = cursor_u32(&in);
        record->tid = cursor_u32(&in);
        *data = cursor_take(&in, cursor_left(&in));
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = header->type == PERF_RECORD_FORK ? PERF_FORKED : PERF_EXITED;
        record->pid = cursor_u32(&in);
        cursor_skip(&in, sizeof(uint32_t)); /* the parent's process */
        record->tid = cursor_u32(&in);
        record->parent_tid = cursor_u32(&in);
        break;
    case PERF_RECORD_LOST:
        record->kind = PERF_LOST;
        cursor_skip(&in, sizeof(uint64_t)); /* the event */
        record->lost = cursor_u64(&in);
        break;
    default:
        return false;
    }
    return !in.overrun && !whole.overrun;
}

static void copy_from_ring(const struct perf *perf, const struct ring *ring, uint64_t at, void *copy, size_t size)
{
    const char *data = (const char *)ring->page + perf->page_size;
    size_t offset = at % perf->ring_size, first = min_u64(size, perf->ring_size - offset);

    memcpy(copy, data + offset, first);
    memcpy((char *)copy + first, data, size - first);
}

static bool is_wanted(const struct perf_record *record, const uint32_t *pids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (pids[i] == record->pid || record->kind == PERF_LOST)
            return true;
    }
    return false;
}

static void read_ring(const struct perf *perf, struct ring *ring, const uint32_t *pids, size_t count,
                      struct perf_records *records)
{
    uint64_t tail = ring->page->data_tail, head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    struct perf_event_header header;
    char body[RECORD_LIMIT];
    int64_t last_time = 0;

    for (uint64_t at = tail; count && at < head; at += header.size) {
        struct perf_record record = {0};
        struct cursor data = {0};

        copy_from_ring(perf, ring, at, &header, sizeof(header));
        if (header.size < sizeof(header) || header.size > sizeof(body))
            break;
        copy_from_ring(perf, ring, at + sizeof(header), body, header.size - sizeof(header));
        if (!parse_record(&header, cursor_over(body, header.size - sizeof(header)), &record, &data))
            continue;
        last_time = record.time;
        if (!is_wanted(&record, pids, count))
            continue;
        record.size = data.size;
        if (data.data)
            record.data = memcpy(xcalloc(data.size + 1, 1), data.data, data.size);
        array_add(records, record);
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);

    /* The kernel's own count comes only with this CPU's next record, after other CPUs' have been misread. */
    if (count && head - tail > perf->ring_size - RECORD_LIMIT)
        array_add(records, (struct perf_record){.time = last_time, .kind = PERF_RING_FULL, .end = perf_now()});
}

void perf_read(struct perf *perf, const uint32_t *pids, size_t count, struct perf_records *records)
{
    ARRAY_EACH (ring, &perf->rings)
        read_ring(perf, ring, pids, count, records);
}

void perf_close(struct perf *perf)
{
    if (!perf)
        return;
    unmap_rings(perf);
    ARRAY_EACH (ring, &perf->rings)
        close(ring->descriptor);
    array_free(&perf->rings);
    free(perf);
}
