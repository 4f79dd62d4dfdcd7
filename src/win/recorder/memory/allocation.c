#include "win/recorder/memory/allocation.h"

#include "win/recorder/d3d12/exit.h"
#include "win/recorder/memory/ledger.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

/* Changes are written after 100 ms; after 10 ms if the total has moved by a 64th; and at once before it falls from a
 * peak that is a 64th above all that was written in the last second. */
#define PERIOD_US 100000
#define QUICK_PERIOD_US 10000
#define PEAK_PERIOD_US 1000000
#define STEP_SHARE 64

enum change_kind {
    CHANGE_BEGIN,
    CHANGE_NAME,
    CHANGE_END,
};

struct change {
    struct change *next;
    struct allocation *allocation;
    enum change_kind kind;
    uint64_t ticks;
    char *name;
};

struct allocation {
    struct entry entry;
    struct change begin, end;
};

static _Atomic(struct change *) queued; /* the latest first */
static _Atomic uint64_t failures;
static atomic_bool is_busy;

static struct {
    uint32_t session;
    uint64_t ticks, total, failures;
    uint64_t peak, peak_ticks;
} written;

static uint64_t changed_at; /* of the latest change that is not written yet, or 0 */

static void queue(struct change *change, struct allocation *allocation, enum change_kind kind, char *name)
{
    *change = (struct change){queued, allocation, kind, recorder_ticks(), name};
    while (!atomic_compare_exchange_weak(&queued, &change->next, change))
        continue;
}

struct allocation *allocation_begin(const struct allocation_desc *desc)
{
    struct allocation *allocation = malloc(sizeof(*allocation));

    if (!allocation) {
        recorder_note("There was no memory to follow a heap or a resource, so its bytes are not counted.");
        return NULL;
    }
    allocation->entry = (struct entry){*desc};
    queue(&allocation->begin, allocation, CHANGE_BEGIN, NULL);
    return allocation;
}

/* The change lies behind the name, in one block, which the ledger takes over. */
void allocation_rename(struct allocation *allocation, const char *name)
{
    size_t length = strnlen(name, DXP_HOLDER_NAME_LIMIT - 1);
    size_t change_at = round_up(length + 1, _Alignof(struct change));
    char *copy = malloc(change_at + sizeof(struct change));

    if (!copy)
        return;
    memcpy(copy, name, length);
    copy[length] = 0;
    queue((struct change *)(copy + change_at), allocation, CHANGE_NAME, copy);
}

void allocation_end(struct allocation *allocation)
{
    queue(&allocation->end, allocation, CHANGE_END, NULL);
}

void allocation_count_failure(void)
{
    failures++;
}

static void write_ledger(uint64_t ticks, bool is_new_file)
{
    written.ticks = max_u64(ticks, written.ticks + 1);
    written.total = ledger_total();
    written.failures = failures;
    if (written.total >= written.peak || is_new_file) {
        written.peak = written.total;
        written.peak_ticks = written.ticks;
    }
    changed_at = 0;
    ledger_write(written.ticks, written.failures, is_new_file);
}

static bool is_due(uint64_t now, bool is_about_to_fall)
{
    uint64_t total = ledger_total(), age = now - min_u64(now, written.ticks);

    if (now > written.peak_ticks + ticks_from_us(PEAK_PERIOD_US)) {
        written.peak = written.total;
        written.peak_ticks = now;
    }
    return age >= ticks_from_us(PERIOD_US) ||
           (age >= ticks_from_us(QUICK_PERIOD_US) &&
            max_u64(total, written.total) - min_u64(total, written.total) > written.total / STEP_SHARE) ||
           (is_about_to_fall && total > written.peak + written.peak / STEP_SHARE);
}

static void apply(struct change *change)
{
    struct allocation *allocation = change->allocation, *heap = allocation->entry.desc.heap;

    if (change->kind == CHANGE_BEGIN) {
        ledger_add(&allocation->entry, heap ? &heap->entry : NULL);
    } else if (change->kind == CHANGE_NAME) {
        ledger_rename(&allocation->entry, change->name);
    } else {
        ledger_remove(&allocation->entry);
        free(allocation);
    }
}

/* Nothing is written just before a name, which would show its resource without one. */
static void apply_queued(bool may_write)
{
    struct change *first = NULL;

    for (struct change *change = atomic_exchange(&queued, NULL), *earlier; change; change = earlier) {
        earlier = change->next;
        change->next = first;
        first = change;
    }
    for (struct change *change = first, *later; change; change = later) {
        later = change->next;
        if (may_write && changed_at && change->kind != CHANGE_NAME && is_due(change->ticks, change->kind == CHANGE_END))
            write_ledger(changed_at, false);
        changed_at = change->ticks;
        apply(change);
    }
}

static void catch_up(void)
{
    uint32_t session = recorder_session();

    /* A recording that began with the program: nothing was alive before it. */
    if (session && session != written.session) {
        written.session = session;
        changed_at = recorder_ticks();
        for (const struct change *change = queued; change; change = change->next)
            changed_at = change->ticks - 1;
        write_ledger(changed_at, true);
    }
    apply_queued(session);
    if (session && !changed_at && failures != written.failures)
        changed_at = recorder_ticks();
    if (session && changed_at && is_due(recorder_ticks(), false))
        write_ledger(changed_at, false);
}

static void started(void)
{
    is_busy = true;
    apply_queued(false);
    written.session = recorder_session();
    write_ledger(recorder_ticks(), true);
    is_busy = false;
}

/* A thread that was killed in the ledger has left it half changed. */
static void stopping(bool exiting)
{
    (void)exiting;
    if (is_busy)
        return;
    catch_up();
    if (changed_at)
        write_ledger(changed_at, false);
}

static void tick(void)
{
    is_busy = true;
    if (!exit_has_begun())
        catch_up();
    is_busy = false;
}

void allocations_install(void)
{
    static struct recorder_client client = {started, tick, stopping};

    recorder_add_client(&client);
}

bool allocations_settle(void)
{
    return !is_busy;
}
