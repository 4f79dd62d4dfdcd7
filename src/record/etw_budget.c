#include "record/etw_budget.h"

#include "os/clock.h"

/* The program builds an event before any hook sees it, so its cost is estimated: a call, and printf's time for a
 * payload of that size. `./dev bench etw` holds the estimate against a measurement. */
#define EVENT_COST 100
#define BYTE_COST 10

#define BURST (2 * NS_PER_MS) /* the most that is saved up: a whole frame's budget at 10 frames a second */
#define BALANCE_AFTER_CHANGE (BURST / 2)
#define BALANCE_ON_TRIAL (BURST / 8) /* a trial that fails slows one frame by this */

/* A program that looks at its flag once for a batch writes on for a moment. One review adds at most a burst to the
 * debt, so only events that are still coming at a third one show that the provider ignores the filter. */
#define REFUSED_DEBT_LIMIT (2 * BURST)

#define TRIAL_LENGTH (250 * NS_PER_MS)
#define FIRST_WAIT (250 * NS_PER_MS)
#define LONGEST_WAIT (8 * NS_PER_S) /* above 13 frames a second, trials touch less than 1% of them */

enum group_state {
    GROUP_FREE,
    GROUP_CLAIMED,
    GROUP_READY,
};

void etw_budget_init(struct etw_budget *budget, int64_t now)
{
    etw_shared_filter_set(&budget->asked, ETW_FILTER_ALL);
    etw_shared_filter_set(&budget->kept, ETW_FILTER_ALL);
    atomic_store(&budget->balance, BURST);
    budget->reviewed_at = now;
    budget->changed_at = now;
    budget->wait = FIRST_WAIT;
}

/* The last group takes all that find no room. Its level and keyword are 0, so only switching off silences it.
 * Threads that race may make a group twice, which does no harm. */
static struct etw_group *find_group(struct etw_budget *budget, uint8_t level, uint64_t keyword)
{
    struct etw_group *group = budget->groups;

    for (; group < budget->groups + ETW_GROUP_LIMIT - 1; group++) {
        uint8_t state = atomic_load_explicit(&group->state, memory_order_acquire);

        if (state == GROUP_FREE && atomic_compare_exchange_strong(&group->state, &state, GROUP_CLAIMED)) {
            group->level = level;
            group->keyword = keyword;
            atomic_store(&group->state, GROUP_READY);
            return group;
        }
        if (state == GROUP_READY && group->level == level && group->keyword == keyword)
            return group;
    }
    atomic_store_explicit(&group->state, GROUP_READY, memory_order_relaxed);
    return group;
}

static int64_t charge_group(struct etw_budget *budget, uint8_t level, uint64_t keyword, uint64_t payload_size)
{
    uint64_t cost = EVENT_COST + BYTE_COST * min_u64(payload_size, UINT16_MAX);

    atomic_fetch_add_explicit(&find_group(budget, level, keyword)->cost, cost, memory_order_relaxed);
    return (int64_t)cost;
}

bool etw_budget_charge(struct etw_budget *budget, uint8_t level, uint64_t keyword, uint64_t payload_size)
{
    int64_t cost = charge_group(budget, level, keyword, payload_size);
    int64_t before = atomic_fetch_sub_explicit(&budget->balance, cost, memory_order_relaxed);

    return before >= 0 && before < cost;
}

void etw_budget_charge_refused(struct etw_budget *budget, uint8_t level, uint64_t keyword, uint64_t payload_size)
{
    atomic_fetch_add_explicit(&budget->refused_cost, charge_group(budget, level, keyword, payload_size),
                              memory_order_relaxed);
}

static bool passes(struct etw_filter filter, const struct etw_group *group)
{
    return atomic_load(&group->state) == GROUP_READY && etw_filter_passes(filter, group->level, group->keyword);
}

static void forget_costs(struct etw_budget *budget)
{
    for (size_t i = 0; i < ETW_GROUP_LIMIT; i++)
        atomic_store_explicit(&budget->groups[i].cost, 0, memory_order_relaxed);
}

/* Of the groups that are asked for, or of those that are not. NULL if none has cost anything. */
static const struct etw_group *costliest(const struct etw_budget *budget, bool is_asked)
{
    struct etw_filter asked = etw_shared_filter_get(&budget->asked);
    const struct etw_group *found = NULL;
    uint64_t most = 0;

    for (const struct etw_group *group = budget->groups; group < budget->groups + ETW_GROUP_LIMIT; group++) {
        uint64_t cost = atomic_load(&group->cost);

        if (cost > most && passes(ETW_FILTER_ALL, group) && passes(asked, group) == is_asked) {
            most = cost;
            found = group;
        }
    }
    return found;
}

static bool contains(struct etw_filter outer, struct etw_filter inner)
{
    return outer.level >= inner.level && (outer.keywords & inner.keywords) == inner.keywords;
}

static bool is_on_trial(const struct etw_budget *budget)
{
    return !etw_filter_equals(etw_shared_filter_get(&budget->asked), etw_shared_filter_get(&budget->kept));
}

/* How many of the groups that were ever seen it leaves. A trial may take away nothing that is being recorded. */
static size_t merit(const struct etw_budget *budget, struct etw_filter filter)
{
    size_t count = 1;

    if (!filter.level || (is_on_trial(budget) && !contains(filter, etw_shared_filter_get(&budget->kept))))
        return 0;
    for (size_t i = 0; i < ETW_GROUP_LIMIT; i++)
        count += passes(filter, &budget->groups[i]);
    return count;
}

/* Between equals the keywords go, not the level: markers that have not been seen yet may well be verbose. */
static struct etw_filter without(const struct etw_budget *budget, struct etw_filter filter,
                                 const struct etw_group *group)
{
    struct etw_filter by_level = ETW_FILTER_OFF, by_keywords = ETW_FILTER_OFF;

    if (group->level > 1 && budget->heeds != ETW_HEEDS_SWITCH)
        by_level = (struct etw_filter){min_u64(filter.level, group->level - 1), filter.keywords};
    if (group->keyword && (budget->heeds == ETW_HEEDS_KEYWORDS || budget->heeds == ETW_HEEDS_NOTHING))
        by_keywords = (struct etw_filter){filter.level, filter.keywords & ~group->keyword};
    return merit(budget, by_level) > merit(budget, by_keywords) ? by_level : by_keywords;
}

static void change(struct etw_budget *budget, struct etw_filter asked, struct etw_filter kept)
{
    etw_shared_filter_set(&budget->asked, asked);
    etw_shared_filter_set(&budget->kept, kept);
    forget_costs(budget);
    atomic_store(&budget->balance, is_on_trial(budget) ? BALANCE_ON_TRIAL : BALANCE_AFTER_CHANGE);
    budget->refused_debt = 0;
    budget->changed_at = budget->reviewed_at;
}

/* A trial goes on with what is left, if that is still more than is recorded. */
static void turn_down(struct etw_budget *budget, struct etw_filter narrower)
{
    struct etw_filter kept = etw_shared_filter_get(&budget->kept);

    if (!is_on_trial(budget))
        change(budget, narrower, narrower);
    else
        change(budget, contains(narrower, kept) ? narrower : kept, kept);
}

/* The provider writes `group` although it is not asked to. */
static void insist(struct etw_budget *budget, const struct etw_group *group)
{
    struct etw_filter asked = etw_shared_filter_get(&budget->asked);

    if (!asked.level) {
        budget->heeds = ETW_HEEDS_NOTHING;
        asked = ETW_FILTER_ALL;
    } else {
        budget->heeds = group->level > asked.level ? ETW_HEEDS_SWITCH : ETW_HEEDS_LEVEL;
    }
    turn_down(budget, without(budget, asked, group));
}

/* Returns what the time since the last call has earned. */
static int64_t refill(struct etw_budget *budget, int64_t now)
{
    int64_t earned = (now - budget->reviewed_at) * ETW_BUDGET_PERCENT / 100;
    int64_t balance = atomic_fetch_add(&budget->balance, earned) + earned;

    if (balance > BURST)
        atomic_fetch_sub(&budget->balance, balance - BURST);
    budget->reviewed_at = now;
    return earned;
}

static void count_refused(struct etw_budget *budget, int64_t earned)
{
    int64_t excess = (int64_t)atomic_exchange(&budget->refused_cost, 0) - earned;

    budget->refused_debt += excess < BURST ? excess : BURST;
    if (budget->refused_debt < 0 || budget->heeds == ETW_HEEDS_NOTHING)
        budget->refused_debt = 0;
}

static void turn_up_when_due(struct etw_budget *budget)
{
    struct etw_filter asked = etw_shared_filter_get(&budget->asked);
    int64_t since_change = budget->reviewed_at - budget->changed_at;

    if (is_on_trial(budget)) {
        if (since_change >= TRIAL_LENGTH)
            change(budget, asked, asked);
    } else if (etw_filter_equals(asked, ETW_FILTER_ALL)) {
        if (since_change >= LONGEST_WAIT) {
            budget->wait = FIRST_WAIT;
            budget->heeds = ETW_HEEDS_KEYWORDS;
        }
    } else if (since_change >= budget->wait && !budget->refused_debt) {
        budget->wait = (int64_t)min_u64(2 * budget->wait, LONGEST_WAIT);
        change(budget, ETW_FILTER_ALL, asked);
    }
}

void etw_budget_review(struct etw_budget *budget, int64_t now)
{
    const struct etw_group *group;

    count_refused(budget, refill(budget, now));
    int64_t balance = atomic_load(&budget->balance);
    if (balance < 0 && (group = costliest(budget, true)))
        turn_down(budget, without(budget, etw_shared_filter_get(&budget->asked), group));
    else if (budget->refused_debt > REFUSED_DEBT_LIMIT && (group = costliest(budget, false)))
        insist(budget, group);
    else
        turn_up_when_due(budget);
    if (balance > BALANCE_AFTER_CHANGE && !budget->refused_debt)
        forget_costs(budget);
}

bool etw_budget_observe(struct etw_budget *budget, int64_t now)
{
    refill(budget, now);
    if (atomic_load(&budget->balance) >= 0)
        return true;
    atomic_store(&budget->balance, 0);
    return false;
}
