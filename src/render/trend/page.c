#include "render/trend/trend.h"

/* Made from viewer/trend/ by embed.py. The data goes between them. */
extern const char trend_viewer_start[], trend_viewer_end[];

void trend_page_write(FILE *out, const struct trend_view *view)
{
    struct json json = {out};

    fputs(trend_viewer_start, out);
    fputs("<script type=\"application/json\" id=\"facts\">", out);
    json_open_object(&json, NULL);
    json_text(&json, "version", DXPARITY_VERSION);
    trend_json_write(&json, "trend", view);
    json_close_object(&json);
    fputs("</script>", out);
    fputs(trend_viewer_end, out);
}
