#include "import/importer.h"

#include "base/text.h"
#include "import/notes.h"

/* Read on either side of a selection, for the causes of its first waits and the ends of its last. */
#define SELECTION_MARGIN (10 * NS_PER_S)

bool import_require_at_most(struct import *import, uint64_t count, uint64_t limit, const char *things)
{
    return count <= limit || error_set(import->err, "%s has more than %s %s, which is the limit", import->input.path,
                                       text_count(limit).text, things);
}

bool import_is_within_limits(struct import *import)
{
    const struct timeline *timeline = import->timeline;
    const char *path = import->input.path;

    if (timeline->spans.count + timeline->frames + timeline->samples > SPAN_LIMIT)
        return error_set(import->err, "%s has more than %s spans, which is the limit: read a part, by --from and --to",
                         path, text_count(SPAN_LIMIT).text);
    if (timeline->longest_name > NAME_SIZE_LIMIT)
        return error_set(import->err, "%s has a name of %s, and the limit is %s: it may be damaged", path,
                         text_bytes(timeline->longest_name).text, text_bytes(NAME_SIZE_LIMIT).text);
    return import_require_at_most(import, timeline->tracks.count, TRACK_LIMIT, "threads, queues and counters");
}

bool import_skips(const struct import *import, int64_t time)
{
    const struct import_selection *selection = &import->selection;
    int64_t since_start = time_clamp(time) - time_clamp(import->timeline->start);

    return (selection->from && since_start < selection->from - SELECTION_MARGIN) ||
           (selection->to && since_start > selection->to + SELECTION_MARGIN);
}

char *import_lines(struct import *import, struct text_file *file)
{
    char *text = text_file_read(file, LINE_SIZE_LIMIT, import->err);

    if (text && file->is_cut_short)
        import_note(import->timeline, IMPORT_ENDS_IN_ZEROS, field_path(import->input.path));
    if (!text || !file->splits_line)
        return text;
    free(text);
    error_write(import->err, "%s has a line that is longer than %s, which is the limit", import->input.path,
                text_bytes(LINE_SIZE_LIMIT).text);
    return NULL;
}
