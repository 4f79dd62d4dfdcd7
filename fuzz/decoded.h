/* What the targets that decode markers share. */
#pragma once

#include "base/utf.h"
#include "decode/etw/etw.h"

/* Decoders promise UTF-8 without a zero byte, whatever they are given. */
static inline void require_text(const struct buffer *text)
{
    for (size_t offset = 0; offset < text->count;) {
        const char *first = text->items + offset, *at = first;
        uint32_t code = utf8_next(&at, text->items + text->count);

        if (!code || (code >= 0x80 && at - first == 1))
            abort();
        offset += at - first;
    }
}

static inline void require_decoded(const struct etw_schemas *schemas, const struct etw_event *event)
{
    struct etw_text text = {0};

    etw_decode(schemas, event, &text);
    require_text(&text.provider);
    require_text(&text.name);
    require_text(&text.fields);
    etw_text_free(&text);
}
