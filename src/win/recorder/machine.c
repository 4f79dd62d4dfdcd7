/* The machine's facts: its system, processor, power, display and GPU aperture. */
#include "base/text.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/recorder/facts.h"
#include "win/recorder/host.h"
#include "win/recorder/recorder.h"

#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

#include <cfgmgr32.h>

#define CPUID_BRAND 0x80000002
#define CPUID_POWER 0x80000007
#define CPUID_INVARIANT_TSC 0x100
#define SMALL_APERTURE (256 * MIB)
#define CARD_LIMIT 4
#define PCI_BAR_COUNT 6
#define DEVICE_LIST_LIMIT 4096
#define DISPLAY_CLASS "{4d36e968-e325-11ce-bfc1-08002be10318}"
#define FILTER_PRESENT_OF_CLASS 0x300
#define RESOURCE_LARGE_MEMORY 7

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define FIND(module, function) __typeof__(function) *function##_found = module_export(module, #function)

static atomic_bool has_presented;

static void gather_system(void)
{
    HMODULE ntdll = GetModuleHandleA("ntdll.dll");
    void (*get_host)(const char **, const char **) = module_export(ntdll, "wine_get_host_version");
    LONG(WINAPI * get_version)(OSVERSIONINFOW *) = module_export(ntdll, "RtlGetVersion");
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof(version)};
    const char *name, *release;

    if (get_host) {
        get_host(&name, &release);
        recorder_setting("os", "%s %s", name, release);
    } else if (get_version && !get_version(&version)) {
        recorder_setting("os", "Windows %lu.%lu.%lu", version.dwMajorVersion, version.dwMinorVersion,
                         version.dwBuildNumber);
    }
}

static void gather_processor(void)
{
    unsigned brand[13] = {0}, power[4];

    for (unsigned leaf = 0, *word = brand; leaf < 3; leaf++, word += 4)
        __get_cpuid(CPUID_BRAND + leaf, word, word + 1, word + 2, word + 3);
    recorder_setting("cpu", "%s", text_trim((char *)brand));
    recorder_setting("cores", "%lu", GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
    if (__get_cpuid(CPUID_POWER, power, power + 1, power + 2, power + 3))
        recorder_setting("invariant_tsc", "%s", power[3] & CPUID_INVARIANT_TSC ? "yes" : "no");
}

static void copy_setting(const char *key, const char *path)
{
    char *text = host_read(path);

    if (text && *text)
        recorder_setting(key, "%s", text_trim(text));
    free(text);
}

/* esync and fsync each map a file with their name. ntsync leaves no trace that a Windows program can read. */
static void gather_sync(void)
{
    char *maps = host_read("/proc/self/maps");

    if (maps && strstr(maps, "-fsync\n"))
        recorder_setting("sync", "fsync");
    else if (maps && strstr(maps, "-esync\n"))
        recorder_setting("sync", "esync");
    else if (maps)
        recorder_setting("sync", path_may_exist("/dev/ntsync") ? "ntsync or wineserver" : "wineserver");
    free(maps);
}

/* Each line of a PCI device's `resource` file starts with a range's first and last address. */
static void gather_linux_aperture(void)
{
    uint64_t largest = 0;

    for (int card = 0; card < CARD_LIMIT; card++) {
        char path[MAX_PATH], *line;

        snprintf(path, sizeof(path), "/sys/class/drm/card%d/device/resource", card);
        char *text = host_read(path), *rest = text;
        for (int bar = 0; text && bar < PCI_BAR_COUNT && (line = text_next_line(&rest)); bar++) {
            uint64_t first = strtoull(line, &line, 0), last = strtoull(line, NULL, 0);
            largest = max_u64(largest, last - first);
        }
        free(text);
    }
    if (largest)
        recorder_setting("rebar", largest > SMALL_APERTURE ? "on" : "off");
}

/* As in Device Manager, where a resized aperture is a "Large Memory Range". */
static void gather_windows_aperture(void)
{
    HMODULE manager = LoadLibraryExA("cfgmgr32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    FIND(manager, CM_Get_Device_ID_ListA);
    FIND(manager, CM_Locate_DevNodeA);
    FIND(manager, CM_Get_First_Log_Conf);
    FIND(manager, CM_Get_Next_Res_Des);
    FIND(manager, CM_Free_Res_Des_Handle);
    FIND(manager, CM_Free_Log_Conf_Handle);
    char ids[DEVICE_LIST_LIMIT];
    const char *state = NULL;

    if (!CM_Get_Device_ID_ListA_found || !CM_Locate_DevNodeA_found || !CM_Get_First_Log_Conf_found ||
        !CM_Get_Next_Res_Des_found || !CM_Free_Res_Des_Handle_found || !CM_Free_Log_Conf_Handle_found ||
        CM_Get_Device_ID_ListA_found(DISPLAY_CLASS, ids, sizeof(ids), FILTER_PRESENT_OF_CLASS) != CR_SUCCESS)
        return;
    for (char *id = ids; *id; id += strlen(id) + 1) {
        DEVINST device;
        LOG_CONF configuration;
        RES_DES range;

        if (CM_Locate_DevNodeA_found(&device, id, 0) != CR_SUCCESS ||
            CM_Get_First_Log_Conf_found(&configuration, device, ALLOC_LOG_CONF) != CR_SUCCESS)
            continue;
        state = state ? state : "off";
        if (CM_Get_Next_Res_Des_found(&range, configuration, RESOURCE_LARGE_MEMORY, NULL, 0) == CR_SUCCESS) {
            state = "on";
            CM_Free_Res_Des_Handle_found(range);
        }
        CM_Free_Log_Conf_Handle_found(configuration);
    }
    if (state)
        recorder_setting("rebar", "%s", state);
}

static void gather_power_plan(void)
{
    static const struct {
        const char *start, *name;
    } plans[] = {{"381b4222", "Balanced"},
                 {"8c5e7fda", "High performance"},
                 {"a1841308", "Power saver"},
                 {"e9a42b02", "Ultimate performance"}};
    char guid[64];
    DWORD size = sizeof(guid);
    const char *name = guid;

    if (RegGetValueA(HKEY_LOCAL_MACHINE, "SYSTEM\\CurrentControlSet\\Control\\Power\\User\\PowerSchemes",
                     "ActivePowerScheme", RRF_RT_REG_SZ, NULL, guid, &size) != ERROR_SUCCESS)
        return;
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        name = text_starts_with(guid, plans[i].start) ? plans[i].name : name;
    recorder_setting("power_plan", "%s", name);
}

static void gather_power_source(void)
{
    SYSTEM_POWER_STATUS status;

    if (GetSystemPowerStatus(&status) && status.ACLineStatus <= 1)
        recorder_setting("power", status.ACLineStatus ? "mains" : "battery");
}

/* Only once the program has presented. Before that another thread may be loading dxgi or wined3d, which ask about the
 * display under the loader's lock, while under Wine the first such question loads a driver under the display's. */
static void follow_refresh_rate(void)
{
    FIND(GetModuleHandleA("user32.dll"), EnumDisplaySettingsW);
    DEVMODEW mode = {.dmSize = sizeof(mode)};

    /* 0 and 1 stand for a rate that is unknown. */
    if (EnumDisplaySettingsW_found && EnumDisplaySettingsW_found(NULL, ENUM_CURRENT_SETTINGS, &mode) &&
        mode.dmDisplayFrequency > 1)
        recorder_setting(DXP_KEY_REFRESH_HZ, "%lu", mode.dmDisplayFrequency);
}

void machine_gather(void)
{
    gather_system();
    gather_processor();
    gather_power_source();
    if (!win32_wine_version()) {
        gather_power_plan();
        return;
    }
    recorder_setting("wine", "%s", win32_wine_version());
    copy_setting("governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    copy_setting("power_plan", "/sys/firmware/acpi/platform_profile");
    gather_sync();
    gather_linux_aperture();
}

void machine_follow(void)
{
    static bool has_aperture;

    if (!has_aperture && !win32_wine_version())
        gather_windows_aperture();
    has_aperture = true;
    gather_power_source();
    if (has_presented)
        follow_refresh_rate();
}

/* This thread asks first, since a short run may end before the recorder's thread looks again. */
void facts_after_present(void)
{
    if (!has_presented && !atomic_exchange(&has_presented, true))
        follow_refresh_rate();
}
