#include "jobs/replay/images.h"

#include "base/buffer.h"
#include "base/text.h"
#include "jobs/replay/bitmap.h"
#include "os/folder.h"

#include <string.h>
#include <zlib.h>

#define NAME_START "screenshot_frame_"
#define NAME_END ".bmp"
#define SPREAD_COUNT 8

static int compare_numbers(const void *a, const void *b)
{
    return compare_u64(((const struct screenshot *)a)->number, ((const struct screenshot *)b)->number);
}

static bool add_number(screenshot_list *list, uint64_t number, uint32_t frames, struct error *err)
{
    if (!number || number > frames)
        return error_set(err, "there is no frame %" PRIu64 ": the replayer numbers this capture's from 1 to %" PRIu32,
                         number, frames);
    ARRAY_EACH (shot, list) {
        if (shot->number == number)
            return true;
    }
    if (list->count == SCREENSHOT_LIMIT)
        return error_set(err, "the limit is %s screenshots", text_count(SCREENSHOT_LIMIT).text);
    array_add(list, (struct screenshot){.number = number});
    return true;
}

static bool add_range(screenshot_list *list, char *range, uint32_t frames, struct error *err)
{
    char *dash = strchr(range, '-');
    uint64_t first, last;

    if (dash)
        *dash = 0;
    if (!text_to_u64(range, &first) || !text_to_u64(dash ? dash + 1 : range, &last) || last < first)
        return error_set(err, "give frames and ranges, such as 1,50-52");
    while (add_number(list, first, frames, err)) {
        if (first++ == last)
            return true;
    }
    return false;
}

bool screenshots_choose(screenshot_list *list, const char *ranges, uint32_t frames, struct error *err)
{
    bool ok = true;

    for (const char *at = ranges; ok && at;) {
        size_t length = strcspn(at, ",");
        char *range = xstrndup(at, length);
        ok = add_range(list, range, frames, err);
        free(range);
        at = at[length] ? at + length + 1 : NULL;
    }
    array_sort(list, compare_numbers);
    return ok;
}

bool screenshots_find(screenshot_list *list, const char *folder, uint32_t frames, struct error *err)
{
    struct string_list names = {0};
    uint64_t number;
    bool ok = true;

    folder_list(folder, &names);
    ARRAY_EACH (name, &names) {
        if (!text_starts_with(*name, NAME_START) || !text_ends_with_nocase(*name, NAME_END))
            continue;
        (*name)[strlen(*name) - strlen(NAME_END)] = 0;
        if (ok && text_to_u64(*name + strlen(NAME_START), &number))
            ok = add_number(list, number, frames, err);
    }
    strings_free(&names);
    array_sort(list, compare_numbers);
    return ok && (list->count || error_set(err, "there is no " NAME_START "N" NAME_END " in %s", folder));
}

void screenshots_spread(screenshot_list *list, uint32_t frames)
{
    uint64_t count = min_u64(frames, SPREAD_COUNT);

    for (uint64_t i = 1; i <= count; i++)
        array_add(list, (struct screenshot){.number = i * frames / count});
}

char *screenshots_ranges(const screenshot_list *list)
{
    struct buffer text = {0};

    ARRAY_EACH (shot, list)
        buffer_format(&text, "%s%" PRIu32, text.count ? "," : "", shot->number);
    return buffer_text(&text);
}

char *screenshot_path(const char *folder, uint32_t number)
{
    char *name = xformat(NAME_START "%" PRIu32 NAME_END, number), *path = path_join(folder, name);

    free(name);
    return path;
}

bool screenshots_are_in(const screenshot_list *list, const char *folder)
{
    bool are = true;

    for (size_t i = 0; are && i < list->count; i++) {
        char *path = screenshot_path(folder, list->items[i].number);
        are = path_is_file(path);
        free(path);
    }
    return are;
}

static void compare_rows(struct screenshot *shot, const uint8_t *ours, const uint8_t *theirs)
{
    for (size_t at = 0; at < (size_t)shot->width * CHANNELS; at += CHANNELS) {
        uint32_t largest = pixel_difference(ours + at, theirs + at);
        shot->differing += largest > CHANNEL_TOLERANCE;
        shot->largest = max_u64(shot->largest, largest);
    }
}

/* `theirs` is zeroed if there is nothing to compare with. */
static bool measure(struct screenshot *shot, const struct bitmap *ours, const struct bitmap *theirs, struct error *err)
{
    bool is_alike = ours->width == theirs->width && ours->height == theirs->height;
    *shot = (struct screenshot){shot->number,
                                .is_taken = true,
                                .is_compared = theirs->row,
                                .width = ours->width,
                                .height = ours->height,
                                .other_width = theirs->width,
                                .other_height = theirs->height};
    if (shot->is_compared && !is_alike) {
        shot->differing = (uint64_t)ours->width * ours->height;
        shot->largest = UINT8_MAX;
    }
    for (uint32_t y = 0; y < ours->height; y++) {
        if (!bitmap_read_row(ours, y, err) || (is_alike && !bitmap_read_row(theirs, y, err)))
            return false;
        shot->crc = crc32(shot->crc, ours->row, ours->width * CHANNELS);
        if (is_alike)
            compare_rows(shot, ours->row, theirs->row);
    }
    return true;
}

bool screenshot_examine(struct screenshot *shot, const char *folder, const char *other_folder, struct error *err)
{
    struct bitmap ours = {0}, theirs = {0};
    bool ok = bitmap_open(&ours, screenshot_path(folder, shot->number), err) &&
              (!other_folder || bitmap_open(&theirs, screenshot_path(other_folder, shot->number), err)) &&
              measure(shot, &ours, &theirs, err);
    bitmap_close(&theirs);
    bitmap_close(&ours);
    return ok;
}
