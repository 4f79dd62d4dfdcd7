#include "system/wine_order.h"

#include "base/text.h"
#include "os/path.h"
#include "os/text_file.h"

#include <string.h>

#define REGISTRY_LIMIT (256 * MIB)
#define SEPARATORS ", \t\""

static bool names_dll(const char *name, const char *dll)
{
    char *file = xformat("%s.dll", dll);

    name += *name == '*';
    bool names = text_equal_nocase(name, dll) || text_equal_nocase(name, file);
    free(file);
    return names;
}

/* "n,b" or "native, builtin": only each word's first letter counts. */
static enum wine_order parse_order(const char *text)
{
    enum wine_order order = ORDER_DISABLED;

    for (; *(text += strspn(text, SEPARATORS)); text += strcspn(text, SEPARATORS)) {
        if (*text == 'b' || *text == 'B')
            return order == ORDER_NATIVE_ONLY ? ORDER_NATIVE_FIRST : ORDER_BUILTIN;
        if (*text == 'n' || *text == 'N')
            order = ORDER_NATIVE_ONLY;
    }
    return order;
}

/* Both forms are "NAME,NAME=ORDER", the registry's with quotes. Changes `entry`. */
static void apply_entry(char *entry, const char *dll, enum wine_order *order)
{
    char *value = strchr(entry, '='), *rest;

    if (!value)
        return;
    *value++ = 0;
    for (char *name = strtok_r(entry, SEPARATORS, &rest); name; name = strtok_r(NULL, SEPARATORS, &rest)) {
        if (names_dll(name, dll))
            *order = parse_order(value);
    }
}

static void apply_key(const char *registry, const char *key, const char *dll, enum wine_order *order)
{
    char *copy = xstrdup(registry), *rest = copy;
    bool inside = false;

    for (char *line; (line = text_next_line(&rest));) {
        if (*line == '[')
            inside = text_contains_nocase(line, key);
        else if (inside)
            apply_entry(line, dll, order);
    }
    free(copy);
}

static void apply_registry(const char *prefix, const char *exe_name, const char *dll, enum wine_order *order)
{
    struct error ignored = {0};
    char *path = path_join(prefix, "user.reg"), *registry = file_read_text(path, REGISTRY_LIMIT, &ignored);

    if (registry)
        apply_key(registry, "[Software\\\\Wine\\\\DllOverrides]", dll, order);
    if (registry && exe_name) {
        char *key = xformat("[Software\\\\Wine\\\\AppDefaults\\\\%s\\\\DllOverrides]", exe_name);
        apply_key(registry, key, dll, order);
        free(key);
    }
    free(registry);
    free(path);
}

enum wine_order wine_order_of(const char *dll, const char *overrides, const char *prefix, const char *exe_name)
{
    enum wine_order order = ORDER_BUILTIN;
    char *copy = xstrdup(overrides ? overrides : ""), *rest;

    if (prefix)
        apply_registry(prefix, exe_name, dll, &order);
    for (char *entry = strtok_r(copy, ";", &rest); entry; entry = strtok_r(NULL, ";", &rest))
        apply_entry(entry, dll, &order);
    free(copy);
    return order;
}
