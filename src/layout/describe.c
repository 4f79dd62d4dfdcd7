#include "layout/describe.h"

#include "base/text.h"
#include "layout/models/format.h"

#include <stdarg.h>
#include <string.h>

PRINTF_LIKE(2) static void append(struct desc_text *out, const char *format, ...)
{
    size_t length = strlen(out->text);
    va_list args;

    va_start(args, format);
    vsnprintf(out->text + length, sizeof(out->text) - length, format, args);
    va_end(args);
}

static void append_texture(struct desc_text *out, const struct resource_desc *desc)
{
    const char *format = format_name(desc->format);

    append(out, "%dD %" PRIu64, (int)desc->dimension - RESOURCE_BUFFER, desc->width);
    if (desc->dimension != RESOURCE_1D)
        append(out, "x%u", desc->height);
    if (desc->dimension == RESOURCE_3D)
        append(out, "x%u", desc->depth_or_array);
    if (format)
        append(out, " %s", format);
    else
        append(out, " format %u", desc->format);

    if (desc->dimension != RESOURCE_3D && desc->depth_or_array > 1)
        append(out, ", %u layers", desc->depth_or_array);
    if (desc->mips > 1)
        append(out, ", %u mips", desc->mips);
    if (!desc->mips)
        append(out, ", all mips");
    if (desc->samples > 1)
        append(out, ", %u samples", desc->samples);
}

struct desc_text resource_describe(const struct resource_desc *desc)
{
    static const struct {
        uint32_t flag;
        const char *name;
    } uses[] = {
        {RESOURCE_RENDER_TARGET, "render target"},
        {RESOURCE_DEPTH_STENCIL, "depth-stencil"},
        {RESOURCE_UNORDERED_ACCESS, "UAV"},
        {RESOURCE_TIGHT_ALIGNMENT, "tight alignment"},
    };
    struct desc_text out = {0};

    if (desc->dimension == RESOURCE_BUFFER)
        append(&out, "buffer of %s bytes", text_count(desc->width).text);
    else if (desc->dimension >= RESOURCE_1D && desc->dimension <= RESOURCE_3D)
        append_texture(&out, desc);
    else
        append(&out, "resource of dimension %u", desc->dimension);
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (desc->flags & uses[i].flag)
            append(&out, ", %s", uses[i].name);
    }
    return out;
}
