#include "capture/gfxr/annotation.h"

#include "base/text.h"

#define LABEL "dxparity"
#define LABEL_LENGTH (sizeof(LABEL) - 1)
#define FORMAT_TEXT 1
#define LENGTHS_SIZE 12 /* u32 of the label, u64 of the text */

bool annotation_read(struct reader *reader, const struct block *block, struct buffer *texts, struct error *err)
{
    const size_t head = LENGTHS_SIZE + LABEL_LENGTH;
    uint64_t size = block->end - block->body;
    struct cursor in;

    if (size < head)
        return true;
    if (!reader_bytes(reader, block->body, head, &in, err))
        return false;
    if (cursor_u32(&in) != LABEL_LENGTH || memcmp(in.data + LENGTHS_SIZE, LABEL, LABEL_LENGTH) != 0)
        return true;
    if (cursor_u64(&in) != size - head)
        return error_at(err, block->offset, "%s is damaged: the annotation of its repair has a wrong length",
                        reader->input.path);
    if (texts->count + size - head >= ANNOTATION_TEXT_LIMIT)
        return error_at(err, block->offset, "%s is damaged: the annotations of its repairs pass the limit of %s",
                        reader->input.path, text_bytes(ANNOTATION_TEXT_LIMIT).text);
    if (!reader_bytes(reader, block->body + head, size - head, &in, err))
        return false;
    if (memchr(in.data, 0, in.size))
        return error_at(err, block->offset, "%s is damaged: the annotation of its repair is no text",
                        reader->input.path);
    buffer_add(texts, in.data, in.size);
    buffer_add(texts, "\n", 1);
    return true;
}

size_t annotation_encode(struct buffer *out, const struct profile_row *reserved, size_t count)
{
    struct buffer text = {0};

    buffer_format(&text, "%s%s%s", profile_version_line().text,
                  profile_setting_line("holds", "the room that dxparity fix gave each resource").text,
                  profile_header_line().text);
    for (size_t i = 0; i < count; i++)
        buffer_format(&text, "%s", profile_row_line(&reserved[i]).text);

    buffer_add_u64(out, 4 + LENGTHS_SIZE + LABEL_LENGTH + text.count);
    buffer_add_u32(out, BLOCK_ANNOTATION);
    buffer_add_u32(out, FORMAT_TEXT);
    buffer_add_u32(out, LABEL_LENGTH);
    buffer_add_u64(out, text.count);
    buffer_add(out, LABEL, LABEL_LENGTH);
    buffer_add(out, text.items, text.count);

    size_t length = text.count + 1;
    array_free(&text);
    return length;
}
