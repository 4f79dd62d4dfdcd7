#include "render/diff/memory.h"

#include "base/text.h"
#include "render/memory.h"

#include <math.h>

#define HOLDERS_NAMED 3
#define JSON_HOLDER_LIMIT 1000

enum unit {
    UNIT_BYTES,
    UNIT_RATE,
    UNIT_COUNT,
};

static const struct {
    const char *key, *title;
    enum unit unit;
} figures[MEMORY_FIGURES] = {
    [MEMORY_PEAK] = {"peak_bytes", "Peak of heaps and resources", UNIT_BYTES},
    [MEMORY_GROWTH] = {"growth_bytes_per_s", "Steady growth", UNIT_RATE},
    [MEMORY_FAILED_CREATIONS] = {"failed_creations", "Failed creations", UNIT_COUNT},
    [MEMORY_VULKAN_PEAK] = {"vulkan_peak_bytes", "Peak in Vulkan", UNIT_BYTES},
    [MEMORY_VULKAN_GROWTH] = {"vulkan_growth_bytes_per_s", "Steady growth in Vulkan", UNIT_RATE},
    [MEMORY_FALLEN_BACK] = {"fallen_back_bytes", "Fell back to system memory", UNIT_BYTES},
    [MEMORY_FAILED_ALLOCATIONS] = {"failed_allocations", "Failed Vulkan allocations", UNIT_COUNT},
};

static const char *const verdicts[] = {[MEMORY_CANNOT_TELL] = "cannot tell",
                                       [MEMORY_SAME] = "same",
                                       [MEMORY_UNCLEAR] = "unclear",
                                       [MEMORY_MORE] = "more",
                                       [MEMORY_LESS] = "less"};

static struct short_text value_text(double value, enum unit unit)
{
    struct short_text text = {"-"};

    if (isnan(value))
        return text;
    if (!value)
        return (struct short_text){"none"};
    if (unit == UNIT_COUNT)
        return value == floor(value) ? text_count(time_from_double(value)) : text_fixed(value, 1);
    snprintf(text.text, sizeof(text.text), "%.20s%s", text_bytes(time_from_double(value)).text,
             unit == UNIT_RATE ? "/s" : "");
    return text;
}

static struct buffer *next(struct buffer *out)
{
    buffer_add_text(out, out->count ? " " : "");
    return out;
}

static void say_holder(const struct holder_change *change, struct buffer *out)
{
    holder_describe(change->name, change->holder->is_named, change->holder->is_heap, out);
}

static void say_peak(struct memory_change peak, const char *subject, struct buffer *out)
{
    struct short_text a = value_text(peak.sides[0], UNIT_BYTES), b = value_text(peak.sides[1], UNIT_BYTES);
    bool lacks_a = isnan(peak.sides[0]);

    if (lacks_a && isnan(peak.sides[1]))
        return;
    if (peak.verdict == MEMORY_CANNOT_TELL)
        buffer_format(next(out), "Cannot tell how %s compare: %s in %c, and %c does not show them.", subject,
                      lacks_a ? b.text : a.text, lacks_a ? 'B' : 'A', lacks_a ? 'A' : 'B');
    else if (peak.verdict == MEMORY_SAME)
        buffer_format(next(out), "Both sides' %s peak at about %s.", subject, b.text);
    else if (peak.verdict == MEMORY_UNCLEAR)
        buffer_format(next(out), "B's %s peak at %s and A's at %s, but a side's runs differ as much.", subject, b.text,
                      a.text);
    else
        buffer_format(next(out), "B's %s peak at %s, %s %s than A's %s.", subject, b.text,
                      value_text(fabs(peak.sides[1] - peak.sides[0]), UNIT_BYTES).text, verdicts[peak.verdict], a.text);
}

static void say_changed_holders(const struct memory_comparison *memory, struct buffer *out)
{
    size_t named = 0;

    ARRAY_EACH (change, &memory->holders) {
        double difference = change->bytes.sides[1] - change->bytes.sides[0];

        if (!memory_differs(change->bytes) || named == HOLDERS_NAMED)
            continue;
        buffer_add_text(out, named++ ? ", " : " The holders that differ most: ");
        say_holder(change, out);
        buffer_format(out, " %c%s", difference > 0 ? '+' : '-', value_text(fabs(difference), UNIT_BYTES).text);
    }
    buffer_add_text(out, named ? "." : "");
    if (memory->has_lost_holders)
        buffer_add_text(out, " A run lost records, so its holders may be off.");
}

/* Where the total hides it, a holder's own growth still counts. */
static void say_growth(const struct memory_comparison *memory, size_t side, struct buffer *out)
{
    double heaps = memory->figures[MEMORY_GROWTH].sides[side],
           vulkan = memory->figures[MEMORY_VULKAN_GROWTH].sides[side];
    const struct holder_change *fastest = NULL;
    int letter = (int)('A' + side);

    ARRAY_EACH (change, &memory->holders) {
        if (change->rate.sides[side] > (fastest ? fastest->rate.sides[side] : 0))
            fastest = change;
    }
    if (heaps > 0) {
        buffer_format(next(out), "%c grows steadily by %s%s", letter, value_text(heaps, UNIT_RATE).text,
                      fastest ? ", most of all " : "");
        if (fastest)
            say_holder(fastest, out);
    } else if (fastest) {
        buffer_format(next(out), "In %c, ", letter);
        say_holder(fastest, out);
        buffer_format(out, " grows steadily by %s", value_text(fastest->rate.sides[side], UNIT_RATE).text);
    } else if (vulkan > 0) {
        buffer_format(next(out), "%c grows steadily in Vulkan, by %s", letter, value_text(vulkan, UNIT_RATE).text);
    } else {
        return;
    }
    buffer_add_text(out, ".");
}

static void say_fault(const struct memory_comparison *memory, enum memory_figure figure, struct buffer *out)
{
    const double *sides = memory->figures[figure].sides;

    if (!(sides[0] > 0 || sides[1] > 0))
        return;
    buffer_format(next(out), "%s:", figures[figure].title);
    for (size_t side = 0; side < SIDES; side++)
        buffer_format(out, " %s in %c%s",
                      isnan(sides[side]) ? "cannot tell" : value_text(sides[side], figures[figure].unit).text,
                      (int)('A' + side), side ? "." : ",");
}

static void describe(const struct memory_comparison *memory, struct buffer *out)
{
    say_peak(memory->figures[MEMORY_PEAK], "heaps and resources", out);
    say_changed_holders(memory, out);
    say_peak(memory->figures[MEMORY_VULKAN_PEAK], "Vulkan allocations", out);
    for (size_t side = 0; side < SIDES; side++)
        say_growth(memory, side, out);
    if (memory->lengths_differ)
        buffer_add_text(next(out), "The sides differ in length, and what grows peaks higher in a longer run.");
    say_fault(memory, MEMORY_FAILED_CREATIONS, out);
    say_fault(memory, MEMORY_FAILED_ALLOCATIONS, out);
    say_fault(memory, MEMORY_FALLEN_BACK, out);
}

static void write_cells(struct document *document, struct memory_change change, enum unit unit)
{
    for (size_t side = 0; side < SIDES; side++)
        document_cell(document, "%s", value_text(change.sides[side], unit).text);
    document_cell(document, "%s", verdicts[change.verdict]);
}

static bool is_listed(struct memory_change change, size_t rows)
{
    return rows == SIZE_MAX ? change.sides[0] > 0 || change.sides[1] > 0 : memory_differs(change);
}

static void write_table(struct document *document, const struct memory_comparison *memory, size_t rows)
{
    struct buffer name = {0};
    size_t listed = 0;

    document_open_table(document, "rrll");
    for (const char *const *title = (const char *[]){"A", "B", "B has", "", NULL}; *title; title++)
        document_cell(document, "%s", *title);
    for (enum memory_figure figure = 0; figure < MEMORY_FIGURES; figure++) {
        if (!is_listed(memory->figures[figure], SIZE_MAX))
            continue;
        write_cells(document, memory->figures[figure], figures[figure].unit);
        document_cell(document, "%s", figures[figure].title);
    }
    ARRAY_EACH (change, &memory->holders) {
        if (!is_listed(change->bytes, rows) || listed++ >= rows)
            continue;
        name.count = 0;
        say_holder(change, &name);
        write_cells(document, change->bytes, UNIT_BYTES);
        document_cell(document, "Held by %s", buffer_text(&name));
    }
    document_close_table(document);
    array_free(&name);
}

void memory_diff_write_text(struct document *document, const struct comparison *comparison, size_t rows)
{
    const struct memory_comparison *memory = &comparison->memory;
    struct buffer text = {0};
    bool has_table = false;

    if (!memory->is_known)
        return;
    describe(memory, &text);
    document_heading(document, "Memory");
    document_paragraph(document, text.count ? buffer_text(&text) : "Cannot tell: only some runs show it.");
    for (enum memory_figure figure = 0; figure < MEMORY_FIGURES; figure++)
        has_table |= is_listed(memory->figures[figure], rows);
    ARRAY_EACH (change, &memory->holders)
        has_table |= is_listed(change->bytes, rows);
    if (has_table)
        write_table(document, memory, rows);
    array_free(&text);
}

static void put_change(struct json *json, const char *key, struct memory_change change)
{
    json_open_object(json, key);
    json_number(json, "a", change.sides[0]);
    json_number(json, "b", change.sides[1]);
    json_text(json, "verdict", verdicts[change.verdict]);
    json_close_object(json);
}

void memory_diff_write_json(struct json *json, const struct comparison *comparison)
{
    const struct memory_comparison *memory = &comparison->memory;
    struct buffer text = {0};

    if (!memory->is_known) {
        json_text(json, "memory", NULL);
        return;
    }
    json_open_object(json, "memory");
    describe(memory, &text);
    json_text(json, "text", buffer_text(&text));
    for (enum memory_figure figure = 0; figure < MEMORY_FIGURES; figure++)
        put_change(json, figures[figure].key, memory->figures[figure]);
    json_open_array(json, "holders");
    for (size_t i = 0; i < min_u64(memory->holders.count, JSON_HOLDER_LIMIT); i++) {
        const struct holder_change *change = &memory->holders.items[i];

        json_open_object(json, NULL);
        json_text(json, "name", change->name);
        json_text(json, "kind", change->holder->is_heap ? "heap" : "resource");
        put_change(json, "bytes", change->bytes);
        put_change(json, "growth_bytes_per_s", change->rate);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
    array_free(&text);
}
