#include "import/notes.h"

const struct note_kind import_notes[] = {
    [IMPORT_PART_READ] = {"part-read", SEVERITY_NOTE,
                          "The trace is large, so it was read only from 10 s before --from until 10 s after --to. What "
                          "began earlier does not show."},
    [IMPORT_ENDS_IN_ZEROS] = {"ends-in-zeros", SEVERITY_WARNING,
                              "{} is cut short: it ends in zero bytes, as after a crash. Its last line is left out."},
    [IMPORT_LATE_RINGS] = {"late-rings", SEVERITY_WARNING,
                           "The kernel's trace is incomplete for its first {} ms, until every CPU's ring has begun: "
                           "frame times and blocked threads count only after that."},
    [IMPORT_LATE_OR_IDLE_RINGS] = {"late-or-idle-rings", SEVERITY_NOTE,
                                   "The kernel's trace is incomplete for its first {} ms, until every CPU's ring has "
                                   "begun, unless those CPUs had nothing to record."},
    [IMPORT_UNTIMED_JOBS] =
        {"untimed-jobs", SEVERITY_WARNING,
         "The trace lacks the submission or the end of {} of {} GPU job{s}, which count as no GPU time."},
    [IMPORT_NO_TIMED_JOBS] = {"no-timed-jobs", SEVERITY_WARNING,
                              "The trace lacks the submission or the end of {} of {} GPU job{s}, which count as no GPU "
                              "time: record dma_fence_signaled too."},
    [IMPORT_KERNEL_LOST_EVENTS] =
        {"kernel-lost-events", SEVERITY_WARNING,
         "The kernel lost events: record with a larger buffer (trace-cmd's -b, or buffer_size_kb)."},
    [IMPORT_UNKNOWN_LAYOUT] = {"unknown-layout", SEVERITY_WARNING,
                               "{} {} event{s} of an unknown layout: counted, but not read."},
    [IMPORT_UNREAD_LINES] = {"unread-lines", SEVERITY_WARNING,
                             "Skipped {} line{s} of ftrace text with no event, first line {}."},
    [IMPORT_UNDESCRIBED_EVENTS] =
        {"undescribed-events", SEVERITY_WARNING,
         "{} event{s} of an unknown layout, which the file does not describe: counted, but not read."},
    [IMPORT_PROFILE_CUT_SHORT] = {"profile-cut-short", SEVERITY_NOTE,
                                  "The profile's last event is cut short, as when the game ends with its device open."},
    [IMPORT_PROFILE_UPPER_BOUNDS] = {"profile-upper-bounds", SEVERITY_NOTE,
                                     "A queue profile has no pid and no GPU timestamps. Work counts from its hand-over "
                                     "to Vulkan until the CPU sees it complete, so GPU times are upper bounds."},
    [IMPORT_PROFILE_DAMAGED] = {"profile-damaged", SEVERITY_WARNING,
                                "The profile has {} damaged event{s}, as when two devices write to one file."},
    [IMPORT_PROFILE_UNKNOWN_EVENTS] = {"profile-unknown-events", SEVERITY_WARNING,
                                       "Left out of the profile, for being of an unknown kind: {} event{s}."},
    [IMPORT_PROFILE_WAITS] = {"profile-waits", SEVERITY_NOTE,
                              "A thread is taken to wait from SetEventOnCompletion until its event is set, unless the "
                              "game presents meanwhile. Other waits of threads do not show."},
    [IMPORT_CLOCK_CONFLICT] =
        {"clock-conflict", SEVERITY_WARNING,
         "Some GPU times contradict the CPU's by {} ms, which is more than the clock's stated error."},
    [IMPORT_RECORDER_SAYS] = {"recorder-says", SEVERITY_WARNING, "The recorder says: {}"},
    [IMPORT_BAD_ENDING] = {"bad-ending", SEVERITY_WARNING, "The program ended with {}."},
    [IMPORT_OPEN_WAIT] = {"open-wait", SEVERITY_WARNING, "At the end, {} had been in \"{}\" for {} s."},
    [IMPORT_OPEN_FENCE_WAIT] = {"open-fence-wait", SEVERITY_WARNING,
                                "At the end, {} had waited {} s for the fence \"{}\" to reach {}."},
    [IMPORT_STUCK_QUEUE] =
        {"stuck-queue", SEVERITY_WARNING,
         "At the end, the {} had waited {} s for the fence \"{}\" to reach {}. The recording shows no "
         "signal that could end this."},
    [IMPORT_STATE_UPLOAD] =
        {"state-upload", SEVERITY_NOTE,
         "The upload of the trimmed capture's state is loading, and is left out. `--from 0` takes it in."},
    [IMPORT_NOT_CLOSED] = {"not-closed", SEVERITY_WARNING,
                           "{} was not closed: the program was killed or still runs, or the disk filled up. Up to its "
                           "last second may be missing."},
    [IMPORT_FROM_RING] =
        {"from-ring", SEVERITY_NOTE,
         "This is the end of a longer run, saved from a ring. Markers that began earlier do not show."},
    [IMPORT_RING_CUT_SHORT] =
        {"ring-cut-short", SEVERITY_WARNING,
         "This is the end of a longer run, from a ring that was full, so it may be less than --last "
         "asked for. Markers that began earlier do not show."},
    [IMPORT_UNKNOWN_RECORDS] =
        {"unknown-records", SEVERITY_WARNING,
         "{} has {} record{s} of kinds that this dxparity does not know, which {is|are} skipped."},
    [IMPORT_UNCALIBRATED_COUNTER] =
        {"uncalibrated-counter", SEVERITY_WARNING,
         "{} ends before its clock was calibrated, so its times assume a counter of 3 GHz."},
    [IMPORT_UNCALIBRATED_QUEUE] = {"uncalibrated-queue", SEVERITY_WARNING,
                                   "The clock of the {} was never calibrated, so its GPU times are left out."},
    [IMPORT_TOO_MANY_PASSES] = {"too-many-passes", SEVERITY_WARNING,
                                "Some passes are left out: command lists repeat their events more than {} times, which "
                                "is the limit for this file."},
    [IMPORT_DAMAGED_SCHEMAS] = {"damaged-schemas", SEVERITY_WARNING, "Damaged layouts of events in the file: {}."},
    [IMPORT_TOO_MANY_SCHEMAS] = {"too-many-schemas", SEVERITY_WARNING,
                                 "Only the first {} MiB of the file's layouts of events are used."},
    [IMPORT_SHORT_EVENT] = {"short-event", SEVERITY_WARNING,
                            "{} event {} ({}) is too short for its version. Left out: {}."},
    [IMPORT_UNKNOWN_VERSION] = {"unknown-version", SEVERITY_WARNING,
                                "{} event {} ({}) has the unknown version {}. Left out: {}."},
    [IMPORT_WINDOWS_7] = {"windows-7", SEVERITY_WARNING, "The graphics events of Windows 7 are not read."},
    [IMPORT_NO_CONTEXT_SWITCHES] =
        {"no-context-switches", SEVERITY_NOTE,
         "The trace has no context switches, so a thread's wait shows only if it is inside a graphics call."},
    [IMPORT_UNKNOWN_THREADS] = {"unknown-threads", SEVERITY_NOTE,
                                "Context switches to threads that the trace does not describe: {}."},
    [IMPORT_COMPACT_SWITCHES] = {"compact-switches", SEVERITY_WARNING,
                                 "Compact context switches are not read: record with CSWITCH, not COMPACT_CSWITCH."},
    [IMPORT_COARSE_SWITCHES] = {"coarse-switches", SEVERITY_NOTE,
                                "The trace has too many context switches to keep. In its busiest parts, waits of under "
                                "{} ms count as running."},
    [IMPORT_NO_SAMPLE_INTERVAL] = {"no-sample-interval", SEVERITY_WARNING,
                                   "The trace does not say how often the CPU was sampled. Windows' default of 1 ms is "
                                   "assumed."},
    [IMPORT_NO_IMAGES] = {"no-images", SEVERITY_WARNING,
                          "The trace has no image loads, so its CPU samples have no module: record with LOADER."},
    [IMPORT_UNKNOWN_SAMPLED_THREADS] = {"unknown-sampled-threads", SEVERITY_NOTE,
                                        "CPU samples of threads that the trace does not describe: {}."},
    [IMPORT_THINNED_SAMPLES] = {"thinned-samples", SEVERITY_NOTE,
                                "The trace has too many CPU samples, or their rate changes. One is kept for each {} ms "
                                "that a thread ran."},
    [IMPORT_UNKNOWN_NODES] = {"unknown-nodes", SEVERITY_WARNING,
                              "The trace does not say on which GPU node some contexts run, so their time on the GPU "
                              "may include waiting behind other contexts."},
    [IMPORT_INFERRED_STARTS] = {"inferred-starts", SEVERITY_NOTE,
                                "Windows does not log when work starts on the GPU. That is inferred from its "
                                "submission and from the end of the work before it."},
    [IMPORT_BUFFERS_LOST] = {"buffers-lost", SEVERITY_WARNING,
                             "Windows lost {} whole buffers of events while it recorded."},
    [IMPORT_ETL_DAMAGED] = {"etl-damaged", SEVERITY_WARNING,
                            "The file is damaged or unwritten from byte {} on. The rest is left out."},
    [IMPORT_ETL_CUT_SHORT] = {"etl-cut-short", SEVERITY_WARNING, "The file is cut short inside the buffer at byte {}."},
    [IMPORT_DAMAGED_BUFFERS] = {"damaged-buffers", SEVERITY_WARNING,
                                "Damaged buffers: {}, the first at byte {}. The rest of each is left out."},
    [IMPORT_DAMAGED_COMPRESSED_BUFFERS] = {"damaged-compressed-buffers", SEVERITY_WARNING,
                                           "Compressed buffers that are damaged and left out: {}."},
    [IMPORT_WINDOWS_LOST_EVENTS] = {"windows-lost-events", SEVERITY_WARNING,
                                    "Windows lost events before {} of the buffers, and does not say how many."},
    [IMPORT_MISSING_BUFFERS] = {"missing-buffers", SEVERITY_WARNING,
                                "The file holds {} of the {} buffers that Windows wrote."},
    [IMPORT_UNTIMED_PACKETS] = {"untimed-packets", SEVERITY_WARNING,
                                "Packets whose execution the trace does not show: {}. Under hardware scheduling that "
                                "takes DxgKrnl's rundown."},
    [IMPORT_GPU_FAULTS] = {"gpu-faults", SEVERITY_WARNING, "Packets that ended in a GPU fault: {}."},
    [IMPORT_HARDWARE_SCHEDULING] = {"hardware-scheduling", SEVERITY_NOTE,
                                    "Under hardware scheduling the GPU orders its queues unseen, so the time of a "
                                    "queue's work includes any that it spent behind another queue."},
    [IMPORT_NO_TIME_COLUMN] = {"no-time-column", SEVERITY_NOTE,
                               "The log's time column is missing, or a spreadsheet has rounded it. Frame times are "
                               "unharmed, but each swap chain's frames are laid end to end from 0."},
    [IMPORT_ASSUMED_RATE] = {"assumed-rate", SEVERITY_WARNING,
                             "The rows do not tell the rate of their time column: 10 MHz is assumed."},
    [IMPORT_SKIPPED_LINES] = {"skipped-lines", SEVERITY_WARNING,
                              "Left out of the log, for holding no frame: {} line{s}."},
    [IMPORT_TIMELESS_ROWS] = {"timeless-rows", SEVERITY_NOTE,
                              "Counted as frames, but left out of the frame times for having none: {} row{s}."},
    [IMPORT_LOG_CUT_SHORT] = {"log-cut-short", SEVERITY_WARNING, "The log's last line is cut short, and was left out."},
    [IMPORT_SAMPLED_LOG] = {"sampled-log", SEVERITY_WARNING,
                            "MangoHud logged samples, not every frame. Set log_interval=0 to see hitches."},
    [IMPORT_SHARED_MEMORY_READING] = {"shared-memory-reading", SEVERITY_NOTE,
                                      "The video memory in MangoHud's log is that of all programs."},
    [IMPORT_MANGOHUD_LIMITS] = {"mangohud-limits", SEVERITY_NOTE,
                                "MangoHud's log has no pid, and the program is named after the file. It does not tell "
                                "generated frames from rendered ones."},
    [IMPORT_GENERATED_FRAME_TYPE] = {"generated-frame-type", SEVERITY_NOTE,
                                     "Rows whose FrameType is \"{}\" count as generated frames."},
    [IMPORT_PRESENTMON_WAITS] =
        {"presentmon-waits", SEVERITY_NOTE,
         "PresentMon sees no waits outside Present. Its CPUBusy includes them, so it is not taken as the CPU's work."},
    [IMPORT_NO_FRAME_TYPE] = {"no-frame-type", SEVERITY_NOTE,
                              "The log has no column FrameType, so any generated frames count as rendered."},
    [IMPORT_DROPPED_FRAMES] = {"dropped-frames", SEVERITY_NOTE, "Of the log's {} rows, {} never reached the screen."},
    [IMPORT_UNKNOWN_EVENT_VERSION] = {"unknown-event-version", SEVERITY_WARNING,
                                      "{}'s event {} has the unknown version {}. Left undecoded: {}."},
    [IMPORT_TOO_MUCH_MARKER_TEXT] = {"too-much-marker-text", SEVERITY_WARNING,
                                     "The markers' text would be far larger than the file. Events not decoded: {}."},
    [IMPORT_UNENDED_MARKER] = {"unended-marker", SEVERITY_WARNING,
                               "The marker \"{}\" was begun {} time{s} and never ended, so its time is left out."},
    [IMPORT_PROVIDER_TURNED_DOWN] =
        {"provider-turned-down", SEVERITY_WARNING,
         "The ETW provider {} went over its budget and was turned down ({}) for about {}% of the recording, so some of "
         "its events are missing. Recording with --etw {}=all keeps them, and slows the game."},
    [IMPORT_HIDDEN_EVENT_TEXT] = {"hidden-event-text", SEVERITY_NOTE,
                                  "Text and bytes in ETW events may be private, so each value reads (hidden N). "
                                  "--event-text shows them."},
    [IMPORT_SHARED_RING_NAME] =
        {"shared-ring-name", SEVERITY_WARNING,
         "Jobs of the ring {} end out of order, as when two GPUs have a ring of that name. Each context's jobs are "
         "timed by themselves, so a wait behind another context counts as work."},
    [IMPORT_AFTERBURNER_LIMITS] = {"afterburner-limits", SEVERITY_WARNING,
                                   "Afterburner logs a rate for each period, not frames. A period's frames are taken "
                                   "as equal, so they show no hitches."},
    [IMPORT_JOINED_RUNS] = {"joined-runs", SEVERITY_NOTE, "The file holds {} runs, which are laid end to end."},
};
