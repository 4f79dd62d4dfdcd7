#include "import/etl/xpress.h"

#define FLAGS_IN_WORD 32
#define LEAST_MATCH 3
#define CODE_BITS 3
#define CODE_MORE 7
#define NIBBLE_MORE 15
#define BYTE_MORE 255
#define NO_NIBBLE (-1)

/* Two long matches share one byte. `spare` is the half that the first of them left. */
static uint64_t read_length(struct cursor *in, unsigned code, int *spare)
{
    if (code < CODE_MORE)
        return code;

    bool has_spare = *spare != NO_NIBBLE;
    int pair = has_spare ? *spare : cursor_u8(in), nibble = pair & NIBBLE_MORE;
    *spare = has_spare ? NO_NIBBLE : pair >> 4;
    if (nibble < NIBBLE_MORE)
        return CODE_MORE + nibble;

    uint64_t length = cursor_u8(in);
    if (length < BYTE_MORE)
        return CODE_MORE + NIBBLE_MORE + length;
    length = cursor_u16(in);
    return length ? length : cursor_u32(in);
}

/* A match may overlap itself, and then repeats: each copy doubles what the next can take. */
static void copy_match(uint8_t *to, size_t distance, size_t length)
{
    for (const uint8_t *from = to - distance; length;) {
        size_t part = min_u64(length, to - from);
        memcpy(to, from, part);
        to += part;
        length -= part;
    }
}

bool xpress_decompress(struct cursor *packed, uint8_t *out, size_t size)
{
    struct cursor in = *packed; /* a copy, which writes to `out` cannot alias */
    uint32_t flags = 0;
    int flags_left = 0, spare = NO_NIBBLE;

    for (size_t done = 0; done < size && !in.overrun;) {
        if (!flags_left) {
            flags = cursor_u32(&in);
            flags_left = FLAGS_IN_WORD;
        }
        if (!(flags >> --flags_left & 1)) {
            out[done++] = cursor_u8(&in);
            continue;
        }
        unsigned match = cursor_u16(&in), distance = (match >> CODE_BITS) + 1;
        uint64_t length = read_length(&in, match & CODE_MORE, &spare) + LEAST_MATCH;
        if (distance > done || length > size - done)
            return false;
        copy_match(out + done, distance, length);
        done += length;
    }
    *packed = in;
    return !in.overrun;
}
