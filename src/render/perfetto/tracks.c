#include "render/perfetto/tracks.h"

#include <string.h>

#define TAKEN_ID_OFFSET 1000000000

struct track_bands {
    uint64_t thread;  /* its track, if Perfetto knows it as a thread */
    uint64_t ordinal; /* among the tracks of its title, from 1 */
    struct band bands[TRACK_BANDS];
};

struct process_bands {
    uint64_t track;
    struct band bands[PROCESS_BANDS];
};

/* What is deduced can lie before the first record, and Perfetto drops what has a negative timestamp. */
static int64_t earliest_time(const struct timeline *timeline)
{
    int64_t earliest = timeline->start;

    ARRAY_EACH (span, &timeline->spans)
        earliest = time_min(earliest, span->start);
    ARRAY_EACH (track, &timeline->tracks) {
        if (track->samples.count)
            earliest = time_min(earliest, track->samples.items[0].time);
        if (track->cpu_samples.count)
            earliest = time_min(earliest, track->cpu_samples.items[0].time);
    }
    ARRAY_EACH (process, &timeline->processes) {
        ARRAY_EACH (frame, &process->frames)
            earliest = time_min(earliest, time_min(frame->start, frame->end));
        ARRAY_EACH (tally, &process->tallies)
            earliest = time_min(earliest, tally->time);
    }
    return earliest;
}

void perfetto_tracks_open(struct perfetto_tracks *tracks, FILE *stream, const struct timeline *timeline)
{
    *tracks = (struct perfetto_tracks){
        .writer = {stream, earliest_time(timeline)},
        .timeline = timeline,
        .tracks = xcalloc(timeline->tracks.count + 1, sizeof(struct track_bands)),
        .processes = xcalloc(timeline->processes.count + 1, sizeof(struct process_bands)),
    };
    ARRAY_EACH (track, &timeline->tracks) {
        if (track->kind == TRACK_THREAD)
            map_put(&tracks->thread_numbers, track->number, 0, true);
    }
}

void perfetto_tracks_close(struct perfetto_tracks *tracks)
{
    for (size_t id = 0; id <= tracks->timeline->tracks.count; id++) {
        for (size_t i = 0; i < TRACK_BANDS; i++)
            band_close(&tracks->tracks[id].bands[i], &tracks->writer);
    }
    for (size_t id = 0; id <= tracks->timeline->processes.count; id++) {
        for (size_t i = 0; i < PROCESS_BANDS; i++)
            band_close(&tracks->processes[id].bands[i], &tracks->writer);
    }
    perfetto_writer_free(&tracks->writer);
    map_free(&tracks->namesakes);
    map_free(&tracks->thread_numbers);
    free(tracks->tracks);
    free(tracks->processes);
}

/* Perfetto's ids have 31 bits, and 0 is the kernel's idle task. Whatever has another id gets a plain track. */
static bool is_system_id(uint64_t id)
{
    return id && id <= INT32_MAX;
}

uint64_t perfetto_process_track(struct perfetto_tracks *tracks, uint32_t process)
{
    uint64_t *track = &tracks->processes[process].track;

    if (process && !*track) {
        uint64_t pid = timeline_process(tracks->timeline, process)->pid;
        const char *name = timeline_text(tracks->timeline, timeline_process(tracks->timeline, process)->name);
        *track = is_system_id(pid) ? perfetto_add_process(&tracks->writer, (int32_t)pid, name)
                                   : perfetto_add_track(&tracks->writer, 0, *name ? name : "process");
    }
    return *track;
}

struct band *perfetto_process_band(struct perfetto_tracks *tracks, uint32_t process, enum process_band which)
{
    static const char *const names[PROCESS_BANDS] = {"about", "frames", "stalls", "presents"};
    struct band *band = &tracks->processes[process].bands[which];

    if (!band->name)
        *band = (struct band){perfetto_process_track(tracks, process), xstrdup(names[which])};
    return band;
}

/* Perfetto takes threads of one id for one, and Linux may use a number that Windows uses for another thread. */
static uint64_t thread_number(const struct perfetto_tracks *tracks, const struct track *track)
{
    if (!track_is_native(track))
        return track->number;
    return track->linux_tid + (map_get(&tracks->thread_numbers, track->linux_tid, 0) ? TAKEN_ID_OFFSET : 0);
}

/* 0 unless Perfetto can know the track as a thread. */
static uint64_t thread_track(struct perfetto_tracks *tracks, uint32_t id)
{
    const struct track *track = timeline_track(tracks->timeline, id);
    uint64_t pid = track->process ? timeline_process(tracks->timeline, track->process)->pid : 0;
    uint64_t tid = thread_number(tracks, track);

    if (!tracks->tracks[id].thread && track->kind == TRACK_THREAD && is_system_id(pid) && is_system_id(tid))
        tracks->tracks[id].thread = perfetto_add_thread(&tracks->writer, (int32_t)pid, (int32_t)tid,
                                                        timeline_text(tracks->timeline, track->label));
    return tracks->tracks[id].thread;
}

uint32_t perfetto_thread_id(struct perfetto_tracks *tracks, uint32_t id)
{
    const struct track *track = timeline_track(tracks->timeline, id);

    perfetto_process_track(tracks, track->process);
    thread_track(tracks, id);
    return thread_number(tracks, track);
}

static const char *band_suffix(enum track_kind kind, enum track_band which)
{
    static const char *const of_thread[TRACK_BANDS] = {"", ": calls", ": scheduling", ": counted calls"};

    if (kind == TRACK_THREAD)
        return of_thread[which];
    if (kind == TRACK_ENGINE)
        return which == BAND_MARKS ? ": passes" : ": work";
    return "";
}

/* Perfetto merges siblings of one name, so the second "3D queue" of a process is "3D queue #2". */
static uint64_t name_ordinal(struct perfetto_tracks *tracks, uint32_t id, const char *title)
{
    const struct track *track = timeline_track(tracks->timeline, id);
    uint64_t *ordinal = &tracks->tracks[id].ordinal;

    if (!*ordinal) {
        uint64_t owner = (uint64_t)track->process << 8 | track->kind, name = hash_bytes(title, strlen(title));
        *ordinal = map_get(&tracks->namesakes, owner, name) + 1;
        map_put(&tracks->namesakes, owner, name, *ordinal);
    }
    return *ordinal;
}

struct band *perfetto_track_band(struct perfetto_tracks *tracks, uint32_t id, enum track_band which)
{
    const struct track *track = timeline_track(tracks->timeline, id);
    struct band *band = &tracks->tracks[id].bands[which];

    if (band->name)
        return band;
    uint64_t process = perfetto_process_track(tracks, track->process), thread = thread_track(tracks, id);
    struct track_title title = timeline_track_title(tracks->timeline, id);
    uint64_t ordinal = name_ordinal(tracks, id, title.text);
    const char *suffix = band_suffix(track->kind, which);

    band->parent = thread ? thread : process;
    band->name =
        ordinal > 1 ? xformat("%s #%" PRIu64 "%s", title.text, ordinal, suffix) : xformat("%s%s", title.text, suffix);
    band->nests = which == BAND_MARKS || (which == BAND_ACTIVITY && track->kind == TRACK_THREAD);
    if (thread && which == BAND_MARKS)
        band_add_row(band, thread);
    return band;
}
