/* Each entry is a byte for its type, a key and a value. */
#include "system/vdf.h"

#include "base/limits.h"
#include "base/utf.h"

#define ENTRY_LIMIT 500000
#define KEY_LIMIT 256 /* with a table, five bytes of the file could otherwise stand for megabytes */

enum type {
    TYPE_BLOCK = 0,
    TYPE_TEXT = 1,
    TYPE_INT32 = 2,
    TYPE_FLOAT = 3,
    TYPE_POINTER = 4,
    TYPE_WIDE_TEXT = 5,
    TYPE_COLOUR = 6,
    TYPE_UINT64 = 7,
    TYPE_END = 8,
    TYPE_INT64 = 10,
};

struct reader {
    struct cursor in;
    const struct vdf_keys *keys;
    size_t entries;
};

const char *vdf_read_text(struct cursor *in)
{
    size_t left = cursor_left(in), length = left ? strnlen((const char *)in->data + in->offset, left) : 0;
    const char *text = (const char *)cursor_bytes(in, length + 1);

    return text ? text : "";
}

static char *read_wide_text(struct cursor *in)
{
    struct cursor start = *in;
    size_t units = 0;

    while (cursor_u16(in))
        units++;
    size_t size = units * UTF8_BYTES_PER_UNIT + 1;
    char *text = xcalloc(size, 1);
    if (units)
        utf16_to_utf8(cursor_bytes(&start, units * sizeof(uint16_t)), units, text, size);
    return text;
}

static bool read_key(struct reader *reader, struct vdf *node, struct error *err)
{
    uint32_t number = reader->keys ? cursor_u32(&reader->in) : 0;

    if (reader->keys && number >= reader->keys->count)
        return error_set(err, "there is no key number %" PRIu32, number);
    const char *key = reader->keys ? reader->keys->items[number] : vdf_read_text(&reader->in);
    node->key = xstrndup(key, strnlen(key, KEY_LIMIT));
    return true;
}

static bool read_value(struct cursor *in, uint8_t type, struct vdf *node, struct error *err)
{
    switch (type) {
    case TYPE_TEXT:
        node->value = xstrdup(vdf_read_text(in));
        return true;
    case TYPE_WIDE_TEXT:
        node->value = read_wide_text(in);
        return true;
    case TYPE_FLOAT: /* nothing here reads one, so its bits will do */
    case TYPE_INT32:
    case TYPE_POINTER:
    case TYPE_COLOUR:
        node->value = xformat("%" PRIu32, cursor_u32(in));
        return true;
    case TYPE_UINT64:
    case TYPE_INT64:
        node->value = xformat("%" PRIu64, cursor_u64(in));
        return true;
    default:
        return error_set(err, "there is no type %u", type);
    }
}

static bool read_block(struct reader *reader, struct vdf *parent, int depth, struct error *err)
{
    if (depth > NESTING_LIMIT)
        return error_set(err, "blocks are nested more than %d deep", NESTING_LIMIT);
    for (;;) {
        uint8_t type = cursor_u8(&reader->in);
        if (reader->in.overrun)
            return error_set(err, "it is cut short");
        if (type == TYPE_END)
            return true;
        if (reader->entries++ == ENTRY_LIMIT)
            return error_set(err, "it has more than %d entries", ENTRY_LIMIT);

        array_add(&parent->children, (struct vdf){0});
        struct vdf *node = array_last(&parent->children);
        if (!read_key(reader, node, err))
            return false;
        if (!(type == TYPE_BLOCK ? read_block(reader, node, depth + 1, err) : read_value(&reader->in, type, node, err)))
            return false;
    }
}

bool vdf_parse_binary(struct vdf *root, struct cursor in, const struct vdf_keys *keys, struct error *err)
{
    return read_block(&(struct reader){.in = in, .keys = keys}, root, 0, err);
}
