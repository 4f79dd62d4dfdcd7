#include "render/diff/images.h"
#include "render/diff/json.h"
#include "render/diff/page_parts.h"

/* Made from viewer/diff by viewer/embed.py. The data goes between them. */
extern const char diff_viewer_start[], diff_viewer_end[];

static void put_sights(struct json *json, const struct diff_page *page)
{
    json_open_array(json, "sights");
    ARRAY_EACH (sight, &page->sights) {
        json_open_object(json, NULL);
        json_text(json, "kind", sight->kind);
        json_open_array(json, "numbers");
        for (size_t side = 0; side < SIDES; side++) {
            const struct run *run = page->excerpts[side].shown.run;
            json_uint(json, NULL, run->frames.items[run->kept.items[sight->places[side]]].number);
        }
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
}

void diff_page_write(FILE *out, struct comparison *comparison, const struct shown_run shown[SIDES])
{
    struct diff_page page = {comparison, .excerpts = {{shown[0]}, {shown[1]}}};
    struct json json = {out};

    diff_page_choose(&page);
    fprintf(out, "%s<script type=\"application/json\" id=\"facts\">", diff_viewer_start);
    json_open_object(&json, NULL);
    json_text(&json, "version", DXPARITY_VERSION);
    json_bool(&json, "coarse", comparison->is_coarse);
    json_bool(&json, "replay", comparison->is_replay);
    diff_json_write(&json, "comparison", comparison, PATHS_SHAREABLE);
    put_sights(&json, &page);
    json_open_array(&json, "sides");
    for (size_t side = 0; side < SIDES; side++) {
        struct excerpt *excerpt = &page.excerpts[side];
        diff_page_put_side(&json, comparison, excerpt);
        array_free(&excerpt->tracks);
        array_free(&excerpt->stretches);
        free(excerpt->is_held);
    }
    json_close_array(&json);
    json_close_object(&json);
    fputs("</script>", out);
    if (comparison->images)
        images_write_pictures(out, comparison->images);
    fputs(diff_viewer_end, out);
    array_free(&page.sights);
}
