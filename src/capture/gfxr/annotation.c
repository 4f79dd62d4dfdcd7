#include "capture/gfxr/annotation.h"

#include "base/text.h"

#define FORMAT_TEXT 1
#define LENGTHS_SIZE 12 /* u32 of the label, u64 of the text */
#define LABEL_LIMIT 32
#define PADDED_LINE "# acceleration_structures: padded\n"

static const struct {
    const char *label, *subject;
} kinds[ANNOTATION_KIND_COUNT] = {
    [ANNOTATION_REPAIR] = {"dxparity", "repair"},
    [ANNOTATION_SOURCE] = {"dxparity-source", "captured sizes"},
};

static enum annotation_kind find_kind(struct cursor label)
{
    enum annotation_kind kind = 0;

    while (kind < ANNOTATION_KIND_COUNT && (!label.size || label.size != strlen(kinds[kind].label) ||
                                            memcmp(label.data, kinds[kind].label, label.size) != 0))
        kind++;
    return kind;
}

bool annotation_read(struct reader *reader, const struct block *block, struct buffer texts[ANNOTATION_KIND_COUNT],
                     struct error *err)
{
    const char *path = reader->input.path;
    uint64_t size = block->end - block->body;
    struct cursor in;

    if (!reader_bytes(reader, block->body, min_u64(size, LENGTHS_SIZE + LABEL_LIMIT), &in, err))
        return false;
    uint32_t label_length = cursor_u32(&in);
    uint64_t length = cursor_u64(&in);
    enum annotation_kind kind = find_kind(cursor_take(&in, label_length));
    if (kind == ANNOTATION_KIND_COUNT)
        return true;

    const char *subject = kinds[kind].subject;
    if (length != size - in.offset)
        return error_at(err, block->offset, "%s is damaged: the annotation of its %s has a wrong length", path,
                        subject);
    if (texts[kind].count + length >= ANNOTATION_TEXT_LIMIT)
        return error_at(err, block->offset, "%s is damaged: the annotations of its %s pass the limit of %s", path,
                        subject, text_bytes(ANNOTATION_TEXT_LIMIT).text);
    if (!reader_bytes(reader, block->body + in.offset, length, &in, err))
        return false;
    if (memchr(in.data, 0, in.size))
        return error_at(err, block->offset, "%s is damaged: the annotation of its %s is no text", path, subject);
    buffer_add(&texts[kind], in.data, in.size);
    buffer_add(&texts[kind], "\n", 1);
    return true;
}

bool annotation_says_padded(struct buffer *text)
{
    return strstr(buffer_text(text), "\n" PADDED_LINE);
}

static size_t encode(struct buffer *out, enum annotation_kind kind, const char *settings,
                     const struct profile_row *rows, size_t count)
{
    size_t label_length = strlen(kinds[kind].label);
    struct buffer text = {0};

    buffer_format(&text, "%s%s%s", profile_version_line(PROFILE_VERSION_OF_SIZES).text, settings,
                  profile_header_line().text);
    for (size_t i = 0; i < count; i++)
        buffer_add_text(&text, profile_row_line(&rows[i]).text);

    buffer_add_u64(out, 4 + LENGTHS_SIZE + label_length + text.count);
    buffer_add_u32(out, BLOCK_ANNOTATION);
    buffer_add_u32(out, FORMAT_TEXT);
    buffer_add_u32(out, label_length);
    buffer_add_u64(out, text.count);
    buffer_add(out, kinds[kind].label, label_length);
    buffer_add(out, text.items, text.count);

    size_t length = text.count + 1;
    array_free(&text);
    return length;
}

size_t annotation_encode_repair(struct buffer *out, const struct profile_row *rows, size_t count)
{
    return encode(out, ANNOTATION_REPAIR, "# holds: the room that dxparity fix gave each resource\n", rows, count);
}

size_t annotation_encode_source(struct buffer *out, const struct profile *sizes, bool has_padded_structures)
{
    return encode(out, ANNOTATION_SOURCE, has_padded_structures ? PADDED_LINE : "", sizes->rows, sizes->count);
}
