#include "os/running.h"

#include "base/text.h"
#include "os/folder.h"

#include <string.h>

static FILE *open_about(uint64_t id, const char *what)
{
    char path[64];

    snprintf(path, sizeof(path), "/proc/%" PRIu64 "/%s", id, what);
    return fopen(path, "re");
}

/* The next part of the stream that starts with `prefix`, for free(), or NULL. */
static char *find_part(FILE *stream, int separator, const char *prefix)
{
    char *part = NULL;
    size_t size = 0;

    while (getdelim(&part, &size, separator, stream) > 0) {
        if (text_starts_with(part, prefix))
            return part;
    }
    free(part);
    return NULL;
}

/* Wine maps the header of each module from its file. */
void running_find_dll(uint64_t id, const char *name, struct string_list *paths)
{
    FILE *maps = open_about(id, "maps");

    for (char *line; maps && (line = find_part(maps, '\n', "")); free(line)) {
        char *path = strchr(line, '/');
        if (path && text_equal_nocase(path_name(text_trim(path)), name) && !strings_contain(paths, path))
            strings_add(paths, path);
    }
    if (maps)
        fclose(maps);
}

/* Wine puts the Windows program in the place of its own name. */
static void add_program(struct running_programs *programs, uint64_t id)
{
    FILE *words = open_about(id, "cmdline");
    char *first = words ? find_part(words, 0, "") : NULL;
    struct string_list paths = {0};

    if (first && text_ends_with_nocase(first, ".exe")) {
        const char *backslash = strrchr(first, '\\');
        running_find_dll(id, path_name(backslash ? backslash + 1 : first), &paths);
    }
    if (paths.count)
        array_add(programs, (struct running_program){id, xstrdup(paths.items[0])});
    strings_free(&paths);
    free(first);
    if (words)
        fclose(words);
}

void running_list(struct running_programs *programs)
{
    struct string_list numbers = {0};
    uint64_t id;

    folder_list("/proc", &numbers);
    ARRAY_EACH (number, &numbers) {
        if (text_to_u64(*number, &id))
            add_program(programs, id);
    }
    strings_free(&numbers);
}

bool running_is_alive(uint64_t id)
{
    FILE *status = open_about(id, "status");
    char *state = status ? find_part(status, '\n', "State:") : NULL;
    bool is = state && !strstr(state, "zombie") && !strstr(state, "dead");

    free(state);
    if (status)
        fclose(status);
    return is;
}

char *running_variable(uint64_t id, const char *name)
{
    FILE *environment = open_about(id, "environ");

    if (!environment)
        return NULL;
    char *prefix = xformat("%s=", name), *entry = find_part(environment, 0, prefix), *value = NULL;
    if (ftell(environment) > 0) /* that of a process which has ended is empty */
        value = xstrdup(entry ? entry + strlen(prefix) : "");
    free(entry);
    free(prefix);
    fclose(environment);
    return value;
}
