#include "harness.h"

#include "base/buffer.h"
#include "jobs/load.h"
#include "render/csv.h"
#include "render/page/page.h"
#include "render/perfetto/perfetto.h"
#include "render/sentences.h"

#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

const char *harness_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int descriptor = -1;

    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
    }
    if (pwrite(descriptor, data, size, 0) != (ssize_t)size || ftruncate(descriptor, (off_t)size))
        abort();
    return path;
}

FILE *harness_sink(void)
{
    static FILE *sink;

    if (!sink && !(sink = fopen("/dev/null", "wb")))
        abort();
    return sink;
}

void harness_explain(const struct timeline *timeline, size_t form)
{
    const struct analysis_options options = {.min_stall = DEFAULT_MIN_STALL, .range = ALL_TIME};
    struct analysis analysis = {0};
    struct buffer text = {0};
    struct error err = {0};

    if (!analysis_run(&analysis, timeline, &options, &err)) {
        analysis_free(&analysis);
        return;
    }
    ARRAY_EACH (stall, &analysis.stalls)
        stall_describe(&analysis, stall, true, &text);
    ARRAY_EACH (summary, &analysis.processes)
        bottleneck_describe(&analysis, summary, &text);
    if (form == 0)
        page_write(harness_sink(), &analysis, "title", &err);
    else if (form == 1)
        perfetto_write(harness_sink(), &analysis);
    else if (form == 2)
        csv_write(harness_sink(), &analysis, UINT_MAX);
    array_free(&text);
    analysis_free(&analysis);
}

void harness_trace(const uint8_t *data, size_t size)
{
    const char *path = harness_file(data, size);
    struct timeline timeline = {0};
    struct intern hidden_texts = {0};
    struct error err = {0};

    /* Most inputs are not exported, which would take longer than reading them. */
    if (traces_read(&timeline, &path, 1, &(struct load_options){.hidden_texts = size % 2 ? &hidden_texts : NULL}, &err))
        harness_explain(&timeline, size % 11);
    else if (!error_is_set(&err))
        abort();
    timeline_free(&timeline);
    intern_free(&hidden_texts);
}
