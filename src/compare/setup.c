/* What differs in how the sides were set up. Any of it can explain more than the traces do. */
#include "base/buffer.h"
#include "base/text.h"
#include "compare/comparer.h"

#include <string.h>

/* As many as two runs can have. Only runs that differ among themselves have more. */
#define KEY_LIMIT 2000

/* In the order in which they are listed. The others follow. */
static const char *const main_keys[] = {"gpu",
                                        "driver",
                                        "runtime",
                                        "os",
                                        "wine",
                                        "cpu",
                                        "cores",
                                        "power",
                                        "power_plan",
                                        "governor",
                                        "resolution",
                                        "sync_interval",
                                        SETTING_REFRESH_HZ,
                                        SETTING_LIMITER,
                                        SETTING_LIMITER_FPS};

static const char *const minor_keys[] = {"dxparity",           "system",      "replay_capture",
                                         SETTING_VULKAN_ALONE, SETTING_LABEL, "env.WINEDLLOVERRIDES"};

/* These have notes of their own. */
static const char *const unlisted_keys[] = {SETTING_MEASURED_AT, SETTING_REPLAY};

static bool is_among(const char *key, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(key, keys[i]))
            return true;
    }
    return false;
}

static bool are_equal(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

/* In a recording, what is not set is not there. A log may just not tell. */
static bool tells_all(const struct run *run)
{
    return run_setting(run, "dxparity");
}

/* The Vulkan layer alone knows little of what the recorder in a program finds out. It does see every variable. */
static bool cannot_know(const struct run *run, const char *key)
{
    return run_setting(run, SETTING_VULKAN_ALONE) && !run_setting(run, key) && !text_starts_with(key, "env.");
}

static void add_difference(struct comparison *comparison, struct setup_difference difference)
{
    if (!are_equal(difference.values[0], difference.values[1]))
        array_add(&comparison->setup, difference);
}

static void compare_key(struct comparison *comparison, const char *key)
{
    const struct run *a = comparison->sides[0].runs.items, *b = comparison->sides[1].runs.items;
    struct setup_difference difference = {key, {run_setting(a, key), run_setting(b, key)}};

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            if (!are_equal(run_setting(run, key), difference.values[side]) &&
                !is_among(key, minor_keys, COUNT_OF(minor_keys))) {
                comparison_note(comparison, CAVEAT_UNLIKE_RUNS, field_side(side), field_text(key));
                break;
            }
        }
    }
    difference.is_minor = is_among(key, minor_keys, COUNT_OF(minor_keys)) || cannot_know(a, key) ||
                          cannot_know(b, key) ||
                          (!(difference.values[0] && difference.values[1]) && !(tells_all(a) && tells_all(b)) &&
                           !is_among(key, main_keys, COUNT_OF(main_keys)));
    add_difference(comparison, difference);
}

static const char *describe_cap(struct comparison *comparison, const struct run *run)
{
    strings_take(&comparison->texts,
                 run->pacing == PACED_NOT
                     ? xstrdup("none")
                     : xformat("%s, %.0f fps", run->pacing == PACED_BY_VSYNC ? "vsync" : "limiter", run->paced_hz));
    return *array_last(&comparison->texts);
}

static void compare_other_keys(struct comparison *comparison, const struct run *run, struct intern *seen)
{
    ARRAY_EACH (setting, &run->settings) {
        size_t known = seen->strings.count;
        if (known < KEY_LIMIT && intern_add(seen, setting->key, strlen(setting->key)) > known &&
            !is_among(setting->key, main_keys, COUNT_OF(main_keys)) &&
            !is_among(setting->key, unlisted_keys, COUNT_OF(unlisted_keys)))
            compare_key(comparison, setting->key);
    }
}

/* The run whose mean frame time is the median of its side's. */
static const struct run *side_typical_run(const struct side *side)
{
    struct keyed *means = xcalloc(side->runs.count, sizeof(*means));

    for (size_t i = 0; i < side->runs.count; i++) {
        const struct run *run = &side->runs.items[i];
        double mean = 0;
        ARRAY_EACH (frame, &run->kept)
            mean += (double)interval_length(run->frames.items[*frame].time) / (double)run->kept.count;
        means[i] = (struct keyed){time_from_double(mean), i};
    }
    sort_keyed(means, side->runs.count);
    size_t typical = means[(side->runs.count - 1) / 2].index;
    free(means);
    return &side->runs.items[typical];
}

void setup_compare(struct comparison *comparison)
{
    struct setup_difference cap = {"frame_cap"};
    struct intern seen = {0};

    for (size_t i = 0; i < COUNT_OF(main_keys); i++)
        compare_key(comparison, main_keys[i]);
    for (size_t side = 0; side < SIDES; side++)
        cap.values[side] = describe_cap(comparison, side_typical_run(&comparison->sides[side]));
    add_difference(comparison, cap);
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs)
            compare_other_keys(comparison, run, &seen);
    }
    intern_free(&seen);
}
