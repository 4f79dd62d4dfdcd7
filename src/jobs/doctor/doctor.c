#include "jobs/doctor/checks.h"

void doctor_examine(const struct doctor_request *request, struct findings *findings)
{
    struct doctor doctor = {request, findings};

    for (const struct doctor_check *check = doctor_checks; check->area; check++) {
        doctor.area = check->area;
        check->run(&doctor);
    }
    steam_app_free(&doctor.app);
    game_free(&doctor.game);
    strings_free(&doctor.launch_options);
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
