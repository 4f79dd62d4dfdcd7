#include "render/memory.h"

#include "base/text.h"

#include <math.h>

#define GROWERS_NAMED 3
#define SURE_GROWTH_TIME (30 * NS_PER_S) /* few programs load for longer at one rate */
#define JSON_HOLDER_LIMIT 1000

struct writer {
    const struct timeline *timeline;
    const struct process_summary *summary;
    const struct memory_summary *memory;
    const struct memory_use *use;
    struct buffer text;
};

static struct writer writer_for(const struct analysis *analysis, const struct process_summary *summary)
{
    return (struct writer){analysis->timeline, summary, &summary->memory,
                           &timeline_process(analysis->timeline, summary->process)->memory};
}

static struct short_text bytes_text(double bytes)
{
    return text_bytes(time_from_double(fmax(bytes, 0)));
}

static double moment_ms(const struct writer *writer, int64_t time)
{
    return time_ms(time - writer->timeline->start);
}

void holder_describe(const char *name, bool is_named, bool is_heap, struct buffer *out)
{
    if (is_named)
        buffer_format(out, "%s\"%s\"", is_heap ? "heap " : "", name);
    else
        buffer_add_text(out, name);
}

static void say_holder(struct writer *writer, const struct holder *holder)
{
    holder_describe(timeline_text(writer->timeline, holder->name), holder->is_named, holder->is_heap, &writer->text);
}

/* Starts a sentence. */
static struct buffer *next(struct writer *writer)
{
    buffer_add_text(&writer->text, writer->text.count ? " " : "");
    return &writer->text;
}

static void say_peak(struct writer *writer)
{
    const struct memory_summary *memory = writer->memory;
    struct buffer *out = &writer->text;
    const char *separator = ":";

    if (memory->has_heaps && memory->peak > 0) {
        buffer_format(next(writer), "Heaps and committed resources peak at %s, at %.3f ms",
                      bytes_text(memory->peak).text, moment_ms(writer, memory->peak_time));
        for (enum heap_kind kind = 0; kind < HEAP_KINDS; kind++) {
            if (memory->peak_by_kind[kind] <= 0)
                continue;
            buffer_format(out, "%s %s %s", separator, heap_kind_name(kind),
                          bytes_text(memory->peak_by_kind[kind]).text);
            separator = ",";
        }
        buffer_add_text(out, ".");
    }
    if (memory->has_vulkan) {
        buffer_format(next(writer), "In Vulkan the runtime allocated up to %s of device-local memory",
                      bytes_text(memory->vulkan_local).text);
        if (memory->vulkan_system >= MIB)
            buffer_format(out, " and %s of system memory", bytes_text(memory->vulkan_system).text);
        buffer_add_text(out, ".");
    }
    if (writer->use->has_lost_holders)
        buffer_add_text(next(writer), "Records were lost, so the holders may not add up to that.");
}

/* Of those that come after `before`, which may be NULL: the fastest steady one, or else the one that gained most. */
static const struct holder_share *next_grower(const struct memory_summary *memory, const struct holder_share *before,
                                              bool is_steady)
{
    const struct holder_share *best = NULL;
    double most = 0, limit = !before ? INFINITY : is_steady ? before->growth.rate : before->gain;

    ARRAY_EACH (share, &memory->holders) {
        double size = is_steady ? share->growth.rate : share->gain;

        if (size > most && (size < limit || (size == limit && share > before))) {
            best = share;
            most = size;
        }
    }
    return best;
}

static void say_growers(struct writer *writer, bool is_steady)
{
    const struct holder_share *share = NULL;

    for (size_t i = 0; (share = next_grower(writer->memory, share, is_steady)); i++) {
        if (i == GROWERS_NAMED) {
            buffer_add_text(&writer->text, ", and others");
            break;
        }
        buffer_add_text(&writer->text, i ? ", " : "");
        say_holder(writer, share->holder);
        buffer_format(&writer->text, " by %s%s", bytes_text(is_steady ? share->growth.rate : share->gain).text,
                      is_steady ? " a second" : "");
    }
    buffer_add_text(&writer->text, ".");
}

static void say_rate(struct writer *writer, const char *subject, struct growth growth)
{
    buffer_format(next(writer), "%s steadily by %s a second, from %.3f to %.3f ms", subject,
                  bytes_text(growth.rate).text, moment_ms(writer, growth.time.start),
                  moment_ms(writer, growth.time.end));
    buffer_add_text(&writer->text, writer->memory->grew_until_failure ? ", when memory runs out." : ".");
}

static void say_growth(struct writer *writer)
{
    const struct memory_summary *memory = writer->memory;
    const struct holder_share *fastest = next_grower(memory, NULL, true);
    struct growth growth = memory->growth;

    if (growth.kind == GROWTH_STEADY) {
        say_rate(writer, "Memory grows", growth);
        if (fastest || next_grower(memory, NULL, false)) {
            buffer_add_text(next(writer),
                            fastest ? "Who grows: " : "No one holder grows steadily. The largest gains: ");
            say_growers(writer, fastest);
        }
    } else if (fastest) {
        growth = fastest->growth;
        buffer_add_text(next(writer), "The total does not grow steadily, but these do: ");
        say_growers(writer, true);
    } else if (memory->vulkan_growth.kind == GROWTH_STEADY) {
        growth = memory->vulkan_growth;
        say_rate(writer, "Vulkan's memory grows", growth);
        if (memory->growth.kind == GROWTH_NONE)
            buffer_add_text(next(writer),
                            "Heaps and resources do not, so it is in other objects or the runtime's own.");
    } else {
        return;
    }
    buffer_add_text(next(writer), interval_length(growth.time) < SURE_GROWTH_TIME
                                      ? "That is a leak, or loading that has not ended: a longer recording tells."
                                      : "That looks like a leak.");
}

static void say_budget(struct writer *writer)
{
    static const char *const subjects[] = {[GAUGE_VIDEO_MEMORY] = "Video memory was",
                                           [GAUGE_VULKAN] = "Vulkan's device-local memory was",
                                           [GAUGE_DEFAULT_HEAPS] = "By DXGI's figure, default heaps were"};
    const struct process_summary *summary = writer->summary;
    const struct memory_summary *memory = writer->memory;

    if (summary->over_budget) {
        buffer_format(next(writer), "%s over budget for %.1f s, at worst %s of %s.", subjects[memory->gauge],
                      time_ms(summary->over_budget) / 1000, bytes_text(summary->peak_memory).text,
                      bytes_text(summary->peak_budget).text);
        buffer_format(next(writer),
                      "The budget was passed %s %.3f ms. A driver may then move resources to slower memory.",
                      memory->starts_over_budget ? "before" : "at", moment_ms(writer, memory->passed_at));
    }
    if (memory->fallen_back > 0)
        buffer_format(next(writer), "Up to %s fell back to system memory, since device-local memory was refused.",
                      bytes_text(memory->fallen_back).text);
}

static void say_failures(struct writer *writer)
{
    static const char *const things[FAILURE_SOURCES] = {"creation", "Vulkan allocation"};

    for (enum failure_source source = 0; source < FAILURE_SOURCES; source++) {
        uint64_t count = writer->memory->failed[source], unseen = writer->use->unseen_failures[source], lacking = 0;
        int64_t first = TIME_LIMIT;

        ARRAY_EACH (group, &writer->memory->failures) {
            if (group->first->source != source || group->first->fell_back)
                continue;
            lacking += group->first->lacks_memory ? group->count : 0;
            first = time_min(first, group->first->time);
        }
        if (count) {
            buffer_format(next(writer), "%s %s%s failed", text_count(count).text, things[source], text_plural(count));
            if (lacking && lacking < count)
                buffer_format(&writer->text, ", %s of them", text_count(lacking).text);
            buffer_format(&writer->text, "%s, %sat %.3f ms.", lacking ? " for lack of memory" : "",
                          count > 1 ? "the first " : "", moment_ms(writer, first));
        }
        if (unseen)
            buffer_format(next(writer), "%s %s%s failed outside the time that was recorded or read.",
                          text_count(unseen).text, things[source], text_plural(unseen));
    }
}

static void (*const sayings[])(struct writer *) = {say_peak, say_growth, say_budget, say_failures};

bool memory_has_findings(const struct process_summary *summary)
{
    return summary->over_budget || summary->memory.peak > 0 || summary->memory.vulkan_peak > 0 ||
           summary->memory.failures.count;
}

static const char *take_text(struct writer *writer)
{
    const char *text = buffer_text(&writer->text);

    writer->text.count = 0;
    return text;
}

static void say_heap_kinds(struct writer *writer, const struct holder *holder)
{
    for (enum heap_kind kind = 0; kind < HEAP_KINDS; kind++) {
        if (holder->heap_kinds >> kind & 1)
            buffer_format(&writer->text, "%s%s", writer->text.count ? ", " : "", heap_kind_name(kind));
    }
}

static void write_holders(struct writer *writer, struct document *document, size_t rows)
{
    const struct memory_summary *memory = writer->memory;

    if (!memory->chief_holders)
        return;
    document_open_table(document, "rrrll");
    document_cells(document, (const char *[]){"at the peak", "share", "count", "heap", "Who holds it", NULL});
    for (size_t i = 0; i < min_u64(memory->chief_holders, rows); i++) {
        const struct holder_share *share = &memory->holders.items[i];

        document_cell(document, "%s", text_bytes(share->bytes).text);
        document_cell(document, "%.0f%%", memory->peak > 0 ? 100 * (double)share->bytes / memory->peak : 0);
        document_cell(document, "%s", text_count(share->count).text);
        say_heap_kinds(writer, share->holder);
        document_cell(document, "%s", take_text(writer));
        say_holder(writer, share->holder);
        document_cell(document, "%s%s", take_text(writer), share->holder->is_heap ? ", where nothing is placed" : "");
    }
    document_close_cut_table(document, rows, memory->chief_holders);
}

static void write_failures(struct writer *writer, struct document *document, size_t rows)
{
    const struct memory_summary *memory = writer->memory;

    if (!memory->failures.count)
        return;
    document_open_table(document, "rrrll");
    document_cells(document, (const char *[]){"failed", "from ms", "size", "result", "Call", NULL});
    for (size_t i = 0; i < min_u64(memory->failures.count, rows); i++) {
        const struct failure_group *group = &memory->failures.items[i];
        const struct memory_failure *first = group->first;

        document_cell(document, "%s", text_count(group->count).text);
        document_cell(document, "%.3f", moment_ms(writer, first->time));
        if (group->least_bytes && group->least_bytes < group->most_bytes)
            buffer_format(&writer->text, "%s to ", text_bytes(group->least_bytes).text);
        else if (group->least_bytes < group->most_bytes)
            buffer_add_text(&writer->text, "up to ");
        document_cell(document, "%s%s", take_text(writer),
                      group->most_bytes ? text_bytes(group->most_bytes).text : "-");
        document_cell(document, "%s", timeline_text(writer->timeline, first->result));
        document_cell(document, "%s%s%s%s", timeline_text(writer->timeline, first->call), first->place ? ", " : "",
                      timeline_text(writer->timeline, first->place), first->fell_back ? "; fell back" : "");
    }
    document_close_cut_table(document, rows, memory->failures.count);
}

void memory_write_text(struct document *document, const struct analysis *analysis,
                       const struct process_summary *summary, size_t rows)
{
    struct writer writer = writer_for(analysis, summary);
    bool has_heading = false;

    for (size_t i = 0; i < COUNT_OF(sayings); i++) {
        sayings[i](&writer);
        if (!writer.text.count)
            continue;
        if (!has_heading)
            document_subheading(document, "Memory");
        has_heading = true;
        document_item(document, take_text(&writer));
    }
    write_holders(&writer, document, rows);
    write_failures(&writer, document, rows);
    array_free(&writer.text);
}

void memory_describe_faults(const struct analysis *analysis, const struct process_summary *summary, struct buffer *out)
{
    struct writer writer = writer_for(analysis, summary);

    writer.text = *out;
    say_growth(&writer);
    say_budget(&writer);
    say_failures(&writer);
    *out = writer.text;
}

static void put_growth(const struct writer *writer, struct json *json, struct growth growth)
{
    static const char *const kinds[] = {
        [GROWTH_UNKNOWN] = "cannot tell", [GROWTH_NONE] = "none", [GROWTH_STEADY] = "steady"};

    json_text(json, "growth", kinds[growth.kind]);
    json_number(json, "growth_bytes_per_s", growth.kind == GROWTH_UNKNOWN ? NAN : growth.rate);
    if (growth.kind != GROWTH_STEADY)
        return;
    json_number(json, "growth_from_ms", moment_ms(writer, growth.time.start));
    json_number(json, "growth_to_ms", moment_ms(writer, growth.time.end));
}

static void put_holders(struct writer *writer, struct json *json)
{
    const struct memory_summary *memory = writer->memory;

    json_open_array(json, "holders");
    ARRAY_EACH (share, &memory->holders) {
        if ((!share->bytes || share - memory->holders.items >= JSON_HOLDER_LIMIT) &&
            share->growth.kind != GROWTH_STEADY)
            continue;
        json_open_object(json, NULL);
        json_text(json, "name", timeline_text(writer->timeline, share->holder->name));
        json_bool(json, "named", share->holder->is_named);
        json_text(json, "kind", share->holder->is_heap ? "heap" : "resource");
        say_heap_kinds(writer, share->holder);
        json_text(json, "heap", take_text(writer));
        json_uint(json, "bytes", share->bytes);
        json_uint(json, "count", share->count);
        put_growth(writer, json, share->growth);
        json_close_object(json);
    }
    json_close_array(json);
    json_bool(json, "holders_add_up", !writer->use->has_lost_holders);
}

static void put_heaps(struct writer *writer, struct json *json)
{
    const struct memory_summary *memory = writer->memory;

    json_open_object(json, "heaps");
    json_number(json, "peak_bytes", memory->peak);
    json_number(json, "peak_at_ms", moment_ms(writer, memory->peak_time));
    json_open_object(json, "bytes_by_kind");
    for (enum heap_kind kind = 0; kind < HEAP_KINDS; kind++)
        json_number(json, heap_kind_name(kind), memory->peak_by_kind[kind]);
    json_close_object(json);
    json_number(json, "first_bytes", memory->at_start);
    json_number(json, "last_bytes", memory->at_end);
    put_growth(writer, json, memory->growth);
    json_uint(json, "failed", memory->failed[FAILURE_OF_DIRECT3D]);
    json_uint(json, "failed_unseen", writer->use->unseen_failures[FAILURE_OF_DIRECT3D]);
    json_close_object(json);
    put_holders(writer, json);
}

static void put_vulkan(const struct writer *writer, struct json *json)
{
    const struct memory_summary *memory = writer->memory;

    json_open_object(json, "vulkan");
    json_number(json, "peak_bytes", memory->vulkan_peak);
    json_number(json, "device_local_bytes", memory->vulkan_local);
    json_number(json, "system_bytes", memory->vulkan_system);
    json_number(json, "fallen_back_bytes", memory->fallen_back);
    put_growth(writer, json, memory->vulkan_growth);
    json_uint(json, "fell_back", memory->fell_back);
    json_uint(json, "failed", memory->failed[FAILURE_OF_VULKAN]);
    json_uint(json, "failed_unseen", writer->use->unseen_failures[FAILURE_OF_VULKAN]);
    json_close_object(json);
}

static void put_failures(const struct writer *writer, struct json *json)
{
    json_open_array(json, "failures");
    ARRAY_EACH (group, &writer->memory->failures) {
        json_open_object(json, NULL);
        json_text(json, "call", timeline_text(writer->timeline, group->first->call));
        json_text(json, "result", timeline_text(writer->timeline, group->first->result));
        json_text(json, "heap", group->first->place ? timeline_text(writer->timeline, group->first->place) : NULL);
        json_uint(json, "count", group->count);
        json_number(json, "least_bytes", group->least_bytes ? (double)group->least_bytes : NAN);
        json_number(json, "most_bytes", group->most_bytes ? (double)group->most_bytes : NAN);
        json_number(json, "first_ms", moment_ms(writer, group->first->time));
        json_number(json, "last_ms", moment_ms(writer, group->last->time));
        json_bool(json, "fell_back", group->first->fell_back);
        json_close_object(json);
    }
    json_close_array(json);
}

void memory_write_json(struct json *json, const struct analysis *analysis, const struct process_summary *summary)
{
    static const char *const gauges[] = {
        [GAUGE_VIDEO_MEMORY] = "video memory", [GAUGE_VULKAN] = "vulkan", [GAUGE_DEFAULT_HEAPS] = "default heaps"};
    struct writer writer = writer_for(analysis, summary);
    bool has_gauge = summary->peak_memory > 0;

    if (!has_gauge && !writer.use->is_recorded)
        return;
    json_open_object(json, "memory");
    json_text(json, "usage_of", has_gauge ? gauges[writer.memory->gauge] : NULL);
    json_number(json, "peak_bytes", has_gauge ? summary->peak_memory : NAN);
    json_number(json, "budget_bytes", has_gauge ? summary->peak_budget : NAN);
    json_number(json, "over_budget_ms", has_gauge ? time_ms(summary->over_budget) : NAN);
    json_number(json, "over_budget_from_ms", summary->over_budget ? moment_ms(&writer, writer.memory->passed_at) : NAN);
    if (writer.memory->has_heaps)
        put_heaps(&writer, json);
    if (writer.memory->has_vulkan)
        put_vulkan(&writer, json);
    if (writer.use->is_recorded)
        put_failures(&writer, json);
    for (size_t i = 0; i < COUNT_OF(sayings); i++)
        sayings[i](&writer);
    json_text(json, "text", take_text(&writer));
    json_close_object(json);
    array_free(&writer.text);
}
