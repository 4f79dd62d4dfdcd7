/* The setting `etw`: which providers are recorded, and at what level. */
#pragma once

#include "base/error.h"
#include "base/etw_filter.h"

#define ETW_RULE_LIMIT 16
#define ETW_PROVIDER_SIZE 128
#define ETW_CHOICE_SIZE 1024

/* A zeroed one leaves the level to the budget. */
struct etw_rule {
    char provider[ETW_PROVIDER_SIZE]; /* a name, or a GUID without braces */
    bool is_fixed;                    /* at `filter`, whatever it costs */
    struct etw_filter filter;
};

/* A zeroed one is the default. */
struct etw_choice {
    char text[ETW_CHOICE_SIZE]; /* as it was given */
    struct etw_rule others;
    struct etw_rule named[ETW_RULE_LIMIT];
    size_t count;
};

/* Reads items of the form [PROVIDER=]LEVEL[:KEYWORDS], between commas. A failure changes nothing. */
bool etw_choice_parse(struct etw_choice *choice, const char *text, struct error *err);

/* `name` is "" if the provider has none. */
bool etw_rule_names(const struct etw_rule *rule, const char *guid, const char *name);

/* The last rule that names the provider, else the one for the others. */
const struct etw_rule *etw_choice_rule(const struct etw_choice *choice, const char *guid, const char *name);

bool etw_choice_is_off(const struct etw_choice *choice);
