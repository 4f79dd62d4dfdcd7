#include "render/captures/notes.h"

#include "base/text.h"

#define TURN_OFF "Turn that feature off in the game's settings, and capture again."

/* Each follows "CALL, first in frame N: ". vkd3d-proton's limits are those of version 3.0. */
static const char *const explanations[HAZARD_COUNT] = {
    [HAZARD_VENDOR_CALLS] = "the game uses AMD's AGS extensions, which replay only on AMD's Windows driver. Turn "
                            "vendor features off in the game, and capture again.",
    [HAZARD_UNRECORDED_MEMORY] = "the capture does not record the memory behind this heap, so the replayer cannot "
                                 "make the heap. Capture again without trimming.",
    [HAZARD_SAMPLE_POSITIONS] = "vkd3d-proton lacks programmable sample positions, so the image will differ. " TURN_OFF,
    [HAZARD_WRITE_TRACKING] = "vkd3d-proton lacks manual write tracking. " TURN_OFF,
    [HAZARD_MESH_STATISTICS] = "vkd3d-proton lacks mesh shader pipeline statistics. " TURN_OFF,
    [HAZARD_STANDARD_SWIZZLE] = "vkd3d-proton refuses textures in the standard swizzle. " TURN_OFF,
    [HAZARD_CROSS_ADAPTER] = "vkd3d-proton lacks cross-adapter resources. Capture again with one GPU.",
    [HAZARD_STORED_ADDRESSES] = "buffers may hold GPU addresses, which differ at replay. Run `gfxrecon-optimize "
                                "--dxr` on the machine that captured, and then `fix`.",
    [HAZARD_ACCELERATION_STRUCTURES] =
        "acceleration structures and their scratch space differ in size between drivers, and `fix` does not grow them. "
        "This capture does not show whether they were padded, as `dxparity capture` does.",
    [HAZARD_FULLSCREEN] = "the game asks for exclusive fullscreen, which needs the same display mode at replay. "
                          "Capture in a window, or replay in a virtual desktop of that size.",
    [HAZARD_SWAP_CHAIN_KIND] =
        "DXVK's DXGI lacks this kind of swap chain by default. Capture with the game in an ordinary window.",
    [HAZARD_METACOMMANDS] =
        "vkd3d-proton has only DirectStorage's metacommand. Capture with GFXRECON_DISABLE_META_COMMAND=true.",
    [HAZARD_SHADER_TABLES] = "shader tables hold the capturing driver's identifiers. Run `gfxrecon-optimize --dxr` on "
                             "the machine that captured, and then `fix`.",
    [HAZARD_TILED_TEXTURES] =
        "reserved textures have other tile counts and packed mips on other drivers, and `fix` only moves their tiles. "
        "If the image is wrong, turn tiled or virtual textures off in the game.",
    [HAZARD_AGILITY_RUNTIME] = "the game picks an Agility SDK runtime. On Windows, keep the replayer's D3D12 folder "
                               "beside it; on Linux, use a recent vkd3d-proton.",
    [HAZARD_PIPELINE_LIBRARIES] =
        "cached pipelines belong to one driver. Use a current replayer, and do not pass --use-cached-psos.",
    [HAZARD_STUBBED_CALLS] =
        "vkd3d-proton does not implement this call. That is harmless unless the game uses its result.",
    [HAZARD_SHARED_OBJECTS] = "the game shares objects with another process or with Direct3D 11, and the other side "
                              "is absent at replay. Turn overlays and video playback off, and capture again.",
    [HAZARD_CUSTOM_HEAPS] =
        "custom heaps assume the capturing GPU's kind of memory. Use `probe` to see whether the target accepts them.",
    [HAZARD_ROW_MAJOR_TEXTURES] = "vkd3d-proton refuses row-major textures. " TURN_OFF,
    [HAZARD_SERIALIZED_STRUCTURES] = "vkd3d-proton cannot serialize acceleration structures. Delete the game's cache "
                                     "of them or turn it off, and capture again.",
};

struct screen screen_of_target(const struct target *target)
{
    return target->model == MODEL_STEAM_DECK ? (struct screen){1280, 800} : (struct screen){0};
}

static char *note_on_window(const struct capture *capture, struct screen screen)
{
    uint32_t width = capture->window_width, height = capture->window_height;

    if (!screen.width || (width <= screen.width && height <= screen.height))
        return NULL;
    return xformat("The window is %ux%u, larger than the %ux%u screen, so it would be resized or made fullscreen. "
                   "Replay in a virtual desktop (`wine explorer /desktop=replay,%ux%u ...`, or `gamescope -w %u -h "
                   "%u`), or capture at a lower resolution.",
                   width, height, screen.width, screen.height, width, height, width, height);
}

static char *note_on(const struct capture *capture, enum hazard hazard)
{
    const struct sighting *seen = &capture->hazards[hazard];
    struct short_text count = text_count(seen->count);
    const char *plural = text_plural(seen->count), *call = seen->call ? seen->call : "a call";

    switch (hazard) {
    case HAZARD_EXE_NAME:
        return xformat("Rename the replayer to %s on both systems: drivers and vkd3d-proton choose their workarounds "
                       "by the exe's name.",
                       capture_text(capture, capture->exe_name));
    case HAZARD_FAILED_CALLS:
        return xformat(
            "%s call%s failed at capture, first %s in frame %u (0x%08" PRIx64
            "). They are replayed and may now succeed, which is usually harmless: expect the replayer to warn of them.",
            count.text, plural, call, seen->frame, seen->detail);
    case HAZARD_ADAPTER_INDEX:
        return xformat("The game used adapter %" PRIu64
                       ", which may be absent or another GPU at replay. Choose one with the replayer's --gpu.",
                       seen->detail);
    case HAZARD_EARLY_USE:
        return xformat("%s object%s used before creation, first object %" PRIu64
                       " by %s in frame %u. The replayer skips such calls or crashes. %s",
                       count.text, seen->count == 1 ? " is" : "s are", seen->detail, call, seen->frame,
                       capture->trimmed ? "Capture again from another frame, or without trimming."
                                        : "Capture again from the game's start.");
    case HAZARD_UNKNOWN_BLOCKS:
        return xformat("%s block%s of an unknown type (%" PRIu64
                       ") skipped. If a newer GFXReconstruct made the capture, use its replayer.",
                       count.text, seen->count == 1 ? " is" : "s are", seen->detail);
    default:
        if (capture->optimized && (hazard == HAZARD_STORED_ADDRESSES || hazard == HAZARD_SHADER_TABLES))
            return NULL;
        if (capture->has_padded_structures && hazard == HAZARD_ACCELERATION_STRUCTURES)
            return NULL;
        return xformat("%s%sirst in frame %u: %s", seen->call ? seen->call : "", seen->call ? ", f" : "F", seen->frame,
                       explanations[hazard]);
    }
}

void notes_on_replay(struct string_list *notes, const struct capture *capture, struct screen screen)
{
    for (enum hazard hazard = HAZARD_NONE + 1; hazard < HAZARD_COUNT; hazard++) {
        char *note = NULL;
        if (hazard == HAZARD_WINDOW_SIZE)
            note = note_on_window(capture, screen);
        else if (capture->hazards[hazard].count)
            note = note_on(capture, hazard);
        if (note)
            strings_take(notes, note);
    }
}

void notes_on_sizes(struct string_list *notes, const struct capture *capture, const struct captured_size *captured)
{
    uint64_t unknown = 0;

    for (size_t i = 0; i < capture->descriptions.count; i++) {
        const struct description *description = &capture->descriptions.items[i];
        unknown += description->placed && description->desc.dimension != RESOURCE_BUFFER && !captured[i].alignment &&
                   !profile_find(&capture->repaired_for, &description->desc);
    }
    if (unknown)
        strings_take(notes,
                     xformat("%s the capturing driver's size for %s kind%s of texture. For those, only overlaps at "
                             "tightly packed size count as intended. "
                             "To be exact, run `probe -o PROFILE` on the capturing machine and pass --source PROFILE.",
                             capture->trimmed ? "This trimmed capture does not hold" : "The capture does not hold",
                             text_count(unknown).text, text_plural(unknown)));
    if (capture->whole_size < capture->file_size)
        strings_take(notes,
                     xformat("The capture is cut short, as when a game is killed: its last %s bytes are part of a "
                             "block. The replayer stops before them.",
                             text_count(capture->file_size - capture->whole_size).text));
}

void notes_on_target(struct string_list *notes, const struct check *check)
{
    if (check->unmeasured)
        strings_take(notes,
                     xformat("The profile %s lacks %s of the placed descriptions, which fall back to the bound of "
                             "`any`. `probe` on that machine measures them all.",
                             check->target->name, text_count(check->unmeasured).text));
    if (check->unknown)
        strings_take(notes, xformat("For %s, %s of the placed descriptions are of a kind that no model knows, and keep "
                                    "the size that the capture gives. `probe` on the target measures them.",
                                    check->target->name, text_count(check->unknown).text));
}

void notes_on_support(struct string_list *notes, const struct capture *capture, const struct check *check)
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (check->features[feature] == VERDICT_OK)
            continue;
        char *fault = check_describe_feature(capture, check, feature);
        strings_take(notes, xformat("For %s, no repair changes this: %s.", check->target->name, fault));
        free(fault);
    }
}
