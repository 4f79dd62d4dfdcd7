/* The planted stalls against the analysis's. Each is paced by the CPU's clock, so it is as long on any GPU. */
#include "jobs/self_test/checks.h"

#include <string.h>

#define SHORTEST_STALL (10 * NS_PER_MS)
#define LEAST_STALLS 4
#define STALL_TOLERANCE NS_PER_MS
#define MISSES_ALLOWED 1 /* a thread can lose its core between its timestamp and its call */

struct planted {
    const char *key;
    bool has_worker; /* the line has the worker's start and end after the wait's */
    enum span_kind span;
    enum stall_kind kind;
    const char *blocker;
    size_t first; /* earlier ones are not recorded */
};

/* On a busy machine the wait may begin late, or outlast the work by far. Then something else may be its true cause. */
static bool is_as_planted(const struct planted *planted, const struct truth_line *line)
{
    struct interval wait = truth_interval(line, 0), work = truth_interval(line, planted->has_worker ? 2 : 0);
    int64_t covered = interval_length(interval_clip(wait, work));

    return covered >= SHORTEST_STALL && covered / 2 >= interval_length(wait) / 3;
}

/* The program reads its clock when it has its core again, which may be long after the wait has ended. So the end is
 * known only to lie between that and the worker's. */
static const struct stall *find_stall(const struct evidence *evidence, const struct planted *planted,
                                      const struct truth_line *line)
{
    struct interval wait = truth_interval(line, 0);
    int64_t earliest_end = planted->has_worker ? truth_interval(line, 2).end : wait.end;

    ARRAY_EACH (stall, &evidence->analysis->stalls) {
        if (timeline_span(evidence->timeline, stall->span)->kind == planted->span &&
            llabs(stall->time.start - wait.start) <= STALL_TOLERANCE &&
            stall->time.end >= earliest_end - STALL_TOLERANCE && stall->time.end <= wait.end + STALL_TOLERANCE)
            return stall;
    }
    return NULL;
}

static void check_planted(const struct evidence *evidence, const struct planted *planted)
{
    size_t count = truth_count(evidence->truth, planted->key), judged = 0, found = 0, blamed = 0;

    for (size_t i = planted->first; i < count; i++) {
        const struct truth_line *line = truth_nth(evidence->truth, planted->key, i);

        if (!is_as_planted(planted, line))
            continue;
        const struct stall *stall = find_stall(evidence, planted, line);
        judged++;
        found += stall != NULL;
        blamed += stall && stall->kind == planted->kind &&
                  !strcmp(timeline_text(evidence->timeline, stall->blocker_name), planted->blocker);
    }
    if (judged < LEAST_STALLS)
        evidence_find(evidence, SELF_STALLS_DISTURBED, field_count(judged), field_count(count));
    else if (found + MISSES_ALLOWED < judged)
        evidence_find(evidence, SELF_STALLS_MISSED, field_count(found), field_count(judged));
    else if (blamed < found)
        evidence_find(evidence, SELF_STALLS_MISBLAMED, field_count(blamed), field_count(found),
                      field_text(planted->blocker));
    else
        evidence_find(evidence, SELF_STALLS_FOUND, field_count(found), field_count(judged),
                      field_text(planted->blocker));
}

void self_check_thread_stall(const struct evidence *evidence)
{
    check_planted(evidence, &(struct planted){"thread_stall", true, SPAN_WAIT, STALL_CPU_CPU, "Stream textures"});
}

void self_check_queue_stall(const struct evidence *evidence)
{
    check_planted(evidence, &(struct planted){"queue_stall", true, SPAN_QUEUE_WAIT, STALL_CPU_GPU, "Stream textures"});
}

void self_check_sleep_stall(const struct evidence *evidence)
{
    /* The recorder keeps a thread's sleeps once that thread has presented. */
    check_planted(evidence, &(struct planted){"sleep", false, SPAN_SLEEP, STALL_CPU_CPU, "Before Present", .first = 1});
}
