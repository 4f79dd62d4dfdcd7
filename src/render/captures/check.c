#include "render/captures/check.h"

#include "base/buffer.h"
#include "base/text.h"
#include "capture/support.h"
#include "os/shell.h"
#include "render/console.h"

void print_capture_summary(const struct capture *capture)
{
    struct captured_size *captured = sizes_captured(capture, NULL);
    uint64_t peak = sizes_peak_bytes(capture, captured), peak_of_heaps = capture_peak_heap_bytes(capture, NULL);

    console_print("%s: %s frame%s", capture->path, text_count(capture->frames).text, text_plural(capture->frames));
    if (capture->trimmed)
        console_print(", trimmed to start at frame %u", capture->first_frame);
    console_print(", %s placed resource%s", text_count(capture->resource_count).text,
                  text_plural(capture->resource_count));
    if (capture->tile_count)
        console_print(" and %s mapped tile%s", text_count(capture->tile_count).text, text_plural(capture->tile_count));
    console_print(" in %s heap%s; %s at the peak", text_count(capture->heaps.count).text,
                  text_plural(capture->heaps.count), text_bytes(peak).text);
    if (peak > peak_of_heaps)
        console_print(", with the committed resources");
    console_print("\n");
    free(captured);
}

void print_faults(const struct capture *capture, const fault_list *faults, uint64_t total, const char *kind)
{
    ARRAY_EACH (fault, faults) {
        char *sentence = fault_describe(capture, fault);
        console_print("  frame %u: %s\n", fault->frame, sentence);
        free(sentence);
    }
    if (faults->count && total > faults->count)
        console_print("  ... and %s more %s%s\n", text_count(total - faults->count).text, kind,
                      text_plural(total - faults->count));
}

void print_probe_failures(const struct probe *probe)
{
    uint64_t shown_calls = 0;

    for (size_t i = 0; i < min_u64(probe->failures.count, FAULTS_SHOWN); i++) {
        console_print("  frame %u: %s\n", probe->failures.items[i].frame, probe->failures.items[i].text);
        shown_calls += probe->failures.items[i].calls;
    }
    if (probe->failures.count > FAULTS_SHOWN)
        console_print("  ... and %s more\n", text_count(probe->failing_calls - shown_calls).text);
}

static void print_fault(uint32_t frame, char *sentence)
{
    console_print("  frame %u: %s.\n", frame, sentence);
    free(sentence);
}

void print_missing_support(const struct capture *capture, const struct check *check)
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (check->features[feature] != VERDICT_OK)
            print_fault(capture->uses[feature].frame, check_describe_feature(capture, check, feature));
    }
    if (check->memory != VERDICT_OK)
        print_fault(check->peak.first_over, check_describe_memory(check));
}

static void write_feature(struct json *json, const struct capture *capture, const struct check *check,
                          enum feature feature)
{
    char *sentence = check_describe_feature(capture, check, feature);

    json_open_object(json, NULL);
    json_text(json, "feature", feature_kind(feature)->key);
    json_text(json, "verdict", verdict_name(check->features[feature]));
    json_text(json, "needs", feature_describe(feature, capture->uses[feature].level).text);
    json_uint(json, "frame", capture->uses[feature].frame);
    json_text(json, "text", sentence);
    json_close_object(json);
    free(sentence);
}

void write_missing_support(struct json *json, const struct capture *capture, const struct check *check)
{
    json_open_array(json, "missing_features");
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (check->features[feature] != VERDICT_OK)
            write_feature(json, capture, check, feature);
    }
    json_close_array(json);
    if (!check->target || !target_memory(check->target)) {
        json_text(json, "memory", NULL);
        return;
    }
    json_open_object(json, "memory");
    json_text(json, "verdict", verdict_name(check->memory));
    json_uint(json, "peak_bytes", check->peak.bytes);
    json_uint(json, "target_bytes", target_memory(check->target));
    if (check->memory != VERDICT_OK)
        json_uint(json, "frame", check->peak.first_over);
    json_close_object(json);
}

static void print_placements(const struct capture *capture, const struct check *check)
{
    const char *basis = "the model's upper bounds";

    if (check->placements == VERDICT_WILL_FAIL)
        basis = "the driver's measured sizes";
    else if (check->target->has_profile)
        basis = "sizes that the capture or the profile leaves in doubt";
    console_print("  By %s: %s failing call%s, %s new overlap%s.\n", basis, text_count(check->failing_calls).text,
                  text_plural(check->failing_calls), text_count(check->overlaps).text, text_plural(check->overlaps));
    print_faults(capture, &check->failures, check->failing_calls, "failing call");
    print_faults(capture, &check->collisions, check->overlaps, "overlap");
    if (check->overlaps)
        console_print("  An overlap gives no error at replay, only wrong images.\n");
}

void print_check(const struct capture *capture, const struct check *check)
{
    const char *name = check->target->name;

    if (check->verdict == VERDICT_OK) {
        console_print("\n%s: ok. The placements fit, none overlaps by accident, and no feature is missing.\n", name);
        return;
    }
    console_print("\n%s: %s fail.\n", name, check->verdict == VERDICT_WILL_FAIL ? "will" : "may");
    print_missing_support(capture, check);
    if (check->placements != VERDICT_OK)
        print_placements(capture, check);
}

void print_list(const char *title, const struct string_list *sentences)
{
    if (sentences->count)
        console_print("\n%s:\n", title);
    ARRAY_EACH (sentence, sentences)
        console_print("  - %s\n", *sentence);
}

char *command_line(const char *const *words)
{
    struct buffer line = {0};

    buffer_add_text(&line, "dxparity");
    for (; *words; words++) {
        char *quoted = shell_quote(*words);
        buffer_format(&line, " %s", quoted);
        free(quoted);
    }
    return buffer_text(&line);
}
