#include "jobs/probe/probe.h"

#include "base/text.h"
#include "jobs/probe/plan.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/platform.h"

#include <string.h>

#define CRASH_LIMIT 25
#define START_TIME_NS (180 * NS_PER_S)
#define STEP_TIME_NS (20 * NS_PER_MS)

struct session {
    struct probe *probe;
    struct probe_plan plan;
    struct runner *runner;
    struct scratch scratch;
    char *exe, *job, *results, *log;
    uint32_t adapter;
    size_t done; /* steps */
};

static bool fail_with_log(const struct session *session, const char *what, struct error *err)
{
    struct error ignored = {0};
    size_t size;
    char *log = file_read(session->log, 64 * MIB, &size, &ignored), *last = log ? text_last_line(log) : NULL;
    error_write(err, "%s under %s%s%.300s", what, session->runner->name, last ? ". Its last message: " : "",
                last ? last : "");
    free(log);
    return false;
}

static bool take_results(struct session *session, const char *data, size_t size, struct error *err)
{
    struct probe_device *device = &session->probe->device;

    if (size < sizeof(*device))
        return fail_with_log(session, "the probe did not get as far as a Direct3D 12 device", err);
    memcpy(device, data, sizeof(*device));
    if (device->failed_call[0])
        return error_set(err,
                         "there is no Direct3D 12 device on adapter %u under %s: %s failed (0x%08" PRIx32
                         "). The probe needs a %s driver, and a display",
                         session->adapter, session->runner->name, device->failed_call, (uint32_t)device->result,
                         ON_WINDOWS ? "Direct3D 12" : "Vulkan");
    for (size_t at = sizeof(*device);
         size - at >= sizeof(struct probe_result) && session->done < session->plan.steps.count;
         at += sizeof(struct probe_result))
        memcpy(&session->plan.steps.items[session->done++].result, data + at, sizeof(struct probe_result));
    return true;
}

static bool run_once(struct session *session, struct error *err)
{
    struct tool_run tool = {.exe = session->exe,
                            .folder = session->scratch.path,
                            .output_path = session->log,
                            .limit_ns = START_TIME_NS + STEP_TIME_NS * session->plan.steps.count};
    struct process_result ending;
    struct buffer job = {0};

    probe_plan_encode(&session->plan, session->adapter, session->done, &job);
    bool ran = output_save(session->job, job.items, job.count, err) && file_remove(session->results, err) &&
               runner_run_tool(session->runner, &tool, &ending, err);
    array_free(&job);
    if (!ran)
        return false;
    if (ending.timed_out)
        return fail_with_log(session, "the probe did not finish in time", err);

    struct error absent = {0};
    size_t size = 0;
    char *results = file_read(session->results, GIB, &size, &absent);
    bool ok = take_results(session, results, size, err);
    free(results);
    return ok;
}

/* A step that ends the program has failed, and the rest are taken in a new one. */
static bool run_all_steps(struct session *session, struct error *err)
{
    for (int crashes = 0; run_once(session, err); crashes++) {
        if (session->done < session->plan.steps.count)
            session->plan.steps.items[session->done++].result.result = PROBE_CRASHED;
        if (session->done == session->plan.steps.count)
            return true;
        if (crashes == CRASH_LIMIT)
            return fail_with_log(session, "the driver keeps crashing", err);
    }
    return false;
}

static bool stage_program(struct session *session, struct error *err)
{
    char *program = installed_file_find("lib/dxparity/probe.exe", err);
    bool ok = program && scratch_open(&session->scratch, err);

    if (ok) {
        session->exe = path_join(session->scratch.path, session->probe->exe_name);
        session->job = path_join(session->scratch.path, PROBE_JOB_NAME);
        session->results = path_join(session->scratch.path, PROBE_RESULTS_NAME);
        session->log = path_join(session->scratch.path, "probe.log");
        ok = file_copy(program, session->exe, err);
    }
    free(program);
    return ok;
}

bool probe_run_on(struct probe *probe, const struct capture *capture, struct runner *runner,
                  const struct probe_options *options, struct error *err)
{
    struct session session = {.probe = probe, .runner = runner, .adapter = options->adapter};

    *probe =
        (struct probe){.exe_name = runner_exe_name(
                           options->exe_name ? options->exe_name : capture_text(capture, capture->exe_name), "probe")};
    probe_plan_make(&session.plan, capture);
    bool ok = stage_program(&session, err) && run_all_steps(&session, err);
    if (ok) {
        probe->runner_name = xstrdup(runner->name);
        probe_plan_conclude(&session.plan, probe);
    }

    scratch_close(&session.scratch);
    free(session.log);
    free(session.results);
    free(session.job);
    free(session.exe);
    array_free(&session.plan.steps);
    return ok;
}

bool probe_run(struct probe *probe, const struct capture *capture, const struct probe_options *options,
               struct error *err)
{
    struct runner runner;

    *probe = (struct probe){0};
    bool ok = runner_open(&runner, &options->runner, err) && probe_run_on(probe, capture, &runner, options, err);
    runner_close(&runner);
    return ok;
}

static bool is_probes_profile(const char *start, size_t size)
{
    (void)size;
    for (int version = 1; version <= PROFILE_VERSION; version++) {
        if (text_starts_with(start, profile_version_line(version).text))
            return true;
    }
    return false;
}

bool probe_open_profile(struct output *output, const char *path, struct error *err)
{
    return output_require_own(path, "a profile that probe wrote", is_probes_profile, err) &&
           output_open(output, path, err);
}

bool probe_save_profile(const struct probe *probe, struct output *output, struct error *err)
{
    const struct features *features = &probe->profile.features;
    struct short_text memory = text_decimal(features->memory, 0);
    const char *const settings[][2] = {{"adapter", probe->device.adapter},
                                       {"runtime", probe->device.runtime},
                                       {"runner", probe->runner_name},
                                       {"exe", probe->exe_name},
                                       {PROFILE_MEMORY_KEY, memory.text}};

    fputs(profile_version_line(PROFILE_VERSION).text, output->stream);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        fputs(profile_setting_line(settings[i][0], settings[i][1]).text, output->stream);
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (features->is_known[feature])
            fputs(profile_feature_line(feature, features->levels[feature]).text, output->stream);
    }
    fputs(profile_header_line().text, output->stream);
    for (size_t i = 0; i < probe->profile.count; i++)
        fputs(profile_row_line(&probe->profile.rows[i]).text, output->stream);
    return output_commit(output, err);
}

void probe_free(struct probe *probe)
{
    ARRAY_EACH (failure, &probe->failures)
        free(failure->text);
    array_free(&probe->failures);
    profile_free(&probe->profile);
    free(probe->runner_name);
    free(probe->exe_name);
}
