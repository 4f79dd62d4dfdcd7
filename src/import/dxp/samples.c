/* What the sampler saw from outside: where threads ran, and when they had no core. */
#include "import/dxp/reader.h"
#include "import/modules.h"

#define SAMPLE_HZ_LIMIT 1000000

static uint32_t take_name(struct timeline *timeline, struct cursor *text)
{
    size_t size = strnlen((const char *)text->data + text->offset, cursor_left(text));
    uint32_t name = timeline_intern_part(timeline, cursor_bytes(text, size), min_u64(size, NAME_SIZE_LIMIT));

    cursor_skip(text, min_u64(1, cursor_left(text)));
    return name;
}

void dxp_read_code_site(struct dxp_reader *reader, const struct dxp_code_site *record, struct cursor text)
{
    struct timeline *timeline = reader->timeline;
    struct code_site site = {.module = take_name(timeline, &text)};

    site.function = take_name(timeline, &text);
    site.kind = module_kind(timeline_text(timeline, site.module), record->origin);
    if (record->head.arg && !map_get(&reader->site_ids, record->head.arg, 0))
        map_put(&reader->site_ids, record->head.arg, 0, timeline_add_site(timeline, site));
}

bool dxp_read_sample(struct dxp_reader *reader, const union dxp_record *record, uint32_t thread, int64_t time)
{
    struct timeline *timeline = reader->timeline;

    if (record->head.type == DXP_CPU_SAMPLE) {
        struct cpu_sample sample = {time, map_get(&reader->site_ids, record->cpu_sample.site, 0),
                                    map_get(&reader->site_ids, record->cpu_sample.caller, 0)};
        if (sample.site)
            timeline_add_cpu_sample(timeline, thread, sample);
    } else if (record->head.type == DXP_OFF_CPU) {
        array_add(&reader->off_cpu,
                  (struct off_cpu){{time, dxp_time(reader, record->off_cpu.end)}, thread, record->head.arg});
        timeline->samples++;
    } else {
        return false;
    }
    return true;
}

static int compare_places(const void *left, const void *right)
{
    const struct off_cpu *a = left, *b = right;
    return a->thread != b->thread ? compare_u64(a->thread, b->thread) : compare_i64(a->time.start, b->time.start);
}

/* Most of a job system's switches lie in waits that the recorder has timed, and would only double its spans. */
static void add_off_cpu_spans(struct dxp_reader *reader)
{
    struct timeline *timeline = reader->timeline;
    ARRAY(struct off_cpu) waits = {0};
    size_t at = 0;

    ARRAY_EACH (span, &timeline->spans) {
        if (span->kind == SPAN_BLOCKED || span->kind == SPAN_SLEEP || span->kind == SPAN_WAIT)
            array_add(&waits, (struct off_cpu){span_interval(span), span->track});
    }
    array_sort(&waits, compare_places);
    array_sort(&reader->off_cpu, compare_places);
    timeline->samples -= reader->off_cpu.count;
    ARRAY_EACH (off, &reader->off_cpu) {
        while (at < waits.count && compare_places(&waits.items[at], off) <= 0)
            at++;
        if (at && waits.items[at - 1].thread == off->thread && waits.items[at - 1].time.end >= off->time.end)
            continue;
        timeline_add_span(timeline,
                          (struct span){.start = off->time.start,
                                        .end = off->time.end,
                                        .track = off->thread,
                                        .name = timeline_intern(timeline, off->is_ready ? "Ready" : "Blocked"),
                                        .kind = SPAN_OFF_CPU,
                                        .flags = off->is_ready ? SPAN_PREEMPTED : 0});
    }
    array_free(&waits);
}

void dxp_finish_samples(struct dxp_reader *reader)
{
    const char *setting = timeline_setting(reader->timeline, reader->process, DXP_KEY_SAMPLE_HZ);
    unsigned long hz = setting ? strtoul(setting, NULL, 10) : 0;

    if (reader->off_cpu.count)
        add_off_cpu_spans(reader);
    array_free(&reader->off_cpu);
    if (hz && hz <= SAMPLE_HZ_LIMIT)
        timeline_process(reader->timeline, reader->process)->sample_period = NS_PER_S / (int64_t)hz;
}
