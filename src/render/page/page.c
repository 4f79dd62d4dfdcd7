#include "render/page/page.h"

#include "base/text.h"
#include "render/page/data.h"

#include <string.h>

/* Made from viewer/ by its embed.py. The data goes between them. */
extern const char viewer_start[], viewer_end[];

static bool require_at_most(const char *what, uint64_t count, uint64_t limit, struct error *err)
{
    return count <= limit ||
           error_set(err,
                     "the trace has %s %s, and a page holds %s: cut it with --from, --to or --pid, or use `export`",
                     text_count(count).text, what, text_count(limit).text);
}

/* The page holds CPU samples, frames and the steps of paths as spans too. */
static uint64_t count_spans(const struct page_data *data)
{
    uint64_t count = data->span_count + data->cpu_sample_count;

    ARRAY_EACH (summary, &data->analysis->processes)
        count += summary->frames.count + summary->critical_path.count;
    return count;
}

bool page_write(FILE *out, const struct analysis *analysis, const char *title, struct error *err)
{
    struct page_data data;

    page_data_select(&data, analysis, (struct page_choice){0});
    bool fits =
        require_at_most("spans, frames and samples", count_spans(&data), PAGE_SPAN_LIMIT, err) &&
        require_at_most("tracks and processes", data.tracks.count + analysis->processes.count, PAGE_ROW_LIMIT, err);
    if (fits) {
        fputs(viewer_start, out);
        page_data_write(out, &data, "trace", title);
        fputs(viewer_end, out);
    }
    page_data_free(&data);
    return fits;
}

bool page_is_own(const char *start, size_t size)
{
    (void)size;
    return text_starts_with(start, "<!doctype html>") && strstr(start, "<title>dxparity");
}
