/* GFXReconstruct's replayer. It is read, and never started. */
#include "jobs/doctor/checks.h"

#include "os/folder.h"
#include "os/platform.h"
#include "system/dll.h"

#include <string.h>

#define NAME "gfxrecon-replay"
#define GET_IT "Give --replayer the " NAME ".exe of a 64-bit Windows build of GFXReconstruct, also on Linux."

/* An exe that was unpacked on Linux is seldom marked as a program. */
static char *find_in_path(const struct doctor *doctor)
{
    const char *search = ON_WINDOWS ? NULL : doctor_variable(doctor, "PATH");
    char *copy = xstrdup(search ? search : ""), *rest, *path = process_find_program(NAME ".exe");

    for (char *folder = strtok_r(copy, ":", &rest); folder && !path; folder = strtok_r(NULL, ":", &rest))
        path = folder_find(folder, NAME ".exe");
    free(copy);
    return path ? path : process_find_program(NAME);
}

static void check_agility(struct doctor *doctor, const char *exe)
{
    char *folder = path_folder(exe), *core = folder_find_path(folder, "D3D12/D3D12Core.dll");

    if (core && path_is_file(core)) {
        doctor_say(doctor, FINDING_OK, "D3D12 folder", "%s", core);
    } else {
        doctor_say(doctor, FINDING_WARNING, "D3D12 folder", "%s has no D3D12/D3D12Core.dll", folder);
        doctor_advise(doctor,
                      "Copy that folder from the replayer's release. Microsoft's runtime needs it, Wine does not.");
    }
    free(core);
    free(folder);
}

static void describe_replayer(struct doctor *doctor, const char *path)
{
    struct error err = {0};
    struct pe pe;

    if (!pe_read(&pe, path, &err)) {
        if (binary_holds(path, "\177ELF"))
            error_write(&err, "%s is a Linux build, and those have no Direct3D 12", path);
    } else if (!binary_holds(path, "gfxrecon")) {
        error_write(&err, "%s is not GFXReconstruct's replayer", path);
    } else if (!pe.uses[PE_D3D12]) {
        error_write(&err, "%s was built without Direct3D 12", path);
    } else if (pe.machine != PE_MACHINE_X64) {
        error_write(&err, "%s is not for 64-bit x86", path);
    }
    pe_free(&pe);
    if (error_is_set(&err)) {
        doctor_say(doctor, FINDING_WARNING, "replayer", "%s", err.text);
        doctor_advise(doctor, GET_IT);
        return;
    }
    doctor_say(doctor, FINDING_OK, "replayer", "%s, a Windows build with Direct3D 12", path);
    check_agility(doctor, path);
}

void doctor_check_replayer(struct doctor *doctor)
{
    char *path = doctor->request->replayer ? xstrdup(doctor->request->replayer) : find_in_path(doctor);

    if (path) {
        describe_replayer(doctor, path);
    } else {
        doctor_say(doctor, FINDING_NOTE, "replayer", "there is no " NAME ".exe in PATH. Only `replay` needs it");
        doctor_advise(doctor, GET_IT);
    }
    free(path);
}
