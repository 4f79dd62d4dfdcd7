#include "system/dll.h"

#include "os/file.h"
#include "os/folder.h"

#include <string.h>

#define DOS_HEADER_SIZE 64         /* Wine's signature follows it */
#define DLL_SIZE_LIMIT (256 * MIB) /* more than any has, even with its debug information */
#define VERSION_REACH 64
#define DIGITS "0123456789"

/* A zero byte follows the data. */
struct binary {
    char *data;
    size_t size;
};

static struct binary binary_read(const char *path, uint64_t limit)
{
    struct binary binary = {0};
    struct error ignored = {0};

    binary.data = path ? file_read(path, limit, &binary.size, &ignored) : NULL;
    return binary;
}

static const char *find_bytes(struct binary binary, const char *from, const char *bytes, size_t size)
{
    for (const char *at = from, *end = binary.data + binary.size; (at = memchr(at, *bytes, end - at)); at++) {
        if ((size_t)(end - at) >= size && !memcmp(at, bytes, size))
            return at;
    }
    return NULL;
}

static const char *find_text(struct binary binary, const char *text)
{
    return find_bytes(binary, binary.data, text, strlen(text));
}

bool binary_holds(const char *path, const char *text)
{
    struct binary binary = binary_read(path, GIB);
    bool holds = binary.data && find_text(binary, text);

    free(binary.data);
    return holds;
}

static bool take_version(struct short_text *version, const char *text)
{
    size_t major = strspn(text, DIGITS), length = strspn(text, DIGITS ".+-abcdefghijklmnopqrstuvwxyz");

    if (!major || text[major] != '.' || !strspn(text + major + 1, DIGITS) || text[length] ||
        length >= sizeof(version->text))
        return false;
    memcpy(version->text, text, length + 1);
    return true;
}

/* The compiler puts the version's text just before the message that logs it. */
static void find_vkd3d_version(struct binary binary, struct short_text *version)
{
    const char *message = find_text(binary, "vkd3d-proton - applicationVersion");

    for (const char *at = message; at && at > binary.data && message - at < VERSION_REACH; at--) {
        if (!at[-1] && take_version(version, at))
            return;
    }
}

/* A whole text such as "v2.3.1". */
static void find_dxvk_version(struct binary binary, struct short_text *version)
{
    for (const char *at = binary.data; (at = find_bytes(binary, at, "v", 1)); at++) {
        if (at > binary.data && !at[-1] && take_version(version, at + 1))
            return;
    }
}

static void find_core_version(const char *path, struct short_text *version)
{
    char *folder = path_folder(path), *core = folder_find(folder, "d3d12core.dll");
    struct binary binary = binary_read(core, DLL_SIZE_LIMIT);

    if (binary.data)
        find_vkd3d_version(binary, version);
    free(binary.data);
    free(core);
    free(folder);
}

static enum dll_maker find_maker(struct binary binary)
{
    static const char microsoft[] = "M\0i\0c\0r\0o\0s\0o\0f\0t\0 \0C\0o\0r\0p";

    if (binary.size <= DOS_HEADER_SIZE || !text_starts_with(binary.data, "MZ"))
        return DLL_UNKNOWN;
    if (text_starts_with(binary.data + DOS_HEADER_SIZE, "Wine "))
        return DLL_WINE;
    if (find_text(binary, "dxparity_proxy_version"))
        return DLL_PROXY;
    if (find_text(binary, "VKD3D_DEBUG"))
        return DLL_VKD3D_PROTON;
    if (find_text(binary, "DXVK_LOG_LEVEL"))
        return DLL_DXVK;
    return find_bytes(binary, binary.data, microsoft, sizeof(microsoft)) ? DLL_MICROSOFT : DLL_UNKNOWN;
}

struct dll dll_identify(const char *path)
{
    struct binary binary = binary_read(path, DLL_SIZE_LIMIT);
    struct dll dll = {binary.data ? find_maker(binary) : path && path_exists(path) ? DLL_UNKNOWN : DLL_ABSENT};

    if (binary.data && dll.maker == DLL_DXVK)
        find_dxvk_version(binary, &dll.version);
    if (binary.data && dll.maker == DLL_VKD3D_PROTON)
        find_vkd3d_version(binary, &dll.version);
    free(binary.data);
    if (dll.maker == DLL_VKD3D_PROTON && !*dll.version.text)
        find_core_version(path, &dll.version);
    return dll;
}

const char *dll_maker_name(enum dll_maker maker)
{
    static const char *const names[] = {
        [DLL_ABSENT] = "absent",          [DLL_UNKNOWN] = "an unknown DLL",    [DLL_WINE] = "Wine's own",
        [DLL_PROXY] = "dxparity's proxy", [DLL_VKD3D_PROTON] = "vkd3d-proton", [DLL_DXVK] = "DXVK",
        [DLL_MICROSOFT] = "Microsoft's",
    };

    return names[maker];
}
