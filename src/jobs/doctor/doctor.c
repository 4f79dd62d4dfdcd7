#include "jobs/doctor/checks.h"

#include "base/buffer.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/platform.h"
#include "base/text.h"

#include <string.h>

#define ANSWER_LIMIT (4 * MIB)

void doctor_say(struct doctor *doctor, enum finding_status status, const char *name, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_vformat(&text, format, args);
    va_end(args);
    array_add(doctor->findings, (struct finding){doctor->area, xstrdup(name), buffer_text(&text), status});
}

void doctor_advise(struct doctor *doctor, const char *advice)
{
    array_last(doctor->findings)->advice = xstrdup(advice);
}

void doctor_suggest(struct doctor *doctor, const char *command, const char *argument)
{
    char *quoted = argument ? word_quote(argument) : NULL;

    array_last(doctor->findings)->command = quoted ? xformat("%s %s", command, quoted) : xstrdup(command);
    free(quoted);
}

static const char *last_assignment(const struct words *words, const char *name, const char *value)
{
    ARRAY_EACH (word, words) {
        if (text_starts_with(*word, name) && (*word)[strlen(name)] == '=')
            value = *word + strlen(name) + 1;
    }
    return value;
}

const char *doctor_variable(const struct doctor *doctor, const char *name)
{
    const char *value = last_assignment(&doctor->launch_options, name, variable_get(name));

    value = last_assignment(&doctor->runner.words, name, value);
    return value && *value ? value : NULL;
}

char *doctor_ask(const struct doctor *doctor, const char *const *words, struct error *err)
{
    struct scratch scratch = {0};
    struct words environment = {0};
    struct process_result result = {0};
    char *answer = NULL;

    if (!scratch_open(&scratch, err))
        return NULL;
    char *path = path_join(scratch.path, "answer");
    words_add_all(&environment, (const char *[]){"DISPLAY", "WAYLAND_DISPLAY", NULL});
    words_take(&environment, xformat("WINEPREFIX=%s/prefix", scratch.path));
    words_take(&environment, xformat("XDG_CACHE_HOME=%s", scratch.path));
    const struct process process = {words, words_list(&environment), .output_path = path,
                                    .limit_ns = doctor->request->limit_ns};
    if (process_run(&process, &result, err)) {
        if (result.timed_out)
            error_write(err, "%s gave no answer in %" PRIu64 " s", words[0], process.limit_ns / NS_PER_S);
        else
            answer = file_read_text(path, ANSWER_LIMIT, err);
    }
    free(path);
    words_free(&environment);
    scratch_close(&scratch);
    return answer;
}

static void check_own_file(struct doctor *doctor, const char *name, uint16_t machine, const char *needed_by)
{
    struct error err = {0};
    struct pe pe = {0};
    char *installed = path_join("lib/dxparity", name), *path = installed_file_find(installed, &err);

    if (path && pe_read(&pe, path, &err) && pe.machine != machine)
        error_write(&err, "%s is for another processor", path);
    if (error_is_set(&err)) {
        doctor_say(doctor, machine == PE_MACHINE_X64 ? FINDING_PROBLEM : FINDING_WARNING, name, "%s. It serves %s",
                   err.text, needed_by);
        doctor_advise(doctor, "Keep bin/ and lib/ side by side, or build everything with `./dev build`.");
    } else {
        doctor_say(doctor, FINDING_OK, name, "%s", path);
    }
    pe_free(&pe);
    free(path);
    free(installed);
}

void doctor_check_own_files(struct doctor *doctor)
{
    const struct setup_request *setup = &doctor->request->setup;
    struct error err = {0};

    doctor_say(doctor, FINDING_OK, "version", "%s", DXPARITY_VERSION);
    check_own_file(doctor, "d3d12.dll", PE_MACHINE_X64, "`run` and `install`");
    check_own_file(doctor, "dxparity.dll", PE_MACHINE_X64, "--record");
    check_own_file(doctor, "d3d9.dll", PE_MACHINE_X64, "--record with Direct3D 9");
    check_own_file(doctor, "probe.exe", PE_MACHINE_X64, "`probe`");
    check_own_file(doctor, "replay_host.exe", PE_MACHINE_X64, "`replay`");
    check_own_file(doctor, "x86/d3d9.dll", PE_MACHINE_X86, "32-bit programs");
    check_own_file(doctor, "x86/dxparity.dll", PE_MACHINE_X86, "32-bit programs");
    if (setup->pad)
        doctor_say(doctor, FINDING_OK, "--pad", "%s can be used", setup->pad);
    if (!setup->log)
        return;
    char *log = path_absolute(setup->log, &err);
    doctor_say(doctor, log ? FINDING_OK : FINDING_PROBLEM, "--log", "%s", log ? log : err.text);
    if (!log)
        doctor_advise(doctor, "Create its folder.");
    free(log);
}

void doctor_examine(const struct doctor_request *request, struct findings *findings)
{
    struct doctor doctor = {request, findings};

    for (const struct doctor_check *check = doctor_checks; check->area; check++) {
        doctor.area = check->area;
        check->run(&doctor);
    }
    steam_app_free(&doctor.app);
    game_free(&doctor.game);
    words_free(&doctor.launch_options);
    runner_close(&doctor.runner);
    free(doctor.proton);
    free(doctor.prefix);
}

void findings_free(struct findings *findings)
{
    ARRAY_EACH (finding, findings) {
        free(finding->name);
        free(finding->text);
        free(finding->advice);
        free(finding->command);
    }
    array_free(findings);
}
