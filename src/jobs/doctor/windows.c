/* What `doctor` checks on Windows. */
#include "jobs/doctor/checks.h"

#include "os/platform.h"
#include "os/win32.h"

static void check_tracing(struct doctor *doctor)
{
    char *wpr = process_find_program("wpr");

    if (wpr) {
        doctor_say(doctor, FINDING_OK, "wpr", "%s. `run --kernel` asks for an administrator's rights", wpr);
    } else {
        doctor_say(doctor, FINDING_NOTE, "wpr", "is not in PATH. Only `run --kernel` needs it");
        doctor_advise(doctor, "It is in System32 of Windows 10 and later: put that folder in PATH.");
    }
    free(wpr);
}

static void check_power(struct doctor *doctor)
{
    SYSTEM_POWER_STATUS power;

    if (!GetSystemPowerStatus(&power) || power.ACLineStatus == AC_LINE_UNKNOWN) {
        doctor_say(doctor, FINDING_NOTE, "power", "Windows does not say where it comes from");
    } else if (power.ACLineStatus == AC_LINE_OFFLINE) {
        doctor_say(doctor, FINDING_WARNING, "power", "comes from the battery, which lowers the clocks");
        doctor_advise(doctor, "Plug the machine in.");
    } else {
        doctor_say(doctor, FINDING_OK, "power", "comes from the mains");
    }
}

static void check_display(struct doctor *doctor)
{
    DISPLAY_DEVICEW device = {sizeof(device)};
    size_t before = doctor->findings->count;

    for (DWORD i = 0; EnumDisplayDevicesW(NULL, i, &device, 0); i++) {
        DEVMODEW mode = {.dmSize = sizeof(mode)};
        if (!EnumDisplaySettingsW(device.DeviceName, ENUM_CURRENT_SETTINGS, &mode))
            continue;
        char *gpu = xrequire(win32_text(device.DeviceString));
        doctor_say(doctor, FINDING_OK, "screen", "%lux%lu at %lu Hz, on %s", mode.dmPelsWidth, mode.dmPelsHeight,
                   mode.dmDisplayFrequency, gpu);
        free(gpu);
    }
    if (doctor->findings->count == before) {
        doctor_say(doctor, FINDING_WARNING, "screen", "there is none");
        doctor_advise(doctor, "Measure at the machine itself, with a screen connected.");
    } else if (GetSystemMetrics(SM_REMOTESESSION)) {
        doctor_say(doctor, FINDING_WARNING, "screen", "is Remote Desktop's, which changes how frames are presented");
        doctor_advise(doctor, "Measure at the machine itself.");
    }
}

static void check_system(struct doctor *doctor)
{
    doctor_check_own_files(doctor);
    if (platform_is_wine()) {
        doctor_say(doctor, FINDING_WARNING, "system", "this is the Windows build, and it runs under Wine");
        doctor_advise(doctor, "Use the Linux build, which can check Wine and set its DLL overrides.");
    }
}

const struct doctor_check doctor_checks[] = {
    {"dxparity", check_system},
    {"steam", doctor_check_steam},
    {"d3d12", doctor_check_windows_d3d12},
    {"variables", doctor_check_variables},
    {"replayer", doctor_check_replayer},
    {"tracing", check_tracing},
    {"power", check_power},
    {"display", check_display},
    {"leftovers", doctor_check_leftovers},
    {NULL},
};
