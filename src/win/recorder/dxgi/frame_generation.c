#include "win/recorder/dxgi/frame_generation.h"

#include "win/recorder/recorder.h"

#include <windows.h>

static const struct {
    const char *library, *product;
} generators[] = {
    {"sl.dlss_g.dll", "DLSS"},
    {"nvngx_dlssg.dll", "DLSS"},
    {"amd_fidelityfx_framegeneration_dx12.dll", "FSR"},
    {"amd_fidelityfx_dx12.dll", "FSR"},
    {"ffx_frameinterpolation_x64.dll", "FSR"},
    {"libxess_fg.dll", "XeSS"},
};

void frame_generation_look(void)
{
    for (size_t i = 0; i < COUNT_OF(generators); i++) {
        if (GetModuleHandleA(generators[i].library)) {
            recorder_setting("frame_generation", "%s is loaded", generators[i].product);
            recorder_note("%s frame generation is loaded. If it is switched on, generated frames count as frames: "
                          "the recording cannot tell them from rendered ones.",
                          generators[i].product);
            return;
        }
    }
}
