#include "jobs/self_test/ending.h"

#include "jobs/self_test/notes.h"
#include "os/clock.h"
#include "os/platform.h"

/* STATUS_DLL_NOT_FOUND. Linux keeps only the low byte of a status. */
#define MISSING_DLL_STATUS (ON_WINDOWS ? 0xc0000135 : 0x35)
#define KILLED_STATUS 137

/* wineserver sends SIGKILL to a process that has exited for Windows and is not gone from Linux within about a second
 * (process_sigkill() in Wine's server/process.c). On a busy machine that happens to sound programs. */
static bool is_good_exit(int status)
{
    return !status || (!ON_WINDOWS && status == KILLED_STATUS);
}

static struct field status_field(const struct example_exit *exit)
{
    return field_id((uint32_t)exit->process.status);
}

static void explain_no_start(const struct example_run *run, const struct example_exit *exit, struct notes *cause)
{
    if (error_is_set(&exit->start_error))
        notes_add(cause, SELF_NOTE(SELF_CANNOT_START, field_text(exit->start_error.text)));
    else if (exit->process.timed_out)
        notes_add(cause, SELF_NOTE(SELF_START_TIMED_OUT, field_count(exit->limit_ns / NS_PER_S)));
    else if ((uint32_t)exit->process.status == MISSING_DLL_STATUS)
        notes_add(cause, SELF_NOTE(SELF_MISSING_DLL));
    else
        notes_add(cause, SELF_NOTE(SELF_NOT_STARTED, status_field(exit),
                                   field_count(run->example->machine == PE_MACHINE_X86 ? 32 : 64)));
}

/* Any other run is made only after the plain one has finished, so the machine lacks nothing that it needs. */
static void judge_no_start(const struct example_run *run, const struct example_exit *exit, struct notes *ending)
{
    struct notes cause = {0};

    explain_no_start(run, exit, &cause);
    notes_add(ending, run->mode == EXAMPLE_PLAIN ? cause.items : SELF_NOTE(SELF_STOPS_START, field_note(cause.items)));
    notes_free(&cause);
}

void ending_judge(const struct example_run *run, const struct example_exit *exit, struct notes *ending)
{
    const struct truth *truth = &run->truth;
    const struct truth_line *crash = truth_nth(truth, "crash", 0), *failure = truth_nth(truth, "failure", 0);
    bool needs_proxy = run->mode == EXAMPLE_PADDED || run->mode == EXAMPLE_RECORDED;
    size_t frames = truth_count(truth, "present");

    if (!truth->lines.count)
        judge_no_start(run, exit, ending);
    else if (crash)
        notes_add(ending, SELF_NOTE(SELF_CRASHED, field_count(frames), field_text(crash->text)));
    else if (exit->process.timed_out)
        notes_add(ending, SELF_NOTE(SELF_HUNG, field_count(exit->limit_ns / NS_PER_S), field_count(frames)));
    else if (failure && run->mode == EXAMPLE_PLAIN && !truth_number(truth, "device"))
        notes_add(ending, SELF_NOTE(SELF_NO_DEVICE, field_text(failure->text)));
    else if (failure)
        notes_add(ending, SELF_NOTE(SELF_CALL_FAILED, field_count(frames), field_text(failure->text)));
    else if (!truth_number(truth, "finished"))
        notes_add(ending, SELF_NOTE(SELF_ENDED_EARLY, status_field(exit), field_count(frames)));
    else if (!is_good_exit(exit->process.status))
        notes_add(ending, SELF_NOTE(SELF_BAD_EXIT, status_field(exit)));
    else if (run->example->draws && frames < EXAMPLE_FRAMES)
        notes_add(ending, SELF_NOTE(SELF_WINDOW_CLOSED, field_count(frames)));
    else if (needs_proxy && !exit->has_loaded_proxy)
        notes_add(ending, SELF_NOTE(platform_is_wine() ? SELF_NO_OVERRIDES : SELF_NO_PROXY));
    else
        notes_add(ending, SELF_NOTE(SELF_FINISHED));
}
