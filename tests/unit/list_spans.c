/* Prints a trace's spans as a table, for the tests that compare an importer's work span by span. */
#include "jobs/load.h"

int main(int argc, char **argv)
{
    static const char *const kinds[SPAN_KINDS] = {
        [SPAN_MARKER] = "marker",
        [SPAN_CALL] = "call",
        [SPAN_SUBMIT] = "submit",
        [SPAN_PRESENT] = "present",
        [SPAN_SIGNAL] = "signal",
        [SPAN_WAIT] = "wait",
        [SPAN_SLEEP] = "sleep",
        [SPAN_BLOCKED] = "blocked",
        [SPAN_RUNNING] = "running",
        [SPAN_OFF_CPU] = "off cpu",
        [SPAN_DRIVER_CALL] = "driver call",
        [SPAN_DRIVER_WAIT] = "driver wait",
        [SPAN_PACKET] = "packet",
        [SPAN_QUEUE_PRESENT] = "queue present",
        [SPAN_QUEUE_WAIT] = "queue wait",
        [SPAN_QUEUE_SIGNAL] = "queue signal",
        [SPAN_WORK] = "work",
        [SPAN_PASS] = "pass",
        [SPAN_VSYNC] = "vsync",
        [SPAN_FLIP] = "flip",
    };
    struct timeline timeline;
    struct error err = {0};
    bool ok = traces_read(&timeline, (const char *const *)argv + 1, argc - 1, &(struct load_options){0}, &err);

    puts("kind\ttrack\tname\tdetail\tobject\tstart\tend\tpid\tvalue\torigin\tcause\tflags\tlane");
    ARRAY_EACH (span, &timeline.spans) {
        printf("%s\t%s\t%s\t%s\t%s\t%" PRId64 "\t%" PRId64 "\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%u\t%u\n",
               kinds[span->kind] ? kinds[span->kind] : "other", timeline_track_title(&timeline, span->track).text,
               timeline_text(&timeline, span->name), timeline_text(&timeline, span->detail),
               timeline_text(&timeline, span->object), span->start - timeline.start, span->end - timeline.start,
               span->process ? timeline_process(&timeline, span->process)->pid : 0, span->value, span->origin,
               span->cause, span->flags, span->lane);
    }
    timeline_free(&timeline);
    return !ok;
}
