/* CPU samples move a thread's time to the layer whose code ran. A sample stands for one period, and most pieces are far
 * shorter than that. So what does not fit into its piece is a debt, which later pieces of the same cause pay. */
#include "analysis/graph/graph.h"

#include <string.h>

/* A thread spins on the clock if this share of its samples in the system's code read the clock. The others are then
 * Wine's way there, from which no caller can be found. */
#define CLOCK_SHARE 0.15

/* Debts and credit are kept up to so many periods, plus the tallied time of so many frames. */
#define CARRIED_PERIODS 16
#define CARRIED_FRAMES 2

/* This part of that credit is kept for the runtime's own samples, so that a slow driver does not displace them. */
#define RESERVED_PART 4

/* Modules that one cause can owe time to at once. */
#define DEBT_LIMIT 32

struct debt {
    uint32_t module;
    enum owner owner;
    int64_t time;
};

/* Of one cause on the thread. */
struct account {
    ARRAY(struct debt) debts;
    int64_t owed;
    uint64_t in_system, on_clock;
    int64_t games_lead; /* among the samples in the midst of the system's: the game's, less all others */
};

struct mover {
    struct graph *graph;
    const struct timeline *timeline;
    const struct track *thread;
    int64_t period, carried;
    piece_list pieces;
    struct map account_ids;
    ARRAY(struct account) accounts;

    /* Tallied calls lie at invented places, and already hold the time of the code below them. So they share one
     * account, and their time is credit: a sample that it covers takes nothing more from the game. */
    struct account tallied;
    int64_t runtime_credit, recorder_credit;
    uint32_t last_tallied;
};

enum owner code_owner(enum code_kind kind)
{
    static const enum owner owners[] = {
        [CODE_GAME] = OWNER_GAME,     [CODE_RUNTIME] = OWNER_RUNTIME,   [CODE_DRIVER] = OWNER_DRIVER,
        [CODE_SYSTEM] = OWNER_SYSTEM, [CODE_RECORDER] = OWNER_RECORDER, [CODE_LIBRARY] = OWNER_UNKNOWN};

    return owners[kind];
}

static uint32_t site_of(const struct cpu_sample *sample)
{
    return sample->caller ? sample->caller : sample->site;
}

static enum owner owner_of(const struct mover *mover, const struct cpu_sample *sample)
{
    return code_owner(timeline_site(mover->timeline, site_of(sample))->kind);
}

static bool reads_clock(const struct mover *mover, const struct cpu_sample *sample)
{
    const struct code_site *site = timeline_site(mover->timeline, sample->site);
    const char *function = timeline_text(mover->timeline, site->function);

    return !strcmp(timeline_text(mover->timeline, site->module), "[vdso]") || strstr(function, "clock_gettime") ||
           strstr(function, "QueryPerformanceCounter");
}

/* As a spin on the clock looks when the code that spins is not known. */
static bool is_in_system(const struct mover *mover, const struct cpu_sample *sample)
{
    enum owner owner = owner_of(mover, sample);

    return owner == OWNER_SYSTEM || (owner == OWNER_UNKNOWN && reads_clock(mover, sample));
}

/* The cause whose time a sample in the piece is, or 0. Where Vulkan's calls are timed, the driver waits in those, so in
 * the rest of Present it works. */
static uint32_t host_of(const struct mover *mover, const struct piece *piece)
{
    if (!piece->cause && piece->span && timeline_span(mover->timeline, piece->span)->kind == SPAN_PRESENT)
        return driver_is_followed(mover->graph, mover->thread->process) ? FIXED_PRESENT : 0;
    return piece->host ? piece->host : piece->cause;
}

static struct account *find_account(const struct mover *mover, uint32_t cause)
{
    uint64_t id = map_get(&mover->account_ids, cause, 0);

    return id ? &mover->accounts.items[id - 1] : NULL;
}

/* Opens an account for each cause that has samples, and counts the signs of a spin in it. */
static void survey(struct mover *mover, const piece_list *pieces)
{
    const struct cpu_sample *samples = mover->thread->cpu_samples.items;
    size_t count = mover->thread->cpu_samples.count, at = 0;
    double tallied = 0;

    ARRAY_EACH (piece, pieces) {
        tallied += piece->host ? (double)interval_length(piece->time) : 0;
        for (size_t first = at; at < count && samples[at].time < piece->time.end; at++) {
            if (!find_account(mover, host_of(mover, piece))) {
                array_add(&mover->accounts, (struct account){0});
                map_put(&mover->account_ids, host_of(mover, piece), 0, mover->accounts.count);
            }
            struct account *account = find_account(mover, host_of(mover, piece));
            if (is_in_system(mover, &samples[at])) {
                account->in_system++;
                account->on_clock += reads_clock(mover, &samples[at]);
            } else if (at > first && at + 1 < count && samples[at + 1].time < piece->time.end &&
                       is_in_system(mover, &samples[at - 1]) && is_in_system(mover, &samples[at + 1])) {
                account->games_lead += owner_of(mover, &samples[at]) == OWNER_GAME ? 1 : -1;
            }
        }
    }
    size_t frames = timeline_process(mover->timeline, mover->thread->process)->frames.count;
    mover->carried = time_from_double(CARRIED_PERIODS * (double)mover->period +
                                      (frames ? CARRIED_FRAMES * tallied / (double)frames : 0));
    mover->runtime_credit = tallied > 0 ? mover->carried / RESERVED_PART : 0;
}

static uint32_t module_cause(struct mover *mover, const struct piece *piece, uint32_t from, struct debt debt)
{
    struct causes *causes = &mover->graph->causes;
    enum cause_kind kind = piece->is_own || piece->host ? CAUSE_MODULE : CAUSE_MODULE_IN_CALL;
    uint64_t place = (uint64_t)kind << 32 | from, names = (uint64_t)debt.owner << 32 | debt.module;
    uint32_t id = map_get(&mover->graph->known, place, names);

    if (id)
        return id;
    const char *name = debt.owner == OWNER_GAME ? causes_text(causes, causes_get(causes, FIXED_OWN)->name)
                                                : timeline_text(mover->timeline, debt.module);
    id = causes_add(causes, kind, from, (struct cause_text){name, FROM_CPU_SAMPLES, .owner = debt.owner});
    map_put(&mover->graph->known, place, names, id);
    return id;
}

static void owe(const struct mover *mover, struct account *account, struct debt debt)
{
    debt.time = time_min(debt.time, mover->carried - account->owed);
    if (debt.time <= 0)
        return;
    ARRAY_EACH (other, &account->debts) {
        if (other->module == debt.module && other->owner == debt.owner) {
            other->time += debt.time;
            account->owed += debt.time;
            return;
        }
    }
    if (account->debts.count < DEBT_LIMIT) {
        array_add(&account->debts, debt);
        account->owed += debt.time;
    }
}

/* Cuts the time before `until` off what is left of the piece, and gives it to the cause. */
static void cut_off(struct mover *mover, struct piece *rest, int64_t until, uint32_t cause)
{
    struct piece part = *rest, *last = mover->pieces.count ? array_last(&mover->pieces) : NULL;

    if (until <= rest->time.start)
        return;
    part.time.end = rest->time.start = until;
    part.cause = cause;
    if (last && last->cause == cause && last->span == part.span && last->in_list == part.in_list)
        last->time.end = until;
    else
        array_add(&mover->pieces, part);
}

/* Pays at `time`, or as much earlier as the piece's end needs. */
static void pay(struct mover *mover, struct account *account, struct piece *rest, int64_t time)
{
    if (!account || !account->owed)
        return;
    cut_off(mover, rest, time_min(time, rest->time.end - account->owed), rest->cause);
    while (account->debts.count && rest->time.start < rest->time.end) {
        struct debt *debt = account->debts.items;
        int64_t paid = time_min(debt->time, interval_length(rest->time));
        cut_off(mover, rest, rest->time.start + paid,
                module_cause(mover, rest, rest->cause ? rest->cause : FIXED_PRESENT, *debt));
        account->owed -= paid;
        debt->time -= paid;
        if (!debt->time)
            memmove(debt, debt + 1, --account->debts.count * sizeof(*debt));
    }
}

static int64_t spend(int64_t *credit, int64_t wanted, int64_t reserve)
{
    int64_t spent = time_min(time_max(*credit - reserve, 0), wanted);

    *credit -= spent;
    return spent;
}

/* Takes from the debt what tallied calls already hold. */
static void cover(struct mover *mover, struct debt *debt)
{
    if (debt->owner != OWNER_GAME && debt->owner != OWNER_RECORDER) {
        int64_t reserve = debt->owner == OWNER_RUNTIME ? 0 : mover->carried / RESERVED_PART;
        struct debt covered = {debt->module, debt->owner, spend(&mover->runtime_credit, debt->time, reserve)};
        debt->time -= covered.time;
        if (debt->owner != OWNER_RUNTIME)
            owe(mover, &mover->tallied, covered);
    }
    if (debt->owner == OWNER_RUNTIME || debt->owner == OWNER_RECORDER)
        debt->time -= spend(&mover->recorder_credit, debt->time, 0);
}

/* Nothing leaves a wait, a call of Vulkan or the recorder's work. What a timed call runs of the game is a callback. */
static bool can_leave(const struct mover *mover, const struct piece *piece, enum owner to)
{
    if (!piece->cause)
        return host_of(mover, piece) && to == OWNER_DRIVER;
    enum owner from = causes_get(&mover->graph->causes, host_of(mover, piece))->owner;
    if (to == OWNER_UNKNOWN || to == from || from == OWNER_RECORDER)
        return false;
    return piece->is_own || piece->host || (from == OWNER_RUNTIME && to != OWNER_GAME);
}

static struct placed_sample place(struct mover *mover, const struct piece *piece, const struct cpu_sample *sample)
{
    struct account *account = find_account(mover, host_of(mover, piece));
    struct placed_sample placed = {sample->time, site_of(sample), host_of(mover, piece)};
    struct debt debt = {timeline_site(mover->timeline, placed.site)->module, owner_of(mover, sample), mover->period};

    placed.spins = is_in_system(mover, sample) && (double)account->on_clock >= CLOCK_SHARE * (double)account->in_system;
    if (placed.spins) {
        /* It is the time of whoever spins. Only Windows code reads the clock through Wine. */
        bool is_open = piece->cause && causes_get(&mover->graph->causes, placed.cause)->owner == OWNER_UNKNOWN;
        debt.owner = is_open && debt.owner == OWNER_SYSTEM && account->games_lead >= 0 ? OWNER_GAME : OWNER_UNKNOWN;
    }
    if (!can_leave(mover, piece, debt.owner)) {
        placed.cause = piece->cause ? placed.cause : 0;
        return placed;
    }
    debt.module = debt.owner == OWNER_GAME ? 0 : debt.module;
    if (piece->is_own || piece->host)
        cover(mover, &debt);
    owe(mover, account, debt);
    if (debt.owner == OWNER_RUNTIME && debt.time < mover->period / 2 && mover->last_tallied)
        placed.cause = mover->last_tallied;
    else
        placed.cause = module_cause(mover, piece, placed.cause, debt);
    return placed;
}

/* The account whose debts the piece pays, or NULL. */
static struct account *enter(struct mover *mover, const struct piece *piece)
{
    mover->runtime_credit = time_min(mover->runtime_credit, mover->carried);
    mover->recorder_credit = time_min(mover->recorder_credit, mover->carried);
    if (!piece->host)
        return find_account(mover, host_of(mover, piece));
    if (causes_get(&mover->graph->causes, piece->cause)->owner == OWNER_RECORDER) {
        mover->recorder_credit += interval_length(piece->time);
        return NULL;
    }
    mover->runtime_credit += interval_length(piece->time);
    mover->last_tallied = piece->cause;
    return &mover->tallied;
}

void graph_apply_samples(struct graph *graph, uint32_t thread)
{
    struct graph_track *track = &graph->tracks[thread];
    struct mover mover = {graph, graph->timeline, timeline_track(graph->timeline, thread)};
    const struct cpu_sample *samples = mover.thread->cpu_samples.items;
    size_t at = 0;

    mover.period = graph_sample_period(graph, thread);
    if (!mover.period || !mover.thread->cpu_samples.count)
        return;
    survey(&mover, &track->pieces);
    track->samples.count = 0;
    ARRAY_EACH (piece, &track->pieces) {
        struct account *payer = enter(&mover, piece);
        struct piece rest = *piece;
        pay(&mover, payer, &rest, rest.time.start);
        for (; at < mover.thread->cpu_samples.count && samples[at].time < piece->time.end; at++) {
            array_add(&track->samples, place(&mover, piece, &samples[at]));
            pay(&mover, payer, &rest, samples[at].time - mover.period / 2);
        }
        cut_off(&mover, &rest, rest.time.end, rest.cause);
    }
    array_free(&track->pieces);
    track->pieces = mover.pieces;
    ARRAY_EACH (account, &mover.accounts)
        array_free(&account->debts);
    array_free(&mover.tallied.debts);
    array_free(&mover.accounts);
    map_free(&mover.account_ids);
}

int64_t graph_sample_period(const struct graph *graph, uint32_t thread)
{
    uint32_t process = timeline_track(graph->timeline, thread)->process;

    return process ? timeline_process(graph->timeline, process)->sample_period : 0;
}

struct sample_range graph_samples_in(const struct graph *graph, uint32_t thread, struct interval time)
{
    const struct graph_track *track = &graph->tracks[thread];

    if (!track->samples.count)
        return (struct sample_range){0};
    size_t first = array_search(&track->samples, time, time.start);
    size_t end = array_search(&track->samples, time, time.end);
    return (struct sample_range){track->samples.items + first, end > first ? end - first : 0};
}

uint32_t path_step_thread(const struct graph *graph, const struct path_step *step)
{
    uint32_t track = step->segment && step->segment->role == ROLE_RUNTIME ? step->segment->span : step->track;

    return step->segment && track && timeline_track(graph->timeline, track)->kind == TRACK_THREAD ? track : 0;
}
