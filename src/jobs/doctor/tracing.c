/* Whether `run --kernel` can trace Linux, and `--sample` can sample it. Nothing is mounted or written. */
#include "jobs/doctor/checks.h"

#include "launch/sampler.h"
#include "os/folder.h"
#include "system/tracefs.h"

static void check_events(struct doctor *doctor, const char *root)
{
    char *events = path_join(root, "events");

    if (folder_has(events, "sched") && !folder_has(events, "gpu_scheduler") && !folder_has(events, "i915") &&
        !folder_has(events, "xe")) {
        doctor_say(doctor, FINDING_NOTE, "GPU events", "the kernel has none, so its trace shows only threads");
        doctor_advise(doctor, "NVIDIA's own driver has no such events. A recording has GPU times without them.");
    }
    free(events);
}

static void check_sampling(struct doctor *doctor)
{
    struct error err = {0};
    struct sampler *sampler = sampler_open(SAMPLE_DEFAULT_HZ, &err);

    if (sampler)
        doctor_say(doctor, FINDING_OK, "CPU samples", "the kernel allows them");
    else
        doctor_say(doctor, FINDING_NOTE, "CPU samples", "recordings will have none: %s", err.text);
    sampler_close(sampler);
}

void doctor_check_tracing(struct doctor *doctor)
{
    struct error err = {0};
    char *root = tracefs_choose(&err);
    char *sudo = process_find_program("sudo"), *pkexec = process_find_program("pkexec");

    if (!root || !path_is_folder(root)) {
        doctor_say(doctor, FINDING_NOTE, "tracefs", "is not mounted%s%s. Only `run --kernel` needs it",
                   root ? " at " : "", root ? root : "");
        doctor_advise(doctor, "Mount it:");
        doctor_suggest(doctor, "sudo mount -t tracefs nodev", root ? root : "/sys/kernel/tracing");
    } else if (tracefs_is_allowed(root)) {
        doctor_say(doctor, FINDING_OK, "tracefs", "%s is open to you", root);
        check_events(doctor, root);
    } else if (sudo || pkexec) {
        doctor_say(doctor, FINDING_OK, "tracefs", "%s needs root, which `run --kernel` asks for through %s", root,
                   sudo ? "sudo" : "pkexec");
    } else {
        doctor_say(doctor, FINDING_WARNING, "tracefs", "%s needs root, and there is no sudo or pkexec", root);
        doctor_advise(doctor, "Install either, or have root give your group write access to its `instances` folder.");
    }
    free(pkexec);
    free(sudo);
    free(root);
    check_sampling(doctor);
}
