/* What holds Linux's CPU and GPU below their speed. */
#include "jobs/doctor/checks.h"

#include "base/text.h"
#include "system/sysfs.h"

#include <string.h>

static bool holds(const char *folder, const char *name, const char *value)
{
    return !strcmp(sysfs_read(folder, name).text, value);
}

static void check_batteries(struct doctor *doctor)
{
    struct string_list supplies = {0};

    sysfs_list("/sys/class/power_supply", "", &supplies);
    ARRAY_EACH (supply, &supplies) {
        /* A controller or a mouse has the scope "Device". */
        if (!holds(*supply, "type", "Battery") || holds(*supply, "scope", "Device"))
            continue;
        if (holds(*supply, "status", "Discharging")) {
            doctor_say(doctor, FINDING_WARNING, "battery", "is discharging, so clocks may be lower");
            doctor_advise(doctor, "Plug the machine in, on both systems.");
        } else {
            doctor_say(doctor, FINDING_OK, "battery", "%s", sysfs_read(*supply, "status").text);
        }
    }
    strings_free(&supplies);
}

static void describe_policy(struct doctor *doctor, const char *governor, const char *preference)
{
    /* Where the processor picks its own speed, "powersave" is the usual governor, and the preference decides. */
    bool is_slow = *preference ? text_ends_with_nocase(preference, "power")
                               : !strcmp(governor, "powersave") || !strcmp(governor, "conservative");

    doctor_say(doctor, is_slow ? FINDING_WARNING : FINDING_OK, "CPU governor", "%s%s%s", governor,
               *preference ? ", preferring " : "", preference);
    if (is_slow) {
        doctor_advise(doctor, "Let the CPU run at its speed:");
        doctor_suggest(doctor, "sudo cpupower frequency-set -g performance", NULL);
    }
}

static void check_governors(struct doctor *doctor)
{
    struct string_list policies = {0}, seen = {0};

    sysfs_list("/sys/devices/system/cpu/cpufreq", "policy", &policies);
    ARRAY_EACH (policy, &policies) {
        struct sysfs_value governor = sysfs_read(*policy, "scaling_governor");
        struct sysfs_value preference = sysfs_read(*policy, "energy_performance_preference");
        char *both = xformat("%s %s", governor.text, preference.text);
        if (*governor.text && !strings_contain(&seen, both))
            describe_policy(doctor, governor.text, preference.text);
        strings_take(&seen, both);
    }
    strings_free(&seen);
    strings_free(&policies);
}

static void check_profile(struct doctor *doctor, const char *sys)
{
    struct sysfs_value profile = sysfs_read(sys, "firmware/acpi/platform_profile");
    bool is_slow =
        !strcmp(profile.text, "low-power") || !strcmp(profile.text, "quiet") || !strcmp(profile.text, "cool");

    if (*profile.text)
        doctor_say(doctor, is_slow ? FINDING_WARNING : FINDING_OK, "platform profile", "%s", profile.text);
    if (is_slow) {
        doctor_advise(doctor, "Use the same power mode as on Windows, such as:");
        doctor_suggest(doctor, "powerprofilesctl set performance", NULL);
    }
}

static void check_amdgpu(struct doctor *doctor)
{
    struct string_list nodes = {0};

    sysfs_list("/sys/class/drm", "renderD", &nodes);
    ARRAY_EACH (node, &nodes) {
        char *path = xformat("%s/device/power_dpm_force_performance_level", *node);
        struct sysfs_value level = sysfs_read(*node, "device/power_dpm_force_performance_level");
        bool is_forced = *level.text && strcmp(level.text, "auto") != 0;

        if (*level.text)
            doctor_say(doctor, is_forced ? FINDING_WARNING : FINDING_OK, "amdgpu level", "%s", level.text);
        if (is_forced) {
            doctor_advise(doctor, "Fixed clocks suit two runs on Linux, but Windows' are not fixed. To free them:");
            doctor_suggest(doctor, "echo auto | sudo tee", path);
        }
        free(path);
    }
    strings_free(&nodes);
}

static void check_deck(struct doctor *doctor, const char *sys)
{
    struct sysfs_value product = sysfs_read(sys, "class/dmi/id/product_name");
    bool is_lcd = !strcmp(product.text, "Jupiter");

    if (holds(sys, "class/dmi/id/sys_vendor", "Valve") && (is_lcd || !strcmp(product.text, "Galileo"))) {
        doctor_say(doctor, FINDING_NOTE, "Steam Deck", "%s", is_lcd ? "LCD" : "OLED");
        doctor_advise(doctor, "Turn off the frame limit, the TDP limit and the manual GPU clock in the Performance "
                              "menu. Captures need --target steam-deck.");
    }
}

void doctor_check_power(struct doctor *doctor)
{
    size_t before = doctor->findings->count;
    char *sys = sysfs_path("/sys");

    check_deck(doctor, sys);
    check_batteries(doctor);
    check_governors(doctor);
    check_profile(doctor, sys);
    check_amdgpu(doctor);
    if (doctor->findings->count == before)
        doctor_say(doctor, FINDING_NOTE, "power", "the kernel shows no battery, governor or profile");
    free(sys);
}
