/* Without the threads' waits there is no path to walk. What is left is each frame's time on the GPU, in Present and
 * elsewhere, and the rule that a GPU which is hardly ever idle is the critical path. */
#include "compare/comparer.h"

/* Of a frame. */
#define OUTSIDE_PRESENT 0.85

struct abilities {
    bool gpu, calls;
};

static struct abilities common_abilities(const struct comparison *comparison)
{
    struct abilities common = {true, true};

    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs)
            common = (struct abilities){common.gpu && run->has_gpu &&
                                            (comparison->measure == MEASURE_FRAME || !run->gpu_from_load),
                                        common.calls && run->has_calls};
    }
    return common;
}

static void add(share_list *shares, size_t frame, uint32_t cause, int64_t total, int64_t critical)
{
    array_add(shares, (struct share){frame, cause, (double)total, (double)critical});
}

static void divide_frame(const struct run *run, share_list *shares, size_t at, struct abilities can)
{
    const struct run_frame *frame = &run->frames.items[at];
    int64_t length = interval_length(frame->time), busy = can.gpu ? time_max(frame->gpu_busy, 0) : 0;

    if (can.gpu && frame->is_gpu_bound && (!run->shows_waits || busy > frame->own)) {
        add(shares, at, FIXED_GPU, busy, busy);
        add(shares, at, FIXED_GPU_IDLE, length - busy, length - busy);
        if (can.calls)
            add(shares, at, run->shows_waits ? FIXED_CPU : FIXED_UNSEEN, frame->own, 0);
    } else if (can.calls) {
        int64_t for_gpu = time_min(frame->gpu_wait, busy), waits = length - frame->own - for_gpu;
        add(shares, at, FIXED_GPU, busy, for_gpu);
        /* Unless the GPU is seen to idle, the time outside Present may be a wait for it. */
        add(shares, at, can.gpu || run->shows_waits ? FIXED_CPU : FIXED_UNEXPLAINED, frame->own, frame->own);
        add(shares, at, FIXED_WAITS, waits, waits);
    } else {
        add(shares, at, FIXED_GPU, busy, 0);
    }
}

/* A capped frame that spends next to no time in Present waits somewhere else, as on the swap chain's handle. */
bool coarse_tells_cpu_busy(const struct comparison *comparison)
{
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            double own = 0, length = 0;
            ARRAY_EACH (frame, &run->frames) {
                own += (double)frame->own;
                length += (double)interval_length(frame->time);
            }
            if (!run->has_calls || (!run->shows_waits && (run->pacing != PACED_NOT || run->bottleneck == USE_GPU) &&
                                    own > OUTSIDE_PRESENT * length))
                return false;
        }
    }
    return !comparison->is_replay;
}

static void divide_busy(const struct run *run, share_list *shares, size_t at, struct abilities can)
{
    const struct run_frame *frame = &run->frames.items[at];

    if (can.gpu)
        add(shares, at, FIXED_GPU, time_max(frame->gpu_busy, 0), time_max(frame->gpu_busy, 0));
    if (can.calls)
        add(shares, at, FIXED_CPU, frame->own - frame->asleep, frame->own - frame->asleep);
}

void coarse_divide(struct comparison *comparison)
{
    struct abilities can = common_abilities(comparison);
    enum measure measure = comparison->measure;

    can.calls &= measure == MEASURE_FRAME || coarse_tells_cpu_busy(comparison);
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs) {
            run->shares[measure].count = run->steps[measure].count = run->latency.count = 0;
            for (size_t at = 0; at < run->frames.count; at++)
                (measure == MEASURE_FRAME ? divide_frame : divide_busy)(run, &run->shares[measure], at, can);
        }
    }
}
