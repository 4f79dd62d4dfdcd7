#include "launch/sampler/modules.h"

#include "base/text.h"
#include "os/clock.h"
#include "os/path.h"
#include "system/perf.h"

#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define ANONYMOUS "[anonymous]"
#define VDSO "[vdso]"
#define LOADER_POLL_NS (250 * NS_PER_US)

/* How their names start, in any letter case. Before 2.34, glibc's files were named like libc-2.31.so. */
static const char *const libraries[] = {
    "libc.so",  "libc-2.",    "libm.so", "libm-2.",   "ld-linux", "ld-2.",     "libstdc++.", "libstdc++-",
    "libgcc_s", "libpthread", VDSO,      "ucrtbase.", "msvcr",    "vcruntime", "msvcp",
};

static bool is_library(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (text_starts_with_nocase(name, libraries[i]))
            return true;
    }
    return false;
}

static enum dxp_module_origin find_origin(const char *path, const struct symbols *symbols)
{
    if (symbols->format == SYMBOLS_NONE)
        return DXP_MODULE_UNKNOWN;
    if (symbols_exports(symbols, "dxparity_proxy_version") || symbols_exports(symbols, "dxparity_connect") ||
        !strcmp(path_name(path), "libdxparity_vulkan.so"))
        return DXP_MODULE_DXPARITY;
    /* Before drivers, since winevulkan.dll has a driver's exports. */
    if (symbols->is_wines || (symbols->format == SYMBOLS_PE && text_contains_nocase(path, "/drive_c/windows/")))
        return DXP_MODULE_WINDOWS;
    if (symbols_exports(symbols, "vk_icdGetInstanceProcAddr") ||
        symbols_exports(symbols, "vk_icdNegotiateLoaderICDInterfaceVersion"))
        return DXP_MODULE_DRIVER;
    if (symbols_exports(symbols, "vkNegotiateLoaderLayerInterfaceVersion"))
        return DXP_MODULE_VULKAN_LAYER;
    return symbols->format == SYMBOLS_PE ? DXP_MODULE_PROGRAM : DXP_MODULE_LINUX;
}

static void load(void *context)
{
    struct module *module = context;

    symbols_read(&module->symbols, module->symbols.input);
    module->origin = find_origin(module->path, &module->symbols);
    module->is_loaded = true;
}

/* Takes `source`. */
static struct module *add_module(struct modules *modules, const char *path, char *source, const struct stat *status)
{
    struct module *module = xcalloc(1, sizeof(*module));
    struct error ignored = {0};

    module->path = xstrdup(path);
    module->source = source;
    module->status = *status;
    module->is_library = is_library(path_name(path));
    module->origin = strcmp(path, VDSO) ? DXP_MODULE_UNKNOWN : DXP_MODULE_LINUX;
    array_add(&modules->all, module);
    if (source && input_open(&module->symbols.input, source, &ignored))
        thread_start(&module->loader, load, module);
    else
        module->is_loaded = true;
    return module;
}

static bool is_same_version(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Takes `source`. Without one the file is gone, and what was last read of it is the best that there is. */
static struct module *find_or_add(struct modules *modules, const char *path, char *source, const struct stat *status)
{
    for (size_t i = modules->all.count; i--;) {
        struct module *module = modules->all.items[i];
        if (module->status.st_ino == status->st_ino && !strcmp(module->path, path) &&
            (!source || is_same_version(&module->status, status))) {
            free(source);
            return module;
        }
    }
    return add_module(modules, path, source, status);
}

struct module *modules_anonymous(struct modules *modules)
{
    return find_or_add(modules, ANONYMOUS, NULL, &(struct stat){0});
}

/* It is in no file, but every 64-bit process has the same one as we have. */
static struct module *get_vdso(struct modules *modules, const struct mapping *mapping)
{
    const Elf64_Ehdr *own = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    struct stat status = {.st_ino = mapping->start > UINT32_MAX && own && own->e_ident[EI_CLASS] == ELFCLASS64};
    int copy = status.st_ino ? memfd_create("vdso", MFD_CLOEXEC) : -1;

    if (copy < 0)
        return find_or_add(modules, VDSO, NULL, &status);
    bool is_copied = write(copy, own, own->e_shoff + (size_t)own->e_shnum * own->e_shentsize) > 0;
    struct module *module = find_or_add(modules, VDSO, is_copied ? xformat("/proc/self/fd/%d", copy) : NULL, &status);
    close(copy);
    return module;
}

static struct module *identify(struct modules *modules, const struct mapping *mapping, uint32_t pid)
{
    struct stat status = {0};

    if (!strcmp(mapping->path, VDSO))
        return get_vdso(modules, mapping);
    if (!mapping->inode || text_starts_with(mapping->path, "/memfd:") || !strcmp(mapping->path, "/dev/zero"))
        return modules_anonymous(modules);

    char *source = mapping_find_file(mapping, pid, &status);
    status.st_ino = mapping->inode;
    return find_or_add(modules, mapping->path, source, &status);
}

struct module *modules_get(struct modules *modules, struct mapping *mapping, uint32_t pid)
{
    if (!mapping->module)
        mapping->module = identify(modules, mapping, pid);

    struct module *module = mapping->module;
    while (!module->is_loaded) {
        if (perf_now() >= modules->deadline)
            return NULL;
        clock_sleep_ns(LOADER_POLL_NS);
    }
    thread_join(&module->loader);
    return module;
}

void modules_free(struct modules *modules)
{
    ARRAY_EACH (module, &modules->all) {
        thread_join(&(*module)->loader);
        symbols_free(&(*module)->symbols);
        free((*module)->source);
        free((*module)->path);
        free(*module);
    }
    array_free(&modules->all);
}
