#include "render/console.h"
#include "render/diff/sentences.h"
#include "render/document.h"
#include "render/note.h"
#include "render/trend/cause.h"
#include "render/trend/sentences.h"
#include "render/trend/trend.h"

#include <math.h>

#define TITLE "The trend over the builds, by dxparity "
#define NOTES_SHOWN 12

struct writer {
    struct document document;
    const struct trend_view *view;
    const struct trend *trend;
    bool shows_all;
    struct buffer text;
};

static const char *take_text(struct writer *writer)
{
    const char *text = buffer_text(&writer->text);

    writer->text.count = 0;
    return text;
}

static void write_paragraph(struct writer *writer)
{
    if (writer->text.count)
        document_paragraph(&writer->document, take_text(writer));
}

/* It is for copying, so it is never wrapped. Four spaces make it code in Markdown, whatever it holds. */
static void write_command(struct writer *writer, const struct finding *finding)
{
    struct buffer shown = {0};

    finding_describe_command(writer->view, finding, &writer->text);
    console_escape(&shown, writer->text.items, writer->text.count);
    fprintf(writer->document.out, "\n    %s\n", buffer_text(&shown));
    writer->text.count = 0;
    array_free(&shown);
}

static void write_finding(struct writer *writer, const struct finding *finding)
{
    const struct row *rows[CAUSES_LISTED];

    finding_describe_title(writer->trend, finding, &writer->text);
    document_heading(&writer->document, take_text(writer));
    finding_describe(writer->trend, finding, &writer->text);
    write_paragraph(writer);
    finding_describe_setup(writer->trend, finding, &writer->text);
    write_paragraph(writer);
    finding_describe_comparison(writer->view, finding, &writer->text);
    if (finding_list_causes(finding, rows)) {
        buffer_add_text(&writer->text, " Its first cause is ");
        finding_describe_cause(finding, rows[0], &writer->text);
        buffer_format(&writer->text, " (%s, %+.2f ±%.2f ms).",
                      owner_name(causes_get(&finding->across->causes, rows[0]->cause)->owner),
                      rows[0]->effect.value / NS_PER_MS, estimate_margin(rows[0]->effect) / NS_PER_MS);
    }
    write_paragraph(writer);
    write_command(writer, finding);
}

static bool has_finding_in(const struct trend *trend, size_t figure)
{
    ARRAY_EACH (finding, &trend->findings) {
        if (finding->shift.figure == figure)
            return true;
    }
    return false;
}

/* A table has room for few. */
static bool is_main(size_t figure)
{
    return figure <= FIGURE_P99 || figure == FIGURE_HITCHES || figure == FIGURE_CPU_BUSY || figure == FIGURE_GPU_BUSY;
}

static bool is_shown(const struct writer *writer, size_t figure, bool of_layers)
{
    struct quantity kind = quantity_of(figure, writer->trend->measure);

    return writer->trend->courses[figure].is_known && (kind.scale == SCALE_LAYER) == of_layers &&
           (of_layers || is_main(figure) || writer->shows_all || has_finding_in(writer->trend, figure));
}

static void add_mark(struct writer *writer)
{
    buffer_add_text(&writer->text, writer->text.count ? "; " : "");
}

static void mark_finding(struct writer *writer, const struct shift *shift, size_t build)
{
    if (shift->at != build && (shift->kind != CHANGE_DRIFT || shift->to != build))
        return;
    add_mark(writer);
    if (shift->kind == CHANGE_DRIFT)
        buffer_add_text(&writer->text, shift->at == build ? "drift begins" : "drift ends");
    else
        buffer_add_text(&writer->text, shift->kind == CHANGE_STEP ? "step" : "stands apart");
    if (shift->figure != FIGURE_MEASURED)
        buffer_format(&writer->text, " (%s)", quantity_of(shift->figure, writer->trend->measure).title);
    else if (shift->kind != CHANGE_DRIFT || shift->to == build)
        buffer_format(&writer->text, ", %+.1f%%", shift->percent.value);
}

static void write_marks(struct writer *writer, size_t index)
{
    const struct build *build = &writer->trend->builds.items[index];

    buffer_add_text(&writer->text, build->is_left_out ? "left out" : "");
    ARRAY_EACH (finding, &writer->trend->findings)
        mark_finding(writer, &finding->shift, index);
    if (build->does_other_work) {
        add_mark(writer);
        buffer_add_text(&writer->text, "other work than the first");
    }
    if (build->from_previous.count) {
        add_mark(writer);
        build_describe_changes(build, &writer->text);
    }
    document_cell(&writer->document, "%s", take_text(writer));
}

static void write_row(struct writer *writer, size_t index, bool of_layers)
{
    const struct build *build = &writer->trend->builds.items[index];
    struct document *document = &writer->document;

    document_cell(document, "%s", build->name);
    if (!of_layers)
        document_cell(document, "%zu", build->run_times.count);
    for (size_t figure = 0; figure < QUANTITIES; figure++) {
        struct quantity kind = quantity_of(figure, writer->trend->measure);
        struct estimate value = writer->trend->courses[figure].values[index];
        if (!is_shown(writer, figure, of_layers))
            continue;
        if (isnan(value.value))
            document_cell(document, "-");
        else
            document_cell(document, "%s ±%s", figure_text(&kind, fmax(value.value, 0)).text,
                          figure_text(&kind, estimate_margin(value)).text);
    }
    if (!of_layers)
        write_marks(writer, index);
}

static void write_table(struct writer *writer, const char *title, bool of_layers)
{
    struct document *document = &writer->document;
    struct buffer alignments = {0};
    size_t columns = 0;

    for (size_t figure = 0; figure < QUANTITIES; figure++)
        columns += is_shown(writer, figure, of_layers);
    if (of_layers && columns < 2)
        return;
    buffer_add_text(&alignments, of_layers ? "l" : "lr");
    while (columns--)
        buffer_add_text(&alignments, "r");
    buffer_add_text(&alignments, of_layers ? "" : "l");

    document_heading(document, title);
    document_open_table(document, buffer_text(&alignments));
    document_cell(document, "build");
    if (!of_layers)
        document_cell(document, "runs");
    for (size_t figure = 0; figure < QUANTITIES; figure++) {
        struct quantity kind = quantity_of(figure, writer->trend->measure);
        if (is_shown(writer, figure, of_layers))
            document_cell(document, "%s", kind.title);
    }
    if (!of_layers)
        document_cell(document, "%s", "");
    for (size_t i = 0; i < writer->trend->builds.count; i++)
        write_row(writer, i, of_layers);
    document_close_table(document);
    array_free(&alignments);
}

static void write_notes(struct writer *writer, const struct notes *notes, size_t *count)
{
    ARRAY_EACH (note, notes) {
        if (!(*count)++)
            document_heading(&writer->document, "Notes");
        if (*count > NOTES_SHOWN && !writer->shows_all)
            continue;
        note_describe(note, writer->view->paths, &writer->text);
        document_item(&writer->document, take_text(writer));
    }
}

/* The builds that are left out come first, since the text may have no room for all. */
static void write_builds_notes(struct writer *writer)
{
    size_t count = 0;

    for (int is_left_out = 1; is_left_out >= 0; is_left_out--) {
        ARRAY_EACH (build, &writer->trend->builds) {
            if (build->is_left_out == is_left_out)
                write_notes(writer, &build->warnings, &count);
        }
    }
    if (count > NOTES_SHOWN && !writer->shows_all) {
        buffer_format(&writer->text, "And %s more, which --all shows.", text_count(count - NOTES_SHOWN).text);
        document_item(&writer->document, take_text(writer));
    }
}

void trend_text_write(FILE *out, const struct trend_view *view, bool is_markdown, bool shows_all)
{
    struct writer writer = {{out, is_markdown}, view, view->trend, shows_all};

    document_heading(&writer.document, TITLE DXPARITY_VERSION);
    trend_describe_headline(writer.trend, &writer.text);
    write_paragraph(&writer);
    ARRAY_EACH (note, &writer.trend->notes) {
        note_describe(note, view->paths, &writer.text);
        write_paragraph(&writer);
    }
    trend_describe_method(writer.trend, &writer.text);
    write_paragraph(&writer);
    ARRAY_EACH (finding, &writer.trend->findings)
        write_finding(&writer, finding);
    write_table(&writer, "Each build, in ms a frame, with 95% intervals", false);
    write_table(&writer, "Whose time it is, along the critical path", true);
    write_builds_notes(&writer);
    array_free(&writer.text);
}

bool trend_markdown_is_own(const char *start, size_t size)
{
    (void)size;
    return text_starts_with(start, "### " TITLE);
}
