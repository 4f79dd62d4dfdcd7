/* A tree of an XML text's elements and attributes, as Expat reads them. Text between elements and a namespace's prefix
 * are dropped, and no external entity is fetched. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct xml_attribute {
    const char *name, *value;
    struct xml_attribute *next;
};

struct xml_element {
    const char *name;
    size_t line;
    struct xml_attribute *attributes;
    struct xml_element *children, *next;
};

/* A nameless element that holds the top ones. It lives in `arena`. NULL with `err` set if the text is not XML. */
const struct xml_element *xml_parse(const char *text, struct arena *arena, struct error *err);

/* NULL if it is absent. */
const char *xml_attribute(const struct xml_element *element, const char *name);

/* The first of `element` and its later siblings that has that name, or NULL. */
const struct xml_element *xml_find(const struct xml_element *element, const char *name);

/* NULL if `parent` is, or if it has no such child. */
static inline const struct xml_element *xml_child(const struct xml_element *parent, const char *name)
{
    return parent ? xml_find(parent->children, name) : NULL;
}

#define XML_EACH(child, parent, name) \
    for (const struct xml_element *(child) = xml_child(parent, name); (child); (child) = xml_find((child)->next, name))

/* What follows "prefix:". */
const char *xml_local_name(const char *name);
