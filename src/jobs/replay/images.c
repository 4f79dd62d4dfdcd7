#include "jobs/replay/images.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"

#include <string.h>
#include <zlib.h>

#define NAME_START "screenshot_frame_"
#define NAME_END ".bmp"
#define SPREAD_COUNT 8
#define SIDE_LIMIT 16384 /* Direct3D's */
#define CHANNELS 3
#define HEADER_SIZE 34 /* as far as it matters */

/* It is read a row at a time, so that its size costs no memory. */
struct image {
    char *path;
    struct input input;
    uint32_t width, height;
    uint64_t start;     /* of the rows */
    size_t step, pitch; /* the bytes of a pixel and of a row */
    bool is_top_down;
    uint8_t *row;
};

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

/* An uncompressed BMP of 24 or 32 bits, whose rows rise unless its height is negative. */
static bool parse_header(struct image *image, struct cursor in)
{
    const uint8_t *magic = cursor_bytes(&in, 10);
    image->start = cursor_u32(&in);
    cursor_skip(&in, 4);
    image->width = cursor_u32(&in);
    int64_t signed_height = (int32_t)cursor_u32(&in);
    uint32_t bits = cursor_u32(&in) >> 16, compression = cursor_u32(&in);
    image->height = llabs(signed_height);
    if (in.overrun || memcmp(magic, "BM", 2) != 0 || (bits != 24 && bits != 32) || compression || !image->width ||
        !image->height || image->width > SIDE_LIMIT || image->height > SIDE_LIMIT)
        return false;
    image->is_top_down = signed_height < 0;
    image->step = bits / 8;
    image->pitch = round_up(image->width * image->step, 4);
    return image->start + image->pitch * image->height <= image->input.size;
}

/* `image` starts zeroed, and is for close_image() whatever the result. */
static bool open_image(struct image *image, const char *folder, uint32_t number, struct error *err)
{
    uint8_t header[HEADER_SIZE];
    image->path = screenshot_path(folder, number);
    if (!input_open(&image->input, image->path, err))
        return false;
    size_t size = min_u64(image->input.size, sizeof(header));
    if (!input_read(&image->input, 0, header, size, err))
        return false;
    if (!parse_header(image, cursor_over(header, size)))
        return error_set(err, "%s is cut short, or is not a BMP as the replayer writes it", image->path);
    image->row = xcalloc(image->pitch, 1);
    return true;
}

static void close_image(struct image *image)
{
    input_close(&image->input);
    free(image->row);
    free(image->path);
}

/* Leaves the R, G, B bytes of the `y`th row from the top in `row`. */
static bool read_row(const struct image *image, uint32_t y, struct error *err)
{
    uint64_t index = image->is_top_down ? y : image->height - 1 - y;
    uint8_t *out = image->row;
    if (!input_read(&image->input, image->start + index * image->pitch, out, image->pitch, err))
        return false;
    for (const uint8_t *pixel = out, *end = out + image->width * image->step; pixel < end; pixel += image->step) {
        const uint8_t rgb[CHANNELS] = {pixel[2], pixel[1], pixel[0]};
        memcpy(out, rgb, CHANNELS);
        out += CHANNELS;
    }
    return true;
}

static void compare_rows(struct screenshot *shot, const uint8_t *ours, const uint8_t *theirs)
{
    for (size_t at = 0; at < (size_t)shot->width * CHANNELS; at += CHANNELS) {
        uint64_t largest = 0;
        for (size_t i = at; i < at + CHANNELS; i++)
            largest = max_u64(largest, abs(ours[i] - theirs[i]));
        shot->differing += largest > CHANNEL_TOLERANCE;
        shot->largest = max_u64(shot->largest, largest);
    }
}

/* `theirs` is zeroed if there is nothing to compare with. */
static bool measure(struct screenshot *shot, const struct image *ours, const struct image *theirs, struct error *err)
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
        if (!read_row(ours, y, err) || (is_alike && !read_row(theirs, y, err)))
            return false;
        shot->crc = crc32(shot->crc, ours->row, ours->width * CHANNELS);
        if (is_alike)
            compare_rows(shot, ours->row, theirs->row);
    }
    return true;
}

bool screenshot_examine(struct screenshot *shot, const char *folder, const char *other_folder, struct error *err)
{
    struct image ours = {0}, theirs = {0};
    bool ok = open_image(&ours, folder, shot->number, err) &&
              (!other_folder || open_image(&theirs, other_folder, shot->number, err)) &&
              measure(shot, &ours, &theirs, err);
    close_image(&theirs);
    close_image(&ours);
    return ok;
}
