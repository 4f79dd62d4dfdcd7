#include "render/diff/images.h"

#include "base/text.h"
#include "render/base64.h"

#define FRAMES_SHOWN 10

static size_t count_frames(const struct image_check *check, enum image_outcome outcome)
{
    size_t count = 0;

    ARRAY_EACH (frame, &check->frames)
        count += frame->outcome == outcome;
    return count;
}

/* For free(). */
static char *describe(const struct image_check *check)
{
    size_t all = check->frames.count, unsteady = count_frames(check, IMAGE_UNKNOWN);
    struct buffer text = {0};

    if (check->failure)
        buffer_format(&text, "The images were not compared: %s.", check->failure);
    else if (check->outcome == IMAGE_MATCHES)
        buffer_format(&text, "The images match, in %zu screenshot%s a side.", all, text_plural(all));
    else if (check->outcome == IMAGE_DIFFERS)
        buffer_format(&text, "B's image differs from A's in %zu of %zu screenshot%s.",
                      count_frames(check, IMAGE_DIFFERS), all, text_plural(all));
    else
        buffer_add_text(&text, "Cannot tell whether the images match.");
    if (unsteady)
        buffer_format(&text,
                      " In %zu of %zu, B differs, but the capture does not replay the same way twice on A either.",
                      unsteady, all);
    return buffer_text(&text);
}

/* For free(). */
static char *describe_frame(const struct compared_image *frame)
{
    struct buffer text = {0};

    if (frame->box.width)
        buffer_format(&text, "%.3g%% of %ux%u pixels differ, within %ux%u at %u, %u.", frame->percent, frame->width,
                      frame->height, frame->box.width, frame->box.height, frame->box.x, frame->box.y);
    else
        buffer_format(&text, "A is %ux%u, and B is %ux%u.", frame->width, frame->height, frame->b_width,
                      frame->b_height);
    if (frame->again_percent > 0)
        buffer_format(&text, " Two replays of A differ in %.3g%%.", frame->again_percent);
    return buffer_text(&text);
}

void images_write_text(struct document *document, const struct image_check *check)
{
    char *summary = describe(check);
    size_t count = 0;

    document_paragraph(document, summary);
    for (enum image_outcome outcome = IMAGE_DIFFERS; outcome > IMAGE_MATCHES; outcome--) {
        ARRAY_EACH (frame, &check->frames) {
            if (frame->outcome != outcome || count++ >= FRAMES_SHOWN)
                continue;
            char *words = describe_frame(frame), *line = xformat("Frame %u: %s", frame->frame, words);
            document_item(document, line);
            free(line);
            free(words);
        }
    }
    free(summary);
}

static void put_match(struct json *json, enum image_outcome outcome)
{
    if (outcome == IMAGE_UNKNOWN)
        json_text(json, "match", NULL);
    else
        json_bool(json, "match", outcome == IMAGE_MATCHES);
}

static void put_frame(struct json *json, const struct compared_image *frame)
{
    char *text = frame->outcome == IMAGE_MATCHES ? NULL : describe_frame(frame);

    json_open_object(json, NULL);
    json_uint(json, "frame", frame->frame);
    put_match(json, frame->outcome);
    json_text(json, "text", text);
    json_uint(json, "width", frame->width);
    json_uint(json, "height", frame->height);
    json_number(json, "differing_percent", frame->percent);
    json_number(json, "a_again_percent", frame->again_percent);
    if (frame->box.width) {
        json_open_object(json, "box");
        json_uint(json, "x", frame->box.x);
        json_uint(json, "y", frame->box.y);
        json_uint(json, "width", frame->box.width);
        json_uint(json, "height", frame->box.height);
        json_close_object(json);
    }
    json_close_object(json);
    free(text);
}

void images_write_json(struct json *json, const struct image_check *check)
{
    char *text = describe(check);

    json_open_object(json, "images");
    put_match(json, check->outcome);
    json_text(json, "text", text);
    json_number(json, "tolerance_percent", check->tolerance_percent);
    json_open_array(json, "frames");
    ARRAY_EACH (frame, &check->frames)
        put_frame(json, frame);
    json_close_array(json);
    json_close_object(json);
    free(text);
}

void images_write_pictures(FILE *out, const struct image_check *check)
{
    ARRAY_EACH (frame, &check->frames) {
        for (enum picture_kind kind = 0; kind < PICTURE_KINDS; kind++) {
            if (!frame->pictures[kind].count)
                continue;
            fprintf(out, "<script type=\"text/plain\" id=\"picture-%u-%u\">", frame->frame, kind);
            base64_write(out, &frame->pictures[kind]);
            fputs("</script>", out);
        }
    }
}
