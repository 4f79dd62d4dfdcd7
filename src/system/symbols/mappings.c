#include "system/symbols/mappings.h"

#include "base/text.h"

#include <string.h>

#define DELETED " (deleted)"
#define HEADER_REACH 1024 /* mappings. Hooks cut a module's code into many */

static const char *keep_path(struct mappings *mappings, const char *path)
{
    size_t size = strlen(path) - (text_ends_with_nocase(path, DELETED) ? strlen(DELETED) : 0);

    return intern_get(&mappings->paths, intern_add(&mappings->paths, path, size));
}

void mappings_add(struct mappings *mappings, struct mapping mapping)
{
    struct mapping parts[3];
    size_t count = 0;

    if (mapping.start < 0 || mapping.end <= mapping.start)
        return;
    array_reserve(&mappings->ranges, COUNT_OF(parts));
    struct mapping *ranges = mappings->ranges.items;
    size_t first = array_search(&mappings->ranges, end, mapping.start + 1);
    size_t next = array_search(&mappings->ranges, start, mapping.end);
    if (first < next && ranges[first].start < mapping.start) {
        parts[count] = ranges[first];
        parts[count++].end = mapping.start;
    }
    if (mapping.inode || mapping.is_code) {
        mapping.path = keep_path(mappings, mapping.path);
        parts[count++] = mapping;
    }
    if (first < next && ranges[next - 1].end > mapping.end) {
        parts[count] = ranges[next - 1];
        parts[count].offset += mapping.end - parts[count].start;
        parts[count++].start = mapping.end;
    }
    if (first + count != next)
        memmove(ranges + first + count, ranges + next, (mappings->ranges.count - next) * sizeof(*ranges));
    memcpy(ranges + first, parts, count * sizeof(*ranges));
    mappings->ranges.count += count - (next - first);
}

/* "7f00-7f80 r-xp 00026000 fe:00 1234    /usr/lib/libc.so.6" */
static struct mapping parse_line(char *line, int64_t time)
{
    struct mapping mapping = {.time = time};
    char *at = line;

    mapping.start = (int64_t)strtoull(at, &at, 16);
    mapping.end = (int64_t)strtoull(at + strspn(at, "-"), &at, 16);
    if (strlen(at) < strlen(" r-xp "))
        return (struct mapping){0};
    mapping.is_code = at[strlen(" r-")] == 'x';
    mapping.offset = strtoull(at + strlen(" r-xp "), &at, 16);
    at += strspn(at, " ");
    mapping.inode = strtoull(at + strcspn(at, " "), &at, 10);
    at[strcspn(at, "\n")] = 0;
    mapping.path = at + strspn(at, " ");
    return mapping;
}

void mappings_read(struct mappings *mappings, uint32_t pid, int64_t time)
{
    char *path = xformat("/proc/%" PRIu32 "/maps", pid), *line = NULL;
    FILE *stream = file_open(path, "r");

    for (size_t count = 0, capacity = 0; stream && getline(&line, &capacity, stream) > 0; count++) {
        if (!count)
            mappings->ranges.count = 0;
        mappings_add(mappings, parse_line(line, time));
    }
    if (stream)
        fclose(stream);
    free(line);
    free(path);
}

struct mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
    size_t index = array_search(&mappings->ranges, end, (int64_t)min_u64(address, INT64_MAX - 1) + 1);

    if (index == mappings->ranges.count || (uint64_t)mappings->ranges.items[index].start > address)
        return NULL;
    return &mappings->ranges.items[index];
}

struct mapping *mappings_find_header(const struct mappings *mappings, struct mapping *mapping)
{
    size_t index = mapping - mappings->ranges.items;

    for (size_t back = 0; back <= min_u64(index, HEADER_REACH); back++) {
        struct mapping *header = mapping - back;
        if (header->inode && !header->offset)
            return header;
    }
    return NULL;
}

/* The first needs no rights and reaches into a container. The second is root's, and reaches a deleted file.
 * The third outlasts the process. */
char *mapping_find_file(const struct mapping *mapping, uint32_t pid, struct stat *status)
{
    char *paths[] = {xformat("/proc/%" PRIu32 "/root%s", pid, mapping->path),
                     xformat("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start, mapping->end),
                     xstrdup(mapping->path)};
    char *found = NULL;

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!found && !stat(paths[i], status) && S_ISREG(status->st_mode) && status->st_ino == mapping->inode)
            found = paths[i];
        else
            free(paths[i]);
    }
    return found;
}

void mappings_free(struct mappings *mappings)
{
    array_free(&mappings->ranges);
    intern_free(&mappings->paths);
}
