#include "win/recorder/session.h"

#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/recorder/clock.h"
#include "win/recorder/file.h"
#include "win/recorder/guests.h"
#include "win/recorder/kept.h"
#include "win/recorder/threads.h"

#include <stdlib.h>
#include <string.h>

#define CLOCKS_PER_S 4

_Atomic uint32_t recorder_current_session;

static struct recording_file file;
static _Atomic bool is_open;
static uint32_t latest_session;
static uint64_t latest_clock_ticks, segment_ticks; /* of the latest DXP_CLOCK, and when a segment was last ended */

static void hurry(void *wake)
{
    SetEvent(wake);
}

bool session_set_up(HANDLE wake)
{
    threads_writer.hooks = (struct writer_hooks){.hurry = hurry, .context = wake};
    threads_writer.pool.memory = VirtualAlloc(NULL, POOL_SIZE, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    return threads_writer.pool.memory;
}

static bool put(struct dxp_head *record, size_t size, const char *text)
{
    return writer_put(&threads_writer, GetCurrentThreadId(), record, size, text, strlen(text));
}

static bool put_clock(struct dxp_clock clock)
{
    latest_clock_ticks = clock.head.ticks;
    return put(&clock.head, sizeof(clock), "");
}

/* With two clocks, so that even this much of a file has a rate. */
static bool write_opening(struct packer_sink sink)
{
    threads_writer.packer.sink = sink;

    struct dxp_clock first = clock_sample();
    struct dxp_head program = {.type = DXP_PROGRAM, .ticks = first.head.ticks};
    char *program_path = module_path(NULL);
    bool written = writer_begin(&threads_writer, ++latest_session, GetCurrentProcessId()) && put_clock(first) &&
                   put(&program, sizeof(program), program_path ? path_name(program_path) : "") &&
                   put_clock(clock_sample_after(&first));

    segment_ticks = latest_clock_ticks;
    free(program_path);
    return written;
}

static void open_session(void)
{
    atomic_store(&is_open, true);
    atomic_store(&recorder_current_session, latest_session);
    kept_write_all();
    guests_drain(latest_session);
}

bool session_begin(const char *path, struct error *err)
{
    if (!recording_file_create(&file, path) || !write_opening((struct packer_sink){recording_file_write_at, &file}) ||
        !recording_file_name(&file, path))
        return recording_file_abandon(&file, path, err);
    log_line("recording to %s", file.path);
    open_session();
    return true;
}

void session_begin_in_memory(struct packer_sink sink)
{
    write_opening(sink);
    open_session();
}

bool session_is_open(void)
{
    return atomic_load(&is_open);
}

const char *session_path(void)
{
    return file.path;
}

/* Cuts off the part of a batch that a failed write, or a flusher that was killed, may have left. */
static void close_session(bool complete)
{
    atomic_store(&recorder_current_session, 0);
    atomic_store(&is_open, false);
    recording_file_close(&file, packer_file_size(&threads_writer.packer));
    if (!complete)
        log_error("the recording stopped early, and the program goes on: cannot write %s: %s", file.path,
                  recording_file_error(&file).text);
}

static bool flush_streams(void)
{
    bool has_more, written;

    do {
        has_more = guests_drain(latest_session);
        written = writer_flush(&threads_writer);
    } while (has_more && written);
    return written;
}

static bool flush_with_clock(void)
{
    return flush_streams() && put_clock(clock_sample());
}

bool session_end_segment(void)
{
    segment_ticks = recorder_ticks();
    return flush_with_clock() && writer_end_segment(&threads_writer);
}

void session_flush(void)
{
    uint64_t now = recorder_ticks(), second = recorder_ticks_per_second();
    bool written = true;

    if (!session_is_open()) {
        guests_drain(0);
        writer_discard(&threads_writer);
    } else if (now - segment_ticks >= second) {
        written = session_end_segment();
    } else {
        written = now - latest_clock_ticks >= second / CLOCKS_PER_S ? flush_with_clock() : flush_streams();
    }
    if (!written)
        close_session(false);
}

void session_end(void)
{
    atomic_store(&recorder_current_session, 0);
    bool complete = flush_with_clock();
    struct dxp_head finish = {.type = DXP_FINISH, .ticks = latest_clock_ticks};

    close_session(complete && put(&finish, sizeof(finish), "") && writer_end_segment(&threads_writer));
}
