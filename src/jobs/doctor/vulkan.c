/* Linux's Vulkan drivers, devices and layers. No driver is loaded into this process. */
#include "jobs/doctor/checks.h"

#include "base/text.h"
#include "os/folder.h"
#include "os/text_file.h"
#include "system/sysfs.h"

#include <string.h>

#define MANIFEST_LIMIT MIB
#define NEEDED_MINOR 3
#define SPACE " \t\r\n"

/* The next JSON string at or after `*at`, for free(). The fields that are read have no escapes. */
static char *next_string(const char **at)
{
    const char *open = *at ? strchr(*at, '"') : NULL, *close = open ? strchr(open + 1, '"') : NULL;

    *at = close ? close + 1 : NULL;
    return close ? xstrndup(open + 1, close - open - 1) : NULL;
}

/* Where the value of the first `key` starts, or NULL. */
static const char *find_value(const char *manifest, const char *key)
{
    char *quoted = xformat("\"%s\"", key);
    const char *at = manifest ? strstr(manifest, quoted) : NULL;

    at = at ? at + strlen(quoted) : NULL;
    free(quoted);
    return at ? at + strspn(at, SPACE ":") : NULL;
}

/* Appends the manifests that a list of files and folders names. `below` is appended to each. */
static void add_manifests(struct string_list *paths, const char *list, const char *below, bool in_system)
{
    char *copy = xstrdup(list ? list : ""), *rest;

    for (char *entry = strtok_r(copy, ":", &rest); entry; entry = strtok_r(NULL, ":", &rest)) {
        char *start = in_system ? sysfs_path(entry) : xstrdup(entry), *path = xformat("%s%s", start, below);
        struct string_list found = {0};
        if (path_is_folder(path))
            folder_search(path, ".json", 0, &found);
        else if (!*below)
            strings_add(&found, path);
        ARRAY_EACH (manifest, &found) {
            if (!strings_contain(paths, *manifest))
                strings_add(paths, *manifest);
        }
        strings_free(&found);
        free(path);
        free(start);
    }
    free(copy);
}

/* Where the loader looks. */
static void list_manifests(const struct doctor *doctor, const char *kind, struct string_list *paths)
{
    static const struct {
        const char *variable, *in_home, *in_system;
    } places[] = {
        {"XDG_CONFIG_HOME", "/.config"},
        {"XDG_CONFIG_DIRS", NULL, "/etc/xdg"},
        {NULL, NULL, "/etc"},
        {"XDG_DATA_HOME", "/.local/share"},
        {"XDG_DATA_DIRS", NULL, "/usr/local/share:/usr/share"},
    };

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *list = places[i].variable ? doctor_variable(doctor, places[i].variable) : NULL;
        bool in_home = !list && places[i].in_home, in_system = !list && !in_home;
        char *below = xformat("%s/vulkan/%s", in_home ? places[i].in_home : "", kind);

        add_manifests(paths,
                      in_home ? doctor_variable(doctor, "HOME")
                      : list  ? list
                              : places[i].in_system,
                      below, in_system);
        free(below);
    }
}

/* Counts the usable drivers, and those among them that are for hardware. */
static void describe_driver(struct doctor *doctor, const char *path, size_t *usable, size_t *hardware)
{
    struct error err = {0};
    char *manifest = file_read_text(path, MANIFEST_LIMIT, &err);
    const char *at = find_value(manifest, "library_path");
    char *library = next_string(&at);

    if (manifest && !library)
        error_write(&err, "%s names no library", path);
    else if (library && path_is_absolute(library) && !strchr(library, '$') && !path_is_file(library))
        error_write(&err, "%s names %s, which is not there", path, library);
    if (library && !error_is_set(&err)) {
        doctor_say(doctor, FINDING_OK, "driver", "%s", path);
        ++*usable;
        *hardware += !strstr(library, "vulkan_lvp") && !strstr(library, "swiftshader");
    } else {
        doctor_say(doctor, FINDING_WARNING, "driver", "%s", err.text);
        doctor_advise(doctor, "Install that driver again, or remove what names it.");
    }
    free(library);
    free(manifest);
}

static size_t describe_drivers(struct doctor *doctor)
{
    const char *chosen = doctor_variable(doctor, "VK_DRIVER_FILES");
    struct string_list paths = {0};
    size_t usable = 0, hardware = 0;

    chosen = chosen ? chosen : doctor_variable(doctor, "VK_ICD_FILENAMES");
    add_manifests(&paths, chosen ? chosen : doctor_variable(doctor, "VK_ADD_DRIVER_FILES"), "", false);
    if (!chosen)
        list_manifests(doctor, "icd.d", &paths);
    ARRAY_EACH (path, &paths)
        describe_driver(doctor, *path, &usable, &hardware);
    if (!usable) {
        doctor_say(doctor, FINDING_PROBLEM, "driver", "there is no Vulkan driver");
        doctor_advise(doctor, chosen ? "Unset VK_DRIVER_FILES and VK_ICD_FILENAMES."
                                     : "Install Mesa's (mesa-vulkan-drivers on Debian), or NVIDIA's.");
    }
    strings_free(&paths);
    return hardware;
}

/* Returns how many GPUs the kernel drives. */
static size_t describe_cards(struct doctor *doctor)
{
    struct string_list nodes = {0};

    sysfs_list("/sys/class/drm", "renderD", &nodes);
    ARRAY_EACH (node, &nodes) {
        struct sysfs_value driver = sysfs_read(*node, "device/uevent"); /* its first line is DRIVER=NAME */
        const char *equals = strchr(driver.text, '=');
        doctor_say(doctor, FINDING_OK, "GPU", "%s: vendor %s, device %s, kernel driver %s", path_name(*node),
                   sysfs_read(*node, "device/vendor").text, sysfs_read(*node, "device/device").text,
                   equals ? equals + 1 : "unknown");
    }
    size_t count = nodes.count;
    strings_free(&nodes);
    return count;
}

struct device {
    const char *api, *type, *name, *driver, *info;
};

static void read_field(struct device *device, char *line)
{
    char *equals = strchr(line, '=');

    if (!equals)
        return;
    *equals = 0;
    const char *key = text_trim(line), *value = text_trim(equals + 1);
    const char **field = !strcmp(key, "apiVersion")   ? &device->api
                         : !strcmp(key, "deviceType") ? &device->type
                         : !strcmp(key, "deviceName") ? &device->name
                         : !strcmp(key, "driverName") ? &device->driver
                         : !strcmp(key, "driverInfo") ? &device->info
                                                      : NULL;
    if (field)
        *field = value;
}

/* Returns how many of the devices in vulkaninfo's summary are hardware, or -1 if it shows none at all. */
static int describe_devices(struct doctor *doctor, char *summary)
{
    ARRAY(struct device) devices = {0};
    int hardware = 0;

    for (char *line; (line = text_next_line(&summary));) {
        if (text_starts_with(line, "GPU"))
            array_add(&devices, (struct device){"?", "", "unnamed", "driver", "unknown"});
        else if (devices.count)
            read_field(array_last(&devices), line);
    }
    ARRAY_EACH (device, &devices) {
        bool is_software = strstr(device->type, "_CPU");
        doctor_say(doctor, FINDING_OK, "device", "%s%s: %s %s, Vulkan %s", device->name,
                   is_software ? ", in software" : "", device->driver, device->info, device->api);
        hardware += !is_software;
        if (!is_software && text_starts_with(device->api, "1.") && strtol(device->api + 2, NULL, 10) < NEEDED_MINOR) {
            doctor_say(doctor, FINDING_WARNING, "Vulkan version", "%s lacks Vulkan 1.3", device->name);
            doctor_advise(doctor, "Update its driver: vkd3d-proton and DXVK need that version.");
        }
    }
    hardware = devices.count ? hardware : -1;
    array_free(&devices);
    return hardware;
}

/* As describe_devices(). */
static int ask_for_devices(struct doctor *doctor)
{
    struct error err = {0};
    char *program = process_find_program("vulkaninfo");
    char *summary = program ? doctor_ask(doctor, (const char *[]){program, "--summary", NULL}, &err) : NULL;
    int hardware = summary ? describe_devices(doctor, summary) : -1;

    if (!program) {
        doctor_say(doctor, FINDING_NOTE, "device", "names and driver versions are unknown without vulkaninfo");
        doctor_advise(doctor, "Install vulkan-tools.");
    } else if (hardware < 0) {
        doctor_say(doctor, FINDING_WARNING, "device", "%s", summary ? "vulkaninfo finds none" : err.text);
        doctor_advise(doctor, "A driver or a layer may be broken. This shows which:");
        doctor_suggest(doctor, "VK_LOADER_DEBUG=warn,error vulkaninfo --summary", NULL);
    }
    free(summary);
    free(program);
    return hardware;
}

void doctor_check_vulkan(struct doctor *doctor)
{
    size_t drivers = describe_drivers(doctor), cards = describe_cards(doctor);
    int devices = ask_for_devices(doctor);

    if (!devices || (devices < 0 && (!drivers || !cards))) {
        doctor_say(doctor, FINDING_WARNING, "rendering", "%s: at best the CPU renders, whose times are not a GPU's",
                   !devices ? "no Vulkan device is a GPU"
                   : cards  ? "no driver is for a GPU"
                            : "the kernel shows no GPU");
        doctor_advise(doctor, cards ? "Install your GPU's Vulkan driver, check your access to /dev/dri, and unset "
                                      "VK_DRIVER_FILES and VK_ICD_FILENAMES."
                                    : "Measure on a machine with a GPU. A container needs /dev/dri.");
    } else if (devices > 1) {
        doctor_say(doctor, FINDING_NOTE, "rendering", "%d devices are GPUs, and a game may take any", devices);
        doctor_advise(doctor, "Choose with DXVK_FILTER_DEVICE_NAME, and check the GPU that `report` names.");
    }
}

/* A layer's switch is an object of one variable and its value. Returns the variable, for free(). */
static char *read_switch(const char *manifest, const char *key, char **value)
{
    const char *at = find_value(manifest, key);
    char *name = at && *at == '{' && at[1 + strspn(at + 1, SPACE)] == '"' ? next_string(&at) : NULL;

    *value = name ? next_string(&at) : NULL;
    return name;
}

static void describe_layer(struct doctor *doctor, const char *path)
{
    /* These choose a device, and do no work in a frame. */
    static const char *const harmless[] = {"VK_LAYER_MESA_device_select", "VK_LAYER_NV_optimus",
                                           "VK_LAYER_AMD_switchable_graphics"};
    struct error ignored = {0};
    char *manifest = file_read_text(path, MANIFEST_LIMIT, &ignored), *on_value, *off_value;
    const char *at = manifest ? strstr(manifest, "\"VK_LAYER_") : NULL;
    char *name = next_string(&at), *on = read_switch(manifest, "enable_environment", &on_value);
    char *off = read_switch(manifest, "disable_environment", &off_value);
    const char *given = on ? doctor_variable(doctor, on) : NULL;

    if (name && (!on || (given && on_value && !strcmp(given, on_value))) && !(off && doctor_variable(doctor, off))) {
        bool is_harmless = false;
        for (size_t i = 0; i < COUNT_OF(harmless); i++)
            is_harmless |= text_starts_with(name, harmless[i]);
        doctor_say(doctor, is_harmless ? FINDING_OK : FINDING_WARNING, name, "loads into every Vulkan program, by %s",
                   path);
        char *advice = off ? xformat("It takes time in each frame. Set %s=1 while measuring.", off) : NULL;
        if (!is_harmless)
            doctor_advise(doctor, advice ? advice : "Move that file away while measuring.");
        free(advice);
    }
    free(off_value);
    free(off);
    free(on_value);
    free(on);
    free(name);
    free(manifest);
}

void doctor_check_layers(struct doctor *doctor)
{
    struct string_list paths = {0};
    size_t before = doctor->findings->count;

    list_manifests(doctor, "implicit_layer.d", &paths);
    ARRAY_EACH (path, &paths)
        describe_layer(doctor, *path);
    if (doctor->findings->count == before)
        doctor_say(doctor, FINDING_OK, "implicit layers", "none is active");
    strings_free(&paths);
}
