/* dxparity's own installation. */
#include "jobs/doctor/checks.h"

#include "os/folder.h"
#include "os/platform.h"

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
