#include "win/recorder/flight.h"

#include "os/clock.h"
#include "record/hitch_watch.h"
#include "record/ring.h"
#include "win/hook/log.h"
#include "win/recorder/file.h"
#include "win/recorder/session.h"
#include "win/recorder/threads.h"

#define LEAST_HOLD_S 3 /* by then the ring knows which lists are submitted again and again */

static struct flight {
    struct ring ring;
    struct hitch_watch watch;
    struct packer packer; /* of the file that is being saved */
} * flight;

static const char *record_path;
static const struct record_options *options;
static struct recording_file file;
static uint64_t hitch_files;

static uint64_t ticks_from_ns(uint64_t ns)
{
    return (uint64_t)((double)ns / NS_PER_S * (double)recorder_ticks_per_second());
}

static bool watches_hitches(void)
{
    return options->on_hitch && hitch_files < options->hitch_files;
}

static void observe(const void *records, size_t size)
{
    ring_observe(&flight->ring, records, size, recorder_ticks_per_second());
    if (watches_hitches())
        hitch_watch_observe(&flight->watch, records, size);
}

bool flight_begin(const char *path, const struct record_options *chosen, struct error *err)
{
    record_path = path;
    options = chosen;
    if (!recording_file_create(&file, path))
        return recording_file_abandon(&file, path, err);
    recording_file_close(&file, 0);
    if (!flight && !(flight = VirtualAlloc(NULL, sizeof(*flight), MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)))
        return error_set(err, "cannot record to %s: there is no memory for the ring", path);
    memset(&flight->watch, 0, sizeof(flight->watch));
    flight->packer.sink = (struct packer_sink){recording_file_write_at, &file};
    threads_writer.hooks.observe = observe;
    session_begin_in_memory((struct packer_sink){ring_write_at, &flight->ring});
    log_line("recorder: a ring has started");
    return true;
}

/* The time is counted back from the start of a hitch, however long that lasts. */
static void expire(uint64_t hold_ns)
{
    uint64_t now = recorder_ticks(), anchor = watches_hitches() ? hitch_watch_anchor(&flight->watch, now) : now;

    ring_expire(&flight->ring, &threads_writer.packer, anchor - min_u64(anchor, ticks_from_ns(hold_ns)));
}

static bool write_file(void)
{
    struct packer *packer = &flight->packer;
    struct dxp_head finish = {.type = DXP_FINISH, .ticks = recorder_ticks()};
    uint32_t tid = GetCurrentThreadId();

    return packer_begin(packer, GetCurrentProcessId()) &&
           ring_save(&flight->ring, &threads_writer.packer, packer, tid) &&
           packer_put(packer, tid, &finish, sizeof(finish), NULL, 0) && packer_end_segment(packer);
}

const char *flight_save(struct error *err)
{
    /* The recorder's thread may have been killed while it saved. */
    recording_file_close(&file, packer_file_size(&flight->packer));
    session_flush();
    expire(options->last_ns);
    if (flight->ring.has_thinned)
        recorder_note("Some names of objects and threads from before the ring's start did not fit its memory.");
    session_end_segment();
    hitch_watch_saved(&flight->watch);
    if (!recording_file_create(&file, record_path) || !write_file() || !recording_file_name(&file, record_path)) {
        recording_file_abandon(&file, record_path, err);
        log_error("%s", err->text);
        return NULL;
    }
    log_line("recorder: the ring is saved to %s", file.path);
    recording_file_close(&file, packer_file_size(&flight->packer));
    return file.path;
}

void flight_flush(void)
{
    uint64_t now = recorder_ticks();
    struct error err = {0};

    session_flush();
    if (watches_hitches() && hitch_watch_is_due(&flight->watch, now, recorder_ticks_per_second(),
                                                ticks_from_ns(options->min_hitch_ms * NS_PER_MS))) {
        flight_save(&err);
        if (++hitch_files == options->hitch_files)
            log_warning("further hitches are not saved: --hitch-files is %" PRIu64, hitch_files);
    }
    expire(max_u64(options->last_ns, LEAST_HOLD_S * NS_PER_S));
}

const char *flight_save_last(struct error *err)
{
    const char *path = flight_save(err);

    log_line("recorder: the ring has ended");
    return path;
}
