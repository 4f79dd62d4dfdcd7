#include "jobs/self_test/self_test.h"

#include "base/progress.h"
#include "jobs/load.h"
#include "jobs/self_test/plan.h"
#include "os/folder.h"

#include <assert.h>

#define RUN_CHECK "runs"
#define FILE_CHECK "file"

struct tester {
    struct self_test *test;
    struct example_host *host;
    struct example_run plain; /* of the current example */
    struct notes obstacle;    /* why that example's further runs cannot be made; empty if they can */
};

/* The finding's severity is the status. Empties `finding`. */
static enum self_check_status add_check(struct self_test *test, const struct planned_run *plan, const char *name,
                                        struct notes *finding)
{
    static const enum self_check_status statuses[] = {[SEVERITY_NOTE] = SELF_CHECK_OK,
                                                      [SEVERITY_WARNING] = SELF_CHECK_NOT_CHECKED,
                                                      [SEVERITY_ERROR] = SELF_CHECK_FAILED};
    assert(finding->count == 1);
    enum self_check_status status = statuses[finding->items->kind->severity];
    bool is_required = plan->example->api == PE_D3D12 && plan->mode != EXAMPLE_TRACED;

    array_add(&test->checks, (struct self_check){plan->name, name, status, *finding});
    *finding = (struct notes){0};
    if (status == SELF_CHECK_FAILED)
        test->verdict = SELF_TEST_FAILED;
    else if (status == SELF_CHECK_NOT_CHECKED && is_required && test->verdict == SELF_TEST_PASSED)
        test->verdict = SELF_TEST_INCOMPLETE;
    return status;
}

/* Adds the check that later ones need. Unless it is ok, `obstacle` gets their finding: its cause, or its name. */
static void add_precondition(struct self_test *test, const struct planned_run *plan, const char *name,
                             struct notes *finding, struct notes *obstacle)
{
    enum self_check_status status = add_check(test, plan, name, finding);

    if (status == SELF_CHECK_FAILED)
        notes_add(obstacle, SELF_NOTE(SELF_DEPENDS, field_text(plan->name), field_text(name)));
    else if (status == SELF_CHECK_NOT_CHECKED && !obstacle->count)
        notes_add_all(obstacle, &array_last(&test->checks)->finding);
}

/* `keys` ends with NULL. */
static void describe_machine(struct self_test *test, const struct evidence *evidence, const char *const *keys)
{
    for (; *keys; keys++) {
        const char *value = timeline_setting(evidence->timeline, evidence->process, *keys);

        if (value)
            array_add(&test->machine, (struct machine_setting){*keys, xstrdup(value)});
    }
}

/* As `report --pid` does. */
static bool load_trace(const struct example_run *run, struct loaded_traces *traces, struct error *err)
{
    struct load_options options = {.has_pid = true,
                                   .pid = truth_number(&run->truth, "pid"),
                                   .from = TIME_UNKNOWN,
                                   .to = TIME_UNKNOWN,
                                   .min_stall = DEFAULT_MIN_STALL};
    char *manifest = run->example->manifest ? installed_file_find(run->example->manifest, err) : NULL;

    if (manifest)
        strings_take(&options.manifests, manifest);
    bool ok = !error_is_set(err) && traces_load(traces, (const char *[]){run->trace}, 1, &options, err);
    load_options_free(&options);
    return ok;
}

static void judge_file(const struct evidence *evidence, const struct example_run *run, const struct error *read_error)
{
    const struct timeline *timeline = evidence->timeline;
    const char *inside = path_below(read_error->text, run->folder); /* most errors start with the file's path */

    if (!timeline)
        evidence_find(evidence, SELF_UNREADABLE, field_text(inside ? inside : read_error->text));
    else if (timeline->lost)
        evidence_find(evidence, SELF_LOST, field_count(timeline->lost), field_count(timeline->events + timeline->lost));
    else if (timeline_process(timeline, evidence->process)->is_unclosed)
        evidence_find(evidence, SELF_UNCLOSED);
    else
        evidence_find(evidence, SELF_READ, field_count(timeline->events));
}

/* Even the recording of a crashed run tells what the machine is, and what the recorder had to say. */
static void read_trace(struct self_test *test, const struct example_run *run, struct loaded_traces *traces,
                       struct evidence *evidence, struct error *read_error)
{
    if (!load_trace(run, traces, read_error))
        return;
    evidence->timeline = &traces->timeline;
    evidence->analysis = &traces->analysis;
    evidence->process = traces->analysis.options.process;
    if (!test->machine.count) {
        describe_machine(test, evidence, (const char *[]){"os", "wine", "cpu", "injected", SETTING_LIMITER, NULL});
        if (run->example->api == PE_D3D12) /* Wine's Direct3D 9 makes up a GPU where it does not know the real one */
            describe_machine(test, evidence, (const char *[]){"runtime", "gpu", "driver", NULL});
    }
    ARRAY_EACH (note, &traces->timeline.notes) {
        if (note->kind->severity != SEVERITY_NOTE)
            notes_add(&test->warnings, SELF_NOTE(SELF_RUN_WARNS, field_text(run->name), field_note(note)));
    }
}

static void make_checks(struct self_test *test, const struct planned_run *plan, const struct example_run *run,
                        struct notes *obstacle)
{
    struct notes finding = {0};
    struct loaded_traces traces = {0};
    struct error read_error = {0};
    struct evidence evidence = {.truth = &run->truth,
                                .plain = run->plain,
                                .provider = plan->example->provider,
                                .is_etl = plan->mode == EXAMPLE_TRACED,
                                .finding = &finding};

    if (run->trace)
        read_trace(test, run, &traces, &evidence, &read_error);
    if (plan->mode == EXAMPLE_RECORDED || plan->mode == EXAMPLE_TRACED) {
        if (obstacle->count)
            notes_add_all(&finding, obstacle);
        else
            judge_file(&evidence, run, &read_error);
        add_precondition(test, plan, FILE_CHECK, &finding, obstacle);
    }
    for (const struct planned_check *check = plan->checks; check && check->name; check++) {
        if (obstacle->count)
            notes_add_all(&finding, obstacle);
        else
            check->make(&evidence);
        add_check(test, plan, check->name, &finding);
    }
    traces_free(&traces);
}

static bool make_run(struct tester *tester, const struct planned_run *plan, struct error *err)
{
    struct example_run run = {
        .name = plan->name, .example = plan->example, .mode = plan->mode, .plain = &tester->plain.truth};
    struct notes ending = {0}, obstacle = {0};

    if (plan->mode != EXAMPLE_PLAIN)
        notes_add_all(&ending, &tester->obstacle);
    bool ok = ending.count || example_run(tester->host, &run, &ending, err);
    if (ok) {
        add_precondition(tester->test, plan, RUN_CHECK, &ending, &obstacle);
        make_checks(tester->test, plan, &run, &obstacle);
    }
    if (plan->mode == EXAMPLE_PLAIN) {
        example_run_free(&tester->plain);
        notes_free(&tester->obstacle);
        tester->plain = run;
        tester->obstacle = obstacle;
    } else {
        example_run_free(&run);
        notes_free(&obstacle);
    }
    notes_free(&ending);
    return ok;
}

bool self_test_run(const struct self_test_options *options, struct self_test *test, struct error *err)
{
    struct tester tester = {.test = test, .host = example_host_open(options, &test->warnings, err)};
    struct progress progress = {.verb = "running the examples"};
    bool ok = true;

    *test = (struct self_test){.verdict = SELF_TEST_PASSED};
    if (!tester.host)
        return false;
    while (self_test_plan[progress.total].name)
        progress.total++;
    for (size_t i = 0; ok && i < progress.total; i++) {
        progress_update(&progress, i);
        ok = make_run(&tester, &self_test_plan[i], err);
    }
    progress_end(&progress);
    example_run_free(&tester.plain);
    notes_free(&tester.obstacle);
    example_host_close(tester.host);
    return ok;
}

void self_test_free(struct self_test *test)
{
    ARRAY_EACH (check, &test->checks)
        notes_free(&check->finding);
    ARRAY_EACH (setting, &test->machine)
        free(setting->value);
    array_free(&test->checks);
    array_free(&test->machine);
    notes_free(&test->warnings);
}
