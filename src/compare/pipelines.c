/* The pipelines of each pass, and their times within it. */
#include "compare/comparer.h"

#include <math.h>

struct gatherer {
    grouped_pipelines found;
    struct map ids; /* group and name -> in `found`, from 1 */
};

static struct grouped_pipeline *find_or_add(struct gatherer *gatherer, uint32_t group, uint32_t name)
{
    uint32_t id = map_get(&gatherer->ids, group, name);

    if (!id) {
        array_add(&gatherer->found, (struct grouped_pipeline){group, name});
        map_put(&gatherer->ids, group, name, id = gatherer->found.count);
    }
    return &gatherer->found.items[id - 1];
}

static void add_times(struct grouped_pipeline *pipeline, const struct replicates *replicates, uint32_t cause)
{
    size_t width = replicates->all.count;

    if (!pipeline->times)
        pipeline->times = xcalloc(SIDES * width, sizeof(double));
    for (size_t i = 0; i < SIDES * width; i++)
        pipeline->times[i] += attribute_total(&replicates->all.items[i % width], i / width, cause);
}

grouped_pipelines pipelines_gather(const struct comparer *comparer, const uint32_t *groups)
{
    const struct comparison *comparison = comparer->comparison;
    struct gatherer gatherer = {0};

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            ARRAY_EACH (pipeline, &run->pipelines) {
                if (groups[pipeline->pass])
                    find_or_add(&gatherer, groups[pipeline->pass], pipeline->name);
            }
        }
    }
    for (uint32_t id = 1; comparison->pipelines.count && id <= comparison->causes.all.count; id++) {
        const struct cause *cause = causes_get(&comparison->causes, id);
        if (cause->kind == CAUSE_PASS_PIPELINE && groups[cause->parent])
            add_times(find_or_add(&gatherer, groups[cause->parent], cause->name), &comparer->replicates, id);
    }
    map_free(&gatherer.ids);
    return gatherer.found;
}

void pipelines_add(struct pipeline_list *list, const struct comparer *comparer, const struct grouped_pipeline *pipeline)
{
    const struct comparison *comparison = comparer->comparison;
    struct figure own = unknown_figure;

    if (!pipeline->name) {
        list->lacks_some = true;
        return;
    }
    if (pipeline->times)
        own = replicates_figure(&comparer->replicates, pipeline->times, comparison->options.threshold);
    array_add(&list->all, (struct pipeline_change){xstrdup(causes_text(&comparison->causes, pipeline->name)), own});
}

/* One without a time comes last. */
static int compare_changes(const struct pipeline_change *a, const struct pipeline_change *b, double sign)
{
    double first = fmax(sign * a->own.delta.value, -INFINITY), second = fmax(sign * b->own.delta.value, -INFINITY);

    return a->stands_out != b->stands_out ? b->stands_out - a->stands_out : (second > first) - (second < first);
}

static int slowed_first(const void *a, const void *b)
{
    return compare_changes(a, b, 1);
}

static int quickened_first(const void *a, const void *b)
{
    return compare_changes(a, b, -1);
}

void pipelines_sort(struct pipeline_list *list, bool is_faster)
{
    array_sort(&list->all, is_faster ? quickened_first : slowed_first);
}

void pipelines_give_rows(const struct comparer *comparer)
{
    struct comparison *comparison = comparer->comparison;
    size_t count = comparison->causes.all.count + 1;
    uint32_t *places = xcalloc(count, sizeof(*places)), *groups = xcalloc(count, sizeof(*groups));

    ARRAY_EACH (row, &comparison->rows) {
        if (causes_get(&comparison->causes, row->cause)->kind == CAUSE_PASS)
            places[row->cause] = row - comparison->rows.items + 1;
    }
    for (uint32_t id = 1; id < count; id++)
        groups[id] = places[comparison->row_causes[id]];

    grouped_pipelines pipelines = pipelines_gather(comparer, groups);
    ARRAY_EACH (pipeline, &pipelines)
        pipelines_add(&comparison->rows.items[pipeline->group - 1].pipelines, comparer, pipeline);
    ARRAY_EACH (row, &comparison->rows)
        pipelines_sort(&row->pipelines, row->own.delta.value < 0);
    pipelines_free_grouped(&pipelines);
    free(groups);
    free(places);
}

void pipelines_free(struct pipeline_list *list)
{
    ARRAY_EACH (pipeline, &list->all)
        free(pipeline->name);
    array_free(&list->all);
}

void pipelines_free_grouped(grouped_pipelines *pipelines)
{
    ARRAY_EACH (pipeline, pipelines)
        free(pipeline->times);
    array_free(pipelines);
}
