#include "jobs/replay/diagnosis.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

#define EVIDENCE_LENGTH 400
#define RETURNED " returned "
#define MISMATCH "which does not match the value returned at capture"

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

struct rule {
    struct symptom_kind kind;
    const char *const *phrases;
    const char *const *calls; /* found in a line that says that a call, which worked in the capture, has failed */
    bool is_fallback;         /* it takes only the lines that no other rule knows */
};

/* The phrases are those of GFXReconstruct 1.0.5, vkd3d-proton 3.0.1 and Wine 8's vkd3d. */
static const struct rule rules[SYMPTOM_COUNT] = {
    [SYMPTOM_UNREADABLE] = {{"unreadable", SEVERITY_ERROR,
                             "The replayer cannot read the capture. Use a replayer that is at least as new as the "
                             "GFXReconstruct that made it, and built with its compression."},
                            ANY_OF("Failed to load file", "Invalid file:", "compression module",
                                   "Failed to decompress block", "Failed to read file header")},
    [SYMPTOM_BAD_OPTION] = {{"bad-option", SEVERITY_ERROR, "The replayer does not know an option that it was given."},
                            ANY_OF("Invalid command-line setting")},
    [SYMPTOM_MISSING_DLL] = {{"missing-dll", SEVERITY_ERROR,
                              "The replayer needs a DLL that is not there. Keep it in the folder that it came in, "
                              "with dxcompiler.dll."}},
    [SYMPTOM_AGILITY_REFUSED] = {{"agility-runtime", SEVERITY_ERROR,
                                  "Windows cannot load the replayer's Agility runtime. Put the D3D12 folder that came "
                                  "with the replayer beside it."},
                                 .calls = ANY_OF("D3D12_ERROR_INVALID_REDIST")},
    [SYMPTOM_NO_DEVICE] = {{"no-device", SEVERITY_WARNING,
                            "A Direct3D 12 device could not be made. Check the GPU's driver and the display with "
                            "`dxparity doctor`, or choose another GPU with --adapter."},
                           ANY_OF("Failed to create Vulkan instance", "Failed to create Vulkan device",
                                  "Failed to load libvulkan", "No physical device available",
                                  "This is required for correct operation", "Failed to find vkd3d-proton d3d12core"),
                           ANY_OF("D3D12CreateDevice", "CreateDXGIFactory")},
    [SYMPTOM_NO_WINDOW] = {{"no-window", SEVERITY_ERROR,
                            "The window or its swap chain could not be made. The replayer needs a display, and "
                            "vkd3d-proton needs DXVK's dxgi.dll."},
                           ANY_OF("Failed to create a window", "Window creation failed",
                                  "Surface is not supported for presentation"),
                           ANY_OF("CreateSwapChain")},
    [SYMPTOM_MISSING_FEATURE] =
        {{"missing-feature", SEVERITY_ERROR,
          "The capture uses what this driver lacks, so the replay leaves that work out or crashes."}},
    [SYMPTOM_TRIMMED_STATE] = {{"trimmed-state", SEVERITY_ERROR,
                                "This runtime is too old for the replayer to load the resources that a trimmed "
                                "capture starts with. Replay it on vkd3d-proton."}},
    [SYMPTOM_OUT_OF_MEMORY] = {{"out-of-memory", SEVERITY_ERROR,
                                "Memory ran out. Capture at lower settings, or repair the capture for this driver "
                                "alone, which adds less than `any` does."},
                               ANY_OF("std::bad_alloc"),
                               ANY_OF("E_OUTOFMEMORY")},
    [SYMPTOM_PLACEMENT] = {{"placement", SEVERITY_ERROR,
                            "Resources do not fit where the game placed them: this driver needs more bytes, or another "
                            "alignment, than the capturing one. Repair the capture with `dxparity fix`."},
                           ANY_OF("Heap too small for the", "but heap alignment is"),
                           ANY_OF("CreatePlacedResource")},
    [SYMPTOM_OVERLAP] = {{"overlap", SEVERITY_ERROR,
                          "At this driver's sizes, resources overlap that did not in the game. That gives no error, "
                          "only wrong images. Repair the capture with `dxparity fix`."}},
    [SYMPTOM_POSSIBLE_OVERLAP] =
        {{"possible-overlap", SEVERITY_WARNING,
          "By a model's upper bounds, or where the capture lacks sizes, resources may overlap that did not in the "
          "game. That would give no error, only wrong images. --fix rules it out."}},
    [SYMPTOM_RESOURCE] = {{"resource", SEVERITY_ERROR,
                           "The runtime refused a resource or a heap, so the work that uses it is missing. `dxparity "
                           "probe` names it."},
                          .calls = ANY_OF("CreateCommittedResource", "CreateReservedResource", "CreateHeap",
                                          "CreateDescriptorHeap", "OpenExistingHeap")},
    [SYMPTOM_PIPELINE] = {{"pipeline", SEVERITY_WARNING,
                           "Pipelines or root signatures could not be made. Draws that use them are missing, and so "
                           "is their time: compare screenshots, or capture with that feature off."},
                          ANY_OF("Failed to compile shader", "Failed to create Vulkan graphics pipeline",
                                 "Failed to create Vulkan compute pipeline", "Required WaveSize range"),
                          ANY_OF("PipelineState", "CreateStateObject", "AddToStateObject", "CreateRootSignature")},
    [SYMPTOM_INTERFACE] = {{"interface", SEVERITY_WARNING,
                            "The runtime lacks an interface that the game got, and the replayer skips every call on "
                            "it. Use a newer vkd3d-proton."}},
    [SYMPTOM_UNSUPPORTED] = {{"unsupported", SEVERITY_WARNING,
                              "The capture uses a feature that this device or the replayer lacks. Capture with it "
                              "turned off in the game."},
                             ANY_OF("Calling unsupported function", "not supported by device",
                                    "is not supported. Calling this is invalid", "not supported on current device",
                                    "Meta command GUID not found", "Unable to retrieve NTHandle"),
                             ANY_OF("E_NOTIMPL", "DXGI_ERROR_UNSUPPORTED")},
    [SYMPTOM_ACCELERATION_STRUCTURE] = {{"acceleration-structure", SEVERITY_WARNING,
                                         "This driver's acceleration structures have other sizes, and may overrun "
                                         "their buffers unless they were padded, as `dxparity capture` does."},
                                        ANY_OF("different Acceleration Structure size requirements")},
    [SYMPTOM_ADDRESS] = {{"address", SEVERITY_WARNING,
                          "GPU addresses, descriptors or shader identifiers could not be mapped. If the game stores "
                          "them in buffers, run `gfxrecon-optimize --dxr` on the capturing machine."},
                         ANY_OF("No matching replay address", "Failed to map GPU descriptor",
                                "Failed to map CPU descriptor", "Failed to map shader identifier",
                                "Failed to find the resource containing", "required for optimized replay",
                                "Unable to map the values in the shader table")},
    [SYMPTOM_DEVICE_LOST] = {{"device-lost", SEVERITY_ERROR,
                              "The device was lost. On vkd3d-proton, VKD3D_CONFIG=breadcrumbs shows the command in a "
                              "build that has tracing."},
                             ANY_OF("DEVICE_LOST", " is lost (reason", "Device may have been removed"),
                             ANY_OF("DXGI_ERROR_DEVICE_")},
    [SYMPTOM_FENCE] = {{"fence", SEVERITY_WARNING,
                        "The replayer gave up a wait for the GPU: nothing signals that fence, or the GPU hangs."},
                       ANY_OF("Wait operation timed out", "Wait operation failed",
                              "Failed to wait for all command queues")},
    [SYMPTOM_SYSTEM_MEMORY] = {{"system-memory", SEVERITY_WARNING,
                                "Video memory ran out, and vkd3d-proton fell back to system memory. That is far "
                                "slower, so these times are not the game's."},
                               ANY_OF("falling back to system memory")},
    [SYMPTOM_SMALL_SCREEN] = {{"small-screen", SEVERITY_WARNING,
                               "The window is larger than the screen. Use a larger screen, or under Wine --desktop."},
                              ANY_OF("exceeds current screen size")},
    [SYMPTOM_MISSING_OBJECT] = {{"missing-object", SEVERITY_WARNING,
                                 "Calls use objects that do not exist: their creation failed, or a trimmed capture "
                                 "lacks it."},
                                ANY_OF("Failed to map handle for object id", "unrecognized mapped memory object")},
    [SYMPTOM_OTHER_CALL] = {{"failed-call", SEVERITY_WARNING, "Calls that worked in the capture have failed."},
                            .calls = ANY_OF(MISMATCH),
                            .is_fallback = true},
    [SYMPTOM_OTHER_ERROR] = {{"other-error", SEVERITY_WARNING, "There are errors that dxparity does not know."},
                             ANY_OF("[gfxrecon] ERROR", "[gfxrecon] FATAL", "err:vkd3d", "vkd3d:err:", "err:d3d12_",
                                    "err:dxgi_vk_", "Replay has encountered a fatal error"),
                             .is_fallback = true},
    [SYMPTOM_RECORDER] = {{"recorder", SEVERITY_WARNING, "The proxy or the recorder had a problem."},
                          ANY_OF("] error: ", "] warning: "),
                          .is_fallback = true},
    [SYMPTOM_TIMEOUT] = {{"timeout", SEVERITY_ERROR,
                          "The replay did not end in time. Raise --timeout, unless it hangs: the replayer waits "
                          "without end for a fence that nothing signals."}},
    [SYMPTOM_CRASH] = {{"crash", SEVERITY_ERROR, "The replayer crashed."}},
    [SYMPTOM_EXIT_CODE] = {{"exit-code", SEVERITY_ERROR, "The replayer gave up."}},
    [SYMPTOM_NO_DIRECT3D] =
        {{"no-direct3d", SEVERITY_ERROR,
          "Nothing was replayed, since no Direct3D 12 device was made. Unless a cause stands above, this replayer was "
          "built without Direct3D 12, or Wine's runner does not pass WINEDLLOVERRIDES on."}},
    [SYMPTOM_NO_FRAMES] = {{"no-frames", SEVERITY_ERROR,
                            "The capture has no frames, so there is nothing to time or to take screenshots of: the "
                            "program never presented one."}},
    [SYMPTOM_STOPPED_EARLY] = {{"stopped-early", SEVERITY_ERROR,
                                "Not every frame was presented: the window was closed, or an option ended the "
                                "replay."}},
    [SYMPTOM_NO_RECORDING] =
        {{"no-recording", SEVERITY_ERROR,
          "Nothing was recorded: this replayer was built without Direct3D 12, or Wine's runner does "
          "not pass WINEDLLOVERRIDES on."}},
    [SYMPTOM_NO_SCREENSHOT] = {{"no-screenshot", SEVERITY_ERROR, "Screenshots that were asked for are missing."},
                               ANY_OF("Screenshot could not be created", "unable to take a screenshot")},
    [SYMPTOM_IMAGES] = {{"images", SEVERITY_ERROR,
                         "Frames look different from the other system's, so the two may not do the same work."}},
    [SYMPTOM_OTHER_ADAPTER] = {{"other-adapter", SEVERITY_NOTE,
                                "The GPU is not the capturing one. The game chose its settings and code paths for "
                                "that one."},
                               ANY_OF("Capture-time adapter:", "Replay-time adapter:")},
    [SYMPTOM_OLD_RUNTIME] = {{"old-runtime", SEVERITY_NOTE,
                              "This runtime is too old for the replayer's own copies, which ray tracing and "
                              "ExecuteIndirect need. vkd3d-proton has them."},
                             ANY_OF("command queue for Dx12ResourceDataUtil")},
    [SYMPTOM_NO_AGILITY] = {{"no-agility-folder", SEVERITY_NOTE,
                             "There is no D3D12 folder beside the replayer. Only Microsoft's runtime needs it."},
                            ANY_OF("Did not find Agility SDK runtimes")},
    [SYMPTOM_CUT_SHORT] = {{"cut-short", SEVERITY_NOTE, "The capture ends in a partial block, which is left out."},
                           ANY_OF("Incomplete block at end of file")},
    [SYMPTOM_NOW_SUCCEEDS] = {{"now-succeeds", SEVERITY_NOTE,
                               "Calls succeed with another result than in the capture. That is usually harmless."},
                              ANY_OF(MISMATCH),
                              .is_fallback = true},
    [SYMPTOM_FAILED_AT_CAPTURE] = {{"failed-at-capture", SEVERITY_NOTE,
                                    "Calls that failed in the game fail here too, which is no fault."}},
    [SYMPTOM_OTHER_ANSWER] =
        {{"other-answer", SEVERITY_NOTE,
          "Questions that the game asked get another answer here. The replayer does not use the answers."}},
};

const struct symptom_kind *symptom_kind(enum symptom symptom)
{
    return &rules[symptom].kind;
}

const char *diagnosis_text(const struct diagnosis *diagnosis, enum symptom symptom)
{
    if (symptom == SYMPTOM_CRASH && diagnosis->has_used_missing_object)
        return "The replayer crashed. It does that when it uses an object whose creation failed.";
    return rules[symptom].kind.text;
}

static void keep_evidence(struct finding *finding, const char *text)
{
    for (char **slot = finding->evidence; slot < finding->evidence + EVIDENCE_LIMIT; slot++) {
        if (!*slot)
            *slot = xformat("%.*s", EVIDENCE_LENGTH, text);
        if (!strncmp(*slot, text, EVIDENCE_LENGTH))
            return;
    }
}

void diagnosis_add(struct diagnosis *diagnosis, enum symptom symptom, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_vformat(&text, format, args);
    va_end(args);
    diagnosis->findings[symptom].count++;
    keep_evidence(&diagnosis->findings[symptom], buffer_text(&text));
    array_free(&text);
}

static bool holds_any(const char *line, const char *const *phrases)
{
    while (phrases && *phrases && !strstr(line, *phrases))
        phrases++;
    return phrases && *phrases;
}

static bool is_success(const char *result)
{
    return text_starts_with(result, "S_") || text_starts_with(result, "DXGI_STATUS_");
}

/* "CALL returned RESULT, which does not match the value returned at capture RESULT." */
enum mismatch {
    MISMATCH_NONE,
    MISMATCH_SUCCEEDS,
    MISMATCH_FAILS_AGAIN,
    MISMATCH_FAILS_NOW,
};

static enum mismatch find_mismatch(const char *line)
{
    const char *mismatch = strstr(line, MISMATCH " "), *result = strstr(line, RETURNED);

    if (!mismatch)
        return MISMATCH_NONE;
    if (is_success(result + strlen(RETURNED)))
        return MISMATCH_SUCCEEDS;
    /* A lost device is no answer to the call itself. */
    if (!is_success(mismatch + strlen(MISMATCH " ")) &&
        !text_starts_with(result + strlen(RETURNED), "DXGI_ERROR_DEVICE_"))
        return MISMATCH_FAILS_AGAIN;
    return MISMATCH_FAILS_NOW;
}

static enum symptom classify(char *line)
{
    if (find_mismatch(line) == MISMATCH_FAILS_AGAIN)
        return SYMPTOM_FAILED_AT_CAPTURE;
    if (find_mismatch(line) == MISMATCH_FAILS_NOW &&
        holds_any(line, ANY_OF("CheckFeatureSupport", "GetFrameStatistics")))
        return SYMPTOM_OTHER_ANSWER;
    if (find_mismatch(line) == MISMATCH_FAILS_NOW && strstr(line, RETURNED "E_NOINTERFACE"))
        return SYMPTOM_INTERFACE;

    /* What follows the phrase is the capture's result, which no rule is about. */
    const char *mismatch = strstr(line, MISMATCH);
    bool has_failed = find_mismatch(line) == MISMATCH_FAILS_NOW;
    char *head = xstrndup(line, mismatch ? mismatch - line + strlen(MISMATCH) : strlen(line));
    enum symptom found = SYMPTOM_COUNT;

    for (enum symptom symptom = 0; symptom < SYMPTOM_COUNT; symptom++) {
        const struct rule *rule = &rules[symptom];
        if ((found == SYMPTOM_COUNT || (rules[found].is_fallback && !rule->is_fallback)) &&
            (holds_any(head, rule->phrases) || (has_failed && holds_any(head, rule->calls))))
            found = symptom;
    }
    free(head);
    return found;
}

/* vkd3d-proton indents the lines that add detail to an error: "0118:err:FUNCTION:   Desc: ...". */
static bool is_detail(const char *line)
{
    const char *function = strstr(line, ":err:");
    const char *text = function ? strchr(function + strlen(":err:"), ':') : NULL;

    return text && !strncmp(text, ":  ", 3);
}

/* The runtime's own complaint about a creation. It makes the same one about a call that failed in the game. */
static bool is_refused_creation(enum symptom symptom, const char *line)
{
    if (text_starts_with(line, "[gfxrecon]"))
        return false;
    if (symptom == SYMPTOM_OTHER_ERROR)
        return holds_any(line, ANY_OF("create", "Create", "_init", "validate"));
    return symptom == SYMPTOM_PLACEMENT || symptom == SYMPTOM_PIPELINE || symptom == SYMPTOM_UNSUPPORTED;
}

static bool has_failed_creation(const char *line)
{
    return find_mismatch(line) == MISMATCH_FAILS_NOW && holds_any(line, ANY_OF("Create", "Open", "Load"));
}

void diagnosis_read_log(struct diagnosis *diagnosis, char *log, const struct capture *capture)
{
    /* The replayer names each call whose result has changed. Without such a line the failures are the game's own. */
    bool are_failures_old = capture->hazards[HAZARD_FAILED_CALLS].count;
    enum symptom previous = SYMPTOM_COUNT;
    ARRAY(char *) lines = {0};

    for (char *line; (line = text_next_line(&log));) {
        array_add(&lines, line);
        are_failures_old &= !has_failed_creation(line);
    }
    ARRAY_EACH (line, &lines) {
        enum symptom symptom = classify(*line);
        if (symptom == SYMPTOM_OTHER_ERROR && previous != SYMPTOM_COUNT && is_detail(*line))
            continue;
        previous = symptom;
        if (symptom == SYMPTOM_OLD_RUNTIME && capture->trimmed)
            symptom = SYMPTOM_TRIMMED_STATE;
        if (are_failures_old && is_refused_creation(symptom, *line))
            symptom = SYMPTOM_FAILED_AT_CAPTURE;
        if (symptom != SYMPTOM_COUNT)
            diagnosis_add(diagnosis, symptom, "%s", text_trim(*line));
        diagnosis->has_used_missing_object |= has_failed_creation(*line);
    }
    array_free(&lines);
}

static const char *exception_name(uint32_t code)
{
    switch (code) {
    case 0xc000001d:
        return ", an illegal instruction";
    case 0xc0000094:
        return ", a division by zero";
    case 0xc00000fd:
        return ", a stack overflow";
    case 0xc0000374:
        return ", a corrupted heap";
    default:
        return "";
    }
}

bool diagnosis_read_ending(struct diagnosis *diagnosis, const struct replay_ending *ending)
{
    const uint32_t dll_not_found = 0xc0000135, entry_not_found = 0xc0000139, access_violation = 0xc0000005;
    const uint32_t abort_code = 3, code = ending->code;

    diagnosis->has_used_missing_object &= ending->end == REPLAY_EXITED && code == access_violation;
    if (ending->end == REPLAY_TIMED_OUT)
        diagnosis_add(diagnosis, SYMPTOM_TIMEOUT, "it was stopped at the time limit");
    else if (code == dll_not_found || code == entry_not_found)
        diagnosis_add(diagnosis, SYMPTOM_MISSING_DLL, "exit code 0x%08" PRIx32, code);
    else if (code >> 28 == 0xc || code >> 28 == 0x8 || code == abort_code)
        diagnosis_add(diagnosis, SYMPTOM_CRASH, "exit code 0x%08" PRIx32 "%s", code, exception_name(code));
    else if (code)
        diagnosis_add(diagnosis, SYMPTOM_EXIT_CODE, "exit code %" PRId32, (int32_t)code);
    return ending->end == REPLAY_EXITED && !code;
}

void diagnosis_merge(struct diagnosis *diagnosis, struct diagnosis *run)
{
    for (enum symptom symptom = 0; symptom < SYMPTOM_COUNT; symptom++) {
        struct finding kept = diagnosis->findings[symptom];
        if (run->findings[symptom].count > kept.count) {
            diagnosis->findings[symptom] = run->findings[symptom];
            run->findings[symptom] = kept;
        }
    }
    diagnosis->has_used_missing_object |= run->has_used_missing_object;
    diagnosis_free(run);
}

enum symptom diagnosis_first_error(const struct diagnosis *diagnosis)
{
    enum symptom symptom = 0;

    while (symptom < SYMPTOM_COUNT &&
           !(diagnosis->findings[symptom].count && rules[symptom].kind.severity == SEVERITY_ERROR))
        symptom++;
    return symptom;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    for (enum symptom symptom = 0; symptom < SYMPTOM_COUNT; symptom++) {
        for (size_t i = 0; i < EVIDENCE_LIMIT; i++)
            free(diagnosis->findings[symptom].evidence[i]);
    }
    *diagnosis = (struct diagnosis){0};
}
