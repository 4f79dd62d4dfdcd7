/* Checks a capture and repairs it. A repair must be readable, keep what identifies the capture, and fit. */
#include "harness.h"

#include "capture/repair/repair.h"
#include "capture/shaders.h"
#include "capture/support.h"
#include "render/captures/notes.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* So small that an input which asks for much is refused at once. */
#define FEW_STEPS 65536

static void require(bool holds, const char *what, const struct error *err)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, err->text);
        abort();
    }
}

static enum verdict judge(const struct capture *capture, const struct target *target)
{
    struct captured_size *captured = sizes_captured(capture, NULL);
    struct string_list notes = {0};
    struct check check;

    check_run(&check, capture, captured, target, 3);
    ARRAY_EACH (fault, &check.failures)
        free(fault_describe(capture, fault));
    ARRAY_EACH (fault, &check.collisions)
        free(fault_describe(capture, fault));
    notes_on_replay(&notes, capture, (struct screen){1280, 800});

    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (check.features[feature] != VERDICT_OK)
            free(check_describe_feature(capture, &check, feature));
    }

    enum verdict verdict = check.placements;
    strings_free(&notes);
    check_free(&check);
    free(captured);
    return verdict;
}

static void write_and_read_again(const struct repair *repair, const struct capture *capture,
                                 const struct target *target)
{
    int descriptor = memfd_create("repair", 0);
    char path[32];
    struct output output = {.stream = fdopen(descriptor, "wb"), .path = path};
    struct error err = {0};
    struct capture again;

    snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
    if (!repair_write(repair, capture, NULL, &output, &err) || fflush(output.stream)) {
        /* The one obstacle that shows only while writing, in a capture this short. */
        require(strstr(err.text, "gives no heap offset") != NULL, "not written", &err);
        fclose(output.stream);
        return;
    }
    require(capture_scan(&again, path, &err), "the repair cannot be read", &err);
    require(again.identity == capture->identity && again.heaps.count == capture->heaps.count &&
                again.resource_count == capture->resource_count && again.tile_count == capture->tile_count,
            "the repair is another capture", &err);
    require(repair->obstacles.count || judge(&again, target) == VERDICT_OK, "the repair does not fit", &err);
    capture_free(&again);
    fclose(output.stream);
}

static bool check_shader(void *context, const struct captured_shader *shader, struct error *err)
{
    (void)context;
    require(!memcmp(shader->code.data, "DXBC", 4), "a shader is no container", err);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct target target = {.name = "model", .model = size % 4 ? MODEL_STEAM_DECK : MODEL_ANY};
    const struct repair_options options = {&target, 1, .splits_aliases = true};
    struct capture capture;
    struct repair repair;
    struct error err = {0};
    const char *path = harness_file(data, size);

    capture_visit_shaders(path, check_shader, NULL, &(struct error){0});
    if (!capture_scan_within(&capture, path, FEW_STEPS, &err)) {
        require(error_is_set(&err), "a refusal has no cause", &err);
        return 0;
    }
    enum verdict verdict = judge(&capture, &target);
    repair_plan(&repair, &capture, &options);
    require(verdict != VERDICT_OK || !repair.changes_file, "a capture that fits is changed", &err);
    if (repair.changes_file)
        write_and_read_again(&repair, &capture, &target);
    repair_free(&repair, &capture);
    capture_free(&capture);
    return 0;
}
