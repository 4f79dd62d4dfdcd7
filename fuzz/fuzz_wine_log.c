/* A log, beside a recording whose process 0x2a has frames from 5 s after boot, and one hitch. */
#include "harness.h"

#include "import/wine_log/wine_log.h"

#define FRAMES 100

static void make_recording(struct timeline *timeline)
{
    uint32_t process = timeline_add_process(timeline, 0x2a);
    int64_t time = 5 * NS_PER_S;

    timeline_add_track(timeline, TRACK_THREAD, process, 1);
    for (int i = 0; i < FRAMES; i++) {
        int64_t end = time + (i == FRAMES / 2 ? 80 : 10) * NS_PER_MS;
        timeline_count_event(timeline, end);
        timeline_add_frame(timeline, process, (struct frame){.start = time, .end = end, .gpu_busy = TIME_UNKNOWN});
        time = end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct wine_log_job job = {.path = harness_file(data, size), .recording_path = "run.dxp", .is_shared = size % 2};
    struct timeline timeline;
    struct error err = {0};

    timeline_init(&timeline);
    make_recording(&timeline);
    if (wine_log_recognises(job.path) && wine_log_attach(&timeline, &job, &err)) {
        timeline_finish(&timeline);
        harness_explain(&timeline, size % 11);
    }
    timeline_free(&timeline);
    return 0;
}
