/* What the files that write `report`'s text and Markdown share. */
#pragma once

#include "render/document.h"
#include "render/redact.h"
#include "render/report/report.h"

struct printer {
    struct document document;
    const struct analysis *analysis;
    const struct timeline *timeline;
    enum path_form paths;
    size_t rows; /* the most of each table */
    struct buffer text;
    struct submitted_work work; /* if markers are listed */
};

static inline double printer_moment_ms(const struct printer *printer, int64_t time)
{
    return time_ms(time - printer->timeline->start);
}

/* What was put into `text`, which is then empty. It lasts until more is put there. */
static inline const char *printer_take(struct printer *printer)
{
    const char *text = buffer_text(&printer->text);

    printer->text.count = 0;
    return text;
}

/* tables.c. With frames, each row of times is the mean of a frame; else the total. */
void print_times(struct printer *printer, uint64_t frame_count, const char *title, const named_times *times);
void print_phases(struct printer *printer, const struct process_summary *summary);
void print_hitches(struct printer *printer, const struct process_summary *summary);
void print_code(struct printer *printer, const char *title, const code_times *times);
void print_translation(struct printer *printer, const struct translation *translation);
void print_marked_frames(struct printer *printer, const struct process_summary *summary, struct marker_choice choice);
void print_setup(struct printer *printer, const struct process *process);
