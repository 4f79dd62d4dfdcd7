#include "win/recorder/dxgi/swap_settings.h"

#include "win/recorder/recorder.h"

#include <string.h>

#define FLAGS_TEXT_LIMIT 320

static void write_effect(UINT effect)
{
    static const char *const names[] = {"discard", "sequential", NULL, "flip sequential", "flip discard"};

    if (effect < COUNT_OF(names) && names[effect])
        recorder_setting("swap_effect", "%s", names[effect]);
    else
        recorder_setting("swap_effect", "%u", effect);
}

static void write_flags(UINT flags)
{
    /* DXGI_SWAP_CHAIN_FLAG, by bit. */
    static const char *const names[] = {"nonprerotated",
                                        "allow mode switch",
                                        "GDI compatible",
                                        "restricted content",
                                        "restrict shared resource driver",
                                        "display only",
                                        "frame latency waitable",
                                        "foreground layer",
                                        "fullscreen video",
                                        "YUV video",
                                        "hardware protected",
                                        "allow tearing"};
    char text[FLAGS_TEXT_LIMIT] = "";
    UINT others = flags >> COUNT_OF(names) << COUNT_OF(names);

    for (size_t bit = 0; bit < COUNT_OF(names); bit++) {
        if (flags >> bit & 1)
            snprintf(text + strlen(text), sizeof(text) - strlen(text), ", %s", names[bit]);
    }
    if (others)
        snprintf(text + strlen(text), sizeof(text) - strlen(text), ", 0x%x", others);
    recorder_setting("swap_chain_flags", "%s", flags ? text + strlen(", ") : "none");
}

/* 0 where the program cannot set it: Direct3D 12 allows that only with a waitable object. */
static UINT read_latency(const struct swap_settings *settings, UINT flags)
{
    UINT latency = 0;

    if (!settings->waitable || !(flags & DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT) ||
        FAILED(IDXGISwapChain2_GetMaximumFrameLatency(settings->waitable, &latency)))
        return 0;
    return latency;
}

void swap_settings_update(struct swap_settings *settings, const DXGI_SWAP_CHAIN_DESC *desc)
{
    UINT latency = read_latency(settings, desc->Flags);

    if (!desc->BufferCount ||
        (settings->is_written && settings->buffers == desc->BufferCount && settings->effect == desc->SwapEffect &&
         settings->flags == desc->Flags && settings->latency == latency && settings->is_windowed == desc->Windowed))
        return;
    *settings = (struct swap_settings){.waitable = settings->waitable,
                                       .is_written = true,
                                       .buffers = desc->BufferCount,
                                       .effect = desc->SwapEffect,
                                       .flags = desc->Flags,
                                       .latency = latency,
                                       .is_windowed = desc->Windowed};
    recorder_setting("swap_chain_buffers", "%u", desc->BufferCount);
    write_effect(desc->SwapEffect);
    write_flags(desc->Flags);
    recorder_setting("fullscreen", "%s", desc->Windowed ? "off" : "exclusive");
    if (latency)
        recorder_setting("max_frame_latency", "%u", latency);
    else if (desc->Flags & DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT)
        recorder_setting("max_frame_latency", "unknown");
    else
        recorder_setting("max_frame_latency", "default");
}
