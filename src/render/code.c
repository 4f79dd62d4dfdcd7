/* What `report` and `diff` both say of what lies below Direct3D: functions, and what a frame became. */
#include "render/sentences.h"

#include <math.h>

void code_describe(const char *module, const char *function, struct buffer *out)
{
    if (*function && *function != '+')
        buffer_format(out, "%.200s of %.200s", function, module);
    else
        buffer_format(out, "%.200s%.200s", module, function);
}

void site_describe(const struct timeline *timeline, uint32_t id, struct buffer *out)
{
    const struct code_site *site = timeline_site(timeline, id);

    code_describe(timeline_text(timeline, site->module), timeline_text(timeline, site->function), out);
}

struct short_text command_count_text(double count)
{
    return isnan(count) ? (struct short_text){"-"}
                        : text_fixed(count, fabs(count - round(count)) >= 0.05 && count < 100);
}

void translation_write_json(struct json *json, const struct translation *translation)
{
    if (!translation->is_known)
        return;
    json_open_array(json, "commands");
    for (enum command_kind command = 0; command < COMMAND_KINDS; command++) {
        json_open_object(json, NULL);
        json_text(json, "name", command_name(command));
        json_number(json, "direct3d", translation->direct3d[command]);
        json_number(json, "vulkan", translation->vulkan[command]);
        json_close_object(json);
    }
    json_close_array(json);
}
