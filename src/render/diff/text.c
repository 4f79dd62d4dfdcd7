#include "render/diff/text.h"

#include "base/text.h"
#include "render/diff/gates.h"
#include "render/diff/counters.h"
#include "render/diff/images.h"
#include "render/diff/memory.h"
#include "render/diff/ranking.h"
#include "render/diff/sentences.h"
#include "render/diff/work.h"
#include "render/document.h"
#include "render/machine.h"
#include "render/note.h"
#include "render/sentences.h"

#include <limits.h>
#include <math.h>

#define ROWS_SHOWN 10
#define TITLE "B against A, by dxparity "

struct writer {
    struct document document;
    const struct comparison *comparison;
    enum path_form paths;
    bool shows_all;
    size_t rows; /* the most of each table */
    struct buffer text;
};

static const char *take_text(struct writer *writer)
{
    const char *text = buffer_text(&writer->text);

    writer->text.count = 0;
    return text;
}

static void write_sentences(struct writer *writer, void (*describe)(const struct comparison *, struct buffer *))
{
    describe(writer->comparison, &writer->text);
    if (writer->text.count)
        document_paragraph(&writer->document, take_text(writer));
}

static void open_table(struct writer *writer, const char *title, const char *alignments, const char *const *header)
{
    if (title)
        document_heading(&writer->document, title);
    document_open_table(&writer->document, alignments);
    document_cells(&writer->document, header);
}

static void write_sides(struct writer *writer)
{
    for (size_t i = 0; i < SIDES; i++) {
        const struct side *side = &writer->comparison->sides[i];
        buffer_format(&writer->text, "%c is %s: ", (int)('A' + i), redact_path(side->path, writer->paths));
        side_describe(side, &writer->text);
        buffer_add_text(&writer->text, ".");
        document_item(&writer->document, take_text(writer));
    }
}

static void write_machines(struct writer *writer)
{
    const struct side *sides = writer->comparison->sides;
    struct machine machines[SIDES] = {machine_of_run(sides[0].runs.items), machine_of_run(sides[1].runs.items)};

    machines_write_text(&writer->document, machines, SIDES);
}

static void write_setup(struct writer *writer)
{
    struct document *document = &writer->document;
    size_t count = 0;

    ARRAY_EACH (difference, &writer->comparison->setup) {
        if (difference->is_minor && !writer->shows_all)
            continue;
        if (!count++)
            open_table(writer, "What differs in the set-up", "lll", (const char *[]){"", "A", "B", NULL});
        document_cell(document, "%s", difference->key);
        for (size_t side = 0; side < SIDES; side++) {
            const char *value = redact_setting(difference->key, difference->values[side], &writer->text);
            document_cell(document, "%s", value ? value : "-");
            writer->text.count = 0;
        }
    }
    if (count)
        document_close_table(document);
    else
        document_paragraph(document, "The traces show no difference in the set-up.");
}

/* What rounds to nothing has no minus sign. */
static double shown_value(double value)
{
    return fabs(value) < 0.0005 ? 0 : value;
}

static void write_change(struct writer *writer, struct estimate change, double unit)
{
    document_cell(&writer->document, "%+.3f", shown_value(change.value * unit));
    document_cell(&writer->document, "±%.3f", estimate_margin(change) * unit);
}

static const char *figure_title(const struct comparison *comparison, enum figure_id id)
{
    static const char *const of_replay[FIGURES] = {[FIGURE_FRAME] = "Frame time, with the replayer's",
                                                   [FIGURE_MEDIAN] = "Median busy time",
                                                   [FIGURE_LOW_1] = "1% low, as busy time",
                                                   [FIGURE_LOW_01] = "0.1% low, as busy time",
                                                   [FIGURE_CPU_BUSY] = "CPU in Direct3D's calls"};
    bool of_busy = comparison->is_replay && comparison->measure == MEASURE_BUSY;

    return of_busy && of_replay[id] ? of_replay[id] : figure_kinds[id].title;
}

static void write_figures(struct writer *writer)
{
    const struct comparison *comparison = writer->comparison;
    struct document *document = &writer->document;

    open_table(writer, NULL, "lrrrrl", (const char *[]){"ms a frame", "A", "B", "B - A", "95%", "B is", NULL});
    for (enum figure_id id = 0; id < FIGURES; id++) {
        const struct figure *figure = comparison_figure(comparison, id);
        double unit = figure_kinds[id].unit;
        if (isnan(figure->a.value) || (id == FIGURE_MEASURED && comparison->measure != MEASURE_BUSY))
            continue;
        document_cell(document, "%s", figure_title(comparison, id));
        document_cell(document, "%.3f ±%.3f", figure->a.value * unit, estimate_margin(figure->a) * unit);
        document_cell(document, "%.3f ±%.3f", figure->b.value * unit, estimate_margin(figure->b) * unit);
        write_change(writer, figure->delta, unit);
        document_cell(document, "%s", figure_outcome_name(id, figure->verdict));
    }
    document_close_table(document);
}

static void write_name(struct writer *writer, const struct row *row)
{
    const struct causes *causes = &writer->comparison->causes;
    const struct cause *cause = causes_get(causes, row->cause);

    cause_describe_title(causes, row->cause, INT_MAX, &writer->text);
    if (cause->parent) {
        buffer_add_text(&writer->text, ", in ");
        cause_describe_parents(causes, row->cause, &writer->text);
    }
    row_describe_place(writer->comparison, row, &writer->text);
    if (cause->detail)
        buffer_format(&writer->text, " (%s)", causes_text(causes, cause->detail));
    document_cell(&writer->document, "%s", take_text(writer));
}

static void write_times(struct writer *writer, const struct row *row)
{
    document_cell(&writer->document, "%.3f", row->own.a.value / NS_PER_MS);
    document_cell(&writer->document, "%.3f", row->own.b.value / NS_PER_MS);
}

static void write_blanks(struct writer *writer, size_t count)
{
    while (count--)
        document_cell(&writer->document, "%s", "");
}

static void write_causes(struct writer *writer)
{
    const struct comparison *comparison = writer->comparison;
    struct document *document = &writer->document;
    size_t shown = 0;
    double rest = 0;

    open_table(writer, "Where the difference comes from, along the critical path", "rrllrrl",
               (const char *[]){"ms a frame", "95%", "where", "layer", "A", "B", "cause", NULL});
    ARRAY_EACH (row, &comparison->rows) {
        if (!writer->shows_all && (shown == writer->rows || !row_matters(comparison, row))) {
            rest += row->effect.value;
            continue;
        }
        shown++;
        write_change(writer, row->effect, 1.0 / NS_PER_MS);
        document_cell(document, "%s", where_name(cause_where(&comparison->causes, row->cause)));
        document_cell(document, "%s", owner_name(causes_get(&comparison->causes, row->cause)->owner));
        write_times(writer, row);
        write_name(writer, row);
    }
    if (shown < comparison->rows.count) {
        document_cell(document, "%+.3f", shown_value(rest / NS_PER_MS));
        write_blanks(writer, 5);
        document_cell(document, "%s smaller, which --all shows", text_count(comparison->rows.count - shown).text);
    }
    write_change(writer, comparison->unexplained, 1.0 / NS_PER_MS);
    write_blanks(writer, 4);
    document_cell(document, "Unexplained");
    write_change(writer, comparison->measured.delta, 1.0 / NS_PER_MS);
    write_blanks(writer, 4);
    document_cell(document, "In all");
    document_close_table(document);
}

static void write_overlaps(struct writer *writer)
{
    struct buffer why = {0};
    size_t shown = 0;

    ARRAY_EACH (row, &writer->comparison->rows) {
        if (!row_matters(writer->comparison, row) || shown++ >= writer->rows)
            continue;
        why.count = 0;
        row_describe_overlap(writer->comparison, row, &why);
        if (!why.count)
            continue;
        cause_describe_title(&writer->comparison->causes, row->cause, INT_MAX, &writer->text);
        buffer_format(&writer->text, ". %s", buffer_text(&why));
        document_paragraph(&writer->document, take_text(writer));
    }
    array_free(&why);
}

static void write_functions(struct writer *writer)
{
    const struct causes *causes = &writer->comparison->causes;
    size_t count = 0;

    ARRAY_EACH (row, &writer->comparison->rows) {
        for (size_t i = 0; i < row->function_count && count < writer->rows; i++) {
            const struct function_change *change = &row->functions[i];
            if (!count++)
                open_table(writer, "Functions that changed, by CPU samples", "rll",
                           (const char *[]){"ms a frame", "layer", "function", NULL});
            document_cell(&writer->document, "%+.3f", change->delta / NS_PER_MS);
            document_cell(&writer->document, "%s", owner_name(causes_get(causes, row->cause)->owner));
            code_describe(causes_text(causes, change->module), causes_text(causes, change->function), &writer->text);
            document_cell(&writer->document, "%s", take_text(writer));
        }
    }
    if (count)
        document_close_table(&writer->document);
}

static void write_changes(struct writer *writer, const char *title, const row_list *rows)
{
    size_t count = 0;

    ARRAY_EACH (row, rows) {
        if ((rows == &writer->comparison->rows && !row_is_hidden(writer->comparison, row)) || count++ >= writer->rows)
            continue;
        if (count == 1)
            open_table(writer, title, "rrrrl", (const char *[]){"ms a frame", "95%", "A", "B", "", NULL});
        write_change(writer, row->own.delta, 1.0 / NS_PER_MS);
        write_times(writer, row);
        write_name(writer, row);
    }
    if (count > writer->rows) {
        write_blanks(writer, 4);
        document_cell(&writer->document, "%s more, which --all shows", text_count(count - writer->rows).text);
    }
    if (count)
        document_close_table(&writer->document);
}

static void write_ranking(struct writer *writer)
{
    const struct pipeline_list *list = &writer->comparison->ranking.pipelines;
    struct document *document = &writer->document;

    write_sentences(writer, ranking_describe);
    if (!list->all.count)
        return;
    open_table(writer, NULL, "rrrrl", (const char *[]){"ms a frame", "95%", "A", "B", "pipeline in that pass", NULL});
    for (size_t i = 0; i < min_u64(list->all.count, writer->rows); i++) {
        const struct pipeline_change *pipeline = &list->all.items[i];
        if (isnan(pipeline->own.a.value)) {
            write_blanks(writer, 4);
        } else {
            write_change(writer, pipeline->own.delta, 1.0 / NS_PER_MS);
            write_times(writer, &(struct row){.own = pipeline->own});
        }
        document_cell(document, "%s%s", pipeline->name, pipeline->stands_out ? " (stands out)" : "");
    }
    if (list->all.count > writer->rows) {
        write_blanks(writer, 4);
        document_cell(document, "%s more, which --all shows", text_count(list->all.count - writer->rows).text);
    }
    document_close_table(document);
}

static void write_pairs(struct writer *writer)
{
    const struct causes *causes = &writer->comparison->causes;
    struct document *document = &writer->document;

    if (!writer->comparison->pairs.count)
        return;
    open_table(writer, "The frames that differ the most", "rrrl",
               (const char *[]){"frame", "A", "B", "on the GPU, mostly in", NULL});
    ARRAY_EACH (pair, &writer->comparison->pairs) {
        document_cell(document, "%" PRIu64, pair->number);
        document_cell(document, "%.3f", pair->times[0] / NS_PER_MS);
        document_cell(document, "%.3f", pair->times[1] / NS_PER_MS);
        if (pair->submission)
            document_cell(document, "%s (%+.3f)", causes_text(causes, causes_get(causes, pair->submission)->name),
                          pair->submission_delta / NS_PER_MS);
        else
            write_blanks(writer, 1);
    }
    document_close_table(document);
}

void diff_text_write(FILE *out, const struct comparison *comparison, unsigned flags)
{
    struct writer writer = {
        .document = {out, flags & DIFF_MARKDOWN},
        .comparison = comparison,
        .paths = flags & DIFF_MARKDOWN ? PATHS_SHAREABLE : PATHS_WHOLE,
        .shows_all = flags & DIFF_ALL_ROWS,
        .rows = flags & DIFF_ALL_ROWS ? SIZE_MAX : ROWS_SHOWN,
    };

    document_heading(&writer.document, TITLE DXPARITY_VERSION);
    write_sides(&writer);
    comparison_describe_verdict(comparison, writer.paths, &writer.text);
    document_paragraph(&writer.document, take_text(&writer));
    gates_write_text(&writer.document, comparison);
    if (comparison->images)
        images_write_text(&writer.document, comparison->images);
    write_sentences(&writer, comparison_describe_layers);
    write_sentences(&writer, comparison_describe_sensors);
    write_sentences(&writer, comparison_describe_counters);
    if (flags & DIFF_MARKDOWN)
        write_machines(&writer);
    write_setup(&writer);
    write_sentences(&writer, comparison_describe_method);
    write_sentences(&writer, work_describe_coverage);
    write_figures(&writer);
    write_causes(&writer);
    write_overlaps(&writer);
    write_ranking(&writer);
    write_functions(&writer);
    write_sentences(&writer, comparison_describe_commands);
    write_sentences(&writer, comparison_describe_common);
    memory_diff_write_text(&writer.document, comparison, writer.rows);
    write_sentences(&writer, comparison_describe_memory);
    write_changes(&writer, "Changed, but hidden behind other work", &comparison->rows);
    write_changes(&writer, "GPU time by pipeline", &comparison->pipelines);
    write_changes(&writer, "GPU time by submission", &comparison->submissions);
    write_pairs(&writer);
    counter_changes_write_text(&writer.document, comparison, writer.rows);
    if (comparison->notes.count)
        document_heading(&writer.document, "Notes");
    ARRAY_EACH (note, &comparison->notes) {
        note_describe(note, writer.paths, &writer.text);
        document_item(&writer.document, take_text(&writer));
    }
    array_free(&writer.text);
}

bool diff_markdown_is_own(const char *start, size_t size)
{
    (void)size;
    return text_starts_with(start, "### " TITLE);
}
