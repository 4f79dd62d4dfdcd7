#include "launch/sampler.h"

#include "launch/sampler/session.h"
#include "os/clock.h"

#include <string.h>

#define QUEUE_LIMIT 250000              /* records that wait for a module. Beyond it the kernel counts them as lost */
#define LOADER_WAIT_NS (10 * NS_PER_MS) /* in one poll */
#define IDLE_NS NS_PER_S                /* without a recording, before the kernel is told to stop */
#define RATE_WINDOW_NS NS_PER_S
#define CLOCK_TRIES 3

/* One moment on both clocks. */
struct moment {
    int64_t time;
    uint64_t ticks;
};

struct sampler {
    struct perf *perf;
    uint32_t hz;
    bool is_disabled;
    int64_t needed_at; /* when samples were last wanted */

    struct moment now, window_start;
    double ticks_per_ns;
    int64_t rate_window; /* how long that was measured over */

    struct perf_records queue; /* by time */
    struct sites sites;
    struct session sessions[CHANNEL_SLOTS];
};

/* The quickest try is the one that nothing interrupted. */
static struct moment read_clocks(void)
{
    struct moment best = {0};
    uint64_t least = UINT64_MAX;

    for (size_t i = 0; i < CLOCK_TRIES; i++) {
        uint64_t before = clock_ticks();
        int64_t time = perf_now();
        uint64_t taken = clock_ticks() - before;
        if (taken <= least) {
            least = taken;
            best = (struct moment){time, before + taken / 2};
        }
    }
    return best;
}

/* The rate is measured afresh every second, since a suspend moves one clock and not the other. */
static void advance_clocks(struct sampler *sampler)
{
    sampler->now = read_clocks();

    int64_t window = sampler->now.time - sampler->window_start.time;
    if (window > sampler->rate_window || window >= RATE_WINDOW_NS) {
        sampler->ticks_per_ns = (double)(int64_t)(sampler->now.ticks - sampler->window_start.ticks) / (double)window;
        sampler->rate_window = window;
    }
    if (window >= RATE_WINDOW_NS)
        sampler->window_start = sampler->now;
}

static uint64_t ticks_at(const struct sampler *sampler, int64_t time)
{
    return sampler->now.ticks - (int64_t)((double)(sampler->now.time - time) * sampler->ticks_per_ns);
}

struct sampler *sampler_open(uint32_t hz, struct error *err)
{
    struct perf *perf = perf_open(hz, err);

    if (!perf)
        return NULL;
    struct sampler *sampler = xcalloc(1, sizeof(*sampler));
    sampler->perf = perf;
    sampler->hz = hz;
    sampler->now = read_clocks();
    sampler->window_start = sampler->now;
    sampler->needed_at = sampler->now.time;
    return sampler;
}

/* Until a reader has shown that it is paused the kernel goes on, so that a recording from the start lacks nothing. */
static void pause_or_resume(struct sampler *sampler, const struct channel *channel)
{
    bool has_reader = false, has_session = false;

    for (size_t i = 0; i < CHANNEL_SLOTS; i++) {
        has_reader |= channel->slots[i].reader != CHANNEL_UNREAD;
        has_session |= channel->slots[i].session != 0;
    }
    if (has_session || !has_reader)
        sampler->needed_at = sampler->now.time;

    bool is_idle = sampler->now.time - sampler->needed_at >= IDLE_NS;
    if (is_idle != sampler->is_disabled)
        perf_enable(sampler->perf, !is_idle);
    sampler->is_disabled = is_idle;
}

/* A session that is new began at some time since `last_poll`. Returns how many processes there are in `pids`. */
static size_t follow_sessions(struct sampler *sampler, struct channel *channel, int64_t last_poll, uint32_t *pids)
{
    size_t count = 0;

    for (size_t i = 0; i < CHANNEL_SLOTS; i++) {
        struct channel_slot *slot = &channel->slots[i];
        struct session *session = &sampler->sessions[i];
        uint32_t pid = slot->linux_pid, number = slot->session;

        if (session->slot && (session->pid != pid || session->number != number))
            session_end(session);
        if (!pid || !number)
            continue;
        if (!session->slot) {
            *session =
                (struct session){.slot = slot, .pid = pid, .number = number, .hz = sampler->hz, .start = last_poll};
            session_begin(session);
        }
        pids[count++] = pid;
    }
    return count;
}

static bool take_record(struct sampler *sampler, const struct perf_record *record)
{
    bool is_for_all = record->kind == PERF_RING_FULL || record->kind == PERF_LOST;

    for (struct session *session = sampler->sessions; session < sampler->sessions + CHANNEL_SLOTS; session++) {
        if (!session->slot || (session->pid != record->pid && !is_for_all) || record->time < session->start ||
            session->slot->session != session->number)
            continue;
        if (!session_take(session, &sampler->sites, record, ticks_at(sampler, record->time)))
            return false;
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    return compare_i64(((const struct perf_record *)a)->time, ((const struct perf_record *)b)->time);
}

/* A record from after the poll began waits for the next: what led up to it may be in a ring that was read before. */
static void take_records(struct sampler *sampler)
{
    struct perf_records *queue = &sampler->queue;
    size_t taken = 0;

    array_sort(queue, compare_times);
    sampler->sites.modules.deadline = sampler->now.time + LOADER_WAIT_NS;
    while (taken < queue->count && queue->items[taken].time <= sampler->now.time &&
           take_record(sampler, &queue->items[taken]))
        free(queue->items[taken++].data);
    queue->count -= taken;
    if (taken)
        memmove(queue->items, queue->items + taken, queue->count * sizeof(*queue->items));
}

void sampler_poll(struct sampler *sampler, struct channel *channel)
{
    int64_t last_poll = sampler->now.time;
    uint32_t pids[CHANNEL_SLOTS];

    advance_clocks(sampler);
    pause_or_resume(sampler, channel);
    size_t count = follow_sessions(sampler, channel, last_poll, pids);
    if (sampler->queue.count < QUEUE_LIMIT)
        perf_read(sampler->perf, pids, count, &sampler->queue);
    take_records(sampler);
}

void sampler_close(struct sampler *sampler)
{
    if (!sampler)
        return;
    perf_close(sampler->perf);
    for (size_t i = 0; i < CHANNEL_SLOTS; i++)
        session_end(&sampler->sessions[i]);
    ARRAY_EACH (record, &sampler->queue)
        free(record->data);
    array_free(&sampler->queue);
    sites_free(&sampler->sites);
    free(sampler);
}
