#include "system/vdf.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "base/text.h"
#include "os/text_file.h"

#include <string.h>

#define SPACES " \t\r\n"

/* Steps over white space, comments and conditions such as [$LINUX], and returns the next character. */
static char peek(const char **at)
{
    for (;;) {
        *at += strspn(*at, SPACES);
        if (!text_starts_with(*at, "//") && **at != '[')
            return **at;
        *at += strcspn(*at, **at == '[' ? SPACES : "\r\n");
    }
}

static bool read_string(const char **at, char **string, struct error *err)
{
    if (**at != '"') {
        size_t length = strcspn(*at, SPACES "{}\"");
        *string = xstrndup(*at, length);
        *at += length;
        return length || error_set(err, "a key or a value is missing");
    }

    struct buffer text = {0};
    for (++*at; **at && **at != '"'; ++*at) {
        if (**at == '\\' && ((*at)[1] == '\\' || (*at)[1] == '"'))
            ++*at;
        buffer_add(&text, *at, 1);
    }
    *string = buffer_text(&text);
    if (!**at)
        return error_set(err, "a quote is not closed");
    ++*at;
    return true;
}

static bool read_children(const char **at, struct vdf *parent, int depth, struct error *err)
{
    if (depth > NESTING_LIMIT)
        return error_set(err, "blocks are nested more than %d deep", NESTING_LIMIT);
    while (peek(at) && **at != '}') {
        array_add(&parent->children, (struct vdf){0});
        struct vdf *node = array_last(&parent->children);
        if (!read_string(at, &node->key, err))
            return false;
        bool is_block = peek(at) == '{';
        *at += is_block;
        if (!(is_block ? read_children(at, node, depth + 1, err) : read_string(at, &node->value, err)))
            return false;
    }
    if (**at != (depth ? '}' : 0))
        return error_set(err, "the braces do not match");
    *at += depth > 0;
    return true;
}

bool vdf_load(struct vdf *root, const char *path, struct error *err)
{
    char *text = file_read_text(path, VDF_SIZE_LIMIT, err);
    const char *at = text;

    if (!text)
        return false;
    bool ok = read_children(&at, root, 0, err) || error_prefix(err, "%s is damaged at byte %td", path, at - text);
    free(text);
    return ok;
}

static const struct vdf *find_child(const struct vdf *node, const char *key)
{
    ARRAY_EACH (child, &node->children) {
        if (child->key && text_equal_nocase(child->key, key))
            return child;
    }
    return NULL;
}

const struct vdf *vdf_find(const struct vdf *node, const char *keys)
{
    while (node && *keys) {
        char *key = xstrndup(keys, strcspn(keys, "/"));
        node = find_child(node, key);
        keys += strlen(key);
        keys += *keys == '/';
        free(key);
    }
    return node;
}

const char *vdf_text(const struct vdf *node, const char *keys)
{
    node = vdf_find(node, keys);
    return node && node->value && *node->value ? node->value : NULL;
}

void vdf_free(struct vdf *node)
{
    ARRAY_EACH (child, &node->children)
        vdf_free(child);
    array_free(&node->children);
    free(node->key);
    free(node->value);
    *node = (struct vdf){0};
}
