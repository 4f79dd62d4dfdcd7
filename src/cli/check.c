#include "base/json.h"
#include "base/text.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "layout/describe.h"
#include "render/captures/check.h"
#include "render/console.h"

#define FAULTS_IN_JSON 1000

static const struct option screen_option = {
    .name = "--screen",
    .value = "WxH",
    .help = "the target's screen (default: 1280x800 for steam-deck, else not checked)"};
static const struct option limit_option = {
    .name = "--limit", .value = "N", .help = "list up to N failing calls and N overlaps (default: 5, or 1000 in JSON)"};

static bool parse_screen(const struct arguments *arguments, const struct size_options *sizes, struct screen *screen,
                         struct error *err)
{
    const char *text = arguments_get(arguments, &screen_option);

    ARRAY_EACH (target, &sizes->targets) {
        if (screen_of_target(target).width)
            *screen = screen_of_target(target);
    }
    return !text || screen_parse(screen, text) ||
           error_set(err, "--screen takes a size such as 1280x800, not %s", text);
}

static void write_faults(struct json *json, const char *key, const struct capture *capture, const fault_list *faults)
{
    static const char *const kinds[] = {
        [FAULT_PAST_END] = "past-end", [FAULT_MISALIGNED] = "misaligned", [FAULT_HEAP_MISALIGNED] = "heap-misaligned",
        [FAULT_REFUSED] = "refused",   [FAULT_OVERLAP] = "overlap",
    };

    json_open_array(json, key);
    ARRAY_EACH (fault, faults) {
        char *sentence = fault_describe(capture, fault);
        json_open_object(json, NULL);
        json_text(json, "kind", kinds[fault->kind]);
        json_bool(json, "measured", fault->certain);
        json_uint(json, "frame", fault->frame);
        json_text(json, "description", resource_describe(&capture->descriptions.items[fault->description].desc).text);
        if (fault->placement) {
            json_text(json, "name", capture_text(capture, fault->placement->name));
            json_uint(json, "resource", fault->placement->object);
            json_uint(json, "heap", fault->heap->object);
            json_uint(json, "offset", fault->placement->offset);
            json_uint(json, "size", fault->need.size);
            json_uint(json, "alignment", fault->need.alignment);
            json_uint(json, "bytes_short", fault->bytes_short);
        }
        if (fault->other)
            json_uint(json, "other_resource", fault->other->object);
        json_text(json, "text", sentence);
        json_close_object(json);
        free(sentence);
    }
    json_close_array(json);
}

static void write_json(const struct capture *capture, const struct check *checks, size_t count,
                       const struct captured_size *captured, const struct string_list *notes)
{
    struct json json = {stdout};

    json_open_object(&json, NULL);
    json_text(&json, "exe", capture_text(capture, capture->exe_name));
    json_text(&json, "adapter", capture_text(capture, capture->adapter_name));
    json_uint(&json, "frames", capture->frames);
    json_bool(&json, "trimmed", capture->trimmed);
    json_bool(&json, "cut_short", capture->whole_size < capture->file_size);
    json_uint(&json, "heaps", capture->heaps.count);
    json_uint(&json, "placements", capture->resource_count);
    json_uint(&json, "tiles", capture->tile_count);
    json_uint(&json, "peak_heap_bytes", capture_peak_heap_bytes(capture, NULL));
    json_uint(&json, "peak_bytes", sizes_peak_bytes(capture, captured));
    json_open_array(&json, "targets");
    for (const struct check *check = checks; check < checks + count; check++) {
        json_open_object(&json, NULL);
        json_text(&json, "name", check->target->name);
        json_text(&json, "verdict", verdict_name(check->verdict));
        json_uint(&json, "failing_calls", check->failing_calls);
        json_uint(&json, "overlaps", check->overlaps);
        write_faults(&json, "failures", capture, &check->failures);
        write_faults(&json, "overlapping", capture, &check->collisions);
        write_missing_support(&json, capture, check);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_open_array(&json, "notes");
    ARRAY_EACH (note, notes)
        json_text(&json, NULL, *note);
    json_close_array(&json);
    json_close_object(&json);
}

static void print_fix_command(const struct arguments *arguments)
{
    struct string_list command = {0};

    strings_add_all(&command, (const char *[]){"fix", arguments->operands.items[0], "-o", "fixed.gfxr", NULL});
    ARRAY_EACH (given, &arguments->options) {
        if (given->option == &target_option || given->option == &source_option)
            strings_add_all(&command, (const char *[]){given->option->name, given->value, NULL});
    }
    char *line = command_line(strings_array(&command));
    console_print("\nTo repair it: %s\n", line);
    free(line);
    strings_free(&command);
}

static int check_capture(const struct arguments *arguments, const struct capture *capture,
                         const struct size_options *sizes, struct screen screen, size_t listed)
{
    size_t count = sizes->targets.count;
    struct check *checks = xcalloc(count, sizeof(*checks));
    struct captured_size *captured = sizes_captured(capture, &sizes->source);
    struct string_list notes = {0};
    bool fails = false, needs_repair = false, by_model = false;

    if (!capture->frames && arguments_get(arguments, &json_option))
        strings_add(&notes, NOTE_NO_FRAMES);
    notes_on_replay(&notes, capture, screen);
    notes_on_sizes(&notes, capture, captured);
    for (size_t i = 0; i < count; i++) {
        check_run(&checks[i], capture, captured, &sizes->targets.items[i], listed);
        notes_on_target(&notes, &checks[i]);
        fails |= checks[i].verdict != VERDICT_OK;
        needs_repair |= check_is_repairable(&checks[i], capture);
        by_model |= !checks[i].target->has_profile;
    }

    if (arguments_get(arguments, &json_option)) {
        write_json(capture, checks, count, captured, &notes);
    } else {
        if (!capture->frames)
            console_print(NOTE_NO_FRAMES "\n");
        print_capture_summary(capture);
        for (size_t i = 0; i < count; i++)
            print_check(capture, &checks[i]);
        print_list("Notes, the most harmful first", &notes);
        console_print(
            "\nNot checked: shaders but for their model, the target's other limits, addresses stored in buffers, "
            "and NVAPI, DLSS or XeSS, which a capture does not hold.\n");
        if (by_model)
            console_print("The models stand for Mesa's drivers under vkd3d-proton 3.0.1. Wine's own d3d12 has fewer "
                          "features, and Windows' drivers and NVIDIA's own are unmeasured: `probe` asks a real one.\n");
        if (needs_repair)
            print_fix_command(arguments);
    }

    for (size_t i = 0; i < count; i++)
        check_free(&checks[i]);
    strings_free(&notes);
    free(captured);
    free(checks);
    return fails ? STATUS_FOUND : STATUS_FINE;
}

static int run(const struct arguments *arguments, struct error *err)
{
    uint64_t listed = arguments_get(arguments, &json_option) ? FAULTS_IN_JSON : FAULTS_SHOWN;
    struct size_options sizes;
    struct screen screen = {0};
    struct capture capture;
    int status = STATUS_UNABLE;

    if (size_options_load(&sizes, arguments, err) && parse_screen(arguments, &sizes, &screen, err) &&
        arguments_number(arguments, &limit_option, &listed, err) &&
        capture_scan(&capture, arguments->operands.items[0], err)) {
        status = check_capture(arguments, &capture, &sizes, screen, listed);
        capture_free(&capture);
    }
    size_options_free(&sizes);
    return status;
}

const struct command check_command = {
    .name = "check",
    .usage = "CAPTURE [--target T]... [--json]",
    .summary = "Say whether a capture will replay on another driver, and if not, why.",
    .options = (const struct option *const[]){&target_option, &source_option, &screen_option, &limit_option,
                                              &json_option, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
