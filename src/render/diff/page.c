#include "render/diff/page.h"

#include "analysis/graph/graph.h"
#include "compare/sights.h"
#include "os/path.h"
#include "render/diff/images.h"
#include "render/diff/json.h"
#include "render/diff/page_excerpt.h"
#include "render/page/data.h"
#include "render/sentences.h"

/* Made from viewer/diff by viewer/embed.py. The data goes between them. */
extern const char diff_viewer_start[], diff_viewer_end[];

struct diff_page {
    struct comparison *comparison;
    struct sights sights;
    struct excerpt *excerpts[SIDES]; /* by run. One that wants no frame is not in the page */
    struct buffer *hitch_causes;     /* by sight */
    struct map rows;                 /* by cause: its row, from 1. After the last is what is unexplained */
    struct cause_mapping mapping;    /* from the trace that is being written */
};

static void number_rows(struct diff_page *page)
{
    const struct comparison *comparison = page->comparison;

    for (size_t i = 0; i < comparison->rows.count; i++)
        map_put(&page->rows, comparison->rows.items[i].cause, 0, i + 1);
    for (uint32_t id = 1; id <= comparison->causes.all.count; id++)
        map_put(&page->rows, id, 0, map_get(&page->rows, comparison->row_causes[id], 0));
    map_put(&page->rows, FIXED_UNEXPLAINED, 0, comparison->rows.count + 1);
}

static uint32_t row_of_cause(void *context, uint32_t cause)
{
    struct diff_page *page = context;

    return map_get(&page->rows, causes_map(&page->mapping, cause), 0);
}

/* Hitches are the last sights, so only they can find the page full. */
static void want_frames(struct diff_page *page, size_t index)
{
    const struct side *side = &page->comparison->sides[index];
    struct excerpt *excerpts = page->excerpts[index] = xcalloc(side->runs.count, sizeof(*excerpts));
    size_t held = 0;

    ARRAY_EACH (sight, &page->sights.all) {
        struct run_place frame = sight->frames[index];
        if (!excerpts[frame.run].wanted.count && held == EXCERPT_RUN_LIMIT)
            continue;
        held += !excerpts[frame.run].wanted.count;
        array_add(&excerpts[frame.run].wanted, side->runs.items[frame.run].kept.items[frame.place]);
    }
    for (size_t i = 0; i < side->runs.count; i++) {
        excerpts[i].comparison = page->comparison;
        excerpts[i].run = &side->runs.items[i];
        excerpts[i].span_budget = EXCERPT_SPAN_BUDGET / max_u64(held, 1);
    }
}

static void write_timeline(FILE *out, struct diff_page *page, struct excerpt *excerpt, const char *id)
{
    const struct run_frame *frames = excerpt->run->frames.items;
    struct page_data data;

    excerpt_choose(excerpt);
    page->mapping = (struct cause_mapping){&page->comparison->causes, &excerpt->trace.analysis->graph->causes};
    page_data_select(&data, excerpt->trace.analysis,
                     (struct page_choice){.ranges = excerpt->stretches.items,
                                          .range_count = excerpt->stretches.count,
                                          .tracks = &excerpt->tracks,
                                          .least_length = excerpt->least_length,
                                          .process = excerpt->trace.summary->process,
                                          .path = &excerpt->path,
                                          .tag_cause = row_of_cause,
                                          .context = page});
    data.range = (struct interval){frames[0].time.start, frames[excerpt->run->frames.count - 1].time.end};
    page_data_write(out, &data, id, path_name(excerpt->run->paths.items[0]));
    page_data_free(&data);
    array_free(&page->mapping.ids);
}

static void describe_hitches(struct diff_page *page, size_t side, size_t run)
{
    const struct excerpt *excerpt = &page->excerpts[side][run];

    ARRAY_EACH (sight, &page->sights.all) {
        struct buffer *text = &page->hitch_causes[sight - page->sights.all.items];
        if (sight->kind != SIGHT_HITCH || sight->side != side || sight->frames[side].run != run)
            continue;
        ARRAY_EACH (hitch, &excerpt->trace.summary->hitches) {
            if (hitch->frame == excerpt->run->kept.items[sight->frames[side].place])
                hitch_describe(excerpt->trace.analysis, hitch, text);
        }
    }
}

/* The last run comes first, since it may still be loaded. */
static bool write_timelines(FILE *out, struct diff_page *page, size_t side, struct run_source source, struct error *err)
{
    for (size_t i = page->comparison->sides[side].runs.count; i--;) {
        struct excerpt *excerpt = &page->excerpts[side][i];
        char id[32];
        if (!excerpt->wanted.count)
            continue;
        if (!source.load(source.context, side, excerpt->run, &excerpt->trace, err))
            return false;
        snprintf(id, sizeof(id), "%c%zu", (int)('a' + side), i);
        write_timeline(out, page, excerpt, id);
        describe_hitches(page, side, i);
    }
    return true;
}

static void put_runs(struct json *json, const struct diff_page *page, size_t side)
{
    json_open_object(json, NULL);
    json_uint(json, "hitches", page->sights.hitch_counts[side]);
    json_open_array(json, "runs");
    for (size_t i = 0; i < page->comparison->sides[side].runs.count; i++) {
        const struct excerpt *excerpt = &page->excerpts[side][i];
        json_open_object(json, NULL);
        json_text(json, "file", path_name(excerpt->run->paths.items[0]));
        json_uint(json, "frames", excerpt->run->frames.count);
        json_uint(json, "heldFrames", excerpt->held_frames);
        json_uint(json, "tracksLeftOut", excerpt->tracks_left_out);
        json_uint(json, "leastLength", excerpt->least_length);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void put_sight(struct json *json, const struct diff_page *page, const struct sight *sight)
{
    static const char *const kinds[] = {
        [SIGHT_TYPICAL] = "typical", [SIGHT_P99] = "p99",   [SIGHT_WORST] = "worst",
        [SIGHT_LONGEST] = "longest", [SIGHT_PAIR] = "pair", [SIGHT_HITCH] = "hitch",
    };

    json_open_object(json, NULL);
    json_text(json, "kind", kinds[sight->kind]);
    json_uint(json, "side", sight->side);
    json_text(json, "cause", buffer_text(&page->hitch_causes[sight - page->sights.all.items]));
    json_open_array(json, "frames");
    for (size_t side = 0; side < SIDES; side++) {
        size_t place = sight->frames[side].place;
        const struct run *run = page->excerpts[side][sight->frames[side].run].run;
        const struct run_frame *frame = run_kept_frame(run, place);
        json_open_object(json, NULL);
        json_uint(json, "run", sight->frames[side].run);
        json_uint(json, "index", run->kept.items[place]);
        json_uint(json, "number", frame->number);
        json_number(json, "start", (double)(frame->time.start - run->origin));
        json_number(json, "end", (double)(frame->time.end - run->origin));
        json_number(json, "measured", run->measured[place]);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_facts(FILE *out, const struct diff_page *page)
{
    struct json json = {out};

    fputs("<script type=\"application/json\" id=\"facts\">", out);
    json_open_object(&json, NULL);
    json_text(&json, "version", DXPARITY_VERSION);
    json_bool(&json, "coarse", page->comparison->is_coarse);
    json_bool(&json, "replay", page->comparison->is_replay);
    diff_json_write(&json, "comparison", page->comparison, PATHS_SHAREABLE);
    json_uint(&json, "opening", page->sights.opening);
    json_open_array(&json, "sights");
    ARRAY_EACH (sight, &page->sights.all)
        put_sight(&json, page, sight);
    json_close_array(&json);
    json_open_array(&json, "sides");
    for (size_t side = 0; side < SIDES; side++)
        put_runs(&json, page, side);
    json_close_array(&json);
    json_close_object(&json);
    fputs("</script>", out);
}

bool diff_page_write(FILE *out, struct comparison *comparison, struct run_source source, struct error *err)
{
    struct diff_page page = {comparison};
    bool ok = true;

    sights_choose(&page.sights, comparison);
    page.hitch_causes = xcalloc(page.sights.all.count, sizeof(*page.hitch_causes));
    number_rows(&page);
    fputs(diff_viewer_start, out);
    for (size_t side = 0; side < SIDES; side++) {
        want_frames(&page, side);
        ok = ok && write_timelines(out, &page, side, source, err);
    }
    write_facts(out, &page);
    if (comparison->images)
        images_write_pictures(out, comparison->images);
    fputs(diff_viewer_end, out);

    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->sides[side].runs.count; i++)
            excerpt_free(&page.excerpts[side][i]);
        free(page.excerpts[side]);
    }
    for (size_t i = 0; i < page.sights.all.count; i++)
        array_free(&page.hitch_causes[i]);
    free(page.hitch_causes);
    array_free(&page.sights.all);
    map_free(&page.rows);
    return ok;
}
