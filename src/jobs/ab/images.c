#include "jobs/ab/images.h"

#include "jobs/ab/folder.h"
#include "jobs/notes.h"
#include "jobs/replay/pictures.h"

#include <math.h>

#define PICTURED_FRAMES 3

/* Where A differs from itself, B is blamed only for this many times as many pixels. */
#define BEYOND_ITSELF 10

enum shot_set {
    SET_A,
    SET_B,
    SET_A_AGAIN,
    SETS,
};

struct judge {
    struct ab_images *images;
    struct image_check *check;
    struct ab_side *sides;
    char *folders[SETS];
    struct error unreadable; /* a screenshot that the replayer wrote */
};

bool ab_images_plan(struct ab_images *images, const struct ab_options *options, struct error *err)
{
    images->check = (struct image_check){IMAGE_UNKNOWN, options->replay.tolerance_percent};
    if (!options->capture)
        return true;
    if (options->replay.frames)
        return screenshots_choose(&images->wanted, options->replay.frames, options->capture->frames, err) ||
               error_prefix(err, "--frames");
    screenshots_spread(&images->wanted, options->capture->frames);
    return true;
}

static bool goes_on(const struct judge *judge)
{
    return !judge->check->failure && !error_is_set(&judge->unreadable) && !judge->sides[0].has_given_up &&
           !judge->sides[1].has_given_up;
}

static bool take_set(struct judge *judge, enum shot_set set, struct error *err)
{
    const screenshot_list *wanted = &judge->images->wanted;
    const char *letter = set == SET_B ? "B" : "A", *failure = NULL;

    if (!goes_on(judge) || screenshots_are_in(wanted, judge->folders[set]))
        return true;
    job_note(set == SET_A_AGAIN ? JOB_SCREENSHOTS_AGAIN : JOB_SCREENSHOTS, field_text(letter));
    bool ok = folder_create(judge->folders[set], err) &&
              ab_side_take_screenshots(&judge->sides[set == SET_B], wanted, judge->folders[set], &failure, err);
    if (failure)
        judge->check->failure = xformat("on side %s, %s", letter, failure);
    return ok;
}

/* Whether any frame differs. */
static bool compare_sides(struct judge *judge)
{
    bool differs = false;

    ARRAY_EACH (shot, &judge->images->wanted) {
        if (!goes_on(judge) ||
            !screenshot_examine(shot, judge->folders[SET_A], judge->folders[SET_B], &judge->unreadable))
            return false;
        double percent = screenshot_differing_percent(shot);
        bool matches = percent <= judge->check->tolerance_percent;
        array_add(&judge->check->frames, (struct compared_image){.frame = shot->number,
                                                                 .outcome = matches ? IMAGE_MATCHES : IMAGE_DIFFERS,
                                                                 .width = shot->width,
                                                                 .height = shot->height,
                                                                 .b_width = shot->other_width,
                                                                 .b_height = shot->other_height,
                                                                 .percent = percent,
                                                                 .again_percent = NAN});
        differs |= !matches;
    }
    return differs;
}

/* A capture that flickers may come out alike twice in one frame by chance, so its worst frame counts for all. */
static void compare_a_with_itself(struct judge *judge)
{
    double worst = 0;

    ARRAY_EACH (frame, &judge->check->frames) {
        struct screenshot again = {frame->frame};
        if (!goes_on(judge) ||
            !screenshot_examine(&again, judge->folders[SET_A], judge->folders[SET_A_AGAIN], &judge->unreadable))
            return;
        frame->again_percent = screenshot_differing_percent(&again);
        worst = fmax(worst, frame->again_percent);
    }
    ARRAY_EACH (frame, &judge->check->frames) {
        if (frame->outcome == IMAGE_DIFFERS && frame->percent <= BEYOND_ITSELF * worst)
            frame->outcome = IMAGE_UNKNOWN;
    }
}

static bool is_among_worst(const struct image_check *check, const struct compared_image *frame)
{
    size_t worse = 0;

    ARRAY_EACH (other, &check->frames)
        worse += other->percent > frame->percent || (other->percent == frame->percent && other < frame);
    return frame->outcome == IMAGE_DIFFERS && worse < PICTURED_FRAMES;
}

static void conclude(struct judge *judge, bool wants_pictures)
{
    struct image_check *check = judge->check;

    check->outcome = IMAGE_MATCHES;
    ARRAY_EACH (frame, &check->frames) {
        check->outcome = max_u64(check->outcome, frame->outcome);
        if (frame->outcome != IMAGE_MATCHES && goes_on(judge))
            pictures_make(frame, judge->folders[SET_A], judge->folders[SET_B],
                          wants_pictures && is_among_worst(check, frame), &judge->unreadable);
    }

    /* That error names a folder, which a result may not. */
    if (error_is_set(&judge->unreadable)) {
        job_note(JOB_BAD_SCREENSHOT, field_text(judge->unreadable.text));
        check->failure = xstrdup("a screenshot cannot be read");
    }
}

static void drop_frames(struct image_check *check)
{
    ARRAY_EACH (frame, &check->frames) {
        for (enum picture_kind kind = 0; kind < PICTURE_KINDS; kind++)
            array_free(&frame->pictures[kind]);
    }
    array_free(&check->frames);
    check->outcome = IMAGE_UNKNOWN;
}

bool ab_images_compare(struct ab_images *images, struct ab_side sides[SIDES], struct error *err)
{
    static const char *const names[SETS] = {"a", "b", "a-again"};
    struct judge judge = {images, &images->check, sides};

    if (!images->wanted.count) {
        images->check.failure = xstrdup("the capture has no frames");
        return true;
    }
    char *parent = path_join(sides->folder, AB_IMAGES_NAME);
    for (enum shot_set set = 0; set < SETS; set++)
        judge.folders[set] = path_join(parent, names[set]);

    bool ok = folder_create(parent, err) && take_set(&judge, SET_A, err) && take_set(&judge, SET_B, err);
    if (ok && compare_sides(&judge) && (ok = take_set(&judge, SET_A_AGAIN, err)))
        compare_a_with_itself(&judge);
    if (ok)
        conclude(&judge, !sides->options->hides_images);
    if (!ok || !goes_on(&judge))
        drop_frames(&images->check);

    for (enum shot_set set = 0; set < SETS; set++)
        free(judge.folders[set]);
    free(parent);
    return ok;
}

void ab_images_free(struct ab_images *images)
{
    drop_frames(&images->check);
    free(images->check.failure);
    array_free(&images->wanted);
}
