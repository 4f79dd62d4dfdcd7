#include "record/etw_choice.h"

#include "base/text.h"

#include <string.h>

static bool parse_level(const char *text, struct etw_rule *rule, struct error *err)
{
    static const char *const names[] = {"off", "critical", "error", "warning", "info", "verbose"};
    uint64_t level = 0;

    rule->is_fixed = !text_equal_nocase(text, "auto");
    if (!rule->is_fixed)
        return true;
    while (level < COUNT_OF(names) && !text_equal_nocase(text, names[level]))
        level++;
    if (text_equal_nocase(text, "all"))
        level = UINT8_MAX;
    else if (level == COUNT_OF(names) && (!text_to_u64(text, &level) || !level || level > UINT8_MAX))
        return error_set(err,
                         "\"%s\" is not a level: auto, off, critical, error, warning, info, verbose, all, or 1 to 255. "
                         "A provider is given as NAME=LEVEL or GUID=LEVEL",
                         text);
    rule->filter = level ? (struct etw_filter){level, UINT64_MAX} : ETW_FILTER_OFF;
    return true;
}

static bool parse_filter(char *text, struct etw_rule *rule, struct error *err)
{
    char *keywords = strchr(text, ':');

    if (keywords)
        *keywords++ = 0;
    if (!parse_level(text_trim(text), rule, err))
        return false;
    if (!keywords)
        return true;
    if (!rule->filter.level)
        return error_set(err, "keywords need a level other than auto or off");
    if (!text_to_u64(text_trim(keywords), &rule->filter.keywords) || !rule->filter.keywords)
        return error_set(err, "\"%s\" is not a mask of one or more keywords, such as 0x30", keywords);
    return true;
}

static bool parse_provider(const char *text, struct etw_rule *rule, struct error *err)
{
    size_t length = strlen(text);

    if (text[0] == '{' && text[length - 1] == '}') {
        text++;
        length -= 2;
    }
    if (!length || length >= sizeof(rule->provider))
        return error_set(err, "a provider's name or GUID, of 1 to %d bytes, must come before \"=\"",
                         ETW_PROVIDER_SIZE - 1);
    memcpy(rule->provider, text, length);
    return true;
}

static bool parse_item(char *item, struct etw_choice *choice, struct error *err)
{
    char *equals = strrchr(item, '=');
    struct etw_rule rule = {0};

    if (!parse_filter(equals ? equals + 1 : item, &rule, err))
        return false;
    if (!equals) {
        choice->others = rule;
        return true;
    }
    *equals = 0;
    if (!parse_provider(text_trim(item), &rule, err))
        return false;
    if (choice->count == ETW_RULE_LIMIT)
        return error_set(err, "at most %d providers can be named", ETW_RULE_LIMIT);
    choice->named[choice->count++] = rule;
    return true;
}

bool etw_choice_parse(struct etw_choice *choice, const char *text, struct error *err)
{
    struct etw_choice parsed = {0};
    char items[ETW_CHOICE_SIZE];
    size_t size = strlen(text) + 1;

    if (size > sizeof(items))
        return error_set(err, "the list is longer than %d bytes", ETW_CHOICE_SIZE - 1);
    memcpy(parsed.text, text, size);
    for (char *item = memcpy(items, text, size), *next; item; item = next) {
        if ((next = strchr(item, ',')))
            *next++ = 0;
        if (!parse_item(item, &parsed, err))
            return false;
    }
    *choice = parsed;
    return true;
}

bool etw_rule_names(const struct etw_rule *rule, const char *guid, const char *name)
{
    return text_equal_nocase(rule->provider, guid) || text_equal_nocase(rule->provider, name);
}

const struct etw_rule *etw_choice_rule(const struct etw_choice *choice, const char *guid, const char *name)
{
    for (size_t i = choice->count; i--;) {
        if (etw_rule_names(&choice->named[i], guid, name))
            return &choice->named[i];
    }
    return &choice->others;
}

bool etw_choice_is_off(const struct etw_choice *choice)
{
    return !choice->count && choice->others.is_fixed && !choice->others.filter.level;
}
