#include "record/options.h"

#include "base/text.h"
#include "os/clock.h"

#include <string.h>

#define SECONDS_LIMIT 1000000
#define COUNT_LIMIT 10000
#define VIRTUAL_F1 0x70
#define FUNCTION_KEYS 24
#define KEY_NAME_LIMIT 16

const char *const record_option_keys[] = {"gpu_times",    "delay", "duration", "hotkey",   "paused",
                                          "per_pipeline", "etw",   "last",     "on_hitch", "min_hitch",
                                          "hitch_files",  "label", NULL};

const char *gpu_times_name(enum gpu_times detail)
{
    return (const char *[]){"off", "lists", "passes", "inferred"}[detail];
}

static bool parse_gpu_times(const char *text, enum gpu_times *result, struct error *err)
{
    for (enum gpu_times detail = GPU_TIMES_OFF; detail <= GPU_TIMES_INFERRED; detail++) {
        if (text_equal_nocase(text, gpu_times_name(detail))) {
            *result = detail;
            return true;
        }
    }
    return error_set(err, "\"%s\" is not inferred, passes, lists or off", text);
}

/* Not by strtod(), which follows the game's locale. */
static bool parse_seconds(const char *text, uint64_t *result, struct error *err)
{
    const char *at = text;
    uint64_t ns = 0, limit = SECONDS_LIMIT * NS_PER_S;

    for (; *at >= '0' && *at <= '9' && ns <= limit; at++)
        ns = ns * 10 + (uint64_t)(*at - '0') * NS_PER_S;
    at += *at == '.' && at[1];
    for (uint64_t unit = NS_PER_S / 10; *at >= '0' && *at <= '9'; at++, unit /= 10)
        ns += (uint64_t)(*at - '0') * unit;
    if (*at || ns > limit)
        return error_set(err, "\"%s\" is not a number of seconds from 0 to %d, such as 2.5", text, SECONDS_LIMIT);
    *result = ns;
    return true;
}

/* A ring lets go of a second at a time. 0 is for a variable that undoes the file's setting. */
static bool parse_ring_length(const char *text, uint64_t *result, struct error *err)
{
    uint64_t ns;

    if (!parse_seconds(text, &ns, err))
        return false;
    if (ns && ns < NS_PER_S)
        return error_set(err, "\"%s\" is less than 1 second", text);
    *result = ns;
    return true;
}

static bool parse_count(const char *text, uint64_t *result, struct error *err)
{
    uint64_t count;

    if (!text_to_u64(text, &count) || !count || count > COUNT_LIMIT)
        return error_set(err, "\"%s\" is not a whole number from 1 to %d", text, COUNT_LIMIT);
    *result = count;
    return true;
}

/* 0 for a name that is unknown. */
static uint8_t virtual_key(const char *name)
{
    static const struct {
        const char *name;
        uint8_t key;
    } named[] = {
        {"Shift", 0x10},    {"Ctrl", 0x11}, {"Alt", 0x12},  {"Pause", 0x13},  {"Space", 0x20},  {"PageUp", 0x21},
        {"PageDown", 0x22}, {"End", 0x23},  {"Home", 0x24}, {"Insert", 0x2d}, {"Delete", 0x2e}, {"ScrollLock", 0x91},
    };
    uint8_t first = name[0] >= 'a' && name[0] <= 'z' ? name[0] - 'a' + 'A' : name[0];
    uint64_t number;

    if (((first >= 'A' && first <= 'Z') || (first >= '0' && first <= '9')) && !name[1])
        return first;
    if (first == 'F' && text_to_u64(name + 1, &number) && number >= 1 && number <= FUNCTION_KEYS)
        return VIRTUAL_F1 + number - 1;
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (text_equal_nocase(name, named[i].name))
            return named[i].key;
    }
    return 0;
}

static bool parse_hotkey(const char *text, uint8_t *result, struct error *err)
{
    uint8_t keys[HOTKEY_KEY_LIMIT] = {0};
    const char *at = text;

    for (size_t count = 0; count < HOTKEY_KEY_LIMIT; count++) {
        char name[KEY_NAME_LIMIT];
        size_t length = strcspn(at, "+");

        snprintf(name, sizeof(name), "%.*s", (int)length, at);
        if (!(keys[count] = virtual_key(text_trim(name))))
            break;
        if (!at[length]) {
            memcpy(result, keys, sizeof(keys));
            return true;
        }
        at += length + 1;
    }
    return error_set(err,
                     "\"%s\" is not a key such as F9 or Ctrl+Shift+R. The keys are F1 to F24, letters, digits, Ctrl, "
                     "Shift, Alt, Space, Pause, ScrollLock, Insert, Delete, Home, End, PageUp and PageDown",
                     text);
}

static bool parse_switch(const char *text, bool *result, struct error *err)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal_nocase(text, words[i])) {
            *result = i % 2;
            return true;
        }
    }
    return error_set(err, "\"%s\" is not 1 or 0", text);
}

bool record_options_set(struct record_options *options, const char *key, const char *value, struct error *err)
{
    if (!*value)
        return true;
    if (!strcmp(key, "gpu_times"))
        return parse_gpu_times(value, &options->gpu_times, err);
    if (!strcmp(key, "delay"))
        return parse_seconds(value, &options->delay_ns, err);
    if (!strcmp(key, "duration"))
        return parse_seconds(value, &options->duration_ns, err);
    if (!strcmp(key, "last"))
        return parse_ring_length(value, &options->last_ns, err);
    if (!strcmp(key, "on_hitch"))
        return parse_switch(value, &options->on_hitch, err);
    if (!strcmp(key, "min_hitch"))
        return parse_count(value, &options->min_hitch_ms, err);
    if (!strcmp(key, "hitch_files"))
        return parse_count(value, &options->hitch_files, err);
    if (!strcmp(key, "hotkey"))
        return parse_hotkey(value, options->keys, err);
    if (!strcmp(key, "label"))
        return label_parse(options->label, value, err);
    if (!strcmp(key, "etw"))
        return etw_choice_parse(&options->etw, value, err);
    return parse_switch(value, !strcmp(key, "paused") ? &options->paused : &options->per_pipeline, err);
}
