#include "render/perfetto/samples.h"

#include "render/records.h"

static struct perfetto_frame site_frame(const struct timeline *timeline, uint32_t id)
{
    const struct code_site *site = timeline_site(timeline, id);

    return (struct perfetto_frame){timeline_text(timeline, site->module),
                                   timeline_text(timeline, site->function ? site->function : site->module)};
}

/* The outermost frame says whose code it is, so that a flame graph adds up by that. */
static uint64_t add_stack(struct perfetto_tracks *tracks, const struct cpu_sample *sample)
{
    static const char *const owners[] = {
        [CODE_UNKNOWN] = "unknown", [CODE_GAME] = "game",         [CODE_RUNTIME] = "runtime", [CODE_DRIVER] = "driver",
        [CODE_SYSTEM] = "system",   [CODE_RECORDER] = "recorder", [CODE_LIBRARY] = "library",
    };
    const struct timeline *timeline = tracks->timeline;
    struct perfetto_frame frames[3] = {{"[owner]", owners[cpu_sample_owner(timeline, sample)]}};
    size_t count = 1;

    if (sample->caller)
        frames[count++] = site_frame(timeline, sample->caller);
    frames[count++] = site_frame(timeline, sample->site);
    return perfetto_add_stack(&tracks->writer, frames, count);
}

void perfetto_write_samples(struct perfetto_tracks *tracks, const struct analysis *analysis)
{
    const struct timeline *timeline = analysis->timeline;
    struct map stacks = {0};

    for (uint32_t id = 1; id <= timeline->tracks.count; id++) {
        const struct track *track = timeline_track(timeline, id);
        uint32_t pid = track->process ? timeline_process(timeline, track->process)->pid : 0, tid = 0;

        ARRAY_EACH (sample, &track->cpu_samples) {
            if (!records_include(analysis, track->process, sample->time))
                continue;
            uint64_t stack = map_get(&stacks, sample->site, sample->caller);
            if (!stack)
                map_put(&stacks, sample->site, sample->caller, stack = add_stack(tracks, sample));
            tid = tid ? tid : perfetto_thread_id(tracks, id);
            perfetto_add_cpu_sample(&tracks->writer, pid, tid, sample->time, stack);
        }
    }
    map_free(&stacks);
}
