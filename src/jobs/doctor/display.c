/* Linux's display, from variables and files. No server is contacted. */
#include "jobs/doctor/checks.h"

#include "base/text.h"
#include "os/folder.h"
#include "system/sysfs.h"

#include <string.h>

static void describe_x11(struct doctor *doctor, const char *display)
{
    const char *number = display + (text_starts_with(display, "unix:") ? strlen("unix") : 0);

    if (*number != ':') {
        doctor_say(doctor, FINDING_WARNING, "X11", "%s is reached over the network, which slows Present", display);
        doctor_advise(doctor, "Measure on the machine's own display, such as DISPLAY=:0.");
        return;
    }
    char *name = xformat("/tmp/.X11-unix/X%.*s", (int)strcspn(number + 1, "."), number + 1), *path = sysfs_path(name);
    if (path_exists(path)) {
        doctor_say(doctor, FINDING_OK, "X11", "%s", display);
    } else {
        doctor_say(doctor, FINDING_WARNING, "X11", "DISPLAY is %s, and there is no %s", display, name);
        doctor_advise(doctor, "If no window opens, set DISPLAY to a server that is running.");
    }
    free(path);
    free(name);
}

static void describe_screens(struct doctor *doctor)
{
    struct string_list connectors = {0};

    sysfs_list("/sys/class/drm", "card", &connectors);
    ARRAY_EACH (connector, &connectors) {
        if (!strcmp(sysfs_read(*connector, "status").text, "connected"))
            doctor_say(doctor, FINDING_OK, "screen", "%s, at best %s", path_name(*connector),
                       sysfs_read(*connector, "modes").text);
    }
    strings_free(&connectors);
}

void doctor_check_display(struct doctor *doctor)
{
    const char *x11 = doctor_variable(doctor, "DISPLAY"), *wayland = doctor_variable(doctor, "WAYLAND_DISPLAY");

    if (x11)
        describe_x11(doctor, x11);
    if (wayland)
        doctor_say(doctor, FINDING_OK, "Wayland", "%s%s", wayland, x11 ? ", so X11 is probably Xwayland" : "");
    if (!x11) {
        doctor_say(doctor, FINDING_WARNING, "X11", "DISPLAY is not set, so %s",
                   wayland ? "only a Wine with its Wayland driver opens a window" : "no window can open");
        doctor_advise(doctor, "Run from a desktop, or over ssh set DISPLAY=:0. With no screen, use xvfb-run.");
    }
    if (doctor_variable(doctor, "GAMESCOPE_WAYLAND_DISPLAY") || strings_contain(&doctor->launch_options, "gamescope")) {
        doctor_say(doctor, FINDING_NOTE, "gamescope", "may scale the picture and cap the frame rate");
        doctor_advise(doctor, "Give it the resolution used on Windows, and no frame limit.");
    }
    describe_screens(doctor);
}
