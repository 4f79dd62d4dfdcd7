/* Divides the difference among the causes.
 *
 * Subtracting A's critical path from B's would do only if both took the same way. If B's slower pass makes a game
 * that the CPU limited wait for the GPU, it would blame every pass and credit all of the CPU's work. So each cause is
 * charged with its own change, times the share of it that is critical. Think of moving every cause from its time in A
 * to its time in B: for the first part of the way A's path is the longest, and then B's. Where that turn lies follows
 * from the parts having to add up. This is the Aumann-Shapley value of the longer of the two paths. */
#include "compare/comparer.h"

#include <math.h>

/* For the share of a cause that one side lacks. */
struct class_totals {
    double total[WHERE_NONE], critical[WHERE_NONE];
};

/* Time that may be a wait counts as the CPU's only up to what the CPU takes on the other side. */
double attribute_total(const struct replicate *replicate, size_t side, uint32_t cause)
{
    double total = replicate->means[side][slot_total(cause)];

    if (cause != FIXED_CPU)
        return total;
    double other = replicate->means[!side][slot_total(FIXED_CPU)];
    return total + fmin(replicate->means[side][slot_total(FIXED_UNSEEN)], fmax(0, other - total));
}

/* NAN if the side lacks the cause. */
static double critical_share(double critical, double total)
{
    return total != 0 ? fmin(fmax(critical / total, 0), 1) : NAN;
}

static void find_shares(const struct replicate *replicate, const struct class_totals class_totals[SIDES],
                        uint32_t cause, enum where where, double shares[SIDES])
{
    for (size_t side = 0; side < SIDES; side++)
        shares[side] =
            critical_share(replicate->means[side][slot_critical(cause)], attribute_total(replicate, side, cause));

    /* fmin() skips a NAN. */
    for (size_t side = 0; side < SIDES; side++) {
        double usual = where == WHERE_WAIT
                           ? 1
                           : critical_share(class_totals[side].critical[where], class_totals[side].total[where]);
        shares[side] = isnan(shares[side]) ? fmin(fmin(shares[!side], usual), 1) : shares[side];
    }
}

static double critical_change(const struct replicate *replicate, uint32_t cause)
{
    return replicate->means[1][slot_critical(cause)] - replicate->means[0][slot_critical(cause)];
}

/* A cause can also move onto or off the path without changing, as when a runtime lets a frame overlap the last. What
 * the changes leave of the difference goes to those that moved in its direction. */
static void share_out_rest(const struct causes *causes, const struct replicate *replicate, double rest, double *effects)
{
    double room = 0, sign = rest > 0 ? 1 : -1;

    for (uint32_t id = 1; id <= causes->all.count; id++)
        room +=
            cause_where(causes, id) != WHERE_NONE ? fmax(sign * (critical_change(replicate, id) - effects[id]), 0) : 0;
    for (uint32_t id = 1; room > 0 && id <= causes->all.count; id++) {
        if (cause_where(causes, id) != WHERE_NONE)
            effects[id] +=
                fmax(sign * (critical_change(replicate, id) - effects[id]), 0) * rest / fmax(room, fabs(rest));
    }
}

/* A timed call keeps the time for which its thread had no core. */
static bool is_interruptible(const struct causes *causes, uint32_t id)
{
    enum cause_kind kind = causes_get(causes, id)->kind;

    return kind == CAUSE_WORKER ||
           (cause_where(causes, id) == WHERE_CPU && kind != CAUSE_CALL && kind != CAUSE_MODULE_IN_CALL);
}

/* Where cores are scarce, code that runs longer also waits longer for one. That part of the wait is the code's. */
static void charge_waits_for_core(const struct causes *causes, const struct replicate *replicate, double *effects)
{
    double waiting = effects[FIXED_PREEMPTED], sign = waiting > 0 ? 1 : -1, running = 0, change = 0, growth = 0;
    const double *busier = replicate->means[waiting > 0];

    for (uint32_t id = 1; waiting != 0 && id <= causes->all.count; id++) {
        if (!is_interruptible(causes, id))
            continue;
        running += busier[slot_critical(id)];
        change += sign * effects[id];
        growth += fmax(sign * effects[id], 0);
    }
    if (running <= 0 || change <= 0)
        return;

    double charged = fmin(fmax(change * busier[slot_critical(FIXED_PREEMPTED)] / running, 0), sign * waiting);
    for (uint32_t id = 1; id <= causes->all.count; id++) {
        if (is_interruptible(causes, id))
            effects[id] += sign * charged * fmax(sign * effects[id], 0) / growth;
    }
    effects[FIXED_PREEMPTED] -= sign * charged;
}

void attribute_difference(const struct causes *causes, const struct replicate *replicate, double *effects)
{
    double *along_b = xcalloc(causes->all.count + 1, sizeof(*along_b)), sum_a = 0, sum_b = 0;
    double difference = replicate->means[1][FIGURE_MEASURED] - replicate->means[0][FIGURE_MEASURED];
    struct class_totals class_totals[SIDES] = {0};

    for (uint32_t id = 1; id <= causes->all.count; id++) {
        enum where where = cause_where(causes, id);
        for (size_t side = 0; side < SIDES && where != WHERE_NONE; side++) {
            class_totals[side].total[where] += attribute_total(replicate, side, id);
            class_totals[side].critical[where] += replicate->means[side][slot_critical(id)];
        }
    }
    for (uint32_t id = 1; id <= causes->all.count; id++) {
        double change = attribute_total(replicate, 1, id) - attribute_total(replicate, 0, id), shares[SIDES] = {0};
        if (cause_where(causes, id) != WHERE_NONE)
            find_shares(replicate, class_totals, id, cause_where(causes, id), shares);
        sum_a += effects[id] = change * shares[0];
        sum_b += along_b[id] = change * shares[1];
    }

    difference -= critical_change(replicate, FIXED_UNEXPLAINED);
    double turn = fabs(sum_b - sum_a) > 1 ? fmin(fmax((difference - sum_a) / (sum_b - sum_a), 0), 1) : 0.5;
    for (uint32_t id = 1; id <= causes->all.count; id++)
        effects[id] += turn * (along_b[id] - effects[id]);
    share_out_rest(causes, replicate, difference - sum_a - turn * (sum_b - sum_a), effects);
    charge_waits_for_core(causes, replicate, effects);
    free(along_b);
}
