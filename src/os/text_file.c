#include "os/text_file.h"

#include <string.h>

#ifdef _WIN32
#include "os/win32.h"

static char *from_utf16(const void *units, size_t count)
{
    (void)count;
    return win32_text(units);
}
#else
#include <unistr.h>

static char *from_utf16(const void *units, size_t count)
{
    return (char *)u16_to_u8(units, count + 1, NULL, &(size_t){0});
}
#endif

#define PAGE_SIZE (4 * KIB)
#define ZEROS_READ (64 * MIB) /* of a longer run of zeros, only the file's last page is read too */

static size_t unit_size(const struct text_file *file)
{
    return file->encoding == ENCODING_UTF8 ? 1 : 2;
}

static bool read_byte_order_mark(struct text_file *file, struct error *err)
{
    static const char *const marks[] = {
        [ENCODING_UTF8] = "\xef\xbb\xbf", [ENCODING_UTF16_LITTLE] = "\xff\xfe", [ENCODING_UTF16_BIG] = "\xfe\xff"};
    char start[8] = "";
    size_t size = min_u64(file->input->size, sizeof(start));

    if (!input_read(file->input, 0, start, size, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!strncmp(start, marks[i], strlen(marks[i]))) {
            file->encoding = i;
            file->offset = strlen(marks[i]);
        }
    }
    return file_require_unpacked(file->input->path, start, size, err);
}

static bool require_zeros_from(const struct input *input, uint64_t first, struct error *err)
{
    static const char zeros[PAGE_SIZE];
    char page[PAGE_SIZE];

    for (uint64_t at = first; at < input->size; at += PAGE_SIZE) {
        if (at - first > ZEROS_READ)
            at = max_u64(at, input->size - PAGE_SIZE);
        size_t size = min_u64(input->size - at, PAGE_SIZE);
        if (!input_read(input, at, page, size, err))
            return false;
        if (memcmp(page, zeros, size) != 0)
            return error_at(err, first, "%s is not a text file: it holds a zero byte%s", input->path,
                            first < 2 ? ". Text in UTF-16 needs a byte order mark" : "");
    }
    return true;
}

static unsigned unit_at(const struct text_file *file, const char *data, size_t index)
{
    return unit_size(file) == 1 ? (uint8_t)data[index] : ((const uint16_t *)data)[index];
}

/* How many of the `count` units in `data` make the piece. */
static size_t end_of_lines(struct text_file *file, const char *data, size_t count)
{
    size_t end = count;

    /* A last CR may be half of a CR LF. */
    end -= !file->is_cut_short && end && unit_at(file, data, end - 1) == '\r';
    while (end && unit_at(file, data, end - 1) != '\n' && unit_at(file, data, end - 1) != '\r')
        end--;
    file->splits_line = !end && !file->is_cut_short;
    if (!file->splits_line)
        return end;
    bool splits_surrogates = (unit_at(file, data, count - 1) & 0xfc00) == 0xd800;
    return count - splits_surrogates;
}

/* Leaves the piece in `data`, in the machine's byte order and with a zero unit after its `*count` units. */
static bool read_piece(struct text_file *file, char *data, size_t size, size_t *count, struct error *err)
{
    size_t unit = unit_size(file);

    if (!input_read(file->input, file->offset, data, size, err))
        return false;
    for (size_t i = 0; file->encoding == ENCODING_UTF16_BIG && i < size / 2; i++)
        ((uint16_t *)data)[i] = __builtin_bswap16(((uint16_t *)data)[i]);
    for (*count = unit == 1 ? strnlen(data, size) : 0; *count < size / unit && unit_at(file, data, *count);)
        ++*count;

    bool is_last = file->offset + size == file->input->size;
    file->is_cut_short = *count < size / unit;
    if (file->is_cut_short && !require_zeros_from(file->input, file->offset + *count * unit, err))
        return false;
    if (!is_last || file->is_cut_short)
        *count = end_of_lines(file, data, *count);
    file->offset = is_last || file->is_cut_short ? file->input->size : file->offset + *count * unit;
    memset(data + *count * unit, 0, unit);
    return true;
}

char *text_file_read(struct text_file *file, size_t most, struct error *err)
{
    bool is_first = !file->offset && !file->is_cut_short;

    if (is_first ? !read_byte_order_mark(file, err) : file->offset == file->input->size)
        return NULL;

    size_t size = min_u64(file->input->size - file->offset, most), count;
    char *data = malloc(size + sizeof(uint16_t)), *text = NULL;
    if (!data) {
        error_write(err, "out of memory for %s", file->input->path);
    } else if (read_piece(file, data, size, &count, err)) {
        if (file->encoding == ENCODING_UTF8)
            return data;
        if (!(text = from_utf16(data, count)))
            error_write(err, "%s has the byte order mark of UTF-16, but is not valid UTF-16", file->input->path);
    }
    free(data);
    return text;
}

char *file_read_text(const char *path, uint64_t limit, struct error *err)
{
    struct input input;
    struct text_file file = {&input};

    if (!input_open(&input, path, err))
        return NULL;
    char *text = input_require_size(&input, limit, err) ? text_file_read(&file, input.size, err) : NULL;
    input_close(&input);
    if (!text || !file.is_cut_short)
        return text;
    free(text);
    error_write(err, "%s ends in zero bytes: it was cut short, or is not a text file", path);
    return NULL;
}
