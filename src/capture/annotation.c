#include "capture/annotation.h"

#define LABEL "dxparity"
#define LABEL_LENGTH (sizeof(LABEL) - 1)
#define FORMAT_TEXT 1
#define LENGTHS_SIZE 12 /* u32 of the label, u64 of the text */

bool annotation_read(struct reader *reader, const struct block *block, struct profile *rooms, struct error *err)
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
    if (cursor_u64(&in) != size - head || size - head > PROFILE_SIZE_LIMIT)
        return error_at(err, block->offset, "%s is damaged: the annotation of its repair has a wrong length",
                        reader->input.path);
    if (!reader_bytes(reader, block->body + head, size - head, &in, err))
        return false;

    char *text = xstrndup((const char *)in.data, in.size);
    bool ok = profile_add_text(rooms, text, err) ||
              error_prefix(err, "cannot read the annotation of the repair in %s", reader->input.path);
    free(text);
    return ok;
}

void annotation_encode(struct buffer *out, const struct profile_row *rooms, size_t count)
{
    struct buffer text = {0};

    buffer_format(&text, "%s%s%s", profile_version_line().text,
                  profile_setting_line("holds", "the room that dxparity fix gave each resource").text,
                  profile_header_line().text);
    for (size_t i = 0; i < count; i++)
        buffer_format(&text, "%s", profile_row_line(&rooms[i]).text);

    buffer_add_u64(out, 4 + LENGTHS_SIZE + LABEL_LENGTH + text.count);
    buffer_add_u32(out, BLOCK_ANNOTATION);
    buffer_add_u32(out, FORMAT_TEXT);
    buffer_add_u32(out, LABEL_LENGTH);
    buffer_add_u64(out, text.count);
    buffer_add(out, LABEL, LABEL_LENGTH);
    buffer_add(out, text.items, text.count);
    array_free(&text);
}
