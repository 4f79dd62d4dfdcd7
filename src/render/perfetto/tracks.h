/* Which Perfetto tracks stand for a timeline's processes and tracks. Each is written when it is first needed. */
#pragma once

#include "render/perfetto/rows.h"

/* What one track of the timeline is split into, so that neither changes the depth of another. */
enum track_band {
    BAND_MARKS, /* markers and passes, and other instants */
    BAND_ACTIVITY,
    BAND_SCHEDULE,
    BAND_TALLIES,
    TRACK_BANDS,
};

enum process_band {
    BAND_ABOUT,
    BAND_FRAMES,
    BAND_STALLS,
    BAND_PRESENTS, /* those that a log tells only the time of */
    PROCESS_BANDS,
};

struct perfetto_tracks {
    struct perfetto_writer writer;
    const struct timeline *timeline;
    struct track_bands *tracks;      /* by id */
    struct process_bands *processes; /* likewise, with the system first */
    struct map namesakes;            /* how many tracks have a title */
    struct map thread_numbers;       /* those in use */
};

void perfetto_tracks_open(struct perfetto_tracks *tracks, FILE *stream, const struct timeline *timeline);
void perfetto_tracks_close(struct perfetto_tracks *tracks);

/* The parent of the process's tracks; 0 for the system's. */
uint64_t perfetto_process_track(struct perfetto_tracks *tracks, uint32_t process);

/* The id by which Perfetto knows a thread. */
uint32_t perfetto_thread_id(struct perfetto_tracks *tracks, uint32_t id);

struct band *perfetto_process_band(struct perfetto_tracks *tracks, uint32_t process, enum process_band which);
struct band *perfetto_track_band(struct perfetto_tracks *tracks, uint32_t id, enum track_band which);
