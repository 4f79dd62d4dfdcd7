/* D3DPERF_BeginEvent and the related calls. */
#include "win/hook/d3d9_link.h"
#include "win/recorder/recorder.h"

#include "base/utf.h"

#include <wchar.h>
#include <windows.h>

#define NAME_UNIT_LIMIT 256

__declspec(dllexport) void dxparity_d3d9_marker(enum d3d9_marker kind, const wchar_t *name)
{
    static const enum dxp_type types[] = {
        [D3D9_MARKER_BEGIN] = DXP_BEGIN, [D3D9_MARKER_END] = DXP_END, [D3D9_MARKER_SET] = DXP_MARK};
    char text[NAME_UNIT_LIMIT * UTF8_BYTES_PER_UNIT];

    /* A marker may come before the first Direct3DCreate9. */
    if (!recorder_session() && !(recorder_start() && recorder_session()))
        return;
    int units = name ? (int)wcsnlen(name, NAME_UNIT_LIMIT) : 0;
    int size = units ? WideCharToMultiByte(CP_UTF8, 0, name, units, text, sizeof(text), NULL, NULL) : 0;
    struct dxp_head head = {types[kind], .arg = DXP_SOURCE_D3DPERF, .ticks = recorder_ticks()};
    recorder_write(&head, sizeof(head), text, size);
}
