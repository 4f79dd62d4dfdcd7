/* The Wine or Proton that would run a program, and its prefix. */
#include "jobs/doctor/checks.h"

#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"
#include "system/dll.h"

#include <string.h>

/* Wrappers print lines of their own first. */
static const char *find_version(char *answer)
{
    for (char *line; answer && (line = text_next_line(&answer));) {
        if (text_starts_with(line, "wine-"))
            return line;
    }
    return NULL;
}

static void describe_wine(struct doctor *doctor)
{
    const char *program = *array_last(&doctor->runner.words);
    struct error err = {0};

    /* Any other command might take --version for a program, and set up a prefix to run it in. */
    if (doctor->request->runner.command && !text_starts_with(path_name(program), "wine")) {
        doctor_say(doctor, FINDING_NOTE, "runner", "%s is not asked for its version, and is taken for a Wine",
                   doctor->runner.name);
        return;
    }
    char *answer = doctor_ask(doctor, (const char *[]){program, "--version", NULL}, &err);
    const char *version = find_version(answer);
    if (version) {
        doctor_say(doctor, FINDING_OK, "runner", "%s: %s", program, version);
    } else {
        doctor_say(doctor, FINDING_WARNING, "runner", "%s shows no version%s%s", program, answer ? "" : ": ", err.text);
        doctor_advise(doctor, "Run it with --version to see why, or name another with --runner.");
    }
    free(answer);
}

/* For free(). NULL if nothing says where. */
static char *locate_prefix(const struct doctor *doctor)
{
    const char *chosen = doctor_variable(doctor, doctor->proton ? "STEAM_COMPAT_DATA_PATH" : "WINEPREFIX");
    const char *home = doctor_variable(doctor, "HOME");

    if (!doctor->proton)
        return chosen ? xstrdup(chosen) : home ? path_join(home, ".wine") : NULL;
    if (doctor->app.compat_data && (doctor->runner.is_from_steam || !chosen))
        chosen = doctor->app.compat_data;
    return chosen ? path_join(chosen, "pfx") : NULL;
}

static void describe_prefix(struct doctor *doctor)
{
    char *prefix = locate_prefix(doctor), *registry = prefix ? path_join(prefix, "system.reg") : NULL;
    char *system = prefix ? path_join(prefix, "drive_c/windows/system32") : NULL; /* a new registry is saved late */

    if (!prefix && doctor->proton) {
        doctor_say(doctor, FINDING_OK, "prefix", "each run gets a temporary one");
    } else if (!prefix) {
        doctor_say(doctor, FINDING_WARNING, "prefix", "neither WINEPREFIX nor HOME is set");
        doctor_advise(doctor, "Set WINEPREFIX to a folder for Wine's files.");
    } else if (!path_is_absolute(prefix) && !doctor->proton) {
        doctor_say(doctor, FINDING_PROBLEM, "prefix", "%s is a relative path, which Wine refuses", prefix);
        doctor_advise(doctor, "Set WINEPREFIX to an absolute path.");
    } else if (!path_is_file(registry) && !path_is_folder(system)) {
        doctor_say(doctor, FINDING_NOTE, "prefix", "%s is not set up yet", prefix);
        doctor_advise(doctor, "The first run creates it, and is slow: do not measure that one.");
    } else if (binary_holds(registry, "\n#arch=win32")) {
        doctor_say(doctor, FINDING_PROBLEM, "prefix", "%s is 32-bit, and runs no 64-bit program", prefix);
        doctor_advise(doctor, "Set WINEPREFIX to a new folder, and leave WINEARCH unset.");
    } else {
        doctor_say(doctor, FINDING_OK, "prefix", "%s", prefix);
        doctor->prefix = xstrdup(prefix);
    }
    free(system);
    free(registry);
    free(prefix);
}

void doctor_check_wine(struct doctor *doctor)
{
    struct error err = {0};

    if (!runner_open(&doctor->runner, &doctor->request->runner, &err)) {
        runner_close(&doctor->runner);
        doctor_say(doctor, FINDING_PROBLEM, "runner", "%s", err.text);
        doctor_advise(doctor, "`run`, `probe` and `replay` need a Wine or a Proton. The other commands work without.");
        return;
    }
    ARRAY_EACH (word, &doctor->runner.words) {
        if (doctor->runner.is_proton && !doctor->proton && !strcmp(path_name(*word), "proton"))
            doctor->proton = path_folder(*word);
    }
    if (doctor->proton)
        doctor_say(doctor, FINDING_OK, "runner", "the Proton in %s", doctor->proton);
    else
        describe_wine(doctor);
    describe_prefix(doctor);
}
