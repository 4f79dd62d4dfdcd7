#include "capture/gfxr/bytecode.h"

#define HEADER_SIZE 32 /* "DXBC", a digest, a version, the size, the count of parts */
#define LENGTH_SIZE 8

static uint32_t container_size(const uint8_t *start)
{
    return load_u32(start + HEADER_SIZE - 8);
}

/* Each kind of pipeline has an encoding of its own, but in all of them a shader is an array of bytes: its length, and
 * then a container that starts with "DXBC" and states its size. */
bool bytecode_next(struct cursor *parameters, struct cursor *code)
{
    for (size_t at = LENGTH_SIZE; at + HEADER_SIZE <= parameters->size; at++) {
        const uint8_t *start = parameters->data + at;
        if (load_u32(start) != load_u32("DXBC"))
            continue;
        uint64_t length = load_u64(start - LENGTH_SIZE), size = container_size(start);
        if (size >= HEADER_SIZE && size <= length && length <= parameters->size - at) {
            *code = cursor_over(start, length);
            *parameters = cursor_over(start + length, parameters->size - at - length);
            return true;
        }
    }
    return false;
}

struct bytecode_parts bytecode_parts(struct cursor code)
{
    struct bytecode_parts parts = {cursor_over(code.data, container_size(code.data))};

    cursor_skip(&parts.container, HEADER_SIZE - 4);
    parts.left = cursor_u32(&parts.container);
    return parts;
}

bool bytecode_next_part(struct bytecode_parts *parts)
{
    struct cursor *container = &parts->container;

    while (parts->left) {
        uint32_t offset = cursor_u32(container);
        parts->left = container->overrun ? 0 : parts->left - 1;
        if (!container->overrun && offset < container->size) {
            parts->current = cursor_over(container->data + offset, container->size - offset);
            return true;
        }
    }
    return false;
}
