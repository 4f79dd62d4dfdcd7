/* What `doctor` checks on Linux. */
#include "jobs/doctor/checks.h"

const struct doctor_check doctor_checks[] = {
    {"dxparity", doctor_check_own_files},
    {"steam", doctor_check_steam},
    {"wine", doctor_check_wine},
    {"d3d12", doctor_check_d3d12},
    {"vulkan", doctor_check_vulkan},
    {"layers", doctor_check_layers},
    {"variables", doctor_check_variables},
    {"replayer", doctor_check_replayer},
    {"tracing", doctor_check_tracing},
    {"power", doctor_check_power},
    {"display", doctor_check_display},
    {"leftovers", doctor_check_leftovers},
    {NULL},
};
