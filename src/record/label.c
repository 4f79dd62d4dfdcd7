#include "record/label.h"

#include <string.h>

bool label_parse(char label[LABEL_SIZE_LIMIT + 1], const char *text, struct error *err)
{
    size_t size = strlen(text);

    if (size > LABEL_SIZE_LIMIT)
        return error_set(err, "a label has at most %d bytes, and this one has %u", LABEL_SIZE_LIMIT, (unsigned)size);
    for (const char *at = text; *at; at++) {
        if ((unsigned char)*at < ' ')
            return error_set(err, "a label is one line, without control characters");
    }
    memcpy(label, text, size + 1);
    return true;
}
