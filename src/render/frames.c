/* What `report` and `diff` both say of frames: whose time they are, and their phases. */
#include "analysis/graph/graph.h"
#include "render/counters.h"
#include "render/log.h"
#include "render/sentences.h"

#include <math.h>

#define LEAST_SHOWN (5 * NS_PER_US)

void layers_describe(const double layers[OWNERS], bool with_signs, struct buffer *out)
{
    struct keyed order[OWNERS];

    for (enum owner owner = 0; owner < OWNERS; owner++)
        order[owner] = (struct keyed){time_key(-time_from_double(fabs(layers[owner]))), owner};
    sort_keyed(order, OWNERS);
    for (size_t i = 0; i < OWNERS; i++) {
        double time = layers[order[i].index];
        if (!i || fabs(time) >= LEAST_SHOWN)
            buffer_format(out, with_signs ? "%s%s %+.2f%s" : "%s%s %.2f%s", i ? ", " : "", owner_name(order[i].index),
                          time / NS_PER_MS, i ? "" : " ms");
    }
    buffer_add_text(out, ".");
}

void layers_write_json(struct json *json, const double layers[OWNERS])
{
    json_open_object(json, "layers_ms");
    for (enum owner owner = 1; owner <= OWNERS; owner++)
        json_number(json, owner_name(owner % OWNERS), layers[owner % OWNERS] / NS_PER_MS);
    json_close_object(json);
}

void hitch_describe(const struct analysis *analysis, const struct hitch *hitch, struct buffer *out)
{
    const struct causes *causes = &analysis->graph->causes;
    const struct cause *cause = hitch->cause ? causes_get(causes, hitch->cause) : NULL;

    buffer_add_text(out, cause ? causes_text(causes, cause->name) : "not shown by the trace");
    if (cause && cause->parent && cause->kind != CAUSE_MODULE &&
        cause->owner != causes_get(causes, cause->parent)->owner)
        buffer_format(out, ", in %s", causes_text(causes, causes_get(causes, cause->parent)->name));
    if (hitch->site) {
        buffer_add_text(out, ", mostly in ");
        site_describe(analysis->timeline, hitch->site, out);
    }
}

void hitch_describe_in_full(const struct analysis *analysis, const struct hitch *hitch, struct buffer *out)
{
    struct buffer counters = {0}, log = {0};

    hitch_describe(analysis, hitch, out);
    hitch_describe_counters(analysis->timeline, hitch, &counters);
    hitch_describe_log(analysis->timeline, hitch, &log);
    buffer_format(out, "%s%s%s%s", counters.count || log.count ? ". " : "", buffer_text(&counters),
                  counters.count && log.count ? " " : "", buffer_text(&log));
    array_free(&counters);
    array_free(&log);
}

const char *phase_kind_name(const struct phase *phase)
{
    return phase->is_capped ? "capped" : (const char *[]){"steady", "start-up", "pause"}[phase->kind];
}

void phase_write_json(struct json *json, const struct phase *phase, int64_t origin)
{
    json_open_object(json, NULL);
    json_text(json, "kind", phase_kind_name(phase));
    json_number(json, "from_ms", time_ms(phase->time.start - origin));
    json_number(json, "to_ms", time_ms(phase->time.end - origin));
    json_uint(json, "frames", phase->count);
    json_number(json, "median_ms", phase->level / NS_PER_MS);
    json_close_object(json);
}
