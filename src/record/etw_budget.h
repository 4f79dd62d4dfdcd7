/* Keeps what one ETW provider costs within a share of a core, by narrowing what is asked of it, and tries now and then
 * whether it can be widened again. It has no clock and calls nobody: docs/dev/etw-events.md gives the rules. */
#pragma once

#include "base/etw_filter.h"

#define ETW_BUDGET_PERCENT 2 /* of one core */
#define ETW_GROUP_LIMIT 64

/* The events that no filter can tell apart. */
struct etw_group {
    _Atomic uint8_t state; /* the next two are set before it says so */
    uint8_t level;
    uint64_t keyword;
    _Atomic uint64_t cost; /* since the balance was last ample, or the filter changed */
};

/* What a provider has not been seen to ignore. Each step leaves less. */
enum etw_heed {
    ETW_HEEDS_KEYWORDS,
    ETW_HEEDS_LEVEL,
    ETW_HEEDS_SWITCH,  /* only whether it is enabled */
    ETW_HEEDS_NOTHING, /* it writes unasked, so what is not recorded costs what it would without us */
};

/* Costs and times are nanoseconds. */
struct etw_budget {
    struct etw_shared_filter asked; /* of the provider */
    struct etw_shared_filter kept;  /* in the recording. Less than `asked` during a trial, else the same */
    _Atomic int64_t balance;
    _Atomic uint64_t refused_cost; /* of events that came although they were not asked for, since the last review */
    struct etw_group groups[ETW_GROUP_LIMIT];

    /* Only for the thread that reviews */
    enum etw_heed heeds;
    int64_t refused_debt;
    int64_t reviewed_at, changed_at, wait; /* `wait`: from a change to the next trial */
};

/* Sets up a zeroed one, which asks for everything. */
void etw_budget_init(struct etw_budget *budget, int64_t now);

/* For any thread: an event that was asked for. True if it is the one that overdraws the budget: review at once. */
bool etw_budget_charge(struct etw_budget *budget, uint8_t level, uint64_t keyword, uint64_t payload_size);

/* For any thread: an event that nobody asked for, of a provider that may have written it because it is enabled. */
void etw_budget_charge_refused(struct etw_budget *budget, uint8_t level, uint64_t keyword, uint64_t payload_size);

/* For one thread, about every 20 ms. It may change both filters. */
void etw_budget_review(struct etw_budget *budget, int64_t now);

/* In place of that, for a provider whose filter is fixed. False if it went over the budget since the last call. */
bool etw_budget_observe(struct etw_budget *budget, int64_t now);
