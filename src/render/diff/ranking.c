#include "render/diff/ranking.h"

static void name_shaders(const struct pipeline_ranking *ranking, struct buffer *out)
{
    ARRAY_EACH (shader, &ranking->shaders)
        buffer_format(out, "%s%s", shader == ranking->shaders.items ? "" : ", ", *shader);
}

static void describe_finding(const struct pipeline_ranking *ranking, struct buffer *out)
{
    size_t all = ranking->pipelines.all.count, count = 0;
    double change = 0;

    ARRAY_EACH (pipeline, &ranking->pipelines.all) {
        count += pipeline->stands_out;
        change += pipeline->stands_out ? pipeline->own.delta.value : 0;
    }
    const char *word = ranking->is_faster ? "faster" : "slower";
    if (!all) {
        buffer_format(out, "The runs show no pipeline in %s.", ranking->pass);
        return;
    }
    if (!count) {
        buffer_format(out, "Cannot tell which shader makes %s %s: no pipeline of its %zu stands out.", ranking->pass,
                      word, all);
        return;
    }
    buffer_format(out, "In %s, %zu pipeline%s of %zu %s %s, %+.3f ms a frame.", ranking->pass, count,
                  count == 1 ? "" : "s", all, count == 1 ? "is" : "are", word, change / NS_PER_MS);
    if (!ranking->shaders.count) {
        buffer_add_text(out, " The runs do not show by which shader.");
        return;
    }
    if (ranking->is_shared)
        buffer_add_text(out, " They alone share ");
    else if (count > PIPELINES_NAMED)
        buffer_format(out, " The first %d have ", PIPELINES_NAMED);
    else
        buffer_add_text(out, ranking->shaders.count == 1 ? " The shader is " : " The shaders are ");
    name_shaders(ranking, out);
    buffer_add_text(out, ".");
}

void ranking_describe(const struct comparison *comparison, struct buffer *out)
{
    const struct pipeline_ranking *ranking = &comparison->ranking;

    if (!ranking->pass)
        return;
    if (ranking->failure) {
        buffer_format(out, "The pipelines of %s were not ranked: %s.", ranking->pass, ranking->failure);
        return;
    }
    describe_finding(ranking, out);
    if (ranking->pipelines.lacks_some)
        buffer_add_text(out, " The pass also has pipelines that are not known.");
    if (ranking->is_from_further_runs)
        buffer_add_text(out, " This is from one further run a side, which timed each pipeline.");
}
