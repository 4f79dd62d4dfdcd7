#include "launch/sampler/session.h"

#include "os/clock.h"
#include "os/path.h"
#include "system/sysfs.h"

#include <string.h>

#define SHORTEST_OFF_CPU_NS (50 * NS_PER_US)
#define SITE_TEXT_LIMIT KIB

static void set_name(char name[THREAD_NAME_SIZE], const char *text)
{
    snprintf(name, THREAD_NAME_SIZE, "%.*s", THREAD_NAME_SIZE - 1, text);
}

static void read_name(char name[THREAD_NAME_SIZE], uint32_t pid, uint32_t tid)
{
    char *folder = xformat("/proc/%" PRIu32 "/task/%" PRIu32, pid, tid);

    set_name(name, sysfs_read(folder, "comm").text);
    free(folder);
}

static struct sampled_thread *thread_of(struct session *session, uint32_t tid)
{
    size_t number = map_get(&session->thread_numbers, tid, 0);

    if (number)
        return &session->threads.items[number - 1];
    array_add(&session->threads, (struct sampled_thread){.tid = tid});
    map_put(&session->thread_numbers, tid, 0, session->threads.count);
    read_name(array_last(&session->threads)->name, session->pid, tid);
    return array_last(&session->threads);
}

static void forget_thread(struct session *session, uint32_t tid)
{
    size_t number = map_put(&session->thread_numbers, tid, 0, 0);

    if (!number)
        return;
    struct sampled_thread last = session->threads.items[--session->threads.count];
    if (last.tid != tid) {
        session->threads.items[number - 1] = last;
        map_put(&session->thread_numbers, last.tid, 0, number);
    }
}

/* A lasting record that finds no room is tried again before the next record that needs it. */
static void write_setting(struct session *session, uint64_t ticks)
{
    char hz[16];

    if (session->has_setting)
        return;
    snprintf(hz, sizeof(hz), "%" PRIu32, session->hz);
    session->has_setting = channel_write_setting(session->slot, ticks, DXP_KEY_SAMPLE_HZ, hz);
}

static void write_thread_name(struct session *session, struct sampled_thread *thread, uint64_t ticks)
{
    struct dxp_head head = {.type = DXP_THREAD_NAME, .arg = DXP_NATIVE_THREAD | thread->tid, .ticks = ticks};

    if (!*thread->name || !strcmp(thread->name, *thread->written_name ? thread->written_name : session->name))
        return;
    if (channel_write(session->slot, head.arg, &head, sizeof(head), thread->name, strlen(thread->name)))
        memcpy(thread->written_name, thread->name, sizeof(thread->name));
}

static void write_for_thread(struct session *session, struct sampled_thread *thread, struct dxp_head *record,
                             size_t size)
{
    write_setting(session, record->ticks);
    write_thread_name(session, thread, record->ticks);
    channel_write(session->slot, DXP_NATIVE_THREAD | thread->tid, record, size, NULL, 0);
}

static bool write_site(struct session *session, const struct sites *sites, uint32_t number, uint32_t tid,
                       uint64_t ticks)
{
    if (map_get(&session->written_sites, number, 0))
        return true;

    const struct site *site = &sites->all.items[number - 1];
    struct dxp_code_site record = {{.type = DXP_CODE_SITE, .arg = number, .ticks = ticks}, site->module->origin};
    char offset[32] = "", text[SITE_TEXT_LIMIT];
    if (site->entry >= 0)
        snprintf(offset, sizeof(offset), "+0x%" PRIx64, site->entry);
    int size =
        snprintf(text, sizeof(text), "%s%c%s", path_name(site->module->path), 0, site->name ? site->name : offset);
    if (!channel_write(session->slot, DXP_NATIVE_THREAD | tid, &record.head, sizeof(record), text,
                       min_u64(size, sizeof(text) - 1)))
        return false;
    map_put(&session->written_sites, number, 0, true);
    return true;
}

static bool take_sample(struct session *session, struct sites *sites, const struct perf_record *record, uint64_t ticks)
{
    struct dxp_cpu_sample sample = {{.type = DXP_CPU_SAMPLE, .ticks = ticks}};
    struct sampled_thread *thread = thread_of(session, record->tid);

    thread->is_off_cpu = false;
    if (!sites_resolve(sites, &session->mappings, record, &sample))
        return false;
    if (write_site(session, sites, sample.site, record->tid, ticks) &&
        (!sample.caller || write_site(session, sites, sample.caller, record->tid, ticks)))
        write_for_thread(session, thread, &sample.head, sizeof(sample));
    return true;
}

static void take_switch(struct session *session, const struct perf_record *record, uint64_t ticks)
{
    struct sampled_thread *thread = thread_of(session, record->tid);

    if (record->kind == PERF_SWITCHED_IN && thread->is_off_cpu && thread->off_time >= session->complete_from &&
        record->time - thread->off_time >= SHORTEST_OFF_CPU_NS) {
        struct dxp_off_cpu off = {{.type = DXP_OFF_CPU, .arg = thread->is_ready, .ticks = thread->off_ticks}, ticks};
        write_for_thread(session, thread, &off.head, sizeof(off));
    }
    thread->is_off_cpu = record->kind != PERF_SWITCHED_IN;
    thread->is_ready = record->kind == PERF_PREEMPTED;
    thread->off_time = record->time;
    thread->off_ticks = ticks;
}

static void take_mapping(struct session *session, const struct perf_record *record)
{
    mappings_add(&session->mappings, (struct mapping){.start = (int64_t)record->mapped.start,
                                                      .end = (int64_t)(record->mapped.start + record->mapped.size),
                                                      .offset = record->mapped.offset,
                                                      .inode = record->mapped.inode,
                                                      .path = record->data,
                                                      .is_code = record->mapped.is_code,
                                                      .time = record->time});
}

static void take_fork(struct session *session, const struct perf_record *record)
{
    char name[THREAD_NAME_SIZE];

    set_name(name, thread_of(session, record->parent_tid)->name);
    forget_thread(session, record->tid);
    if (*name)
        set_name(thread_of(session, record->tid)->name, name);
}

bool session_take(struct session *session, struct sites *sites, const struct perf_record *record, uint64_t ticks)
{
    switch (record->kind) {
    case PERF_SAMPLED:
        return take_sample(session, sites, record, ticks);
    case PERF_SWITCHED_IN:
    case PERF_BLOCKED:
    case PERF_PREEMPTED:
        take_switch(session, record, ticks);
        break;
    case PERF_MAPPED:
        take_mapping(session, record);
        break;
    case PERF_EXECUTED:
        session->mappings.ranges.count = 0;
        set_name(session->name, record->data);
        set_name(thread_of(session, record->tid)->name, record->data);
        break;
    case PERF_RENAMED:
        set_name(thread_of(session, record->tid)->name, record->data);
        break;
    case PERF_FORKED:
        take_fork(session, record);
        break;
    case PERF_EXITED:
        forget_thread(session, record->tid);
        break;
    case PERF_RING_FULL:
        session->complete_from = record->end > session->complete_from ? record->end : session->complete_from;
        mappings_read(&session->mappings, session->pid, perf_now());
        ARRAY_EACH (thread, &session->threads)
            read_name(thread->name, session->pid, thread->tid);
        break;
    case PERF_LOST:
        session->slot->lost += record->lost;
        break;
    }
    return true;
}

void session_begin(struct session *session)
{
    read_name(session->name, session->pid, session->pid);
    mappings_read(&session->mappings, session->pid, perf_now());
    write_setting(session, clock_ticks());
}

void session_end(struct session *session)
{
    mappings_free(&session->mappings);
    array_free(&session->threads);
    map_free(&session->thread_numbers);
    map_free(&session->written_sites);
    *session = (struct session){0};
}
