#include "decode/pix.h"

#include "base/utf.h"
#include "decode/append.h"

#define WORD_SIZE 8
#define BLOB_SIZE_LIMIT (127 * (size_t)WORD_SIZE) /* the most that a blob's first word can claim */
#define WIDTH_LIMIT 128                           /* also of a precision */

#define V1_TYPE_BEGIN_PLAIN 2
#define V1_TYPE_MARK_PLAIN 8
#define V1_TYPE_ON_CONTEXT 0x10
#define V2_FLAG_CONTEXT 0x1
#define V2_FLAG_NARROW 0x2
#define V2_FLAGS_COLOUR 0xf0

struct conversion {
    char flags[8];
    int width, precision; /* a width is negative to align left, and a precision if there is none */
    int bits;             /* of an integer */
    char letter;
};

static uint64_t bits_of(uint64_t word, int first, int count)
{
    return word >> first & ((UINT64_C(1) << count) - 1);
}

/* What follows the zero in the last chunk may be garbage. */
static void append_chunks(struct buffer *text, struct cursor *in, enum unit unit, size_t chunk, size_t lead)
{
    size_t start = in->offset;

    cursor_skip(in, lead);
    append_string(text, take_string(in, unit), unit);
    cursor_seek(in, start + round_up(in->offset - start, chunk));
}

/* A word that describes the string comes first. False if it is no such word: the program passed something else. */
static bool append_described(struct buffer *text, struct cursor *in)
{
    uint64_t word = cursor_u64(in), chunk = bits_of(word, 55, 5), lead = bits_of(word, 60, 4);

    if (!word)
        return true; /* NULL */
    if (bits_of(word, 0, 53) || (chunk != 8 && chunk != 16) || lead >= chunk)
        return false;
    append_chunks(text, in, bits_of(word, 54, 1) ? UNIT_NARROW : UNIT_WIDE, chunk, lead);
    return true;
}

static int read_number(const char **at, struct cursor *arguments)
{
    int value = 0;

    if (**at == '*') {
        ++*at;
        value = (int32_t)cursor_u64(arguments);
        return value < -WIDTH_LIMIT ? -WIDTH_LIMIT : value > WIDTH_LIMIT ? WIDTH_LIMIT : value;
    }
    for (; **at >= '0' && **at <= '9'; ++*at)
        value = (int)min_u64(value * 10 + **at - '0', WIDTH_LIMIT);
    return value;
}

/* Sizes are those of 64-bit Windows, whose long has 32 bits. */
static int read_size(const char **at)
{
    static const struct {
        const char *text;
        int bits;
    } sizes[] = {{"hh", 8}, {"h", 16}, {"ll", 64}, {"l", 32}, {"I64", 64}, {"I32", 32},
                 {"I", 64}, {"z", 64}, {"j", 64},  {"t", 64}, {"L", 64},   {"w", 32}};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t length = strlen(sizes[i].text);
        if (!strncmp(*at, sizes[i].text, length)) {
            *at += length;
            return sizes[i].bits;
        }
    }
    return 32;
}

/* `*at` follows a '%'. */
static struct conversion read_conversion(const char **at, struct cursor *arguments)
{
    struct conversion conversion = {.precision = -1};

    for (; **at && strchr("-+ #0", **at); ++*at) {
        if (!strchr(conversion.flags, **at))
            conversion.flags[strlen(conversion.flags)] = **at;
    }
    conversion.width = read_number(at, arguments);
    if (strchr(conversion.flags, '-'))
        conversion.width = -abs(conversion.width);
    if (**at == '.') {
        ++*at;
        conversion.precision = read_number(at, arguments);
    }
    conversion.bits = read_size(at);
    conversion.letter = **at;
    *at += **at != 0;
    return conversion;
}

/* Applies the precision and the width to the string that starts at `start`. Both count characters. */
static void fit_string(struct buffer *text, size_t start, int width, int precision)
{
    const char *at = buffer_text(text) + start, *end = text->items + text->count;
    int characters = 0;

    for (; at < end && characters != precision; characters++)
        utf8_next(&at, end);
    text->count = at - text->items;
    if (abs(width) <= characters)
        return;

    size_t spaces = abs(width) - characters, place = width < 0 ? text->count : start;
    array_reserve(text, spaces);
    memmove(text->items + place + spaces, text->items + place, text->count - place);
    memset(text->items + place, ' ', spaces);
    text->count += spaces;
}

/* The format that the C library sees is built here, from checked parts. */
static void append_number(struct buffer *text, const struct conversion *conversion, uint64_t word)
{
    bool is_integer = strchr("diuoxX", conversion->letter);
    int unused = 64 - conversion->bits, width = conversion->width, precision = conversion->precision;
    char format[32];
    double real;

    snprintf(format, sizeof(format), "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "", conversion->letter);
    memcpy(&real, &word, sizeof(real));
    if (!is_integer)
        buffer_format(text, format, width, precision, real);
    else if (strchr("di", conversion->letter))
        buffer_format(text, format, width, precision, (long long)(word << unused) >> unused);
    else
        buffer_format(text, format, width, precision, (unsigned long long)(word << unused >> unused));
}

static bool append_argument(struct buffer *text, const struct conversion *conversion, struct cursor *arguments)
{
    size_t start = text->count;

    if (!conversion->letter || !strchr("diuoxXeEfFgGaAcCsSpn", conversion->letter) ||
        cursor_left(arguments) < WORD_SIZE)
        return false;
    if (strchr("sS", conversion->letter)) {
        if (!append_described(text, arguments))
            return false;
        fit_string(text, start, conversion->width, conversion->precision);
        return true;
    }

    uint64_t word = cursor_u64(arguments);
    if (strchr("cC", conversion->letter)) {
        uint16_t character = (int64_t)word < 0 ? (uint8_t)word : word; /* a char is widened with its sign */
        append_string(text, cursor_over(&character, sizeof(character)), UNIT_WIDE);
        fit_string(text, start, conversion->width, -1);
    } else if (conversion->letter == 'p') {
        buffer_format(text, "%016" PRIX64, word);
    } else if (conversion->letter != 'n') {
        append_number(text, conversion, word);
    }
    return true;
}

/* Replaces the format string that ends `text`, from `start` on, with its result. */
static void format_arguments(struct buffer *text, size_t start, struct cursor *arguments)
{
    char format[BLOB_SIZE_LIMIT * UTF8_BYTES_PER_UNIT];

    if (!strchr(buffer_text(text) + start, '%'))
        return;
    snprintf(format, sizeof(format), "%s", text->items + start);
    text->count = start;
    for (const char *at = format; *at;) {
        const char *first = at;
        if (*at++ != '%') {
            at += strcspn(at, "%");
        } else if (*at == '%') {
            first = at++;
        } else {
            struct conversion conversion = read_conversion(&at, arguments);
            if (append_argument(text, &conversion, arguments))
                continue;
        }
        buffer_add(text, first, at - first);
    }
}

static void decode_blob(struct cursor in, struct buffer *text)
{
    uint64_t type = bits_of(cursor_u64(&in), 10, 10) & ~V1_TYPE_ON_CONTEXT;
    size_t start = text->count;

    cursor_skip(&in, WORD_SIZE); /* the colour */
    if (append_described(text, &in) && type != V1_TYPE_BEGIN_PLAIN && type != V1_TYPE_MARK_PLAIN)
        format_arguments(text, start, &in);
}

static void decode_blob_v2(struct cursor in, struct buffer *text)
{
    uint64_t flags = bits_of(cursor_u64(&in), 12, 8);
    size_t start = text->count;

    if ((flags & V2_FLAGS_COLOUR) == V2_FLAGS_COLOUR)
        cursor_skip(&in, WORD_SIZE);
    if (flags & V2_FLAG_CONTEXT)
        cursor_skip(&in, WORD_SIZE);
    append_chunks(text, &in, flags & V2_FLAG_NARROW ? UNIT_NARROW : UNIT_WIDE, WORD_SIZE, 0);
    if (cursor_left(&in) >= WORD_SIZE) /* without arguments the text is no format */
        format_arguments(text, start, &in);
}

void pix_decode(uint32_t metadata, struct cursor data, struct buffer *text)
{
    if (metadata == PIX_WIDE_TEXT || metadata == PIX_NARROW_TEXT) {
        append_string(text, data, metadata == PIX_WIDE_TEXT ? UNIT_WIDE : UNIT_NARROW);
        return;
    }
    struct cursor blob = cursor_take(&data, min_u64(cursor_left(&data), BLOB_SIZE_LIMIT));
    if (metadata == PIX_BLOB)
        decode_blob(blob, text);
    else if (metadata == PIX_BLOB_V2)
        decode_blob_v2(blob, text);
    else
        buffer_format(text, "event %" PRIu32, metadata);
}
