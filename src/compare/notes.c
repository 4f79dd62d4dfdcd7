#include "compare/notes.h"

const struct note_kind caveats[] = {
    [CAVEAT_OTHER_POINTS] =
        {"other-points", SEVERITY_WARNING,
         "The sides measure frames at different points. A: {}. B: {}. Their means are comparable, but a queue between "
         "the points can smooth or add hitches, so the percentiles and the variation are less so."},
    [CAVEAT_OTHER_PROGRAMS] = {"other-programs", SEVERITY_WARNING, "The sides are different programs: {} and {}."},
    [CAVEAT_UNNAMED_PROGRAM] = {"unnamed-program", SEVERITY_WARNING,
                                "The sides may be different programs: A is {} on {}, and B is {} on {}."},
    [CAVEAT_NO_GPU_TIMES] = {"no-gpu-times", SEVERITY_WARNING,
                             "{} has no GPU times, so its GPU work is known only from the waits for it."},
    [CAVEAT_SAMPLED] = {"sampled", SEVERITY_WARNING,
                        "{} holds samples and not every frame, so hitches and the 99th percentile are not compared."},
    [CAVEAT_GENERATED_FRAMES] = {"generated-frames", SEVERITY_NOTE,
                                 "{} has generated frames. Only rendered ones are compared."},
    [CAVEAT_NO_SCREEN] = {"no-screen", SEVERITY_NOTE,
                          "{} does not show when frames reach the screen, so dropped frames and latency are not "
                          "compared."},
    [CAVEAT_DROPS_BY_SPEED] = {"drops-by-speed", SEVERITY_NOTE,
                               "{} drops more frames, but it also presents more, which accounts for most of them."},
    [CAVEAT_HITCHES_BY_SPEED] = {"hitches-by-speed", SEVERITY_NOTE,
                                 "{} has more hitches, but most would be none among the other side's slower frames."},
    [CAVEAT_ONLY_FRAME_TIMES] = {"only-frame-times", SEVERITY_NOTE,
                                 "{} holds only frame times, so the difference cannot be divided."},
    [CAVEAT_NO_WAITS] =
        {"no-waits", SEVERITY_NOTE,
         "{} does not show the threads' waits, so the difference is divided only among the GPU, the CPU and Present."},
    [CAVEAT_COPIED_RUNS] = {"copied-runs", SEVERITY_WARNING,
                            "Some runs of {} are copies of one another, so its noise is understated."},
    [CAVEAT_OF_SIDE] = {"of-side", SEVERITY_NOTE, "{}: {}"},
    [CAVEAT_ONE_RUN] = {"one-run", SEVERITY_WARNING,
                        "With one run {}, the noise between runs is unknown, so this is not conclusive: a standard "
                        "deviation of {}% is assumed (--run-noise)."},
    [CAVEAT_FEW_FRAMES] = {"few-frames", SEVERITY_NOTE,
                           "With {} frames in a run, the 99th percentile and its interval are rough."},
    [CAVEAT_OWN_LIMITER] = {"own-limiter", SEVERITY_WARNING,
                            "The game's sleep makes up for the other changes, as a limiter of its own would. --measure "
                            "busy looks past it."},
    [CAVEAT_MISSES_CAP] = {"misses-cap", SEVERITY_WARNING,
                           "{} is capped, and the other side misses that rate by more than its busy time shows. So "
                           "frame time is compared, and without the cap the difference would be larger."},
    [CAVEAT_BUSY_UNKNOWN] = {"busy-unknown", SEVERITY_WARNING,
                             "The {}'s busy time is not known on both sides, so a difference in it would not show."},
    [CAVEAT_CAP_HIDES] = {"cap-hides", SEVERITY_WARNING, "A frame cap hides differences in frame time{}."},
    [CAVEAT_REPLAYERS_FRAME_TIME] = {"replayers-frame-time", SEVERITY_WARNING,
                                     "A replay's frame time is largely the replayer's own{}."},
    [CAVEAT_NO_BUSY_TIME] = {"no-busy-time", SEVERITY_WARNING,
                             ", but the traces do not give busy time to compare instead"},
    [CAVEAT_UNLIKE_RUNS] = {"unlike-runs", SEVERITY_WARNING, "The runs of {} differ among themselves in {}."},
    [CAVEAT_ONE_SIDE_PER_PIPELINE] = {"one-side-per-pipeline", SEVERITY_WARNING,
                                      "Only one side was recorded with --per-pipeline, so pipelines are not compared. "
                                      "Its timestamps add to that side's GPU time."},
    [CAVEAT_UNLIKE_PASSES] = {"unlike-passes", SEVERITY_NOTE,
                              "The sides do not name their GPU work alike, so it is compared as a whole. To compare "
                              "passes, record both with the same --gpu-times."},
    [CAVEAT_UNLIKE_CALLS] = {"unlike-calls", SEVERITY_NOTE,
                             "The sides do not show the same calls, so the CPU's time is compared as a whole."},
    [CAVEAT_CALLS_BY_LAYER] =
        {"calls-by-layer", SEVERITY_NOTE,
         "The sides do not show the same calls of Direct3D, so the CPU's time is compared by layer, from its samples."},
    [CAVEAT_NO_CPU_SAMPLES] = {"no-cpu-samples", SEVERITY_NOTE,
                               "{} has no CPU samples, so the other side's are not used: no function is named, and "
                               "untimed code of the driver or the system counts as its caller's."},
    [CAVEAT_NO_VULKAN_CALLS] = {"no-vulkan-calls", SEVERITY_NOTE,
                                "{} does not show Vulkan's calls, so the driver's time counts as the runtime's, except "
                                "where CPU samples of both sides tell them apart."},
    [CAVEAT_UNLIKE_MARKERS] =
        {"unlike-markers", SEVERITY_NOTE,
         "The sides do not have the same markers, so the game's own time is compared as a whole."},
    [CAVEAT_SHORT_RUN] =
        {"short-run", SEVERITY_WARNING,
         "One run ends at frame {} and another at frame {}. Only the frames that all have are compared."},
    [CAVEAT_UNLIKE_FRAMES] = {"unlike-frames", SEVERITY_NOTE,
                              "Left out: {} frame{s} whose number of submissions differs between runs."},
    [CAVEAT_UNPAIRED] =
        {"unpaired", SEVERITY_WARNING,
         "The replays could not be paired: too few frames have the same number and as many submissions in all."},
    [CAVEAT_OTHER_CAPTURES] = {"other-captures", SEVERITY_WARNING,
                               "The runs are not all replays of one capture, so they may not draw the same frames."},
    [CAVEAT_CRASHED] = {"crashed", SEVERITY_WARNING,
                        "{} probably crashed: {} was not closed, and is only {}% as long as the other side."},
    [CAVEAT_FROZE] = {"froze", SEVERITY_WARNING,
                      "{} probably froze: the frames of {} stop at {}% of the other side's length."},
    [CAVEAT_NO_WORK] = {"no-work", SEVERITY_WARNING, "{} has no measured work to compare."},
    [CAVEAT_WILD_RUN] = {"wild-run", SEVERITY_WARNING,
                         "One run of {} is left out: {} takes {} ms a frame, and the others {}."},
    [CAVEAT_UNMATCHED_PHASE] = {"unmatched-phase", SEVERITY_WARNING,
                                "Only {} has {} s from {} s with frames of {} ms. They are left out as loading, a menu "
                                "or a pause; if they are the game's, give --phases all."},
    [CAVEAT_CHANGE] = {"change", SEVERITY_NOTE, "{} goes from {} to {} ms a frame at {} s of {}."},
    [CAVEAT_SENSOR_CHANGE] = {"sensor-change", SEVERITY_NOTE, "With that, its {} goes from {} to {} {}."},
    [CAVEAT_MEMORY_CHANGE] = {"memory-change", SEVERITY_NOTE, "With that, its {} goes from {} to {}."},
    [CAVEAT_OTHER_IMAGES] = {"other-images", SEVERITY_WARNING, "B's images differ from A's."},
    [CAVEAT_OTHER_WORK] = {"other-work", SEVERITY_WARNING, "B does not do the same work: {}."},
    [CAVEAT_WORK_LIST] = {"work-list", SEVERITY_WARNING, "{}; {}"},
    [CAVEAT_WORK_COUNT] = {"work-count", SEVERITY_WARNING, "{} {} a frame against {}"},
    [CAVEAT_WORK_FAILURES] = {"work-failures", SEVERITY_WARNING, "{} {} against {}"},
    [CAVEAT_WORK_SIZE] = {"work-size", SEVERITY_WARNING, "a {} of {} against {}"},
    [CAVEAT_WORK_ONE_SIDE] = {"work-one-side", SEVERITY_WARNING, "a {} of {} only in {}"},
    [CAVEAT_WORK_OTHER] = {"work-other", SEVERITY_WARNING, "other {}"},
    [CAVEAT_WORK_FRAMES] = {"work-frames", SEVERITY_WARNING, "other {} in {} frame{s}"},
    [CAVEAT_SIZE] = {"size", SEVERITY_WARNING, "{}x{}"},
};
