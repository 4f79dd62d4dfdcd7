/* What a page of `diff` holds of the two runs, shared by the files that choose and write it. */
#pragma once

#include "base/json.h"
#include "render/diff/page.h"

/* Each for a side. docs/dev/pages.md states them. */
#define EXCERPT_FRAME_LIMIT 2000
#define EXCERPT_SPAN_LIMIT 30000
#define EXCERPT_TRACK_LIMIT 16
#define EXCERPT_LANE_LIMIT 12 /* of a layer */

/* A frame of each side that is worth a look. */
struct sight {
    const char *kind;     /* viewer/diff/words.js has a title for each */
    size_t places[SIDES]; /* in the runs' `kept` */
};

struct excerpt {
    struct shown_run shown;
    span_ids tracks;
    size_t tracks_left_out;
    bool *is_held;                    /* by place in the run's `frames` */
    ARRAY(struct interval) stretches; /* of the frames that are held, in order */
    int64_t least_length;             /* shorter spans are left out */
};

struct diff_page {
    struct comparison *comparison;
    ARRAY(struct sight) sights;
    struct excerpt excerpts[SIDES];
};

static inline bool excerpt_can_show(const struct span *span)
{
    return span->lane < EXCERPT_LANE_LIMIT && span_layer(span) != LAYER_INSTANTS;
}

/* diff_page_frames.c: fills all but `comparison` and each excerpt's `shown`. */
void diff_page_choose(struct diff_page *page);

/* diff_page_side.c: writes the object that viewer/diff/data.js reads. */
void diff_page_put_side(struct json *json, struct comparison *comparison, const struct excerpt *excerpt);
