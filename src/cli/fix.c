#include "base/text.h"
#include "capture/repair/repair.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "render/captures/check.h"
#include "render/console.h"

#define OBSTACLES_SHOWN 20

static const struct option output_option = {
    .name = "--output", .alias = "-o", .value = "OUT", .help = "the repaired capture"};
static const struct option max_heap_option = {
    .name = "--max-heap", .value = "BYTES", .help = "the size that no heap may grow past (default: just under 4 GiB)"};
static const struct option split_option = {
    .name = "--split-aliases", .help = "where there is no other way, move resources off contents that they inherit"};
static const struct option keep_going_option = {
    .name = "--keep-going", .help = "write what can be repaired even if something cannot, and exit with 1"};

static bool open_output(struct output *output, const struct arguments *arguments, const struct size_options *sizes,
                        struct error *err)
{
    const char *path = arguments_get(arguments, &output_option), *source = arguments_get(arguments, &source_option);

    if (!path)
        return error_set(err, "fix needs -o OUT, the repaired capture's name");
    ARRAY_EACH (target, &sizes->targets) {
        if (target->has_profile && !output_require_distinct(path, target->name, err))
            return false;
    }
    return output_require_distinct(path, arguments->operands.items[0], err) &&
           (!source || output_require_distinct(path, source, err)) && output_open(output, path, err);
}

static void print_repair(const struct capture *capture, const struct repair *repair, const char *path)
{
    print_capture_summary(capture);
    if (repair->heaps_changed) {
        console_print("Repaired %s heap%s: moved %s resource%s", text_count(repair->heaps_changed).text,
                      text_plural(repair->heaps_changed), text_count(repair->resources_moved).text,
                      text_plural(repair->resources_moved));
        if (repair->tiles_moved)
            console_print(" and %s tile%s", text_count(repair->tiles_moved).text, text_plural(repair->tiles_moved));
        console_print(".\n");
    } else if (!repair->obstacles.count) {
        console_print("Nothing to repair: the placements already fit.\n");
    }
    console_print("Peak heap bytes: %s before, %s after (x%.3f)\n", text_count(repair->peak_before).text,
                  text_count(repair->peak_after).text,
                  repair->peak_before ? (double)repair->peak_after / (double)repair->peak_before : 1.0);
    console_print("Wrote %s%s\n", path, repair->changes_file ? "" : ", an exact copy");
    if (repair->losses.count)
        console_print("\nInherited contents that were given up. That matters only if the game reads them:\n");
    ARRAY_EACH (loss, &repair->losses)
        console_print("  frame %u, %s: %s no longer starts with what %s left\n", loss->successor->frame,
                      capture_heap_label(capture, loss->heap).text,
                      capture_placement_label(capture, loss->successor).text,
                      capture_placement_label(capture, loss->predecessor).text);
}

static void print_notes(const struct capture *capture, const struct repair *repair, const struct profile *source)
{
    struct captured_size *captured = sizes_captured(capture, source);
    struct string_list notes = {0};

    notes_on_sizes(&notes, capture, captured);
    ARRAY_EACH (check, &repair->checks) {
        notes_on_target(&notes, check);
        notes_on_support(&notes, capture, check);
    }
    print_list("Notes", &notes);
    strings_free(&notes);
    free(captured);
}

static bool write_repair(const struct arguments *arguments, const struct capture *capture, const struct repair *repair,
                         struct output *output, struct error *err)
{
    size_t obstacles = repair->obstacles.count;

    for (size_t i = 0; i < min_u64(obstacles, OBSTACLES_SHOWN); i++)
        note_warn("cannot repair: ", &repair->obstacles.items[i]);
    if (obstacles > OBSTACLES_SHOWN)
        console_warn("... and %s more", text_count(obstacles - OBSTACLES_SHOWN).text);
    if (obstacles && !arguments_get(arguments, &keep_going_option))
        return error_set(err, "nothing was written. --keep-going repairs the rest");
    return repair_write(repair, capture, NULL, output, err) && output_commit(output, err);
}

/* A full disk is found before the long read. */
static bool require_space_for_copy(const struct output *output, const char *path, struct error *err)
{
    struct input input;

    if (!input_open(&input, path, err))
        return false;
    input_close(&input);
    return output_require_space(output, input.size, err);
}

static int run(const struct arguments *arguments, struct error *err)
{
    const char *path = arguments->operands.items[0];
    struct repair_options options = {.splits_aliases = arguments_get(arguments, &split_option)};
    struct size_options sizes;
    struct output output = {0};
    struct capture capture = {0};
    struct repair repair = {0};

    if (size_options_load(&sizes, arguments, err) &&
        arguments_number(arguments, &max_heap_option, &options.heap_limit, err) &&
        open_output(&output, arguments, &sizes, err) && require_space_for_copy(&output, path, err) &&
        capture_scan(&capture, path, err) && repair_require_replaceable(output.path, &capture, err)) {
        options.targets = sizes.targets.items;
        options.target_count = sizes.targets.count;
        options.source = &sizes.source;
        repair_plan(&repair, &capture, &options);
        if (write_repair(arguments, &capture, &repair, &output, err)) {
            print_repair(&capture, &repair, arguments_get(arguments, &output_option));
            print_notes(&capture, &repair, &sizes.source);
        }
    }

    int status = repair.obstacles.count ? STATUS_FOUND : STATUS_FINE;
    repair_free(&repair, &capture);
    capture_free(&capture);
    output_discard(&output);
    size_options_free(&sizes);
    return status;
}

const struct command fix_command = {
    .name = "fix",
    .usage = "CAPTURE -o OUT [--target T]...",
    .summary = "Write a copy of a capture whose heaps fit on another driver.",
    .options = (const struct option *const[]){&output_option, &target_option, &source_option, &max_heap_option,
                                              &split_option, &keep_going_option, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
