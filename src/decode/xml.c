#include "decode/xml.h"

#include "base/limits.h"

#include <expat.h>
#include <string.h>

/* Expat 2.9 prefers a line number of 64 bits, which earlier versions lack. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

struct builder {
    XML_Parser parser;
    struct arena *arena;
    struct xml_element **links[NESTING_LIMIT + 1]; /* by depth: where the next element goes */
    size_t depth;
};

static const char *keep(struct builder *builder, const char *text)
{
    return memcpy(arena_alloc(builder->arena, strlen(text) + 1), text, strlen(text));
}

static void start_element(void *user, const char *name, const char **attributes)
{
    struct builder *builder = user;

    if (++builder->depth > NESTING_LIMIT) {
        XML_StopParser(builder->parser, XML_FALSE);
        return;
    }
    struct xml_element *element = arena_alloc(builder->arena, sizeof(*element));
    element->name = keep(builder, xml_local_name(name));
    element->line = XML_GetCurrentLineNumber(builder->parser);
    for (; *attributes; attributes += 2) {
        struct xml_attribute *attribute = arena_alloc(builder->arena, sizeof(*attribute));
        *attribute =
            (struct xml_attribute){keep(builder, attributes[0]), keep(builder, attributes[1]), element->attributes};
        element->attributes = attribute;
    }
    *builder->links[builder->depth - 1] = element;
    builder->links[builder->depth - 1] = &element->next;
    builder->links[builder->depth] = &element->children;
}

static void end_element(void *user, const char *name)
{
    (void)name;
    ((struct builder *)user)->depth--;
}

const struct xml_element *xml_parse(const char *text, struct arena *arena, struct error *err)
{
    struct xml_element *document = arena_alloc(arena, sizeof(*document));
    struct builder builder = {xrequire(XML_ParserCreate("UTF-8")), arena, {&document->children}};

    document->name = "";
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, start_element, end_element);
    if (XML_Parse(builder.parser, text, (int)strlen(text), XML_TRUE) != XML_STATUS_OK) {
        enum XML_Error code = XML_GetErrorCode(builder.parser);
        size_t line = XML_GetCurrentLineNumber(builder.parser);
        if (code == XML_ERROR_ABORTED)
            error_write(err, "line %zu: elements are nested more than %d deep", line, NESTING_LIMIT);
        else
            error_write(err, "line %zu: bad XML: %s", line, XML_ErrorString(code));
        document = NULL;
    }
    XML_ParserFree(builder.parser);
    return document;
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
    for (const struct xml_attribute *attribute = element->attributes; attribute; attribute = attribute->next) {
        if (!strcmp(attribute->name, name))
            return attribute->value;
    }
    return NULL;
}

const struct xml_element *xml_find(const struct xml_element *element, const char *name)
{
    while (element && strcmp(element->name, name) != 0)
        element = element->next;
    return element;
}

const char *xml_local_name(const char *name)
{
    const char *colon = strchr(name, ':');

    return colon ? colon + 1 : name;
}
